"""Confidence and prediction bands of one curve, or of the Akaike-weighted mean of all candidates."""

from typing import NamedTuple

import numpy as np

from aicfit.models.families.polynomials import Degrees
from aicfit.models.fit import Curve
from aicfit.numerics.arrays import Flags, Floats, Integers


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
        residual_df = (shares * [curve.residual_df for curve in curves]).sum(0)
        self.multiplier = curves[0].noise.multiplier(level, residual_df)

    @np.errstate(over="ignore", invalid="ignore")
    def at(self, groups: Integers, x: Floats, reading_variance: Floats | float) -> Band:
        """x is (group, points). `reading_variance` is a new reading's, relative to a row of weight 1."""
        values = [curve.value_at(groups, x) for curve in self.curves]
        variances = [curve.variance_at(groups, x) for curve in self.curves]
        mean, variance = values[0], variances[0]
        if len(self.curves) > 1:
            # The candidates' disagreement adds to their own variances: Burnham and Anderson's unconditional variance.
            shares = self.shares[:, groups, None]
            mean = (shares * values).sum(0)
            variance = (shares * (variances + (values - mean) ** 2)).sum(0)
        noise = self.noise_variance[groups, None] * reading_variance
        reach = self.multiplier[groups, None]
        return Band(mean, confidence=reach * np.sqrt(variance), prediction=reach * np.sqrt(variance + noise))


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
    return np.asarray(np.maximum(np.maximum(low - x, x - high) - 1e-9 * (high - low), 0))


def is_extrapolated(curve: Curve, groups: Integers, x: Floats) -> Flags:
    return beyond_range(curve, groups, x) > 0
