"""The figure of `variables`: which terms the best models have, y against its fitted value, and the residuals."""

from typing import cast

import numpy as np
from matplotlib.axes import Axes

from aicfit.models.comparison import Comparison
from aicfit.models.criteria import CRITERIA
from aicfit.models.families.regression.comparison import PredictorSets, written
from aicfit.models.families.regression.plot_data import FittedRows, fitted_rows
from aicfit.models.model import Model
from aicfit.report.plots.figure import BLUE, GREY, Labels, Plot, set_text, set_title, styled
from aicfit.report.plots.groups import groups_figure
from aicfit.report.plots.points import scatter

PLOTTED_MODELS, PLOTTED_TERMS = 10, 24


def regression_figure(any_model: Model[Comparison], labels: Labels) -> Plot:
    model = cast(Model[PredictorSets], any_model)
    y_name = model.subject.scales.y.text(model.subject.y)
    labels = Labels(labels.x or f"fitted {y_name}", labels.y or y_name)
    if model.subject.by:
        return groups_figure(model, labels, _draw_group)
    figure, rows = Plot(9, 7.5), fitted_rows(model)
    models, fit, residuals = map(styled, figure.subplot_mosaic("mm;fr").values())
    _draw_models(models, model.comparison)
    _draw_agreement(fit, rows)
    set_title(fit, "The chosen model")
    set_text(fit.yaxis.label, labels.y or "")
    residuals.axhline(0, color=BLUE, linewidth=1)
    scatter(residuals, rows.fitted, rows.residuals)
    set_title(residuals, "Residuals")
    residuals.set_ylabel(rows.residual_name)
    for axes in (fit, residuals):
        set_text(axes.xaxis.label, labels.x or "")
    return figure


def _draw_group(axes: Axes, model: Model[PredictorSets]) -> str:
    _draw_agreement(axes, fitted_rows(model))
    terms = model.comparison.chosen(0).terms
    return written(terms) if len(written(terms)) < 24 else f"{len(terms)} predictors"


def _draw_agreement(axes: Axes, rows: FittedRows) -> None:
    scatter(axes, rows.fitted, rows.y)
    if len(rows.y):
        ends = [rows.fitted.min(), rows.fitted.max()]
        axes.plot(ends, ends, color=BLUE, linewidth=1.5)


def _draw_models(axes: Axes, comparison: PredictorSets) -> None:
    """A row for each of the best models, with a mark for each of its terms."""
    scores = comparison.scores
    names = [term.name for term in comparison.regressors.terms]
    shown = min(PLOTTED_MODELS, np.isfinite(scores.delta[0]).sum())
    best = np.argsort(np.round(scores.delta[0], 6), kind="stable")[:shown]
    members = comparison.searched[0].ranking.members[best]
    is_telling = members.any(0) if len(names) > PLOTTED_TERMS else np.ones(len(names), bool)
    is_common = members.all(0) & (is_telling.sum() > PLOTTED_TERMS)
    terms = np.flatnonzero(is_telling & ~is_common)[:PLOTTED_TERMS]
    row, column = np.indices((len(best), len(terms)))
    is_in = members[:, terms]
    axes.scatter(column[~is_in], row[~is_in], 4, GREY, linewidths=0)
    axes.scatter(column[is_in], row[is_in], 130, np.where(row[is_in] == 0, BLUE, GREY), marker="s", linewidths=0)
    axes.set_xticks(range(len(terms)), [""] * len(terms), rotation=35, ha="right", rotation_mode="anchor")
    labels = axes.get_xticklabels()
    for label, term in zip(labels, terms, strict=True):
        set_text(label, names[term][:24])
    axes.set_xticklabels([label.get_text() for label in labels])  # or drawing would blank them again
    axes.set_yticks(range(len(best)), [f"{scores.delta[0, at]:.1f}  ({scores.weight[0, at]:.2f})" for at in best])
    criterion = CRITERIA[comparison.criterion_of(0)]
    axes.set(xlim=(-0.6, len(terms) - 0.4), ylim=(len(best) - 0.4, -0.6), ylabel=f"{criterion} above the best (weight)")
    common = f" (and {is_common.sum()} terms that all have)" if is_common.any() else ""
    set_title(axes, f"The terms of the best models{'' if comparison.is_proven(0) else ' found'}{common}", bold=True)
