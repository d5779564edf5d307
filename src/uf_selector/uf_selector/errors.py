"""The one exception this library raises on purpose."""

from pydantic import ValidationError


class SelectorError(Exception):
    """A declaration, file or reading is wrong. The message says what, where and what to do."""


def explain(error: ValidationError) -> str:
    """The first fault that pydantic found, as `place: cause`."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
