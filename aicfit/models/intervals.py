"""Confidence and prediction bands of one curve, or of the Akaike-weighted mean of all candidates."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aicfit.models.families.polynomials import Degrees
from aicfit.models.fit import Curve
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.distributions import t_quantile

FEWEST_DF = 2  # doubt takes the degrees of freedom no lower, since the rule that it rests on fails there


class Band(NamedTuple):
    y: Floats
    confidence: Floats  # half the width of the interval for the curve
    prediction: Floats  # and for a new reading


class Bands:
    """Bands for each group. Those of a group that has no fit mean nothing."""

    def __init__(self, curves: list[Curve], shares: Floats, level: float) -> None:
        """`shares` is (curve, group)."""
        self.curves = curves
        self.shares = shares
        self.noise_variance = (shares * [curve.noise_variance for curve in curves]).sum(0)
        self.noise = curves[0].noise
        self.level = level
        self.residual_df = (shares * [curve.residual_df for curve in curves]).sum(0)
        self.multiplier = self.noise.multiplier(level, self.residual_df)

    def at(self, groups: Integers, x: Floats, reading_variance: Floats | float) -> Band:
        """x is (group, points). `reading_variance` is a new reading's, relative to a row of weight 1."""
        mean, variance = self.centre(groups, x)
        return Band(mean, *self.half_widths(groups, x, variance, reading_variance))

    @np.errstate(over="ignore", invalid="ignore")
    def centre(self, groups: Integers, x: Floats) -> tuple[Floats, Floats]:
        """The curve, and its variance."""
        values = [curve.value_at(groups, x) for curve in self.curves]
        variances = [curve.variance_at(groups, x) for curve in self.curves]
        if len(self.curves) == 1:
            return values[0], variances[0]
        # The candidates' disagreement adds to their own variances: Burnham and Anderson's unconditional variance.
        shares = self.shares[:, groups, None]
        mean = (shares * values).sum(0)
        return mean, (shares * (variances + (values - mean) ** 2)).sum(0)

    @np.errstate(over="ignore", invalid="ignore")
    def half_widths(
        self, groups: Integers, x: Floats, variance: Floats, reading_variance: Floats | float
    ) -> tuple[Floats, Floats]:
        """For the curve, and for a new reading."""
        noise = self.noise_variance[groups, None] * reading_variance
        for_curve, for_reading = self._multipliers(groups, x)
        return for_curve * np.sqrt(variance), for_reading * np.sqrt(variance + noise)

    def _multipliers(self, groups: Integers, x: Floats) -> tuple[Floats, Floats]:
        """Doubt about the noise's shape costs degrees of freedom, by Satterthwaite's rule."""
        plain = self.multiplier[groups, None]
        df = np.maximum(self.residual_df[groups, None], 1)
        if (doubt := self.noise.of(groups).doubt(x, df)) is None:
            return plain, plain
        for_curve, for_reading = (np.where(it > 0, self._t(1 / df + it / 2), plain) for it in doubt)
        return np.maximum(for_curve, plain), np.maximum(for_reading, plain)

    def _t(self, inverse_df: Floats) -> Floats:
        """Student's t by interpolation, because it differs at every x, and scipy takes a microsecond for each."""
        return np.exp(np.interp(inverse_df, *_t_table(self.level)))


@lru_cache
def _t_table(level: float) -> tuple[Floats, Floats]:
    inverse_df = np.linspace(1e-12, 1 / FEWEST_DF, 200)
    return inverse_df, np.log(t_quantile((1 + level) / 2, 1 / inverse_df))


def bands_of(curve: Curve, level: float) -> Bands:
    return Bands([curve], np.ones((1, len(curve.rss))), level)


def averaged_bands(comparison: Degrees, level: float) -> Bands:
    weights = np.nan_to_num(comparison.scores.weight).T
    weighty = np.flatnonzero(weights.any(1))
    if not len(weighty):
        return bands_of(comparison.best, level)
    everywhere = np.ones(len(comparison.n), np.intp)
    curves: list[Curve] = [comparison.fit(at * everywhere, wanted=weights[at] > 0) for at in weighty]
    return Bands(curves, weights[weighty], level)


def beyond_range(curve: Curve, groups: Integers, x: Floats) -> Floats:
    """How far each x lies beyond its group's data, forgiving rounding; zero among them."""
    low, high = curve.low[groups], curve.high[groups]
    return np.maximum(np.maximum(low - x, x - high) - 1e-9 * (high - low), 0)
