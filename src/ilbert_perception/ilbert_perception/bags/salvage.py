"""Reading a bag's files from the front, for when the index at their end is missing."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag2.storage_mcap import DECOMPRESSORS

MCAP = b"\x89MCAP0\r\n"
SCHEMA, CHANNEL, MESSAGE, CHUNK, DATA_END = 3, 4, 5, 6, 15  # MCAP's records
MAX_RECORD = 2**28  # bytes; five times the largest picture, so a longer length is damage
_RECORD, _MESSAGE, _CHUNK = struct.Struct("<BQ"), struct.Struct("<HIQQ"), struct.Struct("<QQQI")


@dataclass(frozen=True)
class Channel:
    topic: str
    type: str
    definition: str = ""  # in the .msg language, where the bag has it


Entry = tuple[Channel, int, bytes]  # with the nanosecond at which it was logged


def salvaged(path: Path) -> Iterator[Entry]:
    """Every whole message up to the first damage, in the order in which they were written."""
    files = [*path.glob("*.mcap"), *path.glob("*.db3")] if path.is_dir() else [path]
    for file in sorted(files, key=lambda file: (len(file.name), file.name)):  # bag_9 before bag_10
        yield from _sqlite(file) if file.suffix == ".db3" else _mcap(file)


def _sqlite(path: Path) -> Iterator[Entry]:
    uri = f"{path.resolve().as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a file shorter than its header says is refused
        channels = {
            row[0]: Channel(*row[1:]) for row in database.execute("SELECT id, name, type FROM topics")
        }
        for number, logged, data in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            if number in channels:
                yield channels[number], logged, data


def _mcap(path: Path) -> Iterator[Entry]:
    schemas: dict[int, tuple[str, str]] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file, suppress(struct.error, KeyError, UnicodeDecodeError):
        for kind, body in _records(file) if file.read(len(MCAP)) == MCAP else ():
            if kind == SCHEMA:
                number, name, language = _number(body, "<H"), _text(body), _text(body)
                schemas[number] = (name, _text(body) if language == "ros2msg" else "")
            elif kind == CHANNEL:
                number, schema = _number(body, "<H"), _number(body, "<H")
                channels[number] = Channel(_text(body), *schemas.get(schema, ("", "")))
            elif kind == MESSAGE:
                number, _, logged, _ = _MESSAGE.unpack(body.read(_MESSAGE.size))
                yield channels[number], logged, body.read()


def _records(file: BinaryIO, nested: bool = False) -> Iterator[tuple[int, BytesIO]]:
    while len(head := file.read(_RECORD.size)) == _RECORD.size:
        kind, length = _RECORD.unpack(head)
        if kind == DATA_END or length > MAX_RECORD:
            return
        body = file.read(length)
        if kind == CHUNK and not nested:
            yield from _records(_unpacked(BytesIO(body)), nested=True)
        elif len(body) == length:
            yield kind, BytesIO(body)


def _unpacked(chunk: BytesIO) -> BytesIO:
    """A plain chunk gives the messages before the cut; a compressed one gives all or none."""
    _, _, size, _ = _CHUNK.unpack(chunk.read(_CHUNK.size))
    compression, length = _text(chunk), _number(chunk, "<Q")
    data = chunk.read(min(length, MAX_RECORD))
    if size > MAX_RECORD or (compression and len(data) < length):
        return BytesIO()
    return BytesIO(DECOMPRESSORS[compression](data, size))


def _number(body: BytesIO, layout: str) -> int:
    return int(struct.unpack(layout, body.read(struct.calcsize(layout)))[0])


def _text(body: BytesIO) -> str:
    return body.read(_number(body, "<I")).decode()
