"""The plot of `select`, drawn with characters."""

import shutil
from typing import NamedTuple, TextIO

import numpy as np
import plotext

from aicfit.models.comparison import CurveComparison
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
    ticks: dict[float, str] | None = None


def draw_in_terminal(model: Model[CurveComparison], out: TextIO) -> None:
    subject = model.subject
    for group in np.flatnonzero(model.comparison.fitted[:PLOTTED_GROUPS]).tolist():
        data = plot_data(one_group(model, group))
        x_label = f"days since {subject.x_origin}" if subject.x_origin else subject.x
        panels = _panels(data, subject.keys[group] if subject.by else subject.y, x_label)
        for panel in panels[:1] if subject.by else panels:
            _draw(panel, out)


def _panels(data: PlotData, name: str, x_label: str) -> list[Panel]:
    x, grid, ticks = data.x, data.grid, None
    if data.log_x:
        x, grid, ticks = np.log10(x), np.log10(grid), _logarithmic_ticks(grid[0], grid[-1])
    heights = data.y if len(data.y) else data.curve
    margin = np.ptp(heights) / 5
    seen = (data.curve >= heights.min() - margin) & (data.curve <= heights.max() + margin)
    fit = [_line(grid[seen], data.curve[seen]), Series(x, data.y), *_marks(data)]
    return [
        Panel(f"{name}: {data.title}", x_label, 20, fit, ticks),
        *([] if data.chosen.degree is None else [_criterion(data)]),
        Panel(data.residual_name, x_label, 10, [_line(grid, 0 * grid), Series(x, data.residuals)], ticks),
    ]


def _criterion(data: PlotData) -> Panel:
    degrees, deltas = np.array([(it.degree, it.delta) for it in data.entries if np.isfinite(it.delta)]).T
    title = f"{data.criterion} above the best (cut off at {LARGEST_DELTA})"
    ticks = {degree: f"{degree:g}" for degree in degrees.tolist()}
    return Panel(title, "degree", 10, [Series(degrees, np.minimum(deltas, LARGEST_DELTA))], ticks)


def _logarithmic_ticks(low: float, high: float) -> dict[float, str]:
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    values = np.outer(decades, [1] if len(decades) > 5 else [1, 3]).ravel()
    values = values[(values >= low * 0.999) & (values <= high * 1.001)]
    return {float(np.log10(value)): f"{value:g}" for value in values[:: 1 + len(values) // 9]}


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
        figure.ruler("x").ticks(list(panel.ticks), list(panel.ticks.values()))
    text = figure.build().string(colorless=not wants_colour(out))
    out.write("\n" + "".join(line.rstrip() + "\n" for line in text.splitlines()))
