from typing import TYPE_CHECKING

from ilbert_bringup.options import ClassifierFile, Recordings, TaskFile
from ilbert_bringup.output import AsJson, print_json

if TYPE_CHECKING:
    from ilbert_core.actions import Segment

DIGITS = 4  # of a second; finer than any camera's frames


def command(
    task_file: TaskFile, recordings: Recordings, classifier: ClassifierFile = None, as_json: AsJson = False
) -> None:
    """Find the actions in recordings. Their `action` labels are ignored."""
    from ilbert_bringup.recordings import read_recording
    from ilbert_core.task import read_task
    from ilbert_learning.segmentation import read_classifier
    from ilbert_learning.understanding import understand

    task, chosen = read_task(task_file), read_classifier(classifier) if classifier else None
    found = [
        (path, understand(task, read_recording(path, task), path.stem, None, chosen)) for path in recordings
    ]
    if as_json:
        print_json(
            [{"recording": str(path), "segments": list(map(_fields, take.segments))} for path, take in found]
        )
        return
    for path, take in found:
        print(path)
        for segment in take.segments:
            print(f"  {segment.start:7.2f} to {segment.end:7.2f} s  {segment.label}")


def _fields(segment: "Segment") -> dict[str, object]:
    start, end = round(segment.start, DIGITS), round(segment.end, DIGITS)
    return {"verb": segment.verb, "object": segment.object, "start": start, "end": end}
