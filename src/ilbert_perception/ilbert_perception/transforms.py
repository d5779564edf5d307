"""Rigid transforms as 4x4 matrices. One named `a_from_b` takes coordinates in frame b to frame a."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ilbert_core.geometry import Pose, point
from ilbert_core.tracks import Array


def rigid(rotation: ArrayLike, translation: ArrayLike = (0.0, 0.0, 0.0)) -> Array:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = rotation, translation
    return transform


def inverse(transform: Array) -> Array:
    back = transform[:3, :3].T
    return rigid(back, -back @ transform[:3, 3])


def apply(transform: Array, points: ArrayLike) -> Array:
    return np.asarray(np.asarray(points) @ transform[:3, :3].T + transform[:3, 3])


def about_z(angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def nearest_rotation(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ np.diag([1.0, 1.0, np.linalg.det(left @ right)]) @ right)


def transform_of(pose: Pose) -> Array:
    return rigid(Rotation.from_quat(pose.orientation).as_matrix(), pose.position)


def pose_of(transform: Array) -> Pose:
    # By the rotation vector, since scipy's from_matrix takes longer than finding a marker.
    axis = cv2.Rodrigues(transform[:3, :3])[0].ravel()
    half = math.hypot(*axis) / 2
    x, y, z = point(axis * (math.sin(half) / half if half else 1.0) / 2)
    return Pose(point(transform[:3, 3]), (x, y, z, math.cos(half)))


def looking_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """The pose of a level camera's optical frame: x right, y down, z ahead."""
    ahead = np.subtract(target, eye)
    right = np.cross(ahead, (0.0, 0.0, 1.0))
    axes = np.column_stack([right, np.cross(ahead, right), ahead])
    return rigid(axes / np.linalg.norm(axes, axis=0), eye)
