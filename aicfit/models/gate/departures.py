"""The size of a departure from an expected curve, in y's units: that which is found, and that which would be."""

import numpy as np

from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.numerics.batches import slices, take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.distributions import f_quantile
from aicfit.numerics.polynomial import Summary
from aicfit.wording import option

NINE_IN_TEN = 1.2816  # the normal quantile
STEADY_DEGREE = 4
BATCH_GROUPS = 1_024
KNOWN_DF = 1e7  # as good as infinite
_SHARES = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2


def largest_gap(reference: PolynomialFit, other: PolynomialFit, wanted: Flags) -> Floats:
    """How far each wanted group's other curve strays from its reference curve, over the other's range."""
    gaps = np.full(len(wanted), np.nan)
    groups = np.flatnonzero(wanted)
    back = other.scales.y.inverse
    for some in (groups[part] for part in slices(len(groups), BATCH_GROUPS)):
        rows = take(other.summary, some)
        may_swing = other.degree[some] > np.maximum(reference.degree[some], STEADY_DEGREE)
        x = _grid(rows, at_nodes=may_swing | (rows.distinct <= other.degree[some]))
        expected = curves_of(take(reference.summary, some), reference.degree[some]).at(x)
        gaps[some] = abs(back(curves_of(rows, other.degree[some]).at(x)) - back(expected)).max(1)
    return gaps


def height_of_term(summary: Summary, degree: Integers) -> Floats:
    """The greatest height of the polynomial that this degree adds, where it adds 1 to the RSS."""
    heights = np.empty(len(degree))
    for some in slices(len(heights), BATCH_GROUPS):
        rows, own = take(summary, some), degree[some]
        curves = curves_of(rows, own)
        term = curves._replace(newton=curves.inverse[np.arange(len(own)), :, own], shift=np.zeros(len(own)))
        heights[some] = abs(term.at(_grid(rows, at_nodes=rows.distinct <= own))).max(1)
    return heights


def in_units_of_y(size: Floats, fit: PolynomialFit) -> Floats:
    """The most that a departure on the fitted scale comes to, at either end of the curve."""
    if not fit.scales.y:
        return size
    back = fit.scales.y.inverse
    ends = fit.value_at(np.arange(len(size)), np.column_stack([fit.low, fit.high]))
    return abs(back(ends + size[:, None]) - back(ends)).max(1)


def detectable_root_gain(noise: Noise, limit: Floats, added: Numbers, df: Numbers) -> Floats:
    """The root of the gain in RSS, in σ, that an F test finds nine times in ten.

    The roots of its numerator and its denominator are both close to normal, which gives this to a few percent.
    """
    df = np.maximum(df, 1) if noise.scale_is_estimated else np.full(len(limit), KNOWN_DF)
    critical = np.sqrt(added * f_quantile(limit, added, df))
    reach = critical * (1 - 1 / (4 * df)) + NINE_IN_TEN * np.sqrt(1 + critical**2 / (2 * df))
    return np.sqrt(np.maximum(reach**2 - (added - 1), 0))


def tolerated(gap: Floats, tolerance: float | None) -> Flags:
    return np.zeros(gap.shape, bool) if tolerance is None else gap <= tolerance


def gap_words(gap: float, tolerance: float | None) -> str:
    differ = f"the curves differ by up to {_rounded(gap, 3)}"
    if tolerance is None:
        return f"{differ}. If that is harmless, give {option('tolerance')}"
    return f"{differ}, {'within' if gap <= tolerance else 'beyond'} the tolerance of {tolerance:g}"


def power_words(departure: str, size: float) -> str:
    if not size > 0:
        return f"Any {departure} would fail"
    return f"A {departure} of {_rounded(size, 2)} would fail 9 times in 10"


def noise_words(noise: Noise, group: int, given: Noise) -> str:
    """Empty for the noise that the heading names."""
    words = noise.of([group]).describe()
    return f", allowing for {words}" if words and words != given.describe() else ""


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def _grid(rows: Summary, at_nodes: Flags) -> Floats:
    """A curve of high degree, or one through too few distinct x, means something only at the rows' own x."""
    across = rows.low[:, None] + (rows.high - rows.low)[:, None] * _SHARES
    return np.where(at_nodes[:, None], rows.nodes[:, np.arange(len(_SHARES)) % rows.nodes.shape[1]], across)
