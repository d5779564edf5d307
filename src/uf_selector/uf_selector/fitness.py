"""The chapter's two forms of fitness. Both name only the task, never a supporting behaviour."""

from math import exp


def targets_and_distance(targets: int, distance_left: float, scale: float) -> float:
    """j + exp(-d / c): the targets reached, and part of a point for nearing the next."""
    return targets + exp(-distance_left / scale)


def waypoints_reached(waypoints: int) -> float:
    return float(waypoints)
