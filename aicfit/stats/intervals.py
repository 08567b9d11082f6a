"""Confidence and prediction bands of one degree, or of the Akaike-weighted mean of all candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.stats.batches import take
from aicfit.stats.curves import Curves, curves_of, quality_at
from aicfit.stats.degrees import Fits
from aicfit.stats.distributions import multiplier
from aicfit.stats.linear import EPSILON, Floats, Integers
from aicfit.stats.roots import crossings, search_grid


class Band(NamedTuple):
    y: Floats
    confidence: Floats  # half the width of the interval for the curve
    prediction: Floats  # and for a new reading


class Bands:
    """Bands for each entry of `fits`. An entry that has no fit gives nothing of use."""

    def __init__(self, fits: Fits, level: float, average: bool = False) -> None:
        self.fits = fits
        weights = np.nan_to_num(fits.scores.weight)
        tried = np.flatnonzero(weights.any(0) & average)
        degrees = [np.where(weights[:, degree] > 0, degree, -1) for degree in tried] or [fits.degree]
        self.shares = weights[:, tried].T if len(tried) else np.ones((1, len(weights)))
        self.curves = [curves_of(fits.fitted, degree) for degree in degrees]
        self.variances = np.array([quality_at(fits, degree).noise_sd ** 2 for degree in degrees])
        df = (self.shares * [fits.residual_df(degree) for degree in degrees]).sum(0)
        self.multiplier = multiplier(level, df, fits.rules.scoring.known_noise)

    @np.errstate(over="ignore", invalid="ignore")
    def at(self, entries: Integers, x: Floats, new_variance: Floats | float) -> Band:
        """x is (entry, points). `new_variance` is a new reading's, relative to a row of weight 1."""
        curves: list[Curves] = [take(curve, entries) for curve in self.curves]
        shares, variances = self.shares[:, entries, None], self.variances[:, entries, None]
        values = [curve.at(x) for curve in curves]
        spreads = [variance * curve.variance_at(x) for variance, curve in zip(variances, curves, strict=True)]
        mean, spread = values[0], spreads[0]
        if len(curves) > 1:
            # The candidates' disagreement adds to their own variances: Burnham and Anderson's unconditional variance.
            mean = (shares * values).sum(0)
            spread = (shares * (spreads + (values - mean) ** 2)).sum(0)
        noise = (shares * variances).sum(0) * new_variance
        reach = self.multiplier[entries, None]
        return Band(mean, reach * np.sqrt(spread), reach * np.sqrt(spread + noise))


class Solutions(NamedTuple):
    """In order of reading, then of x. A reading with no solution has one entry, of NaN."""

    reading: Integers
    x: Floats
    low: Floats
    high: Floats


def outside(x: Floats, low: Floats, high: Floats) -> Floats:
    """How far x lies beyond the range, forgiving rounding; not positive inside it."""
    return np.maximum(low - x, x - high) - 1e-9 * (high - low)


def solve(bands: Bands, entry: int, y: Floats, new_variance: Callable[[Floats], Floats | float]) -> Solutions:
    """Every x in range where the curve equals y, else the nearest, with the stretch of band around it that holds y."""
    entries, data = np.array([entry]), take(bands.fits.fitted, entry)
    curve = take(bands.curves[0], entries)
    grid = search_grid(np.append(curve.nodes, [data.low, data.high]))
    resolution = 32 * EPSILON * float(abs(curve.at(curve.nodes)).max())
    roots = crossings(lambda x: curve.at(x[None])[0], grid, y, resolution)
    distance = np.maximum(outside(roots, data.low, data.high), 0)
    wanted = distance == np.fmin.reduce(distance, 1, keepdims=True)
    wanted[:, 0] |= ~wanted.any(1)
    reading, x = wanted.nonzero()[0], roots[wanted]
    if not bands.variances[0, entry]:
        return Solutions(reading, x, x, x)

    def edge(side: int) -> Floats:
        def height(x: Floats) -> Floats:
            band = bands.at(entries, x[None], new_variance(x))
            return np.asarray(band.y[0] + side * band.prediction[0])

        return crossings(height, grid, y)

    ends = np.hstack([edge(-1), edge(1)])[reading]
    low = np.fmax.reduce(np.where(ends <= x[:, None], ends, np.nan), 1)
    high = np.fmin.reduce(np.where(ends >= x[:, None], ends, np.nan), 1)
    return Solutions(reading, x, low, high)
