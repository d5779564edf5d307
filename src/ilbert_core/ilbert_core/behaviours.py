"""The cell's behaviours, and the state variables from which a selector chooses among them."""

from enum import StrEnum
from typing import NamedTuple

UNSEEN_SCALE = 20.0  # s; as long as a whole job
CLOSING_SCALE = 0.5  # m/s, a brisk reach
NEAR_SCALE = 1.0  # m; a hand farther than this from the arm is of no concern


class Behaviour(StrEnum):
    WORK = "work"  # tick the learned tree
    LOOK = "look"  # move out of the camera's way
    YIELD = "yield"  # back off for a person
    REST = "rest"  # stay still


class CellVariables(NamedTuple):
    """Each runs from 0 to 1."""

    work: float  # 1 while a run is under way and no question is open
    unseen: float  # the longest that an object neither held nor inside another was unseen, over UNSEEN_SCALE
    near: float  # 1 - (a hand's distance from any part of the arm) / NEAR_SCALE; 0 with nobody there
    holding: float  # 1 with a load
    doubt: float  # 1 when a hand has been near an object that has not been seen since
    closing: float  # a hand's speed towards the gripper, over CLOSING_SCALE; 0 when still, leaving or absent
