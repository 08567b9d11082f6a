"""Which degrees are candidates, which fit exactly, and which wins: for every entry of a summary at once."""

from typing import NamedTuple

import numpy as np

from aicfit.stats.criteria import Scores, Scoring, deciding_criterion, score
from aicfit.stats.linear import Flags, Floats, Integers, rounding
from aicfit.stats.polynomial import Summary, through_origin

USUAL_MAX_DEGREE = 10
COARSEST_X = 1e-5  # the most of y's spread that is ever put down to the rounding of x


class Rules(NamedTuple):
    min_degree: int = 1
    max_degree: int | None = None
    intercept: bool = True
    scoring: Scoring = Scoring()
    reach: int = 0  # the default maximum rises to this

    @property
    def highest_degree(self) -> int:
        """The most that any number of rows could call for, which the summary must cover."""
        return max(USUAL_MAX_DEGREE, self.min_degree, self.reach) if self.max_degree is None else self.max_degree


class Fits(NamedTuple):
    """The polynomials of every degree. A matrix is (batch, degree)."""

    rules: Rules
    data: Summary
    fitted: Summary  # the data, under the constraint of the origin if there is one
    rss: Floats
    exact: Flags
    top: Integers  # the highest degree that the rules allow and the data can carry
    left_out: Flags  # whether a degree was left out for passing through every distinct x
    criterion: Integers
    scores: Scores
    degree: Integers  # the choice, or -1 where there is no candidate

    def residual_df(self, degree: Integers) -> Integers:
        return self.data.n - degree - self.rules.intercept

    def rss_at(self, degree: Integers) -> Floats:
        """Exactly zero for an exact fit."""
        at = np.arange(len(degree)), degree
        return np.where(self.exact[at], 0, self.rss[at])


def fit_degrees(data: Summary, rules: Rules) -> Fits:
    fitted = data if rules.intercept else _through_origin(data)
    rss, degrees = fitted.rss, np.arange(data.nodes.shape[1])
    exact = np.zeros(rss.shape, bool) if rules.scoring.known_noise else _exact(data, rss)
    lowest_exact = (~exact).sum(1)
    usual = np.maximum(np.minimum(data.n - 4, USUAL_MAX_DEGREE), max(2, rules.min_degree, rules.reach))
    top = np.minimum(usual if rules.max_degree is None else rules.max_degree, np.minimum(data.distinct - 1, data.n - 2))
    left_out = (lowest_exact == top) & (top == fitted.distinct - 1) & (top > 1)
    top = top - left_out
    last = np.minimum(top, np.maximum(lowest_exact, rules.min_degree))
    tried = (degrees >= rules.min_degree) & (degrees <= last[:, None])
    criterion = deciding_criterion(rules.scoring, data.n, top + rules.intercept)
    scores, degree = score(
        np.where(tried, rss, np.nan),
        degrees + rules.intercept,
        exact & tried,
        data.n,
        data.log_weight,
        rules.scoring,
        criterion,
    )
    return Fits(rules, data, fitted, rss, exact, top, left_out, criterion, scores, degree)


def _through_origin(data: Summary) -> Summary:
    factor = data.factor.copy()
    factor[data.n == 0, 0, 0] = 1  # a group with no rows has no candidates, but its arithmetic must stay finite
    return through_origin(data._replace(factor=factor, scales=data.scales + (data.scales == 0)))


def _exact(data: Summary, rss: Floats) -> Flags:
    """Whether each degree leaves no more than the floating-point rounding of x and y."""
    spread = np.sqrt(np.vecdot(data.effects[:, 1:], data.effects[:, 1:]) + data.leftover)[:, None]
    size = np.hypot(data.unshifted_effects[:, :1], spread)
    if (rss[:, -1:] > (2 * COARSEST_X * size) ** 2).all():  # nearly always
        return np.zeros(rss.shape, bool)
    span = data.high - data.low
    coarseness = np.spacing(np.maximum(-data.low, data.high)) / (span + (span == 0))
    # Rounding x moves y by the slope, taken from y's spread: a fit's own slope is wild at an isolated point.
    from_x = np.minimum(4 * np.arange(rss.shape[1]) * coarseness[:, None], COARSEST_X) * spread
    return np.asarray(np.sqrt(rss) <= rounding(size, spread, data.n[:, None]) + from_x)
