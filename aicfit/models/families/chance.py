"""The rule for chance among kinds of curve: a polynomial must prove each term that it has beyond a named curve's.

Each scale offers ten degrees, so one of them often beats the true curve by luck. A logarithm adds to that, by leaving
the smallest values far from the rest, where a polynomial can pass through them.
"""

import numpy as np

from aicfit.models.criteria import Scores
from aicfit.numerics.arrays import Flags, Integers
from aicfit.numerics.distributions import is_significant

LEVEL = 0.05 / 40  # shared among ten degrees on four scales


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def lucky_polynomials(scores: Scores, is_polynomial: Flags, n: Integers) -> Flags:
    """(group, candidate): those that beat the best named curve, by less than their likelihoods' F test asks."""
    each = np.arange(len(n))
    named = np.where(is_polynomial, np.inf, np.nan_to_num(scores.delta, nan=np.inf)).argmin(1)
    delta, k, log_likelihood = (values[each, named, None] for values in (scores.delta, scores.k, scores.log_likelihood))
    is_ahead = (
        is_polynomial & ~scores.exact & (scores.delta < delta) & (scores.k > k) & ~is_polynomial[each, named, None]
    )
    group, added = is_ahead.nonzero()[0], (scores.k - k)[is_ahead]
    residual_df = np.maximum(n[group] - scores.k[is_ahead] + 1, 1)
    ratio = np.exp(2 * (scores.log_likelihood - log_likelihood)[is_ahead] / n[group])
    is_ahead[is_ahead] = ~is_significant((ratio - 1) * residual_df / added, added, residual_df, np.array(LEVEL))
    return is_ahead
