"""The transport example as a problem to train on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from uf_selector.design import Behaviour, Design
from uf_selector.errors import SelectorError
from uf_selector.fitness import targets_and_distance, waypoints_reached
from uf_selector.problem import Episode, Problem
from uf_selector.selector import Selector
from uf_selector.transport.simulation import READINGS, TOUCH, Tally, run

DISTANCE_SCALE = 5.0  # m; the c of the fitness, about the distance between two stations

_HORMONES = ("x1", "x2")

CHAPTER = Design(
    behaviours=(
        Behaviour("navigate", _HORMONES),
        Behaviour("localise", _HORMONES),
        Behaviour("avoid", (*_HORMONES, *TOUCH)),
    ),
    variables=TOUCH,
    degree=3,
    hormone_maximum=1.0,
)

WITH_UNCERTAINTY = Design(
    behaviours=(
        Behaviour("navigate", (*_HORMONES, "uncertainty")),
        Behaviour("localise", (*_HORMONES, "uncertainty")),
        Behaviour("avoid", (*_HORMONES, *TOUCH)),
    ),
    variables=READINGS,
    degree=2,
    hormone_maximum=1.0,
)

FITNESS: dict[str, Callable[[Tally], float]] = {
    "targets": lambda tally: targets_and_distance(tally.targets, tally.distance_left, DISTANCE_SCALE),
    "waypoints": lambda tally: waypoints_reached(tally.waypoints),
}


def transport(design: Design = CHAPTER, fitness: str = "targets") -> Problem:
    if fitness not in FITNESS:
        raise SelectorError(f"No fitness is called {fitness!r}. Choose {' or '.join(FITNESS)}.")
    return Problem(f"transport by {fitness}", design, partial(_simulate, fitness), _draw)


def _simulate(fitness: str, selector: Selector, seed: int) -> Episode:
    tally = run(selector, seed).tally
    figures = {
        "targets": tally.targets,
        "collisions": float(tally.collided),
        "localising": tally.localising_steps / tally.steps,
    }
    return Episode(FITNESS[fitness](tally), figures)


def _draw(selector: Selector, seed: int, folder: Path) -> list[Path]:
    from uf_selector.transport.pictures import draw_run  # workers have no use for matplotlib

    return draw_run(run(selector, seed), folder)
