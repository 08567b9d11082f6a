"""The rule for swings: a degree is ruled out if its curve strays between neighbouring x, where no row holds it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.batches import slices

LOWEST_DEGREE = 3
SWING = 0.1  # of the range of y
CONFIRMED_WITHIN = 0.1  # of the swing
WIDEST_GAPS = 200  # of a group; only these are searched
LONG = 10_000  # rows
_SHARES = np.linspace(0, 1, 25)


class Gaps(NamedTuple):
    entry: Integers
    left: Floats
    width: Floats


@np.errstate(over="ignore", invalid="ignore")
def swinging(comparison: Degrees, batch: Batch) -> Flags:
    """(group, degree). The batch holds the groups' rows, or a sample that keeps their extremes."""
    groups, summaries = batch.groups, comparison.summaries
    judged = _can_be_ruled_out(comparison, groups)
    swings = np.zeros(judged.shape, bool)
    if not judged.any():
        return swings
    curves = summaries.all_curves(groups)
    limit = SWING * np.ptp(batch.y, axis=1)
    summary = summaries.data
    safe_width = _widest_safe_gap(curves, summary.low[groups], summary.high[groups], limit, judged)
    if batch.width > LONG and not _may_have_wide_gaps(batch.x, safe_width):
        return swings
    # A summary's nodes are isolated rows, which a sample may have missed.
    nodes = summary.nodes[groups]
    x = batch.sorted_x() if (batch.counts == comparison.n[groups]).all() else np.sort(np.hstack([batch.x, nodes]))
    gaps = _wide_gaps(x, safe_width)
    for part in slices(len(gaps.entry), 2_000):
        entry = gaps.entry[part]
        values = curves(entry, gaps.left[part, None] + gaps.width[part, None] * _SHARES)
        gap, degree = _unconfirmed_swings(values, limit[entry], summaries.highest[groups[entry]]).nonzero()
        swings[entry[gap], degree] = True
    return swings & judged


def _can_be_ruled_out(comparison: Degrees, groups: Integers) -> Flags:
    scores = comparison.scores
    degrees = np.arange(scores.rss.shape[1])
    is_high = degrees >= max(LOWEST_DEGREE, comparison.family.options.min_degree + 1)
    return is_high & ~np.isnan(scores.rss[groups]) & ~scores.exact[groups]


def _widest_safe_gap(
    curves: Callable[[Index, Floats], Floats], low: Floats, high: Floats, limit: Floats, judged: Flags
) -> Floats:
    """A curve strays by at most width²/8 times its second derivative, which its Chebyshev coefficients bound."""
    half_span = (high - low) / 2
    points, to_coefficients, steepest = _chebyshev(judged.shape[1])
    values = curves(slice(None), low[:, None] + half_span[:, None] * (1 + points))
    bend = abs(values @ to_coefficients) @ steepest
    sharpest = np.where(judged[:, : bend.shape[1]], bend, 0).max(1)
    with np.errstate(divide="ignore"):
        return np.nan_to_num(half_span * np.sqrt(8 * limit / sharpest))


@cache
def _chebyshev(size: int) -> tuple[Floats, Floats, Floats]:
    """The points, the matrix from values there to coefficients, and each polynomial's largest second derivative."""
    k = np.arange(size)
    angles = np.pi * (k + 0.5) / size
    return np.cos(angles), np.cos(np.outer(angles, k)) * 2 / size, k**2 * (k**2 - 1) / 3


def _may_have_wide_gaps(x: Floats, safe_width: Floats) -> bool:
    """The gaps between some of the rows are at least as wide as those between all, and far quicker to sort."""
    some = np.sort(np.column_stack([x[:, :: x.shape[1] // LONG], x.min(1), x.max(1)]))
    return bool((np.diff(some) > safe_width[:, None]).any())


def _wide_gaps(sorted_x: Floats, safe_width: Floats) -> Gaps:
    widths = np.diff(sorted_x)
    is_wide = widths > safe_width[:, None]
    if np.count_nonzero(is_wide, axis=1).max() > WIDEST_GAPS:
        is_wide &= np.argsort(np.argsort(-widths, kind="stable")) < WIDEST_GAPS
    entry, position = np.divmod(np.flatnonzero(is_wide), widths.shape[1])
    return Gaps(entry, sorted_x[entry, position], widths[entry, position])


def _unconfirmed_swings(values: Floats, limit: Floats, highest: Integers) -> Flags:
    """(gap, degree), from each degree's values across each gap."""
    first, last = values[..., :1], values[..., -1:]
    beyond = abs(values - (first + last) / 2) - abs(first - last) / 2
    worst = beyond.argmax(2, keepdims=True)
    swing = np.take_along_axis(beyond, worst, 2)[..., 0]
    change = np.take_along_axis(np.diff(values, axis=1), worst[:, :-1], 2)[..., 0]
    has_next = np.arange(change.shape[1]) < highest[:, None]
    is_confirmed = np.zeros(swing.shape, bool)
    is_confirmed[:, :-1] = has_next & (abs(change) < CONFIRMED_WITHIN * swing[:, :-1])
    return ~(swing <= limit[:, None]) & ~is_confirmed
