"""Whether a regression of ln y would fit far better than that of y."""

from collections.abc import Callable

import numpy as np

from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.search import search
from aicfit.models.findings import FAR_BETTER, BetterScale
from aicfit.numerics.batches import take
from aicfit.numerics.design import Design, design_of, regress
from aicfit.numerics.regression import Factor

WORTH_A_SEARCH = 2  # by which the chosen terms must fit ln y better


def better_on_log_y(comparison: PredictorSets, factor_of: Callable[[], Factor]) -> dict[int, BetterScale]:
    """By group. `factor_of` gives the factor with ln y in place of y."""
    regressors = comparison.regressors
    may_change = not regressors.y_scale and regressors.intercept and comparison.noise.scale_is_estimated
    groups = np.flatnonzero(comparison.fitted & ~comparison.best.exact & ~np.isnan(regressors.ranges.log_y)).tolist()
    if not (may_change and groups):
        return {}
    factor = factor_of()
    gains = {group: _gain(comparison, group, design_of(take(factor, [group]), intercept=True)) for group in groups}
    return {group: BetterScale("log-y", None, gain) for group, gain in gains.items() if gain >= FAR_BETTER}


def _gain(comparison: PredictorSets, group: int, design: Design) -> float:
    """The chosen terms are tried first, which spares most data a second search."""
    problem, ranking = comparison.searched[group]
    criterion, best = problem.criterion, comparison.scores.best[[group]]
    jacobian = 2 * comparison.regressors.ranges.log_y[group]
    to_beat = float(problem.cost(ranking.rss[best], ranking.size[best], criterion)[0] - jacobian)
    same_terms = regress(design, comparison.best.plane(group).columns)
    if to_beat - problem.cost(same_terms.rss[-1:], ranking.size[best], criterion)[0] < WORTH_A_SEARCH:
        return 0
    on_log_y = Problem(design, problem.terms, problem.scoring)
    found = search(on_log_y, comparison.options._replace(top=1, progress=None))
    return np.inf if found.exact.any() else to_beat - float(on_log_y.cost(found.rss, found.size, criterion).min())
