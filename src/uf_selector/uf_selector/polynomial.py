"""The terms of a polynomial, and their written form: `1`, `x1`, `x1^2*touch`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement

Term = tuple[str, ...]
"""The variables to multiply, repeated for powers. The constant term is empty."""

MAX_TERMS = 10_000  # in one selector; far past what either optimiser can fit
NAME = r"[^\W\d]\w*"
_FACTOR = re.compile(rf"({NAME})(?:\^([1-9]\d{{0,3}}))?")


def full_polynomial(variables: Sequence[str], degree: int) -> list[Term]:
    """All C(k + d, d) terms in k variables up to degree d, lowest degree first."""
    powers = range(degree + 1 if variables else 1)
    return [term for power in powers for term in combinations_with_replacement(variables, power)]


def write_term(term: Term) -> str:
    factors = (name if power == 1 else f"{name}^{power}" for name, power in Counter(term).items())
    return "*".join(factors) or "1"


def read_term(text: str) -> Term:
    if text == "1":
        return ()
    names: list[str] = []
    for factor in text.split("*"):
        match = _FACTOR.fullmatch(factor.strip())
        if match is None:
            raise ValueError(f"{text!r} is not a term; write it like 1, x1 or x1^2*x2")
        names += [match[1]] * int(match[2] or 1)
    return tuple(names)
