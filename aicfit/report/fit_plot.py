"""The figure of `select`: the data with the curves, the criterion by degree, and the residuals."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from rich.cells import cell_len, set_cell_size

from aicfit.records import DAY, Model
from aicfit.report.canvas import BLUE, GREY, INK, ORANGE, RED, house_style, plain
from aicfit.report.scene import Scene, scene_of
from aicfit.stats.intervals import Bands
from aicfit.stats.linear import Floats
from aicfit.stats.sample import DRAWN_GROUPS


def fit_figure(model: Model) -> Figure:
    with house_style():
        return _groups_figure(model) if model.by else _single_figure(model)


def _single_figure(model: Model) -> Figure:
    scene, figure = scene_of(model), Figure((9, 7))
    axes = figure.subplot_mosaic("ff;cr", height_ratios=(3, 2))
    _draw_fit(axes["f"], model, scene, rivals=True)
    axes["f"].set_title(scene.title, fontweight="bold")
    axes["f"].yaxis.label.set(**plain(model.y))
    axes["f"].legend(loc="best")
    _draw_criterion(axes["c"], scene, int(model.fits.degree[0]))
    axes["r"].axhline(0, color=BLUE, linewidth=1)
    _draw_points(axes["r"], model, scene, scene.residuals)
    axes["r"].set(title="Residuals", ylabel=scene.residual_label)
    for panel in "fr":
        axes[panel].xaxis.label.set(**plain(model.x))
    return figure


def _groups_figure(model: Model) -> Figure:
    count = min(len(model.keys), DRAWN_GROUPS)
    across = min(math.ceil(math.sqrt(count)), 4) if count > 3 else count
    down = math.ceil(count / across)
    figure = Figure((max(3.2 * across, 6), 2.5 * down + 1))
    for entry in range(count):
        axes, degree = figure.add_subplot(down, across, entry + 1), model.fits.degree[entry]
        key = model.keys[entry] if cell_len(model.keys[entry]) < 22 else set_cell_size(model.keys[entry], 18) + "..."
        axes.set_title(" ").set(**plain(f"{key}: {f'degree {degree}' if degree >= 0 else 'no fit'}"))
        if degree >= 0:
            _draw_fit(axes, one := model.only(entry), scene_of(one), rivals=False)
        else:
            axes.set(xticks=[], yticks=[])
    some = f" (the first {count} of {len(model.keys):,} groups)" if count < len(model.keys) else ""
    figure.suptitle(" ", fontweight="bold").set(**plain(f"By {model.by}{some}"))
    figure.supxlabel(" ").set(**plain(model.x))
    figure.supylabel(" ").set(**plain(model.y))
    return figure


def _draw_fit(axes: Axes, model: Model, scene: Scene, rivals: bool) -> None:
    degree, grid = int(model.fits.degree[0]), _along(model, scene.grid)
    band = Bands(model.fits, 0.95).at(np.zeros(1, np.intp), scene.grid[None], 0)
    curve, reach = band.y[0], band.confidence[0]
    _draw_points(axes, model, scene, scene.y, label="data")
    if scene.log_x and scene.y.min() > 0:
        axes.set_yscale("log")
    # The data set the limits: between distant points a curve of high degree can go anywhere.
    limits = axes.get_ylim() if len(scene.y) else None
    axes.plot(grid, curve, color=BLUE, linewidth=2, zorder=4, label=f"degree {degree}")
    axes.fill_between(
        grid, curve - reach, curve + reach, color=BLUE, alpha=0.2, linewidth=0, label="its 95% confidence band"
    )
    axes.set_ylim(limits)
    bottom, top = axes.get_ylim()
    for at, other in enumerate(other for other in scene.curves if other != degree and rivals):
        values = scene.curves[other]
        axes.plot(grid, values, color=ORANGE, linewidth=0.8, alpha=0.7, zorder=1, label=None if at else "other degrees")
        # A rival is named where it is furthest from the chosen curve, if it can be told from it at all.
        apart = abs(values - curve) / (top - bottom) * ((values > bottom) & (values < top))
        if apart[(furthest := 20 + int(apart[20:-20].argmax()))] > 0.06:
            label: dict[str, Any] = {"color": RED, "ha": "center", "va": "center", "bbox": {"color": "white", "pad": 1}}
            axes.annotate(str(other), (grid[furthest], values[furthest]), zorder=2, **label)


def _draw_points(axes: Axes, model: Model, scene: Scene, y: Floats, **style: Any) -> None:
    many = len(y) > 500
    axes.scatter(
        _along(model, scene.x), y, 5 if many else 16, INK, alpha=0.3 if many else 0.7, linewidths=0, zorder=3, **style
    )
    if scene.log_x:
        axes.set_xscale("log")
    if model.origin is not None:
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def _draw_criterion(axes: Axes, scene: Scene, degree: int) -> None:
    axes.axhspan(0, 2, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(scene.degrees, scene.deltas, "o-", color=GREY, markerfacecolor=INK, markeredgewidth=0, clip_on=False)
    axes.plot(degree, 0, "o", color=BLUE, markersize=10, clip_on=False, zorder=5)
    largest = float(scene.deltas[np.isfinite(scene.deltas)].max(initial=0))
    if largest > 30:  # linear where rivals are, logarithmic above
        axes.set_yscale("symlog", linthresh=10, linscale=1.5)
        decades = 10.0 ** np.arange(1, math.log10(largest) + 0.2, 1 + (largest > 1e5))
        axes.set_yticks([0, 2, 5, *decades, *[30] * (largest < 300)])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="degree", ylabel=f"{scene.criterion} above the best", ylim=(0, max(4, 1.2 * largest)))
    axes.set_title(f"{scene.criterion} by degree (shaded: within 2)")


def _along(model: Model, x: Floats) -> Any:
    return x if model.origin is None else (model.origin + x * DAY).astype("datetime64[us]")
