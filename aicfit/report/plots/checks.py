"""The figure of `check`: for each group that failed, its rows against the expected curve, and their departures."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from aicfit.models.gate.outcome import Check, Curves
from aicfit.models.gate.verdicts import Verdicts
from aicfit.models.model import NO_GROUP, one_group
from aicfit.models.plot_data import PlotData, in_file_units, plot_data
from aicfit.numerics.arrays import Flags, Floats
from aicfit.read.rows import LINE_BITS
from aicfit.report.plots.figure import BLUE, GREEN, GREY, ORANGE, RED, Plot, set_text, set_title, styled
from aicfit.report.plots.points import along, draw_marks, draw_points

PLOTTED_GROUPS = 6
FILE_COLOURS = (ORANGE, GREEN, "#CC79A7", "#56B4E9")


def checks_figure(verdicts: Verdicts, checks: Sequence[Check]) -> Plot:
    """Where nothing failed, it shows the first groups."""
    failed = _failures_by_key(verdicts, checks)
    shown = list(failed)[:PLOTTED_GROUPS]
    figure = Plot(10, 3.2 * len(shown) + 0.6)
    for key, (fit, departure) in zip(shown, figure.subplots(len(shown), 2, squeeze=False), strict=True):
        names = ", ".join(dict.fromkeys(check.name for check in failed[key]))
        verdict = f"fails {names}" if names else "passes"
        set_title(styled(fit), f"{key or verdicts.model.subject.y} {verdict}", bold=True)
        [group] = verdicts.model.subject.groups_of([key]).tolist()
        if group != NO_GROUP and verdicts.model.comparison.n[group]:
            _draw_group(fit, styled(departure), verdicts, group, failed[key])
        else:
            fit.text(0.5, 0.5, "no rows", color=GREY, ha="center", transform=fit.transAxes)
            fit.set_axis_off()
            departure.set_axis_off()
    if len(failed) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(failed):,} groups")
    return figure


def _failures_by_key(verdicts: Verdicts, checks: Sequence[Check]) -> dict[str, list[Check]]:
    subject, failed = verdicts.model.subject, defaultdict(list)
    for check in checks:
        if not check.passed and (check.group or not subject.by):
            failed[check.group or ""].append(check)
    return failed or {key: [] for key in subject.keys}


def _draw_group(fit: Axes, departure: Axes, verdicts: Verdicts, group: int, failed: Sequence[Check]) -> None:
    model = one_group(verdicts.model, group)
    data = plot_data(model)
    curves = _curves(verdicts, group, failed)

    def value(x: Floats, of_found: bool = False) -> Floats:
        return in_file_units(curves.found if of_found else curves.expected, group, x)

    files = _rows_of_files(verdicts, group, failed)
    for axes, base in ((fit, np.zeros_like), (departure, value)):
        draw_points(axes, data, data.y - base(data.x), label="data")
        _draw_files(axes, data, data.y - base(data.x), files)
        draw_marks(axes, data, data.outliers, "outlier", partial(lambda base, x, y: y - base(x), base))
        grid = along(data, data.grid)
        axes.plot(grid, value(data.grid) - base(data.grid), color=BLUE, linewidth=2, zorder=4, label="expected")
        if any(check.gap is not None and check.file is None for check in failed):
            axes.plot(grid, value(data.grid, True) - base(data.grid), "--", color=RED, zorder=5, label="found")
        set_text(axes.xaxis.label, data.x_name)
    set_text(fit.yaxis.label, model.subject.y)
    set_title(departure, "Less the expected curve")
    for text in fit.legend(loc="best", frameon=False).get_texts():
        set_text(text, text.get_text())


def _curves(verdicts: Verdicts, group: int, failed: Sequence[Check]) -> Curves:
    """Those of a check that failed, or else of any check that has curves, or else the best fit."""
    names = {check.name for check in failed}
    drawable = [it for it in verdicts.outcomes if it.curves and it.is_testable(group)]
    best = verdicts.model.comparison.best
    first = min(drawable, key=lambda outcome: outcome.name not in names, default=None)
    return (first and first.curves) or Curves(best, best)


def _rows_of_files(verdicts: Verdicts, group: int, failed: Sequence[Check]) -> dict[str, Flags]:
    """For each file that failed alone, which of the group's plotted rows are its own."""
    parts, rows = verdicts.parts, verdicts.model.sample
    if not (parts and rows):
        return {}
    sources = rows.place[rows.groups == group] >> LINE_BITS
    numbers = dict(zip(parts.files, parts.sources.tolist(), strict=True))
    return {check.file: sources == numbers[check.file] for check in failed if check.file}


def _draw_files(axes: Axes, data: PlotData, y: Floats, files: dict[str, Flags]) -> None:
    for (name, is_own), colour in zip(files.items(), FILE_COLOURS, strict=False):
        axes.scatter(
            along(data, data.x[is_own]), y[is_own], 16, colour, linewidths=0, zorder=3.5, label=name.lstrip("_")
        )
