"""The perception and recorder nodes."""
