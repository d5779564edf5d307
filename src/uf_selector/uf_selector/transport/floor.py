"""The office floor: its solid parts, the stations between which goods go, and the planner's grid."""

from functools import cache
from math import sqrt
from typing import NamedTuple

from uf_selector.kernel import portable

WIDTH, DEPTH = 14.0, 10.0  # m
CELL = 0.25  # m; a door is five cells wide
COLUMNS, ROWS = round(WIDTH / CELL), round(DEPTH / CELL)

# Boxes as west, south, east, north, in metres.
CORE = (5.0, 3.5, 9.0, 6.5)  # stairs and lifts, which are off limits
OUTER_WALLS = (
    (-0.5, -0.5, WIDTH + 0.5, 0.0),
    (-0.5, DEPTH, WIDTH + 0.5, DEPTH + 0.5),
    (-0.5, 0.0, 0.0, DEPTH),
    (WIDTH, 0.0, WIDTH + 0.5, DEPTH),
)
PARTITIONS = (
    (3.0, 0.0, 3.25, 2.0),
    (3.0, 3.25, 3.25, 6.75),
    (3.0, 8.0, 3.25, DEPTH),
    (0.0, 4.875, 3.0, 5.125),
    (10.75, 0.0, 11.0, 2.0),
    (10.75, 3.25, 11.0, 6.75),
    (10.75, 8.0, 11.0, DEPTH),
    (11.0, 4.875, WIDTH, 5.125),
)
DESKS = ((5.5, 0.0, 8.5, 1.5), (6.0, 8.5, 8.0, DEPTH))
BOXES = (CORE, *OUTER_WALLS, *PARTITIONS, *DESKS)

# In the order of the round, each at the centre of a cell.
STATIONS = (
    (1.375, 1.125),
    (4.375, 0.875),
    (9.625, 0.875),
    (12.625, 3.875),
    (12.625, 8.875),
    (9.375, 9.125),
    (4.625, 9.125),
    (1.375, 6.125),
)


class Floor(NamedTuple):
    """The boxes, the same as walls for the laser, and each grid cell's distance from them."""

    west: list[float]
    south: list[float]
    east: list[float]
    north: list[float]
    start_x: list[float]
    """Walls run clockwise about their box, so that open floor is on their left."""
    start_y: list[float]
    end_x: list[float]
    end_y: list[float]
    room: list[float]


@cache
def office() -> Floor:
    walls = [
        wall
        for w, s, e, n in BOXES
        for wall in ((w, s, w, n), (w, n, e, n), (e, n, e, s), (e, s, w, s))
        if _faces_the_floor(*wall)
    ]
    columns = [list(column) for column in (*zip(*BOXES, strict=True), *zip(*walls, strict=True))]
    bare = Floor._make([*columns, []])
    return bare._replace(room=[clearance(bare, *centre_of(cell)) for cell in range(COLUMNS * ROWS)])


def _faces_the_floor(start_x: float, start_y: float, end_x: float, end_y: float) -> bool:
    """Whether there is floor just to the left of a wall's middle; no ray can reach the others."""
    step = 1e-3
    x = (start_x + end_x) / 2 - step * (end_y - start_y)
    y = (start_y + end_y) / 2 + step * (end_x - start_x)
    return 0 < x < WIDTH and 0 < y < DEPTH


@portable
def clearance(floor: Floor, x: float, y: float) -> float:
    """The distance from a point to the nearest solid; 0 inside one."""
    nearest = WIDTH**2
    for box in range(len(floor.west)):
        across = max(floor.west[box] - x, x - floor.east[box], 0.0)
        along = max(floor.south[box] - y, y - floor.north[box], 0.0)
        nearest = min(nearest, across * across + along * along)
    return sqrt(nearest)


@portable
def cell_at(x: float, y: float) -> int:
    """The nearest cell, even to an estimate that has drifted off the floor."""
    return min(max(int(y / CELL), 0), ROWS - 1) * COLUMNS + min(max(int(x / CELL), 0), COLUMNS - 1)


@portable
def centre_of(cell: int) -> tuple[float, float]:
    return (cell % COLUMNS + 0.5) * CELL, (cell // COLUMNS + 0.5) * CELL
