"""From genes in [0, 1] to a selector. Every optimiser searches this same unit cube."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from uf_selector.design import Behaviour, Design
from uf_selector.polynomial import full_polynomial, write_term
from uf_selector.selector import Hormone, Response, Selector, Utility

Genes = NDArray[np.float64]

DECIMALS = 4  # keeps the file readable; rounding here means that what is saved is what was evaluated
MAXIMUM_RANGE = (0.2, 2.0)  # of an evolved hormone maximum: around the unit scale of state variables


def decode(design: Design, genes: Genes) -> Selector:
    """The first chromosome holds the utilities, and the second the hormones."""
    stream = iter(genes.tolist())
    return Selector(
        variables=tuple(design.variables),
        utilities={behaviour.name: _utility(design, behaviour, stream) for behaviour in design.behaviours},
        hormones={name: _hormone(design, stream) for name in design.hormone_names},
    )


def _utility(design: Design, behaviour: Behaviour, genes: Iterator[float]) -> Utility:
    degree = design.degree
    if design.evolve_degree:
        degree = min(int(next(genes) * (design.degree + 1)), design.degree)
    # Terms above the evolved degree keep their genes, dormant, so that chromosomes still line up.
    terms = {
        term: _signed(next(genes)) for term in full_polynomial(design.inputs_of(behaviour), design.degree)
    }
    return Utility(
        terms={write_term(term): value for term, value in terms.items() if len(term) <= degree},
        motor=behaviour.motor,
        requires=behaviour.requires,
    )


def _hormone(design: Design, genes: Iterator[float]) -> Hormone:
    maximum = design.hormone_maximum or _logarithmic(next(genes), *MAXIMUM_RANGE)
    responses = {
        behaviour.name: Response(
            entry=_signed(next(genes), maximum),
            exit=_signed(next(genes), maximum),
            target=1 if next(genes) > 0.5 else 0,
            time_constant=_logarithmic(next(genes), *design.time_constants),
        )
        for behaviour in design.behaviours
    }
    return Hormone(maximum=maximum, responses=responses)


def _signed(gene: float, scale: float = 1.0) -> float:
    return round((2 * gene - 1) * scale, DECIMALS)


def _logarithmic(gene: float, low: float, high: float) -> float:
    return float(f"{low * (high / low) ** gene:.{DECIMALS}g}")
