"""Files of one JSON value a line, which only ever grow."""

import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ilbert_core.errors import require_version
from ilbert_learning.library.records import VERSION

Event = dict[str, Any]


def whole_lines(path: Path) -> Iterator[Any]:
    """Each line's value, leaving out any line that a kill or a full disk cut short."""
    with path.open("rb") as lines:
        for line in lines:
            try:
                yield json.loads(line)
            except ValueError:
                continue


class Logbook:
    """What happened, and when. The learning node and the command line may both add to it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, event: str, **facts: object) -> None:
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = json.dumps({"format": VERSION, "time": time, "event": event, **facts}) + "\n"
        with self.path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            cut_short = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" * cut_short + line.encode())
            os.fsync(file.fileno())

    def events(self) -> Iterator[Event]:
        for event in whole_lines(self.path) if self.path.exists() else ():
            require_version(self.path, event.get("format") if isinstance(event, dict) else None, VERSION)
            yield event
