"""The rule for few rows: on so little evidence, a higher degree must also pass an F test."""

import numpy as np

from aicfit.models.criteria import FEW_ROWS, Scores
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Flags, Integers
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
    delta = scores.delta[few]
    misfit = comparison.misfit[few]
    tried = scores.tried[few]
    each, last = np.arange(len(few)), tried.cumsum(1).argmax(1)
    best = tried.argmax(1)
    for degree in range(1, int(last.max()) + 1):
        at = np.flatnonzero((delta[:, degree] < delta[each, best]) & (degree > best))
        added = degree - best[at]
        residual_df = comparison.n[few[at]] - degree - comparison.intercept
        statistic = (misfit[at, best[at]] / misfit[at, degree] - 1) * residual_df / added
        best[at[is_significant(statistic, added, residual_df, LEVEL / (last[at] - best[at]))]] = degree
    ruled_out[few] = delta < delta[each, best, None]
    return ruled_out


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def unproven_kinds(scores: Scores, n: Integers, count_variance: bool) -> Flags:
    """The same rule for curves that are not nested, with the F that their likelihoods imply."""
    ruled_out = np.zeros(scores.k.shape, bool)
    few = np.flatnonzero((n < FEW_ROWS) & scores.has_best & ~scores.exact.any(1))
    if not len(few):
        return ruled_out
    delta = np.nan_to_num(scores.delta[few], nan=np.inf)
    k = scores.k[few]
    each = np.arange(len(few))
    log_likelihood, n = scores.log_likelihood[few], n[few]
    best = np.where(np.isfinite(delta), k + delta / (1 + delta), np.inf).argmin(1)  # the best of the simplest
    for size in np.unique(k).tolist():
        rival = np.where(k == size, delta, np.inf).argmin(1)
        at = np.flatnonzero((k[each, rival] == size) & (delta[each, rival] < delta[each, best]))
        added = size - k[at, best[at]]
        residual_df = n[at] - size + count_variance
        ratio = np.exp(2 * (log_likelihood[at, rival[at]] - log_likelihood[at, best[at]]) / n[at])
        larger = np.count_nonzero(np.isfinite(delta[at]) & (k[at] > k[at, best[at], None]), axis=1)
        at = at[is_significant((ratio - 1) * residual_df / added, added, residual_df, LEVEL / larger)]
        best[at] = rival[at]
    ruled_out[few] = delta < delta[each, best, None]
    return ruled_out
