import math

import numpy as np
import pytest

from uf_selector import (
    Behaviour,
    Design,
    Hormone,
    Response,
    Selection,
    Selector,
    SelectorError,
    Utility,
    nearness_by_sector,
)
from uf_selector.genome import decode

SWITCH = {"off": Utility(terms={}), "on": Utility(terms={"s": 1})}


def test_utilities_are_the_polynomials_and_the_highest_wins():
    utilities = {"p": Utility(terms={"1": 0.5, "a^2*b": 2, "b": -1}), "q": Utility(terms={"a*b": 3})}
    selection = Selection(Selector(variables=["a", "b"], utilities=utilities))
    decision = selection.step({"a": 2, "b": 3, "unused": 9}, 0.1)
    assert (decision.active, decision.utilities) == ("p", {"p": 21.5, "q": 18})
    assert selection.step({"a": 1, "b": 3}, 0.1).active == "q"


def test_the_first_of_equal_utilities_wins():
    assert Selection(Selector(variables=["s"], utilities=SWITCH)).step({"s": 0}, 0).active == "off"


def test_the_last_motor_behaviour_runs_when_all_are_passed_over():
    utilities = {
        "low": Utility(terms={"1": 9}, requires={"s": (0, 1)}),
        "high": Utility(terms={}, requires={"s": (2, 3)}),
        "beep": Utility(terms={}, motor=False),
    }
    selection = Selection(Selector(variables=["s"], utilities=utilities))
    assert [selection.step({"s": s}, 0).active for s in (0, 1, 1.5, 2)] == ["low", "low", "high", "high"]


@pytest.mark.parametrize("steps", [1, 50])
def test_a_hormone_jumps_and_relaxes_as_the_equation_says_at_any_step_size(steps):
    responses = {
        "on": Response(entry=0.5, exit=-0.25, target=1, time_constant=2),
        "off": Response(entry=0.1, target=0, time_constant=4),
    }
    hormones = {"x": Hormone(maximum=2, responses=responses)}
    selection = Selection(Selector(variables=["s"], utilities=SWITCH, hormones=hormones))
    assert selection.step({"s": 1}, 0).hormones == {"x": 0.5}
    risen = [selection.step({"s": 1}, 3 / steps) for _ in range(steps)][-1].hormones["x"]
    assert risen == pytest.approx(2 - 1.5 * math.exp(-3 / 2))
    assert selection.step({"s": -1}, 0).hormones["x"] == pytest.approx(risen - 0.25 + 0.1)
    assert selection.step({"s": -1}, 4).hormones["x"] == pytest.approx((risen - 0.15) / math.e)


@pytest.mark.parametrize("seed", range(10))
def test_for_any_selector_hormones_stay_in_range_and_requirements_hold(seed):
    behaviours = [
        Behaviour("a"),
        Behaviour("b", requires={"s": (0, 9)}),
        Behaviour("c", motor=False, requires={"s": (0, 9)}),
    ]
    design, random = Design(behaviours, variables=["s"]), np.random.default_rng(seed)
    selector = decode(design, random.random(design.parameter_count))
    selection = Selection(selector)
    for reading in random.uniform(-2, 2, 200):
        decision = selection.step({"s": reading}, random.exponential(1))
        assert all(0 <= level <= selector.hormones[name].maximum for name, level in decision.hormones.items())
        assert decision.active == (max("ab", key=decision.utilities.get) if reading > 0 else "a")
        assert decision.passed_over == (() if reading > 0 else ("b", "c"))
        assert decision.beside == (("c",) if reading > 0 and decision.utilities["c"] > 0 else ())


def test_a_non_motor_behaviour_runs_beside_the_motor_one_and_moves_hormones():
    utilities = {"drive": Utility(terms={}), "beep": Utility(terms={"s": 5}, motor=False)}
    responses = {"drive": Response(time_constant=1), "beep": Response(entry=0.6, exit=-0.2, time_constant=1)}
    selection = Selection(
        Selector(variables=["s"], utilities=utilities, hormones={"x": {"responses": responses}})
    )
    beeping, silent = selection.step({"s": 1}, 0), selection.step({"s": -1}, 0)
    assert (beeping.active, beeping.beside, beeping.hormones["x"]) == ("drive", ("beep",), 0.6)
    assert (silent.active, silent.beside, silent.hormones["x"]) == ("drive", (), pytest.approx(0.4))


def test_a_reducer_turns_a_scan_into_state_variables():
    utilities = {"go_left": Utility(terms={"right": 1}), "go_right": Utility(terms={"left": 1})}
    selector = Selector(variables=["right", "left"], utilities=utilities)
    selection = Selection(selector, reduce=nearness_by_sector(["right", "left"], reach=2))
    decision = selection.step([math.inf, math.nan, 5, 1.5, 0.5, 3], 0.1)
    assert (decision.active, decision.utilities) == ("go_right", {"go_left": 0, "go_right": 0.75})


@pytest.mark.parametrize(
    ("readings", "elapsed", "cause"),
    [
        ({"t": 1}, 0, "'s' is missing; got: t"),
        ({"s": math.nan}, 0, "'s' is nan"),
        ({"s": 1}, -1, "0 or more"),
    ],
)
def test_a_bad_step_is_refused_and_does_no_lasting_harm(readings, elapsed, cause):
    selection = Selection(Selector(variables=["s"], utilities=SWITCH))
    with pytest.raises(SelectorError, match=cause):
        selection.step(readings, elapsed)
    assert selection.step({"s": 1}, 0).active == "on"
