"""Learned places, and the exact pose in which to let an object go."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ilbert_core.actions import Destination
from ilbert_core.geometry import Point, Pose, across
from ilbert_core.relations import FAR, footprint, ground, in_border, in_offset, on_offset
from ilbert_core.task import WALL, Task
from ilbert_core.world_state import WorldState

SET_DOWN = 0.003  # m left under an object as the fingers open, so that tracking error does not press it down
ABOVE_RIM = 0.02  # m from a container's rim to the fingertips, since the hand cannot enter
ELBOW_ROOM = 0.025  # m between a put-down object and its neighbours, for the fingers
WALL_ROOM = 0.015  # m between a dropped object and the container's wall, for tracking error
SAME_LEVEL = 0.06  # m; a thing higher or lower than this is on another shelf, or on something else
TABLE_RING = (0.33, 0.72)  # m from the base, between which the arm can put a thing on the table
SEARCH_STEP = 0.025  # m between the spots that are tried


class Place(NamedTuple):
    """A disc on the table or a fixture, where the teacher put an object down."""

    position: Point  # the object's centre there
    radius: float
    exact: bool = True  # false for somewhere to set a thing aside, where any free spot nearby will do

    def offset(self, position: Point) -> float:
        return across(position, self.position) if abs(position[2] - self.position[2]) < SAME_LEVEL else FAR


def let_go_pose(
    name: str, destination: Destination, world: WorldState, task: Task, places: Mapping[str, Place]
) -> Pose | None:
    """Where the object's centre should be when the fingers open; None when there is no room for it."""
    if destination.relation == "at":
        place = places[destination.name]
        return free_spot(name, place.position, 0.75 * place.radius if place.exact else None, world, task)
    shape, other = task.objects[name], task.objects[destination.name]
    there = world.objects[destination.name]
    # The long sides are laid parallel.
    crossed = (shape.size[0] - shape.size[1]) * (other.size[0] - other.size[1]) < 0
    yaw = there.yaw + crossed * math.pi / 2
    x, y = _room(name, destination, Pose.upright(there.position, yaw), world, task)
    height = other.height / 2 + shape.height / 2 + SET_DOWN
    if destination.relation == "in":
        height = max(other.height / 2 + ABOVE_RIM - shape.grip_height, height - other.height + WALL)
    return Pose.upright(there.base((x, y, height)), yaw)


def put_down_pose(name: str, world: WorldState, task: Task) -> Pose | None:
    """A clear spot for a held object that has nowhere to go: where it came from, or near there."""
    return free_spot(name, (world.taken_from or world.objects[name]).position, None, world, task)


def free_spot(name: str, near: Point, within: float | None, world: WorldState, task: Task) -> Pose | None:
    """The nearest clear spot at the level of `near`: within a radius, or else anywhere in reach."""
    level = ground(task, Pose(near))
    height = level + task.objects[name].height / 2 + SET_DOWN
    for x, y in _spiral(TABLE_RING[1] if within is None else within):
        spot = Pose((near[0] + x, near[1] + y, height))
        reach = math.hypot(*spot.position[:2])
        in_reach = TABLE_RING[0] <= reach <= TABLE_RING[1] or (x, y) == (0, 0) or within is not None
        if in_reach and ground(task, spot) == level and _is_clear(name, spot, world, task):
            return spot
    return None


def _spiral(radius: float) -> Iterator[tuple[float, float]]:
    yield 0.0, 0.0
    for ring in range(1, int(radius / SEARCH_STEP) + 1):
        count = min(6 * ring, 24)
        for index in range(count):
            angle = math.tau * index / count
            yield ring * SEARCH_STEP * math.cos(angle), ring * SEARCH_STEP * math.sin(angle)


def _is_clear(name: str, spot: Pose, world: WorldState, task: Task) -> bool:
    size = task.objects[name].size
    boxes = [(box.position, box.size) for box in task.fixtures.values()]
    boxes += [
        (pose.position, (*footprint(task.objects[other], pose, spot), task.objects[other].height))
        for other, pose in world.objects.items()
        if other != name
    ]
    room = (ELBOW_ROOM, ELBOW_ROOM, 0.0)
    return not any(
        all(abs(spot.position[i] - centre[i]) < (size[i] + extent[i]) / 2 + room[i] for i in range(3))
        for centre, extent in boxes
    )


def _room(
    name: str, destination: Destination, turned: Pose, world: WorldState, task: Task
) -> tuple[float, float]:
    """Where in a container or on a tray there is room, in its own frame, so that things do not pile up."""
    shape, box, there = task.objects[name], task.objects[destination.name], world.objects[destination.name]
    size = footprint(shape, turned, there)
    slack = [max(0.0, (box.size[i] - size[i]) / 2 - WALL - WALL_ROOM) for i in range(2)]
    offset = in_offset if destination.relation == "in" else on_offset
    neighbours = [
        (there.local(pose.position), footprint(task.objects[other], pose, there))
        for other, pose in world.objects.items()
        if other not in (name, destination.name)
        and offset(task.objects[other], pose, box, there) < in_border(box)
    ]

    def clearance(spot: tuple[float, float]) -> float:
        gaps = (
            max(abs(spot[i] - centre[i]) - (size[i] + extent[i]) / 2 for i in range(2))
            for centre, extent in neighbours
        )
        return min(gaps, default=0.0)

    around = [(-1, -1), (1, 1), (-1, 1), (1, -1), (0, -1), (0, 1), (-1, 0), (1, 0)]
    # Filling from the centre would leave a small box no room for a second item.
    crowded = destination.relation == "in" and sum(each.kind == "item" for each in task.objects.values()) > 1
    spots = [(x * slack[0], y * slack[1]) for x, y in ([*around, (0, 0)] if crowded else [(0, 0), *around])]
    return next((spot for spot in spots if clearance(spot) >= 0), max(spots, key=clearance))
