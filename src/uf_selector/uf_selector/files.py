"""Versioned JSON documents, written so that a kill never leaves half a file."""

import json
import os
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from uf_selector.errors import SelectorError, explain

MAX_BYTES = 64 * 2**20  # a journal of 50,000 generations fits; anything larger is some other file


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step, making its folder if need be."""
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SelectorError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


class Value(BaseModel):
    """A frozen value that refuses unknown keys, NaN and infinity."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Document(Value):
    """A value that is stored with the name and version of its format."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int]

    def save(self, path: Path | str) -> None:
        body = self.model_dump(mode="json")
        text = json.dumps({"format": self.FORMAT, "version": self.VERSION, **body}, indent=2)
        write_atomically(Path(path), f"{text}\n".encode())

    @classmethod
    def load(cls, path: Path | str) -> Self:
        body = _read_json(Path(path))
        if not isinstance(body, dict) or body.pop("format", None) != cls.FORMAT:
            raise SelectorError(f'{path}: is another kind of file; expected "format": "{cls.FORMAT}".')
        version = body.pop("version", None)
        if type(version) is not int or version < 1:
            raise SelectorError(f'{path}: "version" must be a whole number from 1, not {version!r}.')
        if version > cls.VERSION:
            raise SelectorError(
                f"{path}: is {cls.FORMAT} version {version}, and this release reads up to "
                f"version {cls.VERSION}. Upgrade uf_selector."
            )
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            raise SelectorError(f"{path}: {explain(error)}") from error


def _read_json(path: Path) -> object:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise SelectorError(f"{path}: cannot be read ({error.strerror}).") from error
    if len(content) > MAX_BYTES:
        raise SelectorError(f"{path}: is over the limit of {MAX_BYTES // 2**20} MB. Is it the right file?")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SelectorError(f"{path}: is not JSON ({error}).") from error
