"""A recorded RGB-D video, and the pairing of its two streams of images."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ilbert_core.errors import BadInput
from ilbert_core.tracks import MAX_DURATION, MAX_FRAMES, Array
from ilbert_perception.shot import Image, Lens, Shot

PAIRED_WITHIN = 0.05  # s between a colour image and its depth; allows depth at half the rate of 30 Hz colour
LOOP = 0.25  # s; a clock that goes back farther than this has started again, and less is a late message
USUAL_STEP = 1 / 30  # s, put between two laps of a looped clock

Remark = Callable[[str], None]
Timed = tuple[float, Callable[[], Image]]  # an image's time, and the way to decode it should it be needed
_Lapped = tuple[int, float, Callable[[], Image]]


@dataclass(frozen=True, eq=False)
class Video:
    source: str  # what messages call it
    shots: Iterator[Shot]
    base_from_camera: Array | None = None
    without_pose: str = "the recording does not say where the camera was"


def shots(
    source: str, colours: Iterable[Timed], depths: Iterable[Timed], lens: Lens, remark: Remark
) -> Iterator[Shot]:
    """Each colour image with the nearest depth image, and with time that rises whatever the clock did."""
    waiting = _laps(depths)
    current, following = next(waiting, None), next(waiting, None)
    first, last, last_lap, offset, count, skipped = None, -math.inf, 0, 0.0, 0, 0
    for lap, time, colour in _laps(colours):
        if lap != last_lap:
            remark(f"{source}: the clock starts again after frame {count}. Times go on rising from there.")
            last_lap, offset = lap, last + USUAL_STEP - time
        if time + offset <= last:
            skipped += 1
            continue
        while (
            current
            and following
            and (current[0] < lap or _gap(following, lap, time) <= _gap(current, lap, time) < math.inf)
        ):
            current, following = following, next(waiting, None)
        last, count = time + offset, count + 1
        first = last if first is None else first
        check_length(source, count, last - first)
        near = current and _gap(current, lap, time) <= PAIRED_WITHIN
        yield _shot(f"{source}, frame {count}", last, colour, current[2] if current and near else None, lens)
    if skipped:
        remark(f"{source}: {skipped} pictures were no later than the one before them, and were left out.")


def check_length(source: str, frames: int, duration: float) -> None:
    if frames > MAX_FRAMES or duration > MAX_DURATION:
        raise BadInput(f"{source}: longer than the limit of {MAX_FRAMES} frames or {MAX_DURATION:g} s")


def _shot(
    where: str, time: float, colour: Callable[[], Image], depth: Callable[[], Image] | None, lens: Lens
) -> Shot:
    size = (lens.height, lens.width)
    try:
        shot = Shot(time, colour(), depth() if depth else np.zeros(size, np.float32), lens)
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from error
    if shot.colour.shape[:2] != size or shot.depth.shape != size:
        raise BadInput(f"{where}: the images are no longer {lens.width}x{lens.height}")
    return shot


def _laps(images: Iterable[Timed]) -> Iterator[_Lapped]:
    lap, last = 0, -math.inf
    for time, decode in images:
        lap, last = lap + (time < last - LOOP), time
        yield lap, time, decode


def _gap(image: _Lapped, lap: int, time: float) -> float:
    return abs(image[1] - time) if image[0] == lap else math.inf
