import math
import re
import runpy
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from uf_selector import Behaviour, Design, Problem, Selector, SelectorError, Settings, train, workers
from uf_selector.fitness import targets_and_distance
from uf_selector.journal import Journal

MANUAL = Path(__file__).parents[2] / "docs" / "selector.md"
SMALL = Settings(generations=4, population=6, episodes=1, seed=3)


@pytest.fixture
def example(tmp_path):
    """The manual's first example, as a user's file."""
    path = tmp_path / "cleaner.py"
    path.write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    return path


@pytest.fixture
def problem(example):
    return runpy.run_path(str(example))["problem"]


def ilbert(*arguments):
    return [sys.executable, "-m", "ilbert_bringup", "uf", *map(str, arguments)]


def test_fitness_is_the_targets_plus_a_part_for_nearing_the_next():
    assert targets_and_distance(3, 10, 5) == pytest.approx(3 + math.exp(-2))


@pytest.mark.parametrize("optimiser", ["ga", "cma"])
def test_the_manuals_robot_learns_to_recharge(problem, optimiser):
    selector = train(problem, Settings(generations=10, episodes=1, optimiser=optimiser), jobs=1)
    assert problem.assess(selector, range(10))["fitness"] > 80  # one charge cleans for about 33 s


def test_a_seed_gives_the_same_result_on_one_core_on_two_and_on_dask(problem, tmp_path):
    from distributed import LocalCluster

    journals = [tmp_path / f"{name}.json" for name in ("one", "two", "dask")]
    one = train(problem, SMALL, journal=journals[0], jobs=1)
    assert train(problem, SMALL, journal=journals[1], jobs=2) == one
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        assert train(problem, SMALL, journal=journals[2], dask=cluster.scheduler_address) == one
        assert cluster.scheduler.n_tasks > 0
    assert len({journal.read_text() for journal in journals}) == 1
    assert train(problem, replace(SMALL, seed=4), jobs=1) != one


def test_a_scheduler_that_does_not_answer_is_named(problem, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_TIMEOUT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(SelectorError, match=f"{address}: no Dask scheduler answers"):
            train(problem, SMALL, dask=address)


@pytest.mark.parametrize("optimiser", ["ga", "cma"])
def test_resuming_repeats_no_simulation_and_ends_the_same(problem, tmp_path, optimiser):
    seeds = []
    counted = replace(problem, simulate=lambda s, seed: seeds.append(seed) or problem.simulate(s, seed))
    settings, journal = replace(SMALL, optimiser=optimiser), tmp_path / "journal.json"
    whole = train(counted, settings, jobs=1)
    every = list(seeds)
    train(counted, replace(settings, generations=3), journal=journal, jobs=1)
    seeds.clear()
    assert train(counted, settings, journal=journal, jobs=1) == whole
    assert seeds == every[3 * settings.population :]
    assert min(every) >= 1_000_000


def test_the_command_resumes_after_being_killed(example, problem, tmp_path):
    output, settings = tmp_path / "out.json", replace(SMALL, generations=12)
    options = ["--generations", 12, "--population", 6, "--episodes", 1, "--seed", 3, "--jobs", 1]
    source = example.read_text()
    # The same simulation, in a process that dies in the middle of the fourth generation.
    example.write_text(
        f"{source}\nimport dataclasses, itertools, os\ncalls = itertools.count()\n"
        "problem = dataclasses.replace(problem, simulate=lambda *a: "
        "simulate(*a) if next(calls) < 20 else os.kill(os.getpid(), 9))"
    )
    killed = subprocess.run(ilbert("train", example, "-o", output, *options), capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL and "generation 3/12: best" in killed.stderr
    assert len(Journal.load(tmp_path / "out.training.json").generations) == 3
    example.write_text(source)
    resumed = subprocess.run(ilbert("train", example, "-o", output, *options), capture_output=True, text=True)
    assert "Resuming" in resumed.stderr
    assert Selector.load(output) == train(problem, settings, jobs=1)


def test_another_trainings_journal_is_refused_and_kept(problem, tmp_path):
    journal = tmp_path / "journal.json"
    train(problem, SMALL, journal=journal, jobs=1)
    before = journal.read_text()
    with pytest.raises(SelectorError, match="seed was 3, not 4"):
        train(problem, replace(SMALL, seed=4), journal=journal, jobs=1)
    with pytest.raises(SelectorError, match="whose design was"):
        train(replace(problem, design=replace(problem.design, degree=3)), SMALL, journal=journal, jobs=1)
    assert journal.read_text() == before
    journal.write_text(before.replace('"checksum": ', '"checksum": 1'))
    with pytest.raises(SelectorError, match="generation 1 does not repeat"):
        train(problem, SMALL, journal=journal, jobs=1)


@pytest.mark.parametrize("fitness", [math.nan, None])
def test_a_simulation_that_gives_no_number_is_named(fitness):
    with pytest.raises(SelectorError, match=f"broken gave the fitness {fitness}"):
        train(Problem("broken", Design([Behaviour("a")]), lambda *_: fitness), SMALL, jobs=1)
