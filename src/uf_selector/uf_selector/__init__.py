"""Behaviour selection by utility functions, after Wahde, with its training. It stands alone."""

from uf_selector.design import Behaviour, Design
from uf_selector.errors import SelectorError
from uf_selector.problem import Episode, Problem
from uf_selector.selection import Decision, Selection, nearness_by_sector
from uf_selector.selector import Hormone, Response, Selector, Utility
from uf_selector.training import Settings, train

__all__ = [
    "Behaviour",
    "Decision",
    "Design",
    "Episode",
    "Hormone",
    "Problem",
    "Response",
    "Selection",
    "Selector",
    "SelectorError",
    "Settings",
    "Utility",
    "nearness_by_sector",
    "train",
]
