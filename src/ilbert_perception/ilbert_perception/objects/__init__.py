"""The objects: ArUco markers placed by depth, and followed through blur by CMT."""
