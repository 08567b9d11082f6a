"""The tests of new rows against a baseline's: Chow's for the curve, and the F test for the size of the noise."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from aicfit.models.families.degree_summaries import OwnSummaries, SharedSummary
from aicfit.models.families.polynomials import Degrees
from aicfit.models.gate.departures import detectable_root_gain
from aicfit.models.gate.restating import restated
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.outliers import SIGMA_PER_SCALE
from aicfit.numerics.arrays import Floats, Index, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.distributions import f_tail
from aicfit.numerics.polynomial import Summary, merge, truncate, within_rounding
from aicfit.numerics.studentised import LEAST_DF_IF_EXACT

# Of alpha: for the saved curve, for all the degrees together, for a degree that is there by chance, and for the noise.
CURVE_SHARE, DEGREES_SHARE, CHANCE_SHARE, NOISE_SHARE = 0.7, 0.2, 0.03, 0.05
NOISE_FACTOR = 2
FEW_ROWS = 20  # fewer new rows cannot show what the baseline's estimate of the noise got wrong


class Saved(NamedTuple):
    """What a baseline holds of each group."""

    summary: Summary
    noise: Noise
    degree: Integers
    reach: Integers  # the highest degree that the summary can speak for
    lowest: int  # of the candidates

    def of(self, groups: Index) -> "Saved":
        summary = take(self.summary, groups)
        noise = self.noise.of(groups)
        return Saved(summary, noise, self.degree[groups], self.reach[groups], self.lowest)


def saved_of(old: Degrees) -> Saved:
    degree = old.scores.best
    lowest = max(old.family.options.min_degree, 0 if old.intercept else 1)
    if isinstance(old.summaries, OwnSummaries):  # a robust fit stands for Gaussian rows of the same precision
        summary = old.summaries.unconstrained_at(degree)
        return Saved(summary._replace(leftover=summary.leftover * SIGMA_PER_SCALE**2), Equal(), degree, degree, lowest)
    reach = old.kept_degrees
    return Saved(truncate(old.summaries.data, int(reach.max())), old.noise, degree, reach, lowest)


class _Fits(NamedTuple):
    """(group, degree)"""

    rss: Floats
    rank: Integers
    df: Integers


class Verdict(NamedTuple):
    p: Floats
    limit: Floats

    @property
    def margin(self) -> Floats:
        return self.p / self.limit


class Drift:
    """Both sets of rows under the new ones' noise. `alpha` is for each group."""

    def __init__(self, saved: Saved, new: Degrees, alpha: float) -> None:
        self.saved = saved
        self.new = new
        self.alpha = alpha
        self._each = np.arange(len(new.n))
        self._old_summary = restated(saved.summary, saved.noise, new.noise)
        self._new_summary = truncate(new.summaries.data, saved.summary.nodes.shape[1] - 1)
        self._old = self._fits(self._old_summary)
        self._new = self._fits(self._new_summary)
        self._both = self._fits(merge(self._old_summary, self._new_summary))
        self._degrees = np.arange(new.rss.shape[1])
        self._highest = np.maximum(saved.degree, new.range.top)
        self._count = np.maximum(self._highest, saved.reach) - saved.lowest + 1

    @cached_property
    def curve(self) -> Verdict:
        """The saved degree was chosen on the old rows, often for a term that is there by chance and that new rows lack.

        A test at any fixed degree is exact. So either the lowest degree that the old rows allow must show the drift
        too, or the limit is divided among all the degrees, which also lets higher ones show a bend.
        """
        chow, saved = self._chow, self.saved.degree
        confirmed = np.maximum(chow[self._each, saved], chow[self._each, self._lowest_allowed()])
        plain = Verdict(confirmed, np.full(len(saved), CURVE_SHARE * self.alpha))
        is_tried = (self._degrees >= saved[:, None]) & (self._degrees <= self._highest[:, None])
        divided = Verdict(np.where(is_tried, self._by_degree(), 1).min(1), DEGREES_SHARE * self.alpha / self._count)
        return Verdict(*np.where(plain.margin <= divided.margin, plain, divided))

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def noise_ratio(self) -> Floats:
        """Of the standard deviations about each one's own curve. NaN where there are too few rows to tell."""
        (old_rss, old_df), (new_rss, new_df) = self._spreads
        is_chance = ((old_rss == 0) & (old_df < LEAST_DF_IF_EXACT)) | ((new_rss == 0) & (new_df < LEAST_DF_IF_EXACT))
        ratio = np.where(old_rss + new_rss == 0, 1, np.sqrt((new_rss / new_df) / (old_rss / old_df)))
        return np.where((old_df > 0) & (new_df > 0) & ~is_chance, ratio, np.nan)

    @property
    def larger_sd(self) -> Floats:
        return np.sqrt(np.fmax(*(rss / df for rss, df in self._spreads)))

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def noise(self) -> Verdict:
        """Whether the true ratio could be within the factor."""
        (_, old_df), (_, new_df) = self._spreads
        larger = f_tail((self.noise_ratio / NOISE_FACTOR) ** 2, new_df, old_df)
        smaller = f_tail((self.noise_ratio * NOISE_FACTOR) ** -2, old_df, new_df)
        p = np.nan_to_num(np.minimum(2 * np.minimum(larger, smaller), 1), nan=1)
        return Verdict(p, np.full(len(p), NOISE_SHARE * self.alpha))

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def misfit_ratio(self) -> Floats:
        """Of the mean squares about curves of the saved degree, new over old."""
        at = self._each, self.saved.degree
        return (self._new.rss[at] / self._new.df[at]) / (self._old.rss[at] / self._old.df[at])

    def p_of_misfit(self, factor: float) -> Floats:
        """For the new rows lying no more than so many times as far from their curve as the old."""
        at = self._each, self.saved.degree
        return np.nan_to_num(f_tail(self.misfit_ratio / factor**2, self._new.df[at], self._old.df[at]), nan=1)

    def found_degree(self) -> Integers:
        """The saved one, unless the new rows have a bend beyond it that the old ones lack."""
        saved = (self._each, self.saved.degree)
        higher = (self._each, np.minimum(self.new_degree, self.saved.reach))
        apart = self._old.rss + self._new.rss
        gains = self._both.rss - apart
        added = self._added[higher] - self._added[saved]
        with_shared_bend = apart[higher] + gains[higher] - gains[saved]
        test = self.new.noise.nested_test(with_shared_bend, apart[higher], added, self._df[higher])
        has_new_bend = (test.p < self.alpha) | (self.new_degree > self.saved.reach)
        return np.where(has_new_bend, self.new_degree, self.saved.degree)

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def new_degree(self) -> Integers:
        """The saved degree, or a higher one that BIC prefers for the new rows."""
        new, saved = self.new, self.saved.degree
        is_tried = (self._degrees >= saved[:, None]) & (self._degrees <= self._highest[:, None])
        n = new.n[:, None]
        score = n * np.log(np.where(new.exact, 0, new.rss)) + self._degrees * np.log(n)
        return np.maximum(np.where(is_tried, np.nan_to_num(score), np.inf).argmin(1), saved)

    @np.errstate(divide="ignore", invalid="ignore")
    def detectable_shift(self) -> Floats:
        at = self._each, self.saved.degree
        level = _flat(self._old_summary, 0)
        raised = _flat(self._new_summary, 1)
        unit_gain = self._fits(merge(level, raised)).rss[at] - self._fits(raised).rss[at]
        added, df = self._added[at], self._df[at]
        sd = np.sqrt(self.new.noise.variance(self._old.rss[at] + self._new.rss[at], df))
        limit = np.full(len(sd), CURVE_SHARE * self.alpha)
        return detectable_root_gain(self.new.noise, limit, added, df) * sd / np.sqrt(unit_gain)

    @cached_property
    def _added(self) -> Integers:
        return self._old.rank + self._new.rank - self._both.rank

    @cached_property
    def _df(self) -> Floats:
        """Doubt about the noise's shape costs degrees of freedom, where no rival noises stand for it."""
        df = np.maximum(self._old.df + self._new.df, 1e-3)
        doubt = self.saved.noise.doubt(self._new_summary.nodes, np.maximum(self._old.df[:, -1:], 1.0))
        if doubt is None:
            return df
        return 1 / (1 / df + (self.new.n < FEW_ROWS)[:, None] * doubt.curve.mean(1, keepdims=True) / 2)

    @cached_property
    def _chow(self) -> Floats:
        """p, by degree, for one curve through the old and the new rows against a curve for each."""
        apart = self._old.rss + self._new.rss
        df = self._old.df + self._new.df
        gain = np.maximum(self._both.rss - apart, 0)
        scaled = apart * self._df / np.maximum(df, 1)  # so that the variance stays as it is
        p = self.new.noise.nested_test(scaled + gain, scaled, self._added, self._df).p
        return np.where((self._added > 0) & (gain > 1e-13 * apart), np.nan_to_num(p, nan=1), 1)

    @np.errstate(divide="ignore", invalid="ignore")
    def _by_degree(self) -> Floats:
        """Beyond the old summary's reach, a bend counts only if it leaves the new rows further from their curve."""
        new, at = self.new, (self._each, self.saved.degree)
        rss = np.where(new.exact, 0, new.rss)
        df = new.n[:, None] - self._degrees - new.intercept
        bend = new.noise.nested_test(rss[at][:, None], rss, self._degrees - self.saved.degree[:, None], df).p
        p = np.nan_to_num(np.maximum(bend, self.p_of_misfit(1)[:, None]), nan=1)
        width = self._chow.shape[1]
        p[:, :width] = np.where(self._degrees[:width] <= self.saved.reach[:, None], self._chow, p[:, :width])
        return p

    def _lowest_allowed(self) -> Integers:
        saved = self.saved.degree[:, None]
        degrees = self._degrees[: self._old.rss.shape[1]]
        rss = np.take_along_axis(self._old.rss, saved, 1)
        df = np.take_along_axis(self._old.df, saved, 1)
        p = self.new.noise.nested_test(self._old.rss, rss, saved - degrees, df).p
        is_allowed = (p >= CHANCE_SHARE * self.alpha / self._count[:, None]) | (degrees >= saved)
        return (is_allowed & (degrees >= self.saved.lowest)).argmax(1)

    @cached_property
    def _spreads(self) -> list[tuple[Floats, Integers]]:
        """The RSS and its degrees of freedom, old and new. A bend is no noise, so it is taken out of both."""
        at = self._each, np.minimum(self.new_degree, self.saved.reach)
        return [(fits.rss[at], fits.df[at]) for fits in (self._old, self._new)]

    def _fits(self, summary: Summary) -> _Fits:
        constrained = SharedSummary(summary, self.new.intercept).constrained
        rss = np.where(within_rounding(summary, constrained.rss), 0, constrained.rss)
        rank = np.minimum(np.arange(rss.shape[1]) + 1, constrained.distinct[:, None]) - (0 if self.new.intercept else 1)
        return _Fits(rss, rank, summary.n[:, None] - rank)


def _flat(summary: Summary, height: float) -> Summary:
    """The same x, with every y at this height."""
    zeros = np.zeros(len(summary.n))
    return summary._replace(shift=zeros + height, effects=np.zeros(summary.effects.shape), leftover=zeros)
