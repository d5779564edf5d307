"""A recording of any kind, as tracks."""

from pathlib import Path

from ilbert_core.task import Task
from ilbert_core.tracks import Tracks
from ilbert_core.tracks_csv import read_tracks


def read_recording(path: Path, task: Task) -> Tracks:
    return read_tracks(path, task)
