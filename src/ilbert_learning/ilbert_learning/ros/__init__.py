"""The learning node."""
