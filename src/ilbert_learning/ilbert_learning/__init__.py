"""Tracks to a skill: segmentation, conditions, backchaining and repair."""
