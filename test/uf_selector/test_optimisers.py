import numpy as np
import pytest

from uf_selector import optimisers
from uf_selector.optimisers import OPTIMISERS, Genetic


@pytest.mark.parametrize("name", OPTIMISERS)
def test_it_climbs_to_a_known_peak_without_leaving_the_cube(name):
    peak, optimiser = np.array([0.1, 0.9, 0.3, 1.0, 0.5]), OPTIMISERS[name]((3, 2), 30, 0)
    for _ in range(120):
        genes = optimiser.ask()
        assert genes.shape == (30, 5) and genes.min() >= 0 and genes.max() <= 1
        errors = np.abs(genes - peak).sum(axis=1)
        optimiser.tell(list(-errors))
    assert errors.min() < 0.1


def test_the_chapters_rates_show_in_the_offspring():
    size, optimiser = 3000, Genetic((20, 10), 3000, 0)
    parents = optimiser.ask()
    owner = {gene: index for index, row in enumerate(parents) for gene in row}
    optimiser.tell(list(range(size)))
    best, *children = ([owner.get(gene) for gene in row] for row in optimiser.ask())
    inherited = [[parent for parent in child if parent is not None] for child in children]
    assert best == [size - 1] * 30
    assert 1 - np.mean([len(each) for each in inherited]) / 30 == pytest.approx(0.03, abs=0.003)
    assert np.mean([len(set(each)) == 2 for each in inherited]) == pytest.approx(0.5, abs=0.04)
    # The better of two uniform ranks averages 2/3, and the worse 1/3.
    assert np.mean(np.concatenate(inherited)) / size == pytest.approx(0.7 * 2 / 3 + 0.3 / 3, abs=0.015)


def test_each_chromosome_is_crossed_at_a_point_of_its_own(monkeypatch):
    monkeypatch.setattr(optimisers, "MUTATION", 0)
    optimiser = Genetic((20, 10), 200, 0)
    owner = {gene: index for index, row in enumerate(optimiser.ask()) for gene in row}
    optimiser.tell([0] * 200)
    changes = np.diff([[owner[gene] for gene in row] for row in optimiser.ask()]) != 0
    assert set(zip(changes[:, :19].sum(1), changes[:, 20:].sum(1), strict=True)) == {
        (0, 0),
        (0, 1),
        (1, 0),
        (1, 1),
    }
