"""A picture with the detections drawn in."""

import cv2
import numpy as np

from ilbert_core.task import Task
from ilbert_core.tracks import Array
from ilbert_perception.pipeline import View
from ilbert_perception.shot import Image

DETECTED, FOLLOWED, UNPLACED = (80, 200, 60), (0, 170, 255), (220, 80, 220)  # blue first
HAND, TIP = (255, 200, 60), (255, 255, 255)
BONES = (
    (0, 1, 2, 3, 4),
    (0, 5, 6, 7, 8),
    (9, 10, 11, 12),
    (13, 14, 15, 16),
    (0, 17, 18, 19, 20),
    (5, 9, 13, 17),
)
TRACKED = (0, 4, 8)


def drawn(view: View, task: Task, width: int) -> Image:
    """Markers that ArUco read are green, those that CMT followed orange, and those without depth purple."""
    scale = width / view.shot.lens.width
    size = (width, 2 * round(view.shot.lens.height * scale / 2))  # video codecs want even sides
    picture = cv2.resize(view.shot.colour, size, interpolation=cv2.INTER_AREA)
    names = {marker.id: name for name, shape in task.objects.items() for marker in shape.all_markers}
    outlines = {number: (UNPLACED, quad) for number, quad in view.markers.without_depth.items()}
    for number, sighting in view.markers.sightings.items():
        outlines[number] = (DETECTED if sighting.detected else FOLLOWED, sighting.corners)
    for number, (colour, quad) in outlines.items():
        corners = _pixels(quad * scale)
        cv2.polylines(picture, [corners], True, colour, 2, cv2.LINE_AA)
        at = (int(corners[:, 0].max()) + 4, int(corners[:, 1].min()))
        for ink, weight in (((0, 0, 0), 3), (colour, 1)):
            cv2.putText(picture, names[number], at, cv2.FONT_HERSHEY_SIMPLEX, 0.5, ink, weight, cv2.LINE_AA)
    if view.landmarks is not None:
        marks = _pixels(view.landmarks[:, :2] * scale)
        cv2.polylines(picture, [marks[list(bone)] for bone in BONES], False, HAND, 1, cv2.LINE_AA)
        for index in TRACKED:
            cv2.circle(picture, marks[index].tolist(), 3, TIP, -1, cv2.LINE_AA)
    return picture


def _pixels(points: Array) -> Image:
    return np.rint(points).astype(np.int32)
