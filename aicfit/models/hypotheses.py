"""The hypothesis tests behind `check`, for every group at once."""

from typing import NamedTuple

import numpy as np

from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import slices, take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.polynomial import merge, truncate

_GAP_SHARES = (1 - np.cos(np.linspace(0, np.pi, 401))) / 2


class Rejection(NamedTuple):
    """The test of a degree against each higher one."""

    p: Floats  # the smallest
    against: Integers  # the degree that gave it
    tests: Integers  # how many higher degrees there are
    best: Integers  # the higher degree that the criterion prefers

    def limit(self, alpha: float) -> Floats:
        return alpha / np.maximum(self.tests, 1)


def against_higher(fits: Degrees, degree: int) -> Rejection:
    degrees = np.arange(fits.rss.shape[1])
    is_higher = (degrees > degree) & (degrees <= fits.range.top[:, None])
    rss = np.where(fits.exact, 0, fits.rss)
    residual_df = fits.n[:, None] - degrees - fits.intercept
    test = fits.noise.nested_test(rss[:, [min(degree, degrees[-1])]], rss, degrees - degree, residual_df)
    p = np.where(is_higher, test.p, np.inf)
    higher = fits.family.with_options(min_degree=degree + 1).compare(fits.summaries.data, fits.noise)
    best = np.where(higher.fitted, higher.scores.best, p.argmin(1))
    # Where p underflows to zero for several degrees, name the one that the criterion prefers.
    against = np.where(p[np.arange(len(p)), best] == 0, best, p.argmin(1))
    return Rejection(p=p.min(1), against=against, tests=is_higher.sum(1), best=best)


def drift_test(old: Degrees, new: Degrees, alpha: float) -> tuple[Floats, Floats]:
    """Chow's p at the saved degree, and the limit below which it shows drift.

    The saved degree was chosen on the old rows, often for a term that is there by chance and that new rows then lack.
    Ignoring that more than doubles the false alarms. So unless the lowest degree that the old rows allow shows the
    drift too, the limit is stricter. Its divisor is set by simulation: see benchmarks/false_alarms.py.
    """
    saved, degree = old.best, old.scores.best
    degrees, min_degree = np.arange(old.rss.shape[1]), old.family.options.min_degree
    strict = alpha / (old.range.top - min_degree + 1) ** 2
    against_saved = old.noise.nested_test(
        old.rss, saved.rss[:, None], degree[:, None] - degrees, saved.residual_df[:, None]
    )
    allowed = (against_saved.p >= strict[:, None]) | (degrees >= degree[:, None])
    lowest = (allowed & (degrees >= max(min_degree, 0 if old.intercept else 1))).argmax(1)
    highest = int(degree.max())
    both = merge(truncate(old.summaries.data, highest), truncate(new.summaries.data, highest))
    shared = old.family.with_options(min_degree=0, max_degree=highest).compare(both, old.noise)
    p = _chow_test(old, new, shared, degree)
    confirmed = _chow_test(old, new, shared, lowest) < alpha
    return p, np.where(confirmed | (p >= alpha), alpha, strict)


def _chow_test(old: Degrees, new: Degrees, shared: Degrees, degree: Integers) -> Floats:
    """p for one curve of this degree through the old and the new rows, against a curve for each."""
    coefficients = degree + old.intercept
    # Too few new rows to fit: each is then its own parameter, which is the predictive form of the test.
    predictive = new.n <= coefficients
    distinct = new.summaries.constrained.distinct if old.intercept else new.summaries.constrained.distinct - 1
    added = np.where(predictive, new.n, np.minimum(coefficients, distinct))
    before = old.fit(degree)
    separate = before.rss + np.where(predictive, 0, new.fit(degree).rss)
    return old.noise.nested_test(shared.fit(degree).rss, separate, added, before.residual_df + new.n - added).p


def largest_gap(reference: PolynomialFit, other: PolynomialFit, groups: Integers) -> Floats:
    """How far each of these groups' other curve strays from its reference curve, over the other's range.

    Data with too few distinct x for their degree fix a curve only at those x, so they are compared there.
    """
    gaps = np.empty(len(groups))
    for part in slices(len(groups), 256):
        some = groups[part]
        rows = take(other.summary, some)
        across = rows.low[:, None] + (rows.high - rows.low)[:, None] * _GAP_SHARES
        at_nodes = rows.nodes[:, np.arange(len(_GAP_SHARES)) % rows.nodes.shape[1]]
        x = np.where((rows.distinct <= other.degree[some])[:, None], at_nodes, across)
        expected = curves_of(take(reference.summary, some), reference.degree[some]).at(x)
        gaps[part] = abs(curves_of(rows, other.degree[some]).at(x) - expected).max(1)
    return gaps
