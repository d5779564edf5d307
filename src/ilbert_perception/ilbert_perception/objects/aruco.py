"""Finding ArUco markers, without searching parts of the picture where nothing can have appeared."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from ilbert_core.errors import BadInput, choices
from ilbert_core.task import Task
from ilbert_core.tracks import Array
from ilbert_perception.change import changes, thumbnail
from ilbert_perception.shot import Box, Image

SWEEP = 15  # frames between searches of the whole picture
MARGIN = 48  # px round a change, so that a marker whose last corner is uncovered lies whole in the box
SMALLEST = 40  # px round a marker; below this its cells are under two pixels wide

Found = dict[int, list[Array]]  # for each id, the corners of each marker: (4, 2), clockwise from its top left


def dictionary(name: str) -> cv2.aruco.Dictionary:
    names = [known for known in dir(cv2.aruco) if known.startswith("DICT_")]
    if name not in names:
        raise BadInput(f"dictionary: OpenCV has no '{name}'; {choices(name, names)}")
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, name))


def check_markers(task: Task, where: object = "the task") -> None:
    """Refuse a task whose markers cannot exist."""
    try:
        count = len(dictionary(task.dictionary).bytesList)
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from error
    for name, shape in task.objects.items():
        for marker in shape.all_markers:
            if marker.id >= count:
                raise BadInput(
                    f"{where}: objects.{name}: {task.dictionary} has no marker {marker.id}; "
                    f"its ids end at {count - 1}"
                )


class Detector:
    def __init__(self, name: str) -> None:
        self._settings = cv2.aruco.DetectorParameters()
        self._settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        # The default merges a marker with the outline of the small face that it is on, and reads that instead.
        self._settings.minMarkerDistanceRate = 0.05
        self._detector = cv2.aruco.ArucoDetector(dictionary(name), self._settings)

    def detect(self, gray: Image, box: Box | None = None) -> Found:
        part = box.cut(gray) if box else gray
        if min(part.shape) < SMALLEST / 4:
            return {}
        self._settings.minMarkerPerimeterRate = SMALLEST / max(part.shape)
        self._detector.setDetectorParameters(self._settings)
        quads, ids, _ = self._detector.detectMarkers(part)
        found: Found = {}
        for quad, number in zip(quads, () if ids is None else ids.ravel(), strict=True):
            _add(found, int(number), quad[0] + (box.corner if box else np.zeros(2)))
        return found


class Search:
    """Looks where markers are expected, then where the picture changed, and now and then everywhere."""

    def __init__(self, name: str, ids: Iterable[int]) -> None:
        self._detector, self._ids = Detector(name), set(ids)
        self._frames = 0
        self._searched: Image | None = None
        self._last: Found = {}

    def find(self, gray: Image, expected: Mapping[int, Array]) -> Found:
        small = thumbnail(gray)
        found: Found = {}
        if self._frames % SWEEP == 0 or self._searched is None or self._searched.shape != small.shape:
            self._look(found, gray, None)
            self._searched = small
        else:
            doubles = [quad for quads in self._last.values() if len(quads) > 1 for quad in quads]
            for quad in (*expected.values(), *doubles):
                self._look(found, gray, Box.around(quad, 8 + side(quad) / 2, gray))
            if found.keys() != self._ids:
                for box in changes(self._searched, small, MARGIN, gray):
                    self._look(found, gray, box)
                self._searched = small
        self._frames += 1
        self._last = found
        return found

    def _look(self, found: Found, gray: Image, box: Box | None) -> None:
        for number, quads in self._detector.detect(gray, box).items():
            for quad in quads if number in self._ids else ():
                _add(found, number, quad)


def side(quad: Array) -> float:
    """The mean length of its four sides."""
    return float(np.linalg.norm(quad - quad[[1, 2, 3, 0]], axis=1).mean())


def _add(found: Found, number: int, quad: Array) -> None:
    """Boxes overlap, so one marker may be met twice."""
    others = found.setdefault(number, [])
    if all(np.linalg.norm((quad - other).mean(axis=0)) > side(quad) / 2 for other in others):
        others.append(quad)
