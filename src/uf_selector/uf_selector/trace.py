"""What a selector did through one run, for plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trace:
    times: NDArray[np.float64]
    active: NDArray[np.int64]
    """The motor behaviour at each time, as a place in `utilities`."""
    utilities: dict[str, NDArray[np.float64]]
    hormones: dict[str, NDArray[np.float64]]

    @classmethod
    def from_rows(
        cls, rows: NDArray[np.float64], period: float, behaviours: Sequence[str], hormones: Sequence[str]
    ) -> Self:
        """From a row every `period` seconds: the active behaviour, the utilities, the hormone levels."""
        split = 1 + len(behaviours)
        return cls(
            times=np.arange(len(rows), dtype=np.float64) * period,
            active=rows[:, 0].astype(np.int64),
            utilities=dict(zip(behaviours, rows[:, 1:split].T, strict=True)),
            hormones=dict(zip(hormones, rows[:, split:].T, strict=True)),
        )
