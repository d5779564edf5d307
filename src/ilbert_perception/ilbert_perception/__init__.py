"""Cameras and bags to tracks."""
