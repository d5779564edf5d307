"""A selector at work: readings in, a decision out."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from uf_selector.dynamics import allowed, fresh_memory, select, tabulate
from uf_selector.errors import SelectorError
from uf_selector.selector import Selector

Reducer = Callable[[Any], Mapping[str, float]]
"""Turns raw readings, of any kind, into named state variables."""


@dataclass(frozen=True)
class Decision:
    active: str
    """The motor behaviour with the highest utility, of those whose requirement holds."""
    beside: tuple[str, ...]
    """The non-motor behaviours that run with it."""
    passed_over: tuple[str, ...]
    """The behaviours whose requirements do not hold."""
    utilities: dict[str, float]
    hormones: dict[str, float]


class Selection:
    """Holds the hormone levels between steps. Make a new one for each run."""

    def __init__(self, selector: Selector, reduce: Reducer | None = None) -> None:
        self._selector = selector
        self._reduce = reduce
        self._names = tuple(selector.utilities)
        self._tables = tabulate(selector, selector.variables, self._names)
        self._memory = fresh_memory(self._tables)

    def step(self, readings: Any, elapsed: float) -> Decision:
        """Decide, `elapsed` seconds after the last step. Readings that no utility uses are ignored."""
        if not 0 <= elapsed < math.inf:
            raise SelectorError(f"The time since the last step must be 0 or more seconds, not {elapsed}.")
        state = self._reduce(readings) if self._reduce else readings
        count, memory = self._tables.readings, self._memory
        memory.values[:count] = [_finite(state, name) for name in self._selector.variables]
        active = self._names[select(self._tables, memory, elapsed)]
        running = [name for name, on in zip(self._names, memory.active, strict=True) if on]
        return Decision(
            active=active,
            beside=tuple(name for name in running if name != active),
            passed_over=tuple(n for at, n in enumerate(self._names) if not allowed(self._tables, memory, at)),
            utilities=dict(zip(self._names, memory.utilities, strict=True)),
            hormones=dict(zip(self._selector.hormones, memory.values[count:-1], strict=True)),
        )


def _finite(state: Mapping[str, float], name: str) -> float:
    if name not in state:
        raise SelectorError(f"The state variable {name!r} is missing; got: {', '.join(state) or 'nothing'}.")
    if not math.isfinite(state[name]):
        raise SelectorError(f"The state variable {name!r} is {state[name]}; it must be a finite number.")
    return float(state[name])


def nearness_by_sector(names: Sequence[str], reach: float) -> Reducer:
    """A reducer for a range scan: in each equal sector, 1 at contact, and 0 at `reach` or with no echo."""

    def reduce(ranges: Sequence[float]) -> dict[str, float]:
        if len(ranges) < len(names):
            raise SelectorError(f"A scan of {len(ranges)} rays cannot fill {len(names)} sectors.")
        sectors = np.array_split(np.fmin(ranges, reach), len(names))
        return {name: 1 - float(rays.min()) / reach for name, rays in zip(names, sectors, strict=True)}

    return reduce
