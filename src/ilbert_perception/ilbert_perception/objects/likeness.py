"""How much a place looks like a marker, allowing for motion blur.

Keypoints say little about a marker that is smeared over half its width, and nothing about whether it is still
there. Its last sharp picture, smeared until it fits best, says both.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ilbert_core.tracks import Array
from ilbert_perception.objects.aruco import side
from ilbert_perception.shot import Box, Image

WORKING_SIDE = 24  # px to which the marker is scaled: four to a cell
COMPARED = 1.2  # marker widths: with its white border, without the background
LONGEST = 1.25 * WORKING_SIDE  # px of smear, beyond which one dark patch looks like another
PERFECT = 0.97  # a correlation past which no better smear is sought
SHADOW = 1.2  # factor by which the light on a marker may have changed
_STEPS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


@dataclass(frozen=True, eq=False)
class Match:
    correlation: float
    contrast: float  # of the place, over that of the smeared picture
    centre: Array  # in the picture
    smear: Array  # px


class Likeness:
    """One search: the `sharp` picture with the marker at `then`, sought in `gray` near the corners `now`."""

    def __init__(self, sharp: Image, then: Array, gray: Image, now: Array, reach: float) -> None:
        self._zoom, self._centre = WORKING_SIDE / side(now), now.mean(axis=0)
        outline = (now - self._centre) * self._zoom
        self._half = np.ceil(np.abs(outline).max(axis=0) * COMPARED).astype(int)
        self._reach = int(np.ceil(reach * self._zoom))
        margin = int(LONGEST / 2) + 2
        self._model = _warped(sharp, then, outline, self._half + margin)
        self._inner = (slice(margin, -margin),) * 2
        self._scene = _warped(gray, now, outline, self._half + self._reach)

    def best(self, smears: list[Array]) -> Match:
        """Start from the best of these smears, and climb."""
        best = max((self.match(smear) for smear in smears), key=lambda match: match.correlation)
        stride = WORKING_SIDE / 4 / self._zoom
        for _ in range(5):
            if best.correlation > PERFECT:
                break
            nearby = [self.match(best.smear + stride * np.array(step)) for step in _STEPS]
            better = max(nearby, key=lambda match: match.correlation)
            if better.correlation > best.correlation:
                best = better
            else:
                stride /= 2
        return best

    def match(self, smear: Array) -> Match:
        length = float(np.linalg.norm(smear)) * self._zoom
        smear = smear * min(1.0, LONGEST / max(length, 1e-9))
        model = cv2.filter2D(self._model, -1, _streak(smear * self._zoom))[self._inner]
        scores = cv2.matchTemplate(self._scene, model, cv2.TM_CCOEFF_NORMED)
        _, correlation, _, (x, y) = cv2.minMaxLoc(scores)
        place = self._scene[y : y + model.shape[0], x : x + model.shape[1]]
        contrast = cv2.meanStdDev(place)[1].item() / max(cv2.meanStdDev(model)[1].item(), 1e-6)
        shift = np.array([_peak(scores[y], x), _peak(scores[:, x], y)]) - self._reach
        return Match(correlation, contrast, self._centre + shift / self._zoom, smear)


def difference(sharp: Image, then: Array, colour: Image, now: Array, smear: Array) -> float:
    """How unlike in brightness and hue the place is, as a share of the sharp marker's own contrast.

    Correlation ignores both, so to it a long smear looks like any shaded surface, such as the back of a hand.
    """
    zoom = WORKING_SIDE / side(now)
    outline = (now - now.mean(axis=0)) * zoom
    half = np.ceil(np.abs(outline).max(axis=0) + LONGEST / 2 + 2).astype(int)
    model, place = _warped(sharp, then, outline, half), _warped(colour, now, outline, half)
    mask = (
        cv2.fillConvexPoly(
            np.zeros(model.shape[:2], np.uint8), np.rint(outline + half).astype(np.int32), (1,)
        )
        > 0
    )
    expected, seen = cv2.filter2D(model, -1, _streak(smear * zoom))[mask], place[mask]
    light = np.clip(seen.mean() / max(expected.mean(), 1.0), 1 / SHADOW, SHADOW)
    return float(np.median(np.abs(seen / light - expected).max(axis=1)) / max(model[mask].std(), 1.0))


def _warped(gray: Image, corners: Array, outline: Array, half: Array) -> Image:
    """The picture with `corners` brought to `outline` round the middle, softened to hide small misfits."""
    size = (2 * half + 1).tolist()
    # An affine fit, since a projective one of four noisy corners is wild away from them.
    forth = np.linalg.lstsq(np.column_stack([corners, np.ones(4)]), outline + half, rcond=None)[0].T
    extent = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]])
    box = Box.around(extent @ cv2.invertAffineTransform(forth).T, 2, gray)
    if box.shorter_side < 1:
        return np.zeros((*size[::-1], *gray.shape[2:]), np.float32)
    forth[:, 2] += forth[:, :2] @ box.corner
    part = cv2.GaussianBlur(box.cut(gray).astype(np.float32), (0, 0), 0.8 * side(corners) / WORKING_SIDE)
    return cv2.warpAffine(part, forth, size, borderMode=cv2.BORDER_REPLICATE)


def _streak(smear: Array) -> Image:
    half = np.ceil(np.abs(smear) / 2).astype(int)
    count = int(2 * np.abs(smear).max()) + 1
    x, y = np.rint(half + np.outer((np.arange(count) + 0.5) / count - 0.5, smear)).astype(int).T
    kernel = np.zeros(2 * half[::-1] + 1, np.float32)
    np.add.at(kernel, (y, x), 1 / count)
    return kernel


def _peak(scores: Image, index: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return float(index)
    left, middle, right = scores[index - 1 : index + 2].tolist()
    return float(index + (right - left) / max(2 * (2 * middle - left - right), 1e-9))
