"""The baselines: localising on a fixed timer, and never localising. Both reverse at a touch."""

from collections.abc import Sequence
from itertools import product
from math import exp

from uf_selector.problem import Problem
from uf_selector.selector import Hormone, Response, Selector, Utility
from uf_selector.transport.simulation import BEHAVIOURS, TOUCH
from uf_selector.workers import best_of

# Seconds. The grid brackets the best timer on both sides, which the benchmark shows by naming it.
DRIVING_TIMES = (2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.5, 10.0, 13.0)
LOCALISING_TIMES = (0.6, 0.8, 1.0, 1.2, 1.5, 1.9, 2.4)
CLOCK = 10.0  # s; the time constant of the hormone that serves as a clock

_REFLEX = Utility(terms={"1": -10.0, **dict.fromkeys(TOUCH, 20.0)})


def timer(driving: float, localising: float) -> Selector:
    """Navigate and localise in turn for these many seconds. After reversing it also localises.

    It is a selector like any other: one hormone flags driving, and one is a clock that each switch resets.
    """
    drive, stand = 1 - exp(-driving / CLOCK), 1 - exp(-localising / CLOCK)
    flag = {name: Response(entry=-1, target=0, time_constant=CLOCK) for name in BEHAVIOURS}
    flag["navigate"] = Response(entry=1, target=1, time_constant=CLOCK)
    clock = {name: Response(entry=-1, target=1, time_constant=CLOCK) for name in BEHAVIOURS}
    # driving * (clock - drive) + (1 - driving) * (stand - clock)
    due = {"1": stand, "clock": -1.0, "driving": -drive - stand, "driving*clock": 2.0}
    return Selector(
        variables=TOUCH,
        utilities={"navigate": Utility(terms={}), "localise": Utility(terms=due), "avoid": _REFLEX},
        hormones={"driving": Hormone(responses=flag), "clock": Hormone(responses=clock)},
    )


def never_localising() -> Selector:
    utilities = {"navigate": Utility(terms={}), "localise": Utility(terms={"1": -1.0}), "avoid": _REFLEX}
    return Selector(variables=TOUCH, utilities=utilities)


def best_timer(problem: Problem, seeds: Sequence[int]) -> tuple[float, float]:
    """The driving and localising times, of the whole grid, with the highest fitness on these seeds."""
    grid = list(product(DRIVING_TIMES, LOCALISING_TIMES))
    return grid[best_of(problem, [timer(*times) for times in grid], seeds)]
