"""The lowest degree whose largest residual is within a limit: for tables that have no noise."""

from dataclasses import replace

import numpy as np

from aicfit.fold.passes import Passes
from aicfit.models.diagnostics.errors import errors_reducer
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import Within
from aicfit.models.model import Model


def lowest_within(model: Model[Degrees], rows: Passes, limit: float) -> Model[Degrees]:
    """Where no degree is, the closest stands for the choice; but a group among others then has no fit."""
    comparison = model.comparison
    largest = rows.fold(errors_reducer(comparison, model.subject.scales)).of_all(rows.count).largest
    largest = np.where(comparison.scores.tried, largest, np.nan)
    is_within = largest <= limit
    best = np.where(is_within.any(1), is_within.argmax(1), np.nan_to_num(largest, nan=np.inf).argmin(1))
    has_best = np.any(is_within if model.subject.by else comparison.scores.tried, axis=1)
    chosen = comparison.with_scores(comparison.scores._replace(best=best, has_best=has_best))
    within = {group: Within(limit, tuple(errors)) for group, errors in enumerate(largest.tolist())}
    return replace(model, comparison=chosen, findings=model.findings._replace(within=within))
