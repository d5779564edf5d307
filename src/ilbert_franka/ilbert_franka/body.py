"""The robot's shape: capsules for the links and boxes for the hand. Planning and physics share it."""

import math
from typing import NamedTuple

import numpy as np

from ilbert_core.geometry import Point
from ilbert_core.tracks import Array
from ilbert_franka.kinematics import GRIPPER

SPACING = 0.05  # m at most between the spheres that stand for a capsule, which leaves dents of 5 mm
FINGERTIP = 0.009  # m that the fingers reach beyond the gripper's point


class Capsule(NamedTuple):
    link: int
    start: Point
    end: Point
    radius: float


class Box(NamedTuple):
    """Square to the axes of whatever it is part of."""

    centre: Point
    half: Point


CAPSULES = (
    Capsule(0, (-0.07, 0.0, 0.06), (0.0, 0.0, 0.06), 0.09),
    Capsule(1, (0.0, 0.0, -0.2), (0.0, 0.0, -0.04), 0.065),
    Capsule(2, (0.0, 0.0, -0.06), (0.0, 0.0, 0.06), 0.065),
    Capsule(3, (0.0, 0.0, -0.22), (0.0, 0.0, -0.07), 0.06),
    Capsule(4, (0.0, 0.0, -0.06), (0.0, 0.0, 0.06), 0.06),
    Capsule(5, (0.0, 0.0, -0.31), (0.0, 0.0, -0.21), 0.06),
    Capsule(5, (0.0, 0.07, -0.18), (0.0, 0.08, -0.04), 0.04),
    Capsule(6, (0.0, 0.0, -0.08), (0.0, 0.0, 0.01), 0.055),
    Capsule(7, (0.0, 0.0, -0.05), (0.0, 0.0, 0.075), 0.048),
)
PALM = Box((0.0, 0.0, 0.0704), (0.032, 0.102, 0.033))  # in the gripper's frame
FINGER = Box((0.0, 0.01, 0.023 - FINGERTIP), (0.01, 0.01, 0.023))  # the one on +y, when closed


def hand_boxes(gap: float) -> tuple[Box, Box, Box]:
    """The palm and the two fingers, in the gripper's frame."""
    x, y, z = FINGER.centre
    return PALM, Box((x, y + gap / 2, z), FINGER.half), Box((x, -y - gap / 2, z), FINGER.half)


class Spheres:
    """Capsules as rows of spheres, whose distances are cheap to find."""

    def __init__(self, capsules: tuple[Capsule, ...]) -> None:
        rows = [
            (link, (*centre, 1.0), radius)
            for link, start, end, radius in capsules
            for centre in np.linspace(start, end, 1 + math.ceil(math.dist(start, end) / SPACING - 1e-9))
        ]
        self.links = np.array([row[0] for row in rows])
        self.radii = np.array([row[2] for row in rows])
        self._local = np.zeros((GRIPPER + 1, 4, len(rows)))
        self._local[self.links, :, np.arange(len(rows))] = [row[1] for row in rows]

    def centres(self, chain: Array) -> Array:
        """For frames (n, 9, 4, 4), the centres (n, spheres, 3)."""
        rows = chain[:, :, :3].swapaxes(1, 2).reshape(len(chain) * 3, -1)
        centres = rows @ self._local.reshape(rows.shape[1], -1)
        return np.asarray(centres.reshape(len(chain), 3, -1).swapaxes(1, 2))


ARM = Spheres(CAPSULES)
_HAND = (
    Capsule(GRIPPER, (0.0, -0.07, 0.07), (0.0, 0.07, 0.07), 0.04),
    Capsule(GRIPPER, (0.0, -0.045, 0.01), (0.0, 0.045, 0.01), 0.02),
)
OUTLINE = Spheres((*CAPSULES, *_HAND))  # the whole robot, roughly: for what it hides and who is near it
