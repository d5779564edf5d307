"""One step of the method: hormones relax, utilities are computed, and the winner takes all.

A selector is flattened into tables so that the same few functions serve `Selection` and compiled simulations.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import exp
from typing import NamedTuple

from uf_selector.errors import SelectorError
from uf_selector.kernel import portable, zeros
from uf_selector.polynomial import read_term
from uf_selector.selector import Selector

NONE = -1


class Tables(NamedTuple):
    """A selector as flat lists. Responses are indexed by `behaviour * hormones + hormone`."""

    readings: int
    hormones: int
    degree: int
    fallback: int
    motor: list[bool]
    first_rule: list[int]
    required: list[int]
    low: list[float]
    high: list[float]
    first_term: list[int]
    coefficients: list[float]
    factors: list[int]
    """For each term, `degree` places in `Memory.values`; short terms are padded with the constant 1."""
    maximum: list[float]
    entry: list[float]
    exit: list[float]
    target: list[float]
    time_constant: list[float]


class Memory(NamedTuple):
    values: list[float]
    """The readings, which the caller fills in; then the hormone levels; then a constant 1."""
    utilities: list[float]
    active: list[float]


def tabulate(selector: Selector, readings: Sequence[str], behaviours: Sequence[str]) -> Tables:
    """Lay a selector out for a simulation that gives these readings and has these behaviours, in order."""
    if set(selector.utilities) != set(behaviours) or not set(selector.variables) <= set(readings):
        raise SelectorError(
            f"This selector chooses among {', '.join(selector.utilities)} from the state variables "
            f"({', '.join(selector.variables)}), but here the behaviours are {', '.join(behaviours)} "
            f"and the state variables ({', '.join(readings)}). Use a selector trained for this problem."
        )
    place = {name: index for index, name in enumerate((*readings, *selector.hormones))}
    one = len(readings) + len(selector.hormones)
    utilities = [selector.utilities[name] for name in behaviours]
    terms = [[place[name] for name in read_term(text)] for utility in utilities for text in utility.terms]
    degree = max([1, *map(len, terms)])
    responses = [(h.responses[name], h.maximum) for name in behaviours for h in selector.hormones.values()]
    fallback = [name for name, utility in selector.utilities.items() if utility.motor][-1]
    spare = [one]  # so that a list which would be empty still becomes an array of integers
    return Tables(
        readings=len(readings),
        hormones=len(selector.hormones),
        degree=degree,
        fallback=behaviours.index(fallback),
        motor=[utility.motor for utility in utilities],
        first_rule=[0, *accumulate(len(utility.requires) for utility in utilities)],
        required=[place[name] for utility in utilities for name in utility.requires] + spare,
        low=[low for utility in utilities for low, _ in utility.requires.values()],
        high=[high for utility in utilities for _, high in utility.requires.values()],
        first_term=[0, *accumulate(len(utility.terms) for utility in utilities)],
        coefficients=[value for utility in utilities for value in utility.terms.values()],
        factors=[index for term in terms for index in term + [one] * (degree - len(term))] + spare,
        maximum=[hormone.maximum for hormone in selector.hormones.values()],
        entry=[response.entry for response, _ in responses],
        exit=[response.exit for response, _ in responses],
        target=[response.target * maximum for response, maximum in responses],
        time_constant=[response.time_constant for response, _ in responses],
    )


@portable
def fresh_memory(tables: Tables) -> Memory:
    values = zeros(tables.readings + tables.hormones + 1)
    values[-1] = 1.0
    return Memory(values, zeros(len(tables.motor)), zeros(len(tables.motor)))


@portable
def select(tables: Tables, memory: Memory, elapsed: float) -> int:
    """Advance by `elapsed` seconds, and return the motor behaviour that is now active."""
    winner = NONE
    _relax(tables, memory, elapsed)
    for behaviour in range(len(tables.motor)):
        memory.utilities[behaviour] = _utility(tables, memory, behaviour)
        competes = tables.motor[behaviour] and allowed(tables, memory, behaviour)
        if competes and (winner == NONE or memory.utilities[behaviour] > memory.utilities[winner]):
            winner = behaviour
    if winner == NONE:
        winner = tables.fallback
    _hand_over(tables, memory, winner)
    return winner


@portable
def allowed(tables: Tables, memory: Memory, behaviour: int) -> bool:
    """Whether the readings are in every range that the behaviour requires."""
    inside = True
    for rule in range(tables.first_rule[behaviour], tables.first_rule[behaviour + 1]):
        inside &= tables.low[rule] <= memory.values[tables.required[rule]] <= tables.high[rule]
    return inside


@portable
def _relax(tables: Tables, memory: Memory, elapsed: float) -> None:
    """The exact solution of dx/dt = (target - x) / time_constant, so that any step is stable."""
    for behaviour in range(len(tables.motor)):
        if memory.active[behaviour]:
            for hormone in range(tables.hormones):
                response, level = behaviour * tables.hormones + hormone, tables.readings + hormone
                target, left = tables.target[response], exp(-elapsed / tables.time_constant[response])
                memory.values[level] = target + (memory.values[level] - target) * left


@portable
def _utility(tables: Tables, memory: Memory, behaviour: int) -> float:
    total = 0.0
    for term in range(tables.first_term[behaviour], tables.first_term[behaviour + 1]):
        product = tables.coefficients[term]
        for factor in range(term * tables.degree, (term + 1) * tables.degree):
            product *= memory.values[tables.factors[factor]]
        total += product
    return total


@portable
def _hand_over(tables: Tables, memory: Memory, winner: int) -> None:
    """Apply the jumps of the behaviours that end, then of those that begin."""
    for entering in (False, True):
        for behaviour in range(len(tables.motor)):
            beside = not tables.motor[behaviour] and memory.utilities[behaviour] > 0
            runs = behaviour == winner or (beside and allowed(tables, memory, behaviour))
            if runs == entering and runs != (memory.active[behaviour] > 0):
                memory.active[behaviour] = 1.0 if runs else 0.0
                _jump(tables, memory, behaviour, entering)


@portable
def _jump(tables: Tables, memory: Memory, behaviour: int, entering: bool) -> None:
    for hormone in range(tables.hormones):
        response, level = behaviour * tables.hormones + hormone, tables.readings + hormone
        jump = tables.entry[response] if entering else tables.exit[response]
        memory.values[level] = min(max(memory.values[level] + jump, 0.0), tables.maximum[hormone])


@portable
def snapshot(tables: Tables, memory: Memory, log: list[float], start: int) -> None:
    """Write the utilities and then the hormone levels into `log`, from `start` on."""
    count = len(tables.motor)
    for behaviour in range(count):
        log[start + behaviour] = memory.utilities[behaviour]
    for hormone in range(tables.hormones):
        log[start + count + hormone] = memory.values[tables.readings + hormone]
