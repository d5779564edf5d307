"""An Azure Kinect's factory calibration, and its depth brought into the colour camera's view."""

import json
from typing import Any

import cv2
import numpy as np

from ilbert_core.errors import BadInput
from ilbert_core.tracks import Array
from ilbert_perception.shot import Image, Lens
from ilbert_perception.transforms import inverse, rigid

# For each size of depth image: the side of the binned sensor, and where the image begins in it.
DEPTH_MODES = {
    (640, 576): (1024, 192, 180),
    (320, 288): (512, 96, 90),
    (1024, 1024): (1024, 0, 0),
    (512, 512): (512, 0, 0),
}
NOTHING = np.float32(1e9)  # farther than any reading


def read_lenses(text: bytes, colour: tuple[int, int], depth: tuple[int, int]) -> tuple[Lens, Lens, Array]:
    """The colour lens, the depth lens and `colour_from_depth`, for images of these widths and heights."""
    if depth not in DEPTH_MODES:
        raise BadInput(f"no depth mode of an Azure Kinect gives {depth[0]}x{depth[1]} images")
    try:
        listed = json.loads(text.rstrip(b"\0"))["CalibrationInformation"]["Cameras"]
        cameras = {camera["Purpose"].removeprefix("CALIBRATION_CameraPurpose"): camera for camera in listed}
        photo, ranging = cameras["PhotoVideo"], cameras["Depth"]
        # Every colour mode has the sensor's whole width, and a band from the middle of its height.
        whole = colour[0] * photo["SensorHeight"] / photo["SensorWidth"]
        side, left, top = DEPTH_MODES[depth]
        return (
            _lens(photo, colour, (colour[0], whole), (0, (whole - colour[1]) / 2)),
            _lens(ranging, depth, (side, side), (left, top)),
            _from_rig(photo) @ inverse(_from_rig(ranging)),
        )
    except (ValueError, KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise BadInput(f"the lens calibration (calibration.json) is damaged: {error!r}") from error


class Aligner:
    def __init__(self, colour: Lens, depth: Lens, colour_from_depth: Array) -> None:
        self._colour = colour
        self._rays = np.asfortranarray(depth.grid() @ colour_from_depth[:3, :3].T, np.float32)
        self._shift = colour_from_depth[:3, 3].astype(np.float32)
        # Points land on a grid no finer than they are, which leaves few holes between them.
        self._scale = min(1.0, depth.fx / colour.fx)
        self._size = (round(colour.width * self._scale), round(colour.height * self._scale))
        # Far outside the picture the distortion's polynomial folds back into it.
        self._widest = 1.1 * np.abs(colour.grid(16)[:, :2]).max(axis=0)

    def __call__(self, millimetres: Image) -> Image:
        points = self._rays * (millimetres.reshape(-1, 1) * np.float32(0.001)) + self._shift
        x, y, z = points.T
        seen = (
            (millimetres.ravel() > 0) & (np.abs(x) < self._widest[0] * z) & (np.abs(y) < self._widest[1] * z)
        )
        width, height = self._size
        pixels = self._colour.project(points[seen]) + np.float32(0.5)
        column = np.floor(pixels[:, 0] * (width / self._colour.width)).astype(np.intp)
        row = np.floor(pixels[:, 1] * (height / self._colour.height)).astype(np.intp)
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        nearest = np.full(height * width, NOTHING)
        np.minimum.at(nearest, (row * width + column)[inside], z[seen][inside])
        closed = cv2.morphologyEx(nearest.reshape(height, width), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        # Where nothing landed, or the background shows through a gap in something nearer.
        depth = np.where(
            nearest.reshape(height, width) > 1.05 * closed, closed, nearest.reshape(height, width)
        )
        depth[depth == NOTHING] = 0
        full = (self._colour.width, self._colour.height)
        return cv2.resize(depth, full, interpolation=cv2.INTER_NEAREST_EXACT)


def _lens(camera: Any, size: tuple[int, int], sensor: tuple[float, float], crop: tuple[float, float]) -> Lens:
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = map(float, camera["Intrinsics"]["ModelParameters"])
    centre = (cx * sensor[0] - crop[0] - 0.5, cy * sensor[1] - crop[1] - 0.5)
    return Lens(*size, fx * sensor[0], fy * sensor[1], *centre, (k1, k2, p1, p2, k3, k4, k5, k6))


def _from_rig(camera: Any) -> Array:
    return rigid(np.reshape(camera["Rt"]["Rotation"], (3, 3)), camera["Rt"]["Translation"])
