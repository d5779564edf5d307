"""The parts of commands that talk to the nodes."""
