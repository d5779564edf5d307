"""How well found segments agree with a recording's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ilbert_core.actions import Segment, Verb
from ilbert_core.task import Task
from ilbert_core.tracks import Tracks
from ilbert_learning.segmentation.labels import labelled_segments

TOLERANCE = 0.5  # s from the end of a labelled carry, within which a grasp or release is where it must lie
BRIEF_VERBS = (Verb.GRASP, Verb.RELEASE)


@dataclass(frozen=True)
class Score:
    in_order: bool  # every labelled action is found, in order, and each carry has its grasp and release
    frames: int  # that have a label
    right: int
    exact: int  # right without the tolerance


def score(found: Sequence[Segment], tracks: Tracks, task: Task) -> Score:
    labelled = labelled_segments(tracks, task)
    truth, given = _per_frame(labelled, tracks), _per_frame(found, tracks)
    exact = right = truth == given
    for label, start, end in _where_brief_verbs_lie(labelled):
        right = right | (
            (given == label) & (tracks.time >= start - TOLERANCE) & (tracks.time <= end + TOLERANCE)
        )
    counted = truth != ""
    in_order = [each.label for each in found if each.object] == _expected(labelled)
    return Score(in_order, int(counted.sum()), int(right[counted].sum()), int(exact[counted].sum()))


def _expected(labelled: Sequence[Segment]) -> list[str]:
    labels: list[str] = []
    for each in labelled:
        verbs = (Verb.GRASP, Verb.CARRY, Verb.RELEASE) if each.verb is Verb.CARRY else (each.verb,)
        if each.verb in (Verb.REACH, Verb.CARRY):
            labels += [f"{verb} {each.object}" for verb in verbs]
    return labels


def _where_brief_verbs_lie(labelled: Sequence[Segment]) -> list[tuple[str, float, float]]:
    """A grasp lies between the label before a carry and the carry; a release, between it and the next."""
    main = [each for each in labelled if each.verb not in BRIEF_VERBS]
    places = []
    for index, each in enumerate(main):
        if each.verb is Verb.CARRY:
            before, after = main[max(0, index - 1)], main[min(index + 1, len(main) - 1)]
            places.append((f"{Verb.GRASP} {each.object}", min(before.end, each.start), each.start))
            places.append((f"{Verb.RELEASE} {each.object}", each.end, max(after.start, each.end)))
    return places


def _per_frame(segments: Sequence[Segment], tracks: Tracks) -> np.typing.NDArray[np.object_]:
    labels = np.full(len(tracks), "", dtype=object)
    for each in segments:
        first, stop = np.searchsorted(tracks.time, (each.start, each.end))
        labels[first:stop] = each.label
    return labels
