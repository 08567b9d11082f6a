"""The panel that shows how far each candidate is from the best."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from aicfit.models.plot_data import PlotData
from aicfit.report.plots.figure import BLUE, GREY, INK, set_title

PLOTTED_KINDS = 10


def draw_criterion(axes: Axes, data: PlotData) -> None:
    if data.chosen.degree is None:
        _by_kind(axes, data)
    else:
        _by_degree(axes, data)


def _by_degree(axes: Axes, data: PlotData) -> None:
    degrees, deltas = np.array([(entry.degree, entry.delta) for entry in data.entries]).T
    axes.axhspan(0, 2, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(degrees, deltas, "o-", color=GREY, markerfacecolor=INK, markeredgewidth=0, clip_on=False)
    axes.plot(data.chosen.degree or 0, 0, "o", color=BLUE, markersize=10, clip_on=False, zorder=5)
    struck = [entry.degree or 0 for entry in data.entries if entry.is_ruled_out]
    axes.plot(struck, np.full(len(struck), 0.95), "x", color=GREY, transform=axes.get_xaxis_transform())
    largest = float(deltas[np.isfinite(deltas)].max(initial=0))
    if largest > 30:
        axes.set_yscale("symlog", linthresh=10, linscale=1.5)
    _tick_deltas(axes.yaxis, largest)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="degree", ylabel=f"{data.criterion} above the best", ylim=(0, max(4, 1.2 * largest)))
    set_title(axes, f"{data.criterion} by degree (shaded: within 2{'; ×: ruled out' if struck else ''})")


def _by_kind(axes: Axes, data: PlotData) -> None:
    entries = sorted((it for it in data.entries if math.isfinite(it.delta)), key=lambda it: it.delta)[:PLOTTED_KINDS]
    deltas = [entry.delta for entry in entries]
    places = range(len(entries))
    axes.axvspan(0, 2, color=BLUE, alpha=0.1, linewidth=0)
    axes.hlines(places, 0, deltas, color=GREY, linewidth=1)
    axes.plot(deltas, places, "o", color=INK, markeredgewidth=0, clip_on=False)
    axes.plot(0, 0, "o", color=BLUE, markersize=10, clip_on=False, zorder=5)
    if deltas[-1] > 30:
        axes.set_xscale("symlog", linthresh=10, linscale=1.5)
    _tick_deltas(axes.xaxis, deltas[-1])
    axes.set_yticks(places, [entry.name for entry in entries], fontsize=9)
    axes.tick_params("y", length=0, pad=8)
    axes.set(xlabel=f"{data.criterion} above the best", xlim=(0, max(4, 1.2 * deltas[-1])), ylim=(len(entries), -1))
    set_title(axes, f"{data.criterion} by kind (shaded: within 2)")


def _tick_deltas(axis: Axis, largest: float) -> None:
    """Linear where rivals are, and logarithmic above."""
    if largest > 30:
        decades = 10.0 ** np.arange(1, math.log10(largest) + 0.2, 2 if largest > 1e5 else 1)
        axis.set_ticks([0, 2, 5, *decades, *([30] if largest < 300 else [])])
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
