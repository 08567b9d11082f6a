"""The figure of `select` and `curves`: the data with the curves, the criterion, and the residuals."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from aicfit.models.comparison import CurveComparison
from aicfit.models.model import Model
from aicfit.models.plot_data import BAND_LEVEL, PlotData, band_on, plot_data, weighted_residuals
from aicfit.numerics.arrays import Floats
from aicfit.report.plots.criterion import draw_criterion
from aicfit.report.plots.figure import BLUE, GREEN, GREY, ORANGE, RED, Labels, Plot, set_text, set_title, styled
from aicfit.report.plots.groups import groups_figure
from aicfit.report.plots.points import CROWD, along, draw_marks, draw_points


def fit_figure(model: Model[CurveComparison], labels: Labels) -> Plot:
    return groups_figure(model, labels, draw_group) if model.subject.by else _single_figure(model, labels)


def _single_figure(model: Model[CurveComparison], labels: Labels) -> Plot:
    data, figure = plot_data(model), Plot(9, 7, is_fitted=False)
    left = 0.19 if data.chosen.degree is None else 0.115  # room for the names of the kinds
    margins = {"left": left, "right": 0.975, "top": 0.95, "bottom": 0.11 if data.noise else 0.075}
    panels = figure.subplot_mosaic(
        "ff;cr", height_ratios=(3, 2), gridspec_kw={**margins, "hspace": 0.33, "wspace": 0.3}
    )
    fit, criterion, residuals = map(styled, panels.values())
    draw_fit(fit, model, data)
    _draw_rivals(fit, data)
    set_title(fit, data.title, bold=True)
    if data.noise:
        set_text(figure.supxlabel("", fontsize=10), f"With {data.noise}")
    set_text(fit.yaxis.label, labels.y or model.subject.y)
    fit.legend(loc="best", frameon=False)
    draw_criterion(criterion, data)
    residuals.axhline(0, color=BLUE, linewidth=1)
    draw_points(residuals, data, data.residuals)
    draw_marks(residuals, data, data.outliers, "outlier", partial(weighted_residuals, model))
    set_title(residuals, "Residuals")
    residuals.set_ylabel(data.residual_name)
    for axes in (fit, residuals):
        set_text(axes.xaxis.label, labels.x or data.x_name)
    return figure


def draw_group(axes: Axes, model: Model[CurveComparison]) -> str:
    draw_fit(axes, model, data := plot_data(model))
    return data.chosen.name


def draw_fit(axes: Axes, model: Model[CurveComparison], data: PlotData, with_readings: bool = True) -> None:
    grid = along(data, data.grid)
    band = band_on(model, data.grid)
    draw_points(axes, data, data.y, label="data", errors=data.sigma)
    draw_marks(axes, data, data.outliers, "outlier", lambda x, y: y)
    draw_marks(axes, data, data.omitted, "omitted", lambda x, y: y)
    if data.log_y:
        axes.set_yscale("log")
    axes.plot(
        grid, data.curve, color=BLUE, linewidth=2, zorder=4 if len(data.y) > CROWD else 2.5, label=data.chosen.name
    )
    widest = _widened(axes)
    label = f"its {BAND_LEVEL:.0%} confidence band"
    axes.fill_between(grid, band.conf_low, band.conf_high, color=BLUE, alpha=0.2, linewidth=0, label=label)
    if with_readings and data.noise and data.sigma is None and np.isfinite(band.pred_low).any():
        edges = np.column_stack([band.pred_low, band.pred_high])
        axes.plot(grid, edges, ":", color=BLUE, linewidth=1)[0].set_label(f"{BAND_LEVEL:.0%} of new readings")
    axes.set_ylim(*np.clip(axes.get_ylim(), *widest))


def _widened(axes: Axes) -> Floats:
    """The limits that a band may take: between distant points it can go anywhere, and would squash the data."""
    scale = axes.yaxis.get_transform()
    low, high = scale.transform(np.array(axes.get_ylim()))
    return scale.inverted().transform(np.array([2 * low - high, 2 * high - low]))


def _draw_rivals(axes: Axes, data: PlotData) -> None:
    grid = along(data, data.grid)
    rivals = [it for it in data.entries if it is not data.chosen and len(it.curve)]
    if data.chosen.degree is None:
        for rival, colour in zip(sorted(rivals, key=lambda it: it.delta), (ORANGE, GREEN, RED), strict=False):
            axes.plot(grid, rival.curve, color=colour, linewidth=1, zorder=1, label=rival.name)
        return
    legend = {False: "other degrees", True: "ruled out"}
    for _, degree, _, is_ruled_out, curve in rivals:
        colour, dashes = (GREY, "--") if is_ruled_out else (ORANGE, "-")
        label = legend.pop(is_ruled_out, None)
        axes.plot(grid, curve, dashes, color=colour, linewidth=0.8, alpha=0.7, zorder=1, label=label)
        _name_rival(axes, data, curve, str(degree), GREY if is_ruled_out else RED)


def _name_rival(axes: Axes, data: PlotData, curve: Floats, name: str, colour: str) -> None:
    """Where it is furthest from the chosen curve, if it can be told from it at all."""
    bottom, top = axes.get_ylim()
    apart = np.where((curve > bottom) & (curve < top), abs(curve - data.curve) / (top - bottom), 0)
    furthest = 20 + int(apart[20:-20].argmax())
    if apart[furthest] > 0.06:
        place = (along(data, data.grid)[furthest], curve[furthest])
        backing = {"color": "white", "pad": 1}
        axes.annotate(name, place, color=colour, ha="center", va="center", bbox=backing, zorder=2)
