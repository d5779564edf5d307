"""Stamps from another host, on this host's steady clock."""

import math

DRIFT = 1e-3  # s/s; twice the most by which NTP slews a clock


class SenderClock:
    """Needs no agreement between the clocks, and still shows a sender that has frozen or fallen behind.

    The quickest message so far is taken to have come with no delay.
    """

    def __init__(self) -> None:
        self._offset = math.inf
        self._stamp = -math.inf
        self._now = 0.0

    def local(self, stamp: float, now: float) -> float | None:
        """When a message that arrives `now` was made, or None if its stamp is the same as the last one's."""
        if stamp == self._stamp:
            return None
        went_back = stamp < self._stamp  # the clock was set, or a bag began again
        self._offset = (
            now - stamp if went_back else min(self._offset + DRIFT * (now - self._now), now - stamp)
        )
        self._stamp, self._now = stamp, now
        return stamp + self._offset
