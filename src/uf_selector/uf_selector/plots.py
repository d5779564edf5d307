"""Learning curves, and utilities and hormones over time. No display is needed."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from uf_selector.files import write_atomically
from uf_selector.journal import Journal
from uf_selector.trace import Trace

# Okabe and Ito's colours, which stay apart under colour blindness; one for each behaviour, in order.
COLOURS = ("#0072B2", "#E69F00", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#000000")
GREYS = ("0.1", "0.55", "0.75")
DPI = 110


def colour(behaviour: int) -> str:
    return COLOURS[behaviour % len(COLOURS)]


def save(figure: Figure, path: Path) -> Path:
    content = BytesIO()
    figure.savefig(content, format="png", dpi=DPI)
    write_atomically(path, content.getvalue())
    return path


def learning_curve(journal: Journal) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    numbers = np.arange(len(journal.generations)) + 1
    axes.plot(numbers, [max(each.fitness) for each in journal.generations], ".-", c=colour(0), label="best")
    axes.plot(numbers, [fmean(each.fitness) for each in journal.generations], ".-", c=colour(1), label="mean")
    axes.set_title(f"{journal.setup.get('problem')}, {journal.setup.get('optimiser')}", parse_math=False)
    axes.set(xlabel="generation", ylabel="fitness")
    axes.legend()
    return figure


def decisions(trace: Trace) -> Figure:
    """The active behaviour, the utilities and the hormones, over one axis of time."""
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    active, utilities, hormones = figure.subplots(3, sharex=True, height_ratios=(1, 3, 2))
    for index in range(len(trace.utilities)):
        running = np.where(trace.active == index, 0.4, 0.0)
        active.fill_between(trace.times, index - running, index + running, step="post", fc=colour(index))
    active.set_yticks(range(len(trace.utilities)), list(trace.utilities))
    active.set_ylim(len(trace.utilities) - 0.5, -0.5)
    _lines(utilities, trace.times, trace.utilities, COLOURS, "utility")
    _lines(hormones, trace.times, trace.hormones, GREYS, "hormone level")
    hormones.set(xlabel="time (s)")
    hormones.margins(x=0)
    return figure


def _lines(
    axes: Axes,
    times: NDArray[np.float64],
    series: Mapping[str, NDArray[np.float64]],
    colours: tuple[str, ...],
    label: str,
) -> None:
    for index, (name, values) in enumerate(series.items()):
        axes.plot(times, values, color=colours[index % len(colours)], linewidth=1, label=name)
    axes.set_ylabel(label)
    if series:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
