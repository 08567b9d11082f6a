"""Rows on an axis of numbers, logarithms or dates."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import NullFormatter

from aicfit.models.findings import Point
from aicfit.models.plot_data import PlotData
from aicfit.numerics.arrays import Floats, Numbers
from aicfit.report.plots.figure import GREY, INK, RED

NAMED_POINTS = 3
CROWD = 500  # points, beyond which they are drawn small, and under the curve


def scatter(axes: Axes, x: Numbers, y: Floats, label: str | None = None) -> None:
    size, alpha = (5, 0.3) if len(y) > CROWD else (16, 0.7)
    axes.scatter(x, y, size, INK, alpha=alpha, linewidths=0, zorder=3, label=label)


def draw_points(axes: Axes, data: PlotData, y: Floats, label: str | None = None, errors: Floats | None = None) -> None:
    scatter(axes, along(data, data.x), y, label)
    if errors is not None:
        alpha = 0.3 if len(y) > CROWD else 0.7
        axes.vlines(along(data, data.x), y - errors, y + errors, color=INK, linewidth=0.8, alpha=alpha, zorder=3)
    if data.log_x:
        axes.set_xscale("log")
    if data.linear_below:
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(data.linear_below)), linscale=0.6)
        axes.set_xlim(-data.linear_below / 4, 1.5 * data.grid[-1])
    if data.log_x or data.linear_below:
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    if data.origin is not None:
        locator = AutoDateLocator(minticks=3, maxticks=7)
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def draw_marks(
    axes: Axes, data: PlotData, points: Sequence[Point], label: str, height: Callable[[Floats, Floats], Floats]
) -> None:
    if not points:
        return
    x, y = np.array([(point.x, point.y) for point in points]).T
    marker, colour = ("o", RED) if label == "outlier" else ("x", GREY)
    axes.plot(along(data, x), height(x, y), marker, color=colour, markersize=9, fillstyle="none", zorder=5, label=label)
    for point, at, level in list(zip(points, along(data, x), height(x, y), strict=True))[:NAMED_POINTS]:
        name = f"row {point.row}" if point.line is None else f"line {point.line}"
        offset, side = (8, "left") if point.x < data.grid[len(data.grid) // 4] else (-8, "right")
        text = axes.annotate(name, (at, level), (offset, 0), textcoords="offset points", color=colour)
        text.set(fontsize=8, horizontalalignment=side, verticalalignment="center")


def along(data: PlotData, x: Floats) -> Numbers:
    return x if data.origin is None else data.origin + (x * np.timedelta64(86_400_000_000, "us"))
