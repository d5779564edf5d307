"""Makes takes: records them or takes them in, judges them, and keeps corrections."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ilbert_core.actions import Segment
from ilbert_core.errors import BadInput
from ilbert_core.task import Task
from ilbert_core.tracks_csv import read_tracks
from ilbert_learning.library.recording import Recording
from ilbert_learning.library.requests import Outcome
from ilbert_learning.library.shelf import Entry, Shelf
from ilbert_learning.library.takes import TakeFolder
from ilbert_learning.library.verdicts import assess, checked_timeline
from ilbert_learning.segmentation import Classifier
from ilbert_learning.segmentation.labels import labelled


class ArmPosture(NamedTuple):
    parked: bool
    holding: bool


class Studio:
    def __init__(self, task: Task, classifier: Callable[[], Classifier], countdown: float) -> None:
        self._classifier = classifier
        self.arm: ArmPosture | None = None
        self.recording: Recording | None = None
        self._task = task
        self._countdown = countdown

    def record(self, entry: Entry, now: float, question: str) -> Outcome:
        if self.arm is None:
            raise BadInput("I cannot hear from the arm, so I do not know that it is out of your way")
        if self.arm.holding:
            raise BadInput("The arm is holding something. Have it put that down first")
        if not self.arm.parked:
            raise BadInput("The arm is in your way. Park it first")
        self.recording = Recording(entry, now + self._countdown, question)
        return Outcome(id=self.recording.take.id)

    def stop(self, shelf: Shelf) -> Callable[[], Outcome]:
        """End the recording at once, and return the slow rest of the work."""
        recording, self.recording = self.recording, None
        if recording is None:
            raise BadInput("Nothing is being recorded")
        recording.close()
        return partial(self._finish, shelf, recording.entry, recording.take, recording.question)

    def hand_in(self, shelf: Shelf, entry: Entry, csv: str, question: str) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "take.csv")
            file.write_text(csv, encoding="utf-8")
            try:
                tracks = read_tracks(file, self._task)
            except BadInput as error:
                raise BadInput(str(error).replace(str(file), "The take")) from error
        take = entry.new_take()
        take.keep(replace(tracks, labels=None))
        return self._finish(shelf, entry, take, question)

    def recover(self, shelf: Shelf) -> Outcome:
        """Finish the takes that a node was recording or saving when it ended."""
        for entry in shelf.entries():
            for take in filter(TakeFolder.abandoned, entry.takes()):
                if set(entry.objects) == set(self._task.objects):
                    self._finish(shelf, entry, take, "")
        return Outcome()

    def correct(self, shelf: Shelf, entry: Entry, take_id: str, segments: Sequence[Segment]) -> None:
        take = entry.take(take_id)
        before, tracks = take.verdict(), take.tracks(self._task)
        timeline = checked_timeline(segments, self._task, before.seconds)
        verdict = assess(self._task, tracks, None, timeline)
        take.keep(labelled(tracks, timeline))
        take.judge(verdict.model_copy(update={"question": before.question}))
        shelf.log.add("take_corrected", skill=entry.id, take=take.id)

    def _finish(self, shelf: Shelf, entry: Entry, take: TakeFolder, question: str) -> Outcome:
        if not take.settle(self._task):
            return Outcome(message="Nothing was recorded.")
        verdict = assess(self._task, take.tracks(self._task), self._classifier())
        take.judge(verdict.model_copy(update={"question": question}))
        facts = verdict.model_dump(include={"seconds", "summary", "warnings"})
        usable = verdict.demonstration is not None
        shelf.log.add("take", skill=entry.id, take=take.id, usable=usable, question=question, **facts)
        return Outcome(message=" ".join((verdict.summary, *verdict.warnings)), id=take.id)
