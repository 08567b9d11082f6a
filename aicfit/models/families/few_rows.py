"""The rule for few rows: on so little evidence, a higher degree must also pass an F test."""

import numpy as np

from aicfit.models.criteria import FEW_ROWS
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Flags
from aicfit.numerics.distributions import is_significant

LEVEL = 0.05  # shared among the higher degrees


@np.errstate(divide="ignore", invalid="ignore")
def unproven(comparison: Degrees) -> Flags:
    """(group, degree): those that the criterion prefers to the best degree that the tests allow."""
    scores = comparison.scores
    ruled_out = np.zeros(scores.rss.shape, bool)
    few = np.flatnonzero((comparison.n < FEW_ROWS) & comparison.fitted & comparison.noise.scale_is_estimated)
    if not len(few):
        return ruled_out
    delta, misfit, tried = scores.delta[few], comparison.misfit[few], scores.tried[few]
    each, last = np.arange(len(few)), tried.cumsum(1).argmax(1)
    best = tried.argmax(1)
    for degree in range(1, int(last.max()) + 1):
        at = np.flatnonzero((delta[:, degree] < delta[each, best]) & (degree > best))
        added, residual_df = degree - best[at], comparison.n[few[at]] - degree - comparison.intercept
        statistic = (misfit[at, best[at]] / misfit[at, degree] - 1) * residual_df / added
        best[at[is_significant(statistic, added, residual_df, LEVEL / (last[at] - best[at]))]] = degree
    ruled_out[few] = delta < delta[each, best, None]
    return ruled_out
