"""What is wrong with a view, in words for the person at the cell."""

from ilbert_core.task import Task
from ilbert_perception.pipeline import View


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
