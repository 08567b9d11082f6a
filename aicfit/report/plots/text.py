"""The plot of a fit, drawn with characters."""

import shutil
from typing import NamedTuple, TextIO, cast

import numpy as np
import plotext

from aicfit.models.comparison import Comparison, CurveComparison
from aicfit.models.families.regression.comparison import PredictorSets, written
from aicfit.models.families.regression.plot_data import fitted_rows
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
    x_ticks: dict[float, str] | None = None
    y_ticks: dict[float, str] | None = None


def draw_in_terminal(model: Model[Comparison], out: TextIO) -> None:
    subject = model.subject
    for group in np.flatnonzero(model.comparison.fitted[:PLOTTED_GROUPS]).tolist():
        alone = one_group(model, group)
        name = subject.keys[group] if subject.by else subject.y
        if model.comparison.has_one_x:
            x_label = f"days since {subject.x_origin}" if subject.x_origin else subject.x
            panels = _of_curve(plot_data(cast(Model[CurveComparison], alone)), name, x_label)
        else:
            panels = _of_regression(cast(Model[PredictorSets], alone), name)
        for panel in panels[:1] if subject.by else panels:
            _draw(panel, out)


def _of_curve(data: PlotData, name: str, x_label: str) -> list[Panel]:
    along, up = (np.log10 if is_log else np.asarray for is_log in (data.log_x, data.log_y))
    x = along(data.x)
    grid = along(data.grid)
    y = up(data.y)
    curve = up(np.where(data.curve > 0, data.curve, np.nan) if data.log_y else data.curve)
    heights = y if len(y) else curve[np.isfinite(curve)]
    margin = np.ptp(heights) / 5
    seen = (curve >= heights.min() - margin) & (curve <= heights.max() + margin)
    ticks = _logarithmic_ticks(grid) if data.log_x else None
    fit = [_line(grid[seen], curve[seen]), Series(x, y), *_marks(data)]
    return [
        Panel(f"{name}: {data.title}", x_label, 20, fit, ticks, _logarithmic_ticks(heights) if data.log_y else None),
        *([] if data.chosen.degree is None else [_criterion(data)]),
        Panel(data.residual_name, x_label, 10, [_line(grid, 0 * grid), Series(x, data.residuals)], ticks),
    ]


def _of_regression(model: Model[PredictorSets], name: str) -> list[Panel]:
    rows = fitted_rows(model)
    y_name = model.subject.scales.y.text(model.subject.y)
    grid = np.linspace(rows.fitted.min(), rows.fitted.max(), 200) if len(rows.y) else rows.y
    title = f"{name}: {written(model.comparison.chosen(0).terms)}"
    x_label = f"fitted {y_name}"
    return [
        Panel(title, x_label, 20, [_line(grid, grid), Series(rows.fitted, rows.y)]),
        Panel(rows.residual_name, x_label, 10, [_line(grid, 0 * grid), Series(rows.fitted, rows.residuals)]),
    ]


def _criterion(data: PlotData) -> Panel:
    degrees, deltas = np.array([(it.degree, it.delta) for it in data.entries if np.isfinite(it.delta)]).T
    title = f"{data.criterion} above the best (cut off at {LARGEST_DELTA})"
    ticks = {degree: f"{degree:g}" for degree in degrees.tolist()}
    return Panel(title, "degree", 10, [Series(degrees, np.minimum(deltas, LARGEST_DELTA))], ticks)


def _round_ticks(low: float, high: float) -> dict[float, str]:
    decade = 10 ** np.floor(np.log10((high - low) / 3))
    step = decade * max(size for size in (1, 2, 5) if size * decade <= (high - low) / 2.99)
    values = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0
    return {value: f"{value:.12g}" for value in values.tolist()}


def _logarithmic_ticks(logarithms: Numbers) -> dict[float, str]:
    low, high = 10 ** logarithms.min(), 10 ** logarithms.max()
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    values = np.outer(decades, [1] if len(decades) > 5 else [1, 3]).ravel()
    values = values[(values >= low * 0.999) & (values <= high * 1.001)]
    return {float(np.log10(value)): f"{value:g}" for value in values[:: 1 + len(values) // 9]}


def _marks(data: PlotData) -> list[Series]:
    marks = []
    for points, marker, colour in ((data.outliers, "o", "red"), (data.omitted, "x", "default")):
        xy = np.array([(point.x, point.y) for point in points]).reshape(-1, 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            xy = np.where([data.log_x, data.log_y], np.log10(xy), xy)
        x, y = xy[np.isfinite(xy).all(1)].T
        marks.append(Series(x, y, marker, colour))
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
    for axis, ticks in (("x", panel.x_ticks), ("y", panel.y_ticks)):
        _set_ruler(axis, np.concatenate([getattr(series, axis) for series in panel.series]), ticks)
    text = figure.build().string(colorless=not wants_colour(out))
    out.write("\n" + "".join(line.rstrip() + "\n" for line in text.splitlines()))


def _set_ruler(axis: str, values: Numbers, ticks: dict[float, str] | None) -> None:
    """The limits are set too, or the outermost ticks would be."""
    if len(values) and (low := float(values.min())) < (high := float(values.max())):
        ticks = ticks or _round_ticks(low, high)
        plotext.figure.ruler(axis).lim(low, high).ticks(list(ticks), list(ticks.values()))
