"""The pipeline's speed and accuracy beside the plain way's, on rendered frames."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from statistics import median
from typing import Any

import cv2

from ilbert_bringup.output import note
from ilbert_core.geometry import point
from ilbert_core.task import Task
from ilbert_core.tracks import Array, Frame, Hand
from ilbert_core.transforms import apply
from ilbert_perception.calibration import Calibration
from ilbert_perception.hand.landmarks import Landmarker
from ilbert_perception.hand.lift import lift
from ilbert_perception.objects.aruco import dictionary
from ilbert_perception.objects.poses import ObjectPoses
from ilbert_perception.objects.sighting import measure
from ilbert_perception.pipeline import Pipeline
from ilbert_perception.shot import Shot
from ilbert_sim.camera.dressing import stickers
from ilbert_sim.camera.film import filmed, waved
from ilbert_sim.camera.rgbd import Optics
from ilbert_sim.jobs import Job

SPEED = 0.6  # m/s at the middle of a swing: a brisk teacher
WARM_UP = 4  # frames, in which the hand is first found; they are processed but not timed


def measure_perception(frames: int, rounds: int) -> dict[str, object]:

    task, optics = Job.shipped("trash").task, Optics()
    pose = optics.base_from_camera
    note("Rendering")
    shots, truth = zip(*filmed(task, waved(task, "lid", frames, SPEED), optics), strict=True)
    ways: dict[str, Callable[[Sequence[Shot]], Iterator[Any]]] = {
        "fps": lambda fresh: _ours(fresh, task, pose, live=False),
        "live_fps": lambda fresh: _ours(fresh, task, pose, live=True),
        "baseline_fps": lambda fresh: _plain(fresh, task),
        "limit_fps": _hand_alone,
    }
    rates: dict[str, list[float]] = {name: [] for name in ways}
    found = {}
    for number in range(rounds):
        note(f"Round {number + 1} of {rounds}")
        for name, way in ways.items():
            rate, found[name] = _timed(way, shots)
            rates[name].append(rate)
    medians = {name: median(each) for name, each in rates.items()}
    return medians | {
        "times_baseline": medians["fps"] / medians["baseline_fps"],
        "share_of_limit": medians["fps"] / medians["limit_fps"],
        "frames": frames,
        "frames_processed": len(found["fps"]),
        "accuracy": _accuracy(found["fps"], truth),
        "baseline_accuracy": _accuracy(list(_lifted(found["baseline_fps"], shots, task, pose)), truth),
    }


def _timed(way: Callable[[Sequence[Shot]], Iterator[Any]], shots: Sequence[Shot]) -> tuple[float, list[Any]]:
    results, ends = [], []
    fresh = [replace(shot) for shot in shots]  # without the grey picture of an earlier round
    for result in way(fresh):
        results.append(result)
        ends.append(time.perf_counter())
    return (len(ends) - WARM_UP) / (ends[-1] - ends[WARM_UP - 1]), results


def _ours(shots: Sequence[Shot], task: Task, pose: Array, live: bool) -> Iterator[Frame]:
    """Live, no later shot exists to begin on, and the guard's points are found as well."""

    with Pipeline(task, Calibration.of(pose), guard=live) as pipeline:
        yield from (view.frame for view in (map(pipeline.see, shots) if live else pipeline.stream(shots)))


def _hand_alone(shots: Sequence[Shot]) -> Iterator[Array | None]:

    with closing(Landmarker()) as landmarker:
        yield from (landmarker(shot.colour) for shot in shots)


def _plain(shots: Sequence[Shot], task: Task) -> Iterator[tuple[Array | None, dict[int, Array]]]:
    """MediaPipe, ArUco and one BRISK pass on every whole frame, in turn."""

    aruco, brisk = cv2.aruco.ArucoDetector(dictionary(task.dictionary)), cv2.BRISK.create()
    for shot, marks in zip(shots, _hand_alone(shots), strict=True):
        quads, ids, _ = aruco.detectMarkers(shot.grey)
        brisk.detectAndCompute(shot.grey, None)
        yield (
            marks,
            {
                int(n): q[0].astype(float)
                for q, n in zip(quads, () if ids is None else ids.ravel(), strict=True)
            },
        )


def _lifted(detections: Sequence[Any], shots: Sequence[Shot], task: Task, pose: Array) -> Iterator[Frame]:
    """The baseline's detections in space: by our geometry, told where the markers are, and not timed."""

    poses, mounts = ObjectPoses(task), {n: sticker.body_from_marker for n, sticker in stickers(task).items()}
    for (marks, quads), shot in zip(detections, shots, strict=True):
        points = None if marks is None else lift(marks, shot)
        seen = {
            n: pose @ each.camera_from_marker for n, quad in quads.items() if (each := measure(quad, shot))
        }
        hand = None if points is None else Hand(*map(point, apply(pose, points)))
        yield Frame(shot.time, hand, poses.of(seen, mounts))


def _accuracy(frames: Sequence[Frame], truth: Sequence[Frame]) -> dict[str, float | None]:
    pairs = list(zip(frames, truth, strict=True))
    hand = [
        math.dist(a, b)
        for seen, true in pairs
        for a, b in zip(seen.hand or (), true.hand or (), strict=False)
    ]
    objects = [
        math.dist(pose.position, true.objects[name].position)
        for seen, true in pairs
        for name, pose in seen.objects.items()
    ]
    return {
        "hand_seen": sum(seen.hand is not None for seen in frames) / len(frames),
        "hand_error_mm": 1000 * median(hand) if hand else None,
        "objects_seen": len(objects) / sum(len(true.objects) for true in truth),
        "object_error_mm": 1000 * median(objects) if objects else None,
    }
