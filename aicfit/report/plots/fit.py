"""The figure of `select`: the data with the curves, the criterion by degree, and the residuals."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from rich.cells import cell_len, set_cell_size

from aicfit.models.families.polynomials import Degrees
from aicfit.models.model import Model, one_group
from aicfit.models.plot_data import BAND_LEVEL, PLOTTED_GROUPS, PlotData, band_on, plot_data, weighted_residuals
from aicfit.report.plots.figure import BLUE, GREY, INK, ORANGE, RED, Plot, set_text, set_title, styled
from aicfit.report.plots.points import along, draw_marks, draw_points


def fit_figure(model: Model[Degrees]) -> Plot:
    return _groups_figure(model) if model.subject.by else _single_figure(model)


def _single_figure(model: Model[Degrees]) -> Plot:
    data, figure = plot_data(model), Plot(9, 7)
    fit, criterion, residuals = map(styled, figure.subplot_mosaic("ff;cr", height_ratios=(3, 2)).values())
    _draw_fit(fit, model, data)
    _draw_rivals(fit, data)
    set_title(fit, data.title, bold=True)
    if data.noise:
        set_text(figure.supxlabel("", fontsize=10), f"With {data.noise}")
    set_text(fit.yaxis.label, model.subject.y)
    fit.legend(loc="best", frameon=False)
    _draw_criterion(criterion, data)
    residuals.axhline(0, color=BLUE, linewidth=1)
    draw_points(residuals, data, data.residuals)
    draw_marks(residuals, data, data.outliers, "outlier", partial(weighted_residuals, model))
    set_title(residuals, "Residuals")
    residuals.set_ylabel(data.residual_name)
    for axes in (fit, residuals):
        set_text(axes.xaxis.label, data.x_name)
    return figure


def _groups_figure(model: Model[Degrees]) -> Plot:
    subject = model.subject
    count = min(len(subject.keys), PLOTTED_GROUPS)
    across = min(math.ceil(math.sqrt(count)), 4) if count > 3 else count
    down = math.ceil(count / across)
    figure = Plot(max(3.2 * across, 6), 2.5 * down + 1)
    for group, key in enumerate(subject.keys[:count]):
        axes = styled(figure.add_subplot(down, across, group + 1))
        name = key if cell_len(key) < 22 else set_cell_size(key, 18) + "..."
        if model.comparison.fitted[group]:
            alone = one_group(model, group)
            _draw_fit(axes, alone, data := plot_data(alone))
            set_title(axes, f"{name}: degree {data.degree}")
        else:
            axes.set(xticks=[], yticks=[])
            set_title(axes, f"{name}: no fit")
    some = f" (the first {count} of {len(subject.keys):,} groups)" if count < len(subject.keys) else ""
    set_text(figure.suptitle(""), f"By {subject.by}{some}", bold=True)
    set_text(figure.supxlabel(""), subject.x)
    set_text(figure.supylabel(""), subject.y)
    return figure


def _draw_fit(axes: Axes, model: Model[Degrees], data: PlotData) -> None:
    grid = along(data, data.grid)
    draw_points(axes, data, data.y, label="data")
    draw_marks(axes, data, data.outliers, "outlier", lambda x, y: y)
    draw_marks(axes, data, data.omitted, "omitted", lambda x, y: y)
    if data.log_x and data.y.min() > 0:
        axes.set_yscale("log")
    # The data set the limits: between distant points a curve of high degree can go anywhere.
    limits = axes.get_ylim() if len(data.y) else None
    axes.plot(grid, data.curves[data.degree], color=BLUE, linewidth=2, zorder=4, label=f"degree {data.degree}")
    band = band_on(model, data.grid)
    low, high = band.y - band.confidence, band.y + band.confidence
    axes.fill_between(
        grid, low, high, color=BLUE, alpha=0.2, linewidth=0, label=f"its {BAND_LEVEL:.0%} confidence band"
    )
    if data.noise and np.isfinite(band.prediction).any():
        edges = np.column_stack([band.y - band.prediction, band.y + band.prediction])
        axes.plot(grid, edges, ":", color=BLUE, linewidth=1)[0].set_label(f"{BAND_LEVEL:.0%} of new readings")
    axes.set_ylim(limits)


def _draw_rivals(axes: Axes, data: PlotData) -> None:
    grid, chosen = along(data, data.grid), data.curves[data.degree]
    bottom, top = axes.get_ylim()
    labels = {False: "other degrees", True: "ruled out"}
    for degree, is_ruled_out in zip(data.degrees.tolist(), data.ruled_out.tolist(), strict=True):
        if degree == data.degree:
            continue
        curve = data.curves[degree]
        colour, dashes = (GREY, "--") if is_ruled_out else (ORANGE, "-")
        axes.plot(
            grid, curve, dashes, color=colour, linewidth=0.8, alpha=0.7, zorder=1, label=labels.pop(is_ruled_out, None)
        )
        # A rival is named where it is furthest from the chosen curve, if it can be told from it at all.
        apart = np.where((curve > bottom) & (curve < top), abs(curve - chosen) / (top - bottom), 0)
        furthest = 20 + int(apart[20:-20].argmax())
        if apart[furthest] > 0.06:
            at_curve, backing = (grid[furthest], curve[furthest]), {"color": "white", "pad": 1}
            axes.annotate(
                str(degree),
                at_curve,
                color=GREY if is_ruled_out else RED,
                ha="center",
                va="center",
                bbox=backing,
                zorder=2,
            )


def _draw_criterion(axes: Axes, data: PlotData) -> None:
    axes.axhspan(0, 2, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(data.degrees, data.deltas, "o-", color=GREY, markerfacecolor=INK, markeredgewidth=0, clip_on=False)
    axes.plot(data.degree, 0, "o", color=BLUE, markersize=10, clip_on=False, zorder=5)
    if data.ruled_out.any():
        struck = data.degrees[data.ruled_out]
        axes.plot(
            struck, np.full(len(struck), 0.95), "x", color=GREY, transform=axes.get_xaxis_transform(), label="ruled out"
        )
        axes.legend(loc="center right", frameon=False)
    largest = float(data.deltas[np.isfinite(data.deltas)].max(initial=0))
    if largest > 30:  # linear where rivals are, logarithmic above
        axes.set_yscale("symlog", linthresh=10, linscale=1.5)
        decades = 10.0 ** np.arange(1, math.log10(largest) + 0.2, 2 if largest > 1e5 else 1)
        axes.set_yticks([0, 2, 5, *decades, *([30] if largest < 300 else [])])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="degree", ylabel=f"{data.criterion} above the best", ylim=(0, max(4, 1.2 * largest)))
    set_title(axes, f"{data.criterion} by degree (shaded: within 2)")
