"""The hand: found by MediaPipe, and lifted to 3D by depth."""
