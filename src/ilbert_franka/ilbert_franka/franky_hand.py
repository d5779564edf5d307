"""The Franka hand through franky. Its calls block, so they are made on a thread of their own."""

import threading
from contextlib import suppress
from typing import NamedTuple

import franky

from ilbert_core.arm import MAX_GAP
from ilbert_franka.driver import FINGER_SPEED

POLL = 0.01  # s between readings of the gap


class Fingers(NamedTuple):
    gap: float
    closed: bool
    moving: bool


class FrankyHand:
    """Never calls `stop` on the gripper, which would let a held object fall."""

    def __init__(self, address: str, force: float) -> None:
        self._gripper, self._force = franky.Gripper(address), force
        state = self._gripper.state
        self.widest = min(float(state.max_width), MAX_GAP)  # zero until the hand has been homed
        self.error = ""  # why the connection is no more
        self._gap, self._squeezing = float(state.width), bool(state.is_grasped)
        self._asked: tuple[int, float | None] = (0, None)  # a count, and the gap to open to; None to grasp
        self._finished = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="hand", daemon=True)
        self._thread.start()

    def read(self) -> Fingers:
        moving = self._asked[0] != self._finished
        return Fingers(self._gap, self._squeezing and not moving, moving)

    def move(self, gap: float | None) -> None:
        """Open to a gap or, with None, grasp."""
        self._asked = (self._asked[0] + 1, gap)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._closing.wait(POLL):
                self._gap = float(self._gripper.state.width)
                count, gap = self._asked
                if count != self._finished:
                    self._perform(gap)
                    self._finished = count
        except (franky.Exception, RuntimeError) as error:
            self.error = str(error)

    def _perform(self, gap: float | None) -> None:
        """Whether it worked is judged by the gap afterwards, and not by what the hand answers."""
        if gap is None:
            # The hand lets go of a grasp at an unexpected width, so every width is expected.
            result = self._gripper.grasp_async(0.0, FINGER_SPEED, self._force, MAX_GAP, MAX_GAP)
        else:
            result = self._gripper.move_async(min(gap, self.widest), FINGER_SPEED)
        while not result.wait(POLL):
            self._gap = float(self._gripper.state.width)
        with suppress(franky.CommandException):
            result.get()
        self._gap, self._squeezing = float(self._gripper.state.width), gap is None
