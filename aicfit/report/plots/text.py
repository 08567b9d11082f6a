"""The plot of `select`, drawn with characters."""

import shutil
from typing import NamedTuple, TextIO

import numpy as np
import plotext

from aicfit.models.families.polynomials import Degrees
from aicfit.models.model import Model, one_group
from aicfit.models.plot_data import PLOTTED_GROUPS, PlotData, plot_data
from aicfit.numerics.arrays import Numbers
from aicfit.report.formats.table import WIDTH, wants_colour
from aicfit.wording import printable

WIDEST = 120
LARGEST_DELTA = 20


class Series(NamedTuple):
    x: Numbers
    y: Numbers
    marker: str = "•"
    colour: str = "default"


class Panel(NamedTuple):
    title: str
    x_label: str
    height: int
    series: list[Series]
    ticks: list[int] | None = None


def draw_in_terminal(model: Model[Degrees], out: TextIO) -> None:
    subject = model.subject
    for group in np.flatnonzero(model.comparison.fitted[:PLOTTED_GROUPS]).tolist():
        data = plot_data(one_group(model, group))
        x_label = f"days since {subject.x_origin}" if subject.x_origin else subject.x
        panels = _panels(data, subject.keys[group] if subject.by else subject.y, x_label)
        for panel in panels[:1] if subject.by else panels:
            _draw(panel, out)


def _panels(data: PlotData, name: str, x_label: str) -> list[Panel]:
    x, grid = data.x, data.grid
    if data.log_x:
        x, grid, x_label = np.log10(x), np.log10(grid), f"log10 of {x_label}"
    curve = data.curves[data.degree]
    heights = data.y if len(data.y) else curve
    margin = np.ptp(heights) / 5
    seen = (curve >= heights.min() - margin) & (curve <= heights.max() + margin)
    scored = np.isfinite(data.deltas)
    deltas = Series(data.degrees[scored], np.minimum(data.deltas[scored], LARGEST_DELTA))
    return [
        Panel(f"{name}: {data.title}", x_label, 20, [_line(grid[seen], curve[seen]), Series(x, data.y), *_marks(data)]),
        Panel(
            f"{data.criterion} above the best (cut off at {LARGEST_DELTA})", "degree", 10, [deltas], deltas.x.tolist()
        ),
        Panel(data.residual_name, x_label, 10, [_line(grid, 0 * grid), Series(x, data.residuals)]),
    ]


def _marks(data: PlotData) -> list[Series]:
    marks = []
    for points, marker, colour in ((data.outliers, "o", "red"), (data.omitted, "x", "default")):
        xy = np.array([(point.x, point.y) for point in points]).reshape(-1, 2)
        x, y = xy[np.isfinite(xy).all(1) & ((xy[:, 0] > 0) | (not data.log_x))].T
        marks.append(Series(np.log10(x) if data.log_x else x, y, marker, colour))
    return marks


def _line(x: Numbers, y: Numbers) -> Series:
    return Series(x, y, marker="braille", colour="cyan")


def _draw(panel: Panel, out: TextIO) -> None:
    width = min(shutil.get_terminal_size().columns, WIDEST) if out.isatty() else WIDTH
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, panel.height).theme("colorless").title(printable(panel.title)[: width - 12])
    figure.label(printable(panel.x_label)[: width - 12])
    for x, y, marker, colour in (series for series in panel.series if len(series.x)):
        figure.draw(figure.signal(x.tolist(), y.tolist(), marker=plotext.marker(marker, plotext.pixel(colour))))
    if panel.ticks:
        figure.ruler("x").ticks(panel.ticks)
    text = figure.build().string(colorless=not wants_colour(out))
    out.write("\n" + "".join(line.rstrip() + "\n" for line in text.splitlines()))
