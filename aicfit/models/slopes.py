"""A curve's slope in the file's units, and the peaks and troughs where that is zero."""

from typing import NamedTuple

import numpy as np

from aicfit.models.fit import Curve
from aicfit.models.intervals import Bands
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import laid_out

DIFFERENCE = 1e-5  # of the range of x, or of x itself where that is nearer to zero than the data are wide
FLAT = 1e-8  # of the curve's range: a slope that would change it by less over the data is rounding


class Slope(NamedTuple):
    slope: Floats
    slope_low: Floats
    slope_high: Floats


class Extrema(NamedTuple):
    """An interval is the stretch in which the slope could be zero. An end that is unbounded is NaN."""

    curve: Integers
    is_maximum: Flags
    x: Floats
    y: Floats
    x_low: Floats
    x_high: Floats


@np.errstate(all="ignore")
def slope_of(bands: Bands, entries: Integers, x: Floats) -> Slope:
    """x is (entry, point). It is by central differences, of the curve and of its gradient in the parameters."""
    curve = bands.curves[0]
    slope = _slope(bands.curves[0], entries, x)
    left, right, width = _neighbours(curve, entries, x)
    gradient = (_gradient(curve, entries, right) - _gradient(curve, entries, left)) / width[:, None]
    variance = np.einsum("bjp,bjp->bp", gradient, gradient) * curve.coefficient_variance[entries, None]
    reach, _ = bands.half_widths(entries, curve.scales.x(x), variance, 1.0)
    return Slope(slope, slope - reach, slope + reach)


@np.errstate(all="ignore")
def _slope(curve: Curve, entries: Integers, x: Floats) -> Floats:
    left, right, width = _neighbours(curve, entries, x)
    below, above = (curve.scales.y.inverse(curve.value_at(entries, along)) for along in (left, right))
    return (above - below) / width


def _neighbours(curve: Curve, entries: Integers, x: Floats) -> tuple[Floats, Floats, Floats]:
    """A point on each side, on the fitted scale, and their distance in the file's units."""
    along = curve.scales.x(x)
    step = DIFFERENCE * curve.natural_step(entries, along)
    left, right = along - step, along + step
    return left, right, curve.scales.x.inverse(right) - curve.scales.x.inverse(left)


def _gradient(curve: Curve, entries: Integers, along: Floats) -> Floats:
    """Of y in the file's units."""
    return curve.basis_at(entries, along) * curve.scales.y.inverse.slope(curve.value_at(entries, along))[:, None]


def extrema_of(bands: Bands, entries: Integers) -> Extrema:
    """Those within the data, in order of curve and then of x."""
    from aicfit.numerics.roots import first_crossing, grid_between, zeros_between  # scipy is slow to import

    fit = bands.curves[0]
    along = grid_between(np.clip(fit.landmarks(entries), fit.low[entries, None], fit.high[entries, None]))
    grid = np.sort(fit.scales.x.inverse(along))
    span, slopes = np.ptp(grid, axis=1), _slope(fit, entries, grid)
    heights = fit.scales.y.inverse(fit.value_at(entries, along))
    least = FLAT * np.maximum(np.ptp(heights, axis=1), 1e-3 * abs(heights).max(1)) / span
    is_clear = abs(slopes) > least[:, None]
    owner = is_clear.nonzero()[0]
    grid = grid[is_clear]
    rises = slopes[is_clear] > 0
    turns = np.flatnonzero((rises[1:] != rises[:-1]) & (owner[1:] == owner[:-1]))
    curve = owner[turns]

    def slope(x: Floats, turn: Integers) -> Slope:
        batch, shape = laid_out(entries[curve[turn]])
        return Slope._make(values.ravel() for values in slope_of(bands, batch, x.reshape(shape)))

    def excludes_zero(x: Floats, turn: Integers) -> Floats:
        found = slope(x, turn)
        return np.maximum(found.slope_low, -found.slope_high)

    x = zeros_between(lambda at, turn: slope(at, turn).slope, grid[turns], grid[turns + 1], np.arange(len(turns)))
    low, high = (first_crossing(excludes_zero, x, side * 1e-6 * span[curve], 10 * span[curve]) for side in (-1, 1))
    y = fit.scales.y.inverse(fit.value_at(entries[curve], fit.scales.x(x)[:, None]))[:, 0]
    return Extrema(curve, is_maximum=rises[turns], x=x, y=y, x_low=low, x_high=high)
