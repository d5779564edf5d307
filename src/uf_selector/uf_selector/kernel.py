"""One source, two ways to run it: as plain Python on floats and lists, or compiled by numba on arrays.

The decorators only take notes and return the function untouched, so the reference never meets numba.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Checks for division by zero would keep loops from vectorising, and calls would count references to arrays.
_OPTIONS: Any = {"error_model": "numpy", "forceinline": True}
_unregistered: dict[Callable[..., Any], Callable[..., Any]] = {}


def portable(function: Function) -> Function:
    """Mark a plain function as one that a kernel may call."""
    _unregistered[function] = function
    return function


def replaces(reference: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark a function as what a kernel runs wherever the source calls `reference`."""

    def note(function: Function) -> Function:
        _unregistered[reference] = function
        return function

    return note


def zeros(count: int) -> list[float]:
    return [0.0] * count


@replaces(zeros)
def _array_of_zeros(count: int) -> Any:
    return np.zeros(count)


def as_arrays(table: Any) -> Any:
    """A named tuple with its lists turned into arrays, as a kernel wants them."""
    return type(table)(*(np.array(field) if isinstance(field, list) else field for field in table))


@cache
def compiled(function: Function) -> Function:
    """The kernel for a portable function. It is compiled on its first call and kept on disk."""
    import numba  # half a second and 100 MB that running a selector does not need

    while _unregistered:
        _register(*_unregistered.popitem())

    def kernel(*arguments: Any) -> Any:
        return function(*arguments)

    # numba would only notice edits to this file, so the cache is named after every source that matters.
    kernel.__qualname__ = f"{function.__name__}_{_digest_of_sources(function)}"
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(kernel))


def _register(reference: Callable[..., Any], implementation: Callable[..., Any]) -> None:
    from numba.extending import overload

    overload(reference, jit_options=_OPTIONS, strict=False)(lambda *arguments: implementation)


def _digest_of_sources(function: Callable[..., Any]) -> str:
    folders = (Path(__file__).parent, Path(inspect.getfile(function)).parent)
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]
