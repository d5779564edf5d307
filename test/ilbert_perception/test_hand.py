from contextlib import closing
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from mediapipe.tasks.python.core import mediapipe_c_bindings

from ilbert_core.errors import BadInput, IlbertError
from ilbert_perception.hand.finder import HandFinder
from ilbert_perception.hand.lift import UNDER_SKIN, lift
from ilbert_perception.shot import Lens, Shot
from ilbert_perception.sources.video_file import colour_video

LENS = Lens(640, 480, 700.0, 700.0, 319.5, 239.5)


def stick_hand():
    """21 joints that slope away from the camera, with a table 25 cm behind them."""
    joints = [(0.0, 0.08, 0.8)]
    for angle in np.radians([-55, -20, 0, 18, 36]):
        joints += [
            (r * np.sin(angle), 0.08 - r * np.cos(angle), 0.8 + r / 3) for r in (0.07, 0.1, 0.125, 0.15)
        ]
    joints, depth = np.array(joints), np.full((480, 640), 1.1, np.float32)
    pixels = LENS.project(joints)
    for pixel, joint in zip(pixels, joints, strict=True):
        cv2.circle(depth, np.rint(pixel).astype(int).tolist(), 6, float(joint[2]), -1)
    marks = np.column_stack([pixels, (joints[:, 2] - 0.8) * 700 / 0.8])
    return marks, depth, joints[[0, 4, 8], 2] + UNDER_SKIN


@pytest.mark.parametrize("fault", ["none", "beside", "hole", "hidden", "flat guess"])
def test_a_fingertip_is_lifted_although_its_pixel_misses_it(fault):
    marks, depth, true = stick_hand()
    tip = np.rint(marks[8, :2]).astype(int).tolist()
    if fault == "beside":
        marks[8, 0] += 9
    elif fault in ("hole", "hidden"):
        cv2.circle(depth, tip, 14, 0.0 if fault == "hole" else 0.7, -1)
    elif fault == "flat guess":
        marks[:, 2] = 0
    assert lift(marks, Shot(0, None, depth, LENS))[:, 2] == pytest.approx(true, abs=0.006)


def test_a_hand_without_depth_is_unseen():
    marks, depth, _ = stick_hand()
    assert lift(marks, Shot(0, None, 0 * depth, LENS)) is None


def test_the_other_hand_is_found_at_the_mirrored_place(footage):
    shots = list(islice(colour_video(footage / "pick_and_place.mp4", print).shots, 20, 26))
    with closing(HandFinder()) as one, closing(HandFinder()) as other:
        plain = [one.find(shot) for shot in shots][-1]
        mirrored = [other.find(replace(shot, colour=cv2.flip(shot.colour, 1))) for shot in shots][-1]
    mirrored[:, 0] = shots[0].lens.width - 1 - mirrored[:, 0]
    assert np.median(np.linalg.norm(plain[:, :2] - mirrored[:, :2], axis=1)) < 12


def test_a_file_that_is_no_hand_model_is_named(tmp_path):
    (tmp_path / "mine.task").write_text("not a model")
    with pytest.raises(BadInput, match=r"mine\.task: not a MediaPipe hand model"):
        HandFinder(tmp_path / "mine.task")


def test_a_missing_system_library_is_not_blamed_on_the_model(monkeypatch, tmp_path):
    def load(*_):
        raise OSError("libGLESv2.so.2: cannot open shared object file")

    monkeypatch.setattr(mediapipe_c_bindings, "load_raw_library", load)
    with pytest.raises(IlbertError, match=r"^MediaPipe cannot be loaded \(libGLESv2.*libegl1 and libgles2"):
        HandFinder(tmp_path / "mine.task")
