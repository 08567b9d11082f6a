"""A curve's slope in the file's units, and the peaks and troughs where that is zero."""

from typing import NamedTuple

import numpy as np

from aicfit.models.fit import Curve
from aicfit.models.intervals import Bands
from aicfit.numerics.arrays import Floats, Integers

DIFFERENCE = 1e-5  # of the range of x, or of x itself where that is nearer to zero than the data are wide
FLAT = 1e-8  # of the curve's range: a slope that would change it by less over the data is rounding


class Slope(NamedTuple):
    slope: Floats
    slope_low: Floats
    slope_high: Floats


class Extremum(NamedTuple):
    """The interval is the stretch around it in which the slope could be zero. An end that is unbounded is NaN."""

    kind: str
    x: float
    y: float
    x_low: float
    x_high: float


@np.errstate(all="ignore")
def slope_of(bands: Bands, entries: Integers, x: Floats) -> Slope:
    """x is (entry, point). It is by central differences, of the curve and of its gradient in the parameters."""
    curve = bands.curves[0]
    along = curve.scales.x(x)
    step = DIFFERENCE * curve.natural_step(entries, along)
    (left, below, lower), (right, above, upper) = (_point(curve, entries, along + side * step) for side in (-1, 1))
    slope, gradient = (above - below) / (right - left), (upper - lower) / (right - left)[:, None]
    variance = np.einsum("bjp,bjp->bp", gradient, gradient) * curve.coefficient_variance[entries, None]
    reach, _ = bands.half_widths(entries, along, variance, 1.0)
    return Slope(slope, slope - reach, slope + reach)


def _point(curve: Curve, entries: Integers, along: Floats) -> tuple[Floats, Floats, Floats]:
    """x, y and the gradient of y."""
    height, back = curve.value_at(entries, along), curve.scales.y.inverse
    return curve.scales.x.inverse(along), back(height), curve.basis_at(entries, along) * back.slope(height)[:, None]


def extrema_of(bands: Bands, entry: int) -> list[Extremum]:
    """Those within the data, in order of x."""
    from aicfit.numerics.roots import first_crossing, search_grid, zeros_between  # scipy is slow to import

    curve, only = bands.curves[0], np.array([entry])

    def slope(x: Floats) -> Slope:
        return Slope._make(values[0] for values in slope_of(bands, only, x[None]))

    def excludes_zero(x: Floats, _: Integers) -> Floats:
        found = slope(x)
        return np.maximum(found.slope_low, -found.slope_high)

    grid = search_grid(curve.landmarks(entry))
    grid = grid[(grid >= curve.low[entry]) & (grid <= curve.high[entry])]
    heights, grid = _point(curve, only, grid[None])[1], np.sort(curve.scales.x.inverse(grid))
    span, slopes = grid[-1] - grid[0], slope(grid).slope
    is_clear = abs(slopes) * span > FLAT * max(np.ptp(heights), 1e-3 * abs(heights).max())
    grid, rises = grid[is_clear], slopes[is_clear] > 0
    turns = np.flatnonzero(rises[1:] != rises[:-1])
    x = zeros_between(lambda at: slope(at).slope, grid[turns], grid[turns + 1])
    low, high = (first_crossing(excludes_zero, x, np.full(len(x), side * 1e-6 * span), 10 * span) for side in (-1, 1))
    y = _point(curve, only, curve.scales.x(x)[None])[1][0]
    kinds = ["maximum" if it else "minimum" for it in rises[turns]]
    return list(map(Extremum, kinds, x.tolist(), y.tolist(), low.tolist(), high.tolist()))
