"""All of a task's markers, shot by shot."""

from dataclasses import dataclass, field

from ilbert_core.task import Task
from ilbert_core.tracks import Array
from ilbert_perception.mounts import nominal
from ilbert_perception.objects.aruco import Search, check_markers
from ilbert_perception.objects.follower import Follower
from ilbert_perception.objects.sighting import Sighting
from ilbert_perception.objects.survey import Survey
from ilbert_perception.shot import Shot


@dataclass(frozen=True)
class Markers:
    sightings: dict[int, Sighting]
    doubled: tuple[int, ...] = ()  # ids that are in the picture more than once
    without_depth: dict[int, Array] = field(default_factory=dict)  # the corners of those read but not placed

    def placed(self, base_from_camera: Array) -> dict[int, Array]:
        """Each marker's pose in the base frame."""
        return {number: base_from_camera @ seen.camera_from_marker for number, seen in self.sightings.items()}


class MarkerTracker:
    def __init__(self, task: Task, base_from_camera: Array, follow: bool = True) -> None:
        """With `follow` off it is ArUco alone, for comparison."""
        check_markers(task)
        self._up, self._follow = base_from_camera[2, :3], follow
        self._given: dict[int, Array] = {}
        self._surveys: dict[int, Survey] = {}
        for name, shape in task.objects.items():
            for marker in shape.all_markers:
                mount = nominal(task, name, marker)
                if marker.face:
                    self._given[marker.id] = mount.object_from_marker
                else:
                    self._surveys[marker.id] = Survey(shape, mount)
        self._followers = {number: Follower() for number in (*self._given, *self._surveys)}
        self._search = Search(task.dictionary, self._followers)

    @property
    def mounts(self) -> dict[int, Array]:
        """Each marker's pose in its object, as far as it is known by now."""
        found = {number: survey.object_from_marker for number, survey in self._surveys.items()}
        return self._given | {number: mount for number, mount in found.items() if mount is not None}

    @property
    def sizes(self) -> dict[int, float]:
        return {number: follower.size for number, follower in self._followers.items() if follower.size}

    def see(self, shot: Shot) -> Markers:
        expected = {number: follower.expected(shot) for number, follower in self._followers.items()}
        found = self._search.find(shot.gray, {n: quad for n, quad in expected.items() if quad is not None})
        doubled = tuple(number for number, quads in found.items() if len(quads) > 1)
        sightings: dict[int, Sighting] = {}
        for number, quads in found.items():
            if number not in doubled and (sighting := self._followers[number].detected(quads[0], shot)):
                sightings[number] = sighting
                if number in self._surveys and self._surveys[number].due(shot.time):
                    self._surveys[number].look(shot, sighting.camera_from_marker, self._up)
        without_depth = {
            number: found[number][0] for number in found.keys() - sightings.keys() - set(doubled)
        }
        for number in sorted(self._followers.keys() - found.keys()) if self._follow else ():
            taken = [sighting.corners for sighting in sightings.values()]
            if sighting := self._followers[number].follow(shot, taken):
                sightings[number] = sighting
        return Markers(sightings, doubled, without_depth)
