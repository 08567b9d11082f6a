"""The hypothesis tests behind `check`, for every entry of a summary at once."""

from typing import NamedTuple

import numpy as np

from aicfit.stats.batches import take
from aicfit.stats.curves import curves_of
from aicfit.stats.degrees import Fits, fit_degrees
from aicfit.stats.distributions import nested_test
from aicfit.stats.linear import Floats, Integers
from aicfit.stats.polynomial import Summary, merge, truncate


class Rejection(NamedTuple):
    """The test of a degree against each higher one."""

    p: Floats  # the smallest
    against: Integers  # the degree that gave it
    tests: Integers  # how many higher degrees there are
    best: Integers  # the higher degree that the criterion prefers

    def limit(self, alpha: float) -> Floats:
        return alpha / np.maximum(self.tests, 1)


def against_higher(fits: Fits, degree: int) -> Rejection:
    degrees = np.arange(fits.rss.shape[1])
    higher = (degrees > degree) & (degrees <= fits.top[:, None])
    rss = np.where(fits.exact, 0, fits.rss)
    residual_df = fits.data.n[:, None] - degrees - fits.rules.intercept
    tested = rss[:, [min(degree, degrees[-1])]]
    p = np.where(higher, nested_test(tested, rss, degrees - degree, residual_df, fits.rules.scoring.known_noise)[1], 2)
    best = fit_degrees(fits.data, fits.rules._replace(min_degree=degree + 1)).degree
    # Where p underflows to zero for several degrees, name the one that the criterion prefers.
    against = np.where((p.min(1) == 0) & (p[np.arange(len(p)), best] == 0), best, p.argmin(1))
    return Rejection(p.min(1), against, higher.sum(1), np.where(best < 0, against, best))


def drift_test(old: Fits, new: Fits, degree: Integers, alpha: float) -> tuple[Floats, Floats]:
    """Chow's p at the saved degree, and the limit below which it shows drift.

    The saved degree was chosen on the old rows, often for a term that is there by chance and that new rows then lack.
    Ignoring that more than doubles the false alarms. So unless the lowest degree that the old rows allow shows the
    drift too, the limit is stricter. Its divisor is set by simulation: see benchmarks/false_alarms.py.
    """
    degrees, known = np.arange(old.rss.shape[1]), old.rules.scoring.known_noise
    strict = alpha / (old.top - old.rules.min_degree + 1) ** 2
    saved = old.rss_at(degree)[:, None], degree[:, None] - degrees, old.residual_df(degree)[:, None]
    allowed = (nested_test(old.rss, *saved, known)[1] >= strict[:, None]) | (degrees >= degree[:, None])
    lowest = (allowed & (degrees >= max(old.rules.min_degree, not old.rules.intercept))).argmax(1)
    highest = int(degree.max())
    both = merge(truncate(old.data, highest), truncate(new.data, highest))
    shared = fit_degrees(both, old.rules._replace(min_degree=0, max_degree=highest))
    p, confirmed = _chow_test(old, new, shared, degree), _chow_test(old, new, shared, lowest) < alpha
    return p, np.where(confirmed | (p >= alpha), alpha, strict)


def _chow_test(old: Fits, new: Fits, shared: Fits, degree: Integers) -> Floats:
    """p for one curve of this degree through the old and the new rows, against a curve for each."""
    rules = old.rules
    coefficients = degree + rules.intercept
    # Too few new rows to fit: each is then its own parameter, which is the predictive form of the test.
    predictive = new.data.n <= coefficients
    added = np.where(predictive, new.data.n, np.minimum(coefficients, new.fitted.distinct - (not rules.intercept)))
    separate = old.rss_at(degree) + np.where(predictive, 0, new.rss_at(degree))
    residual_df = old.residual_df(degree) + new.data.n - added
    return nested_test(shared.rss_at(degree), separate, added, residual_df, rules.scoring.known_noise)[1]


def largest_gap(reference: Summary, reference_degree: Integers, data: Summary, degree: Integers) -> Floats:
    """How far the data's curve strays from the reference curve over the data's range.

    Data with too few distinct x for their degree fix a curve only at those x, so they are compared there.
    """
    gaps = np.empty(len(degree))
    shares = (1 - np.cos(np.linspace(0, np.pi, 401))) / 2
    for start in range(0, len(degree), 256):
        batch = slice(start, start + 256)
        rows = take(data, batch)
        x = rows.low[:, None] + (rows.high - rows.low)[:, None] * shares
        nodes = rows.nodes[:, np.arange(len(shares)) % rows.nodes.shape[1]]
        x = np.where((rows.distinct <= degree[batch])[:, None], nodes, x)
        theirs = curves_of(take(reference, batch), reference_degree[batch]).at(x)
        gaps[batch] = abs(curves_of(rows, degree[batch]).at(x) - theirs).max(1)
    return gaps
