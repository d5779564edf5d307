"""From landmarks in the picture to the wrist and two fingertips in space.

The pixel under a fingertip often shows the table behind it or the object before it. So the whole hand is placed
first, and each finger is then walked from the palm outwards, taking depth only where it is near what is expected.
"""

import numpy as np

from ilbert_core.tracks import Array
from ilbert_perception.shot import Shot

WRIST = 0
FINGERS = ((1, 2, 3, 4), (5, 6, 7, 8))  # thumb and index, from the palm to the tip
AGREEMENT = 0.03  # m between a reading and what MediaPipe's own depths lead us to expect
FEWEST = 5  # landmarks that must agree on how far away the hand is
SEARCH = 0.014  # m round a landmark, a finger's width, in which its finger is sought
UNDER_SKIN = np.array([0.015, 0.006, 0.006])  # m from the surface to the middle of the wrist and fingertips
_DISC = (
    np.array(
        sorted(
            ((x, y) for x in range(-4, 5) for y in range(-4, 5) if x * x + y * y <= 16), key=np.linalg.norm
        )
    )
    / 4
)
NEAREST = 7  # fitting readings, the nearest to the landmark, of which the median is taken


def lift(marks: Array, shot: Shot) -> Array | None:
    """The wrist, thumb tip and index tip in the optical frame; None if depth shows no hand there."""
    pixels, behind = marks[:, :2], marks[:, 2] / shot.lens.fx
    distance = _wrist_distance(shot.depth_at(pixels), behind)
    if distance is None:
        return None
    expected = distance * (1 + behind)
    disc = _DISC * SEARCH * shot.lens.fx / distance
    depths = [_measured(shot, pixels[WRIST] + disc, expected[WRIST])]
    for finger in FINGERS:
        correction = 0.0
        for joint in finger:
            correction = _measured(shot, pixels[joint] + disc, expected[joint] + correction) - expected[joint]
        depths.append(expected[finger[-1]] + correction)
    rays = shot.lens.rays(pixels[[WRIST, *(finger[-1] for finger in FINGERS)]])
    return np.asarray(rays * (depths + UNDER_SKIN)[:, None])


def _wrist_distance(readings: Array, behind: Array) -> float | None:
    """Each landmark votes. The nearest well-supported distance wins, since what a miss shows is farther."""
    votes = np.sort((readings / (1 + behind))[readings > 0])
    support = (np.abs(votes[:, None] - votes) < AGREEMENT).sum(axis=1)
    if support.max(initial=0) < FEWEST:
        return None
    best = votes[np.argmax(support >= max(FEWEST, 0.7 * support.max()))]
    return float(np.median(votes[np.abs(votes - best) < 1.5 * AGREEMENT]))


def _measured(shot: Shot, disc: Array, expected: float) -> float:
    readings = shot.depth_at(disc)
    fitting = readings[np.abs(readings - expected) < AGREEMENT][:NEAREST]
    return float(np.median(fitting)) if len(fitting) > NEAREST // 2 else float(expected)
