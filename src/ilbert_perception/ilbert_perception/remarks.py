"""What is wrong with a view, in words for the person at the cell."""

from ilbert_core.task import Task
from ilbert_perception.pipeline import View

IN_A_ROW = 3


def remarks(view: View, task: Task) -> list[str]:
    owners = {marker.id: name for name, shape in task.objects.items() for marker in shape.all_markers}
    found = [view.frame.trouble] if view.frame.trouble else []
    found += [
        f"Marker id {number} ({owners[number]}) is doubled: it is in view twice, so it counts as unseen. "
        "Take the second one away."
        for number in view.markers.doubled
    ]
    found += [
        f"Marker id {number} ({owners[number]}) is in the picture, but its depth is missing or does not fit. "
        "Check that it is within the depth camera's range, and that depth is aligned to colour."
        for number in view.markers.without_depth
    ]
    return found


class Lasting:
    """Keeps the remarks that hold for several frames in a row, so that one blurred frame alarms nobody."""

    def __init__(self) -> None:
        self._frames: dict[str, int] = {}

    def among(self, found: list[str]) -> list[str]:
        self._frames = {words: self._frames.get(words, 0) + 1 for words in found}
        return [words for words, frames in self._frames.items() if frames >= IN_A_ROW]
