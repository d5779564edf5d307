"""A recording's `action` column, as segments."""

from itertools import groupby

from ilbert_core.actions import Segment, parse_label
from ilbert_core.errors import BadInput
from ilbert_core.task import Task
from ilbert_core.tracks import Tracks


def labelled_segments(tracks: Tracks, task: Task) -> tuple[Segment, ...]:
    """Each lasts until the next frame with another label. Frames with no label belong to none."""
    segments, row = [], 0
    for label, frames in groupby(tracks.labels or ()):
        start, row = float(tracks.time[row]), row + len(list(frames))
        if label.strip():
            try:
                action = parse_label(label, task)
            except BadInput as error:
                raise BadInput(f"{tracks.source}, at {start:.2f} s: {error}") from error
            segments.append(Segment(*action, start, float(tracks.time[min(row, len(tracks) - 1)])))
    if not segments:
        raise BadInput(
            f"{tracks.source}: has no labels. Add an `action` column, such as `reach NAME` or `idle`"
        )
    return tuple(segments)
