"""The record of a training: its learning curve, and all that is needed to resume it."""

from pathlib import Path

from pydantic import Field

from uf_selector.files import Document, Value


class Generation(Value):
    checksum: float
    """The sum of its genes, which shows whether a resumed optimiser has retraced its steps."""
    fitness: tuple[float, ...] = Field(min_length=1)


class Journal(Document):
    FORMAT = "uf-training"
    VERSION = 1

    setup: dict[str, str | int]
    generations: tuple[Generation, ...] = ()


def journal_beside(selector: Path) -> Path:
    """Where the journal of a selector's training is kept: `a.json` has `a.training.json`."""
    return selector.parent / f"{selector.stem}.training.json"
