"""The errors that reach a user as a message instead of a traceback."""

import difflib
from collections.abc import Iterable


class IlbertError(Exception):
    """Something went wrong that the message explains."""


class BadInput(IlbertError):
    """A file, option or request cannot be used. Commands exit 2."""


class OutOfReach(BadInput):
    """The arm cannot get to a pose that the task needs."""


class Refused(BadInput):
    """A change would make a skill worse, so it was not kept."""


def choices(wrong: object, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, and all that are valid."""
    names = list(valid)
    likely = difflib.get_close_matches(str(wrong).lower(), names, n=1)
    hint = f"did you mean '{likely[0]}'? " if likely else ""
    return f"{hint}The choices are: {', '.join(names)}"


def require_version(where: object, found: object, newest: int) -> None:
    """Refuse a stored file that has no version, or that a later release wrote."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise BadInput(f"{where}: the format version is missing or damaged (found {found!r})")
    if found > newest:
        raise BadInput(
            f"{where}: written by a newer release of ilbert (format version {found}; "
            f"this release reads up to {newest}). Upgrade ilbert to open it"
        )
