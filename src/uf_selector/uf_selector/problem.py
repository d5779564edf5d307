"""A design together with the simulation that scores it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from uf_selector.design import Design
from uf_selector.errors import SelectorError
from uf_selector.selector import Selector


@dataclass(frozen=True)
class Episode:
    """The result of one simulation: its fitness, and any figures worth reporting beside it."""

    fitness: float
    figures: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    name: str
    design: Design
    simulate: Callable[[Selector, int], float | Episode]
    """Scores a selector, higher being better. All its randomness must come from the seed it is given."""
    draw: Callable[[Selector, int, Path], list[Path]] | None = None
    """Writes pictures of one seed's run into a folder, and returns their paths."""

    def assess(self, selector: Selector, seeds: Iterable[int]) -> dict[str, float]:
        """The mean `fitness`, and the mean of each figure, over the seeds."""
        episodes = [self._episode(selector, seed) for seed in seeds]
        means = {name: fmean(each.figures[name] for each in episodes) for name in episodes[0].figures}
        return {**means, "fitness": fmean(each.fitness for each in episodes)}

    def _episode(self, selector: Selector, seed: int) -> Episode:
        result = self.simulate(selector, seed)
        episode = result if isinstance(result, Episode) else Episode(result)
        if episode.fitness is None or not math.isfinite(episode.fitness):
            raise SelectorError(
                f"The simulation of {self.name} gave the fitness {episode.fitness} for seed {seed}; "
                "it must return a finite number."
            )
        return episode
