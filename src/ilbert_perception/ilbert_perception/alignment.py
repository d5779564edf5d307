"""Telling from the pictures themselves that depth is not aligned to colour, whatever their headers claim."""

import cv2
import numpy as np

from ilbert_perception.shot import Shot

ROWS = 360  # to which the pictures are scaled
SEARCH = 24  # px at that scale: more than the parallax between any RGB-D camera's two lenses
ALIGNED = 2  # px by which a depth camera's edges are out in any case
STEP = 0.04  # m between neighbours, which makes an edge
FEWEST = 150  # pixels of edge
CLEARLY = 1.5  # factor by which edges must agree better elsewhere


def unaligned(shot: Shot) -> str:
    """Words about it if depth's edges fall on colour's much better after a shift; else empty."""
    size = (round(shot.lens.width * ROWS / shot.lens.height), ROWS)
    depth = cv2.resize(shot.depth, size, interpolation=cv2.INTER_NEAREST)
    colour = cv2.resize(shot.colour, size, interpolation=cv2.INTER_AREA)
    # An edge is its nearer side. The farther one is often in the shadow of the depth camera's projector.
    farthest = cv2.dilate(depth, np.ones((5, 5), np.uint8))
    edges = ((depth > 0) & (farthest - depth > STEP * depth)).astype(np.float32)[
        SEARCH:-SEARCH, SEARCH:-SEARCH
    ]
    if edges.sum() < FEWEST:
        return ""
    contrast = cv2.morphologyEx(colour, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    scores = cv2.matchTemplate(np.minimum(contrast, 40).astype(np.float32), edges, cv2.TM_CCORR)
    here = scores[SEARCH - ALIGNED : SEARCH + ALIGNED + 1, SEARCH - ALIGNED : SEARCH + ALIGNED + 1].max()
    _, best, _, at = cv2.minMaxLoc(scores)
    if best <= CLEARLY * here:
        return ""
    shift = np.linalg.norm(np.subtract(at, SEARCH)) * shot.lens.height / ROWS
    return (
        f"depth seems unaligned: its edges are about {shift:.0f} pixels from those in colour, so positions "
        "will be wrong. Have the driver align depth to colour"
    )
