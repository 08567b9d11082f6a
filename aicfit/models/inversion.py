"""Reads x back from y: the roots of a curve, each with the stretch of prediction band around it that holds y."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.models.fit import Curve
from aicfit.models.intervals import Bands, beyond_range
from aicfit.numerics.arrays import EPSILON, Flags, Floats, Integers
from aicfit.numerics.batches import joined, laid_out, rows_by_group, take

MARGIN = 0.05  # of the range
CURVES_AT_ONCE = 500


class Readings(NamedTuple):
    """On the fitted scale."""

    group: Integers
    y: Floats
    given: Floats | None  # weights or sigmas
    share: Floats | None  # of one reading's variance; None for no intervals


class Solutions(NamedTuple):
    """A reading with no solution has one entry, of NaN."""

    reading: Integers
    x: Floats
    low: Floats
    high: Floats
    extrapolated: Flags


def solve(bands: Bands, readings: Readings) -> Solutions:
    """Every x in the range, or just beyond it, where the curve equals each y; or else the nearest."""
    groups, curves = np.unique(readings.group, return_inverse=True)
    found = []
    for lot, rows in rows_by_group(curves // CURVES_AT_ONCE):
        first = lot * CURVES_AT_ONCE
        some = _solve_some(bands, groups[first : first + CURVES_AT_ONCE], curves[rows] - first, take(readings, rows))
        found.append(some._replace(reading=np.arange(len(curves))[rows][some.reading]))
    return joined(*found)


@np.errstate(all="ignore")
def _solve_some(bands: Bands, groups: Integers, curves: Integers, readings: Readings) -> Solutions:
    """`curves` has each reading's place among the `groups`."""
    from aicfit.numerics.roots import Table, crossings, first_crossing, search_grid  # scipy is slow to import

    fit = bands.curves[0]

    def height(x: Floats, curve: Integers) -> Floats:
        batch, shape = laid_out(groups[curve])
        return fit.value_at(batch, x.reshape(shape)).ravel()

    landmarks = fit.landmarks(groups)
    grid = search_grid(landmarks)
    rounding = 32 * EPSILON * np.fmax.reduce(abs(fit.value_at(groups, landmarks)), 1)
    roots = crossings(height, Table.of(grid, fit.value_at(groups, grid)), curves, readings.y, rounding)
    found = _nearest(fit, readings.group, *roots)
    if readings.share is None:
        return found
    x = found.x
    own = take(readings, found.reading)
    span = np.ptp(landmarks, axis=1)[curves[found.reading]]
    beyond_band = partial(_beyond_band, bands, own)
    slope = (height(x + 1e-6 * span, curves[found.reading]) - own.y) / (1e-6 * span)
    is_exact = bands.noise_variance[own.group] == 0
    first_step = np.where(is_exact, np.nan, np.fmin(abs(beyond_band(x, np.arange(len(x))) / slope) * 0.7, span / 50))
    low, high = (first_crossing(beyond_band, x, side * first_step, farthest=1e12 * span) for side in (-1, 1))
    return found._replace(low=np.where(is_exact, x, low), high=np.where(is_exact, x, high))


def _nearest(fit: Curve, groups: Integers, reading: Integers, x: Floats) -> Solutions:
    """Of the roots, with no intervals yet. `groups` has that of each reading."""
    distance = beyond_range(fit, groups[reading], x)
    nearest = np.full(len(groups), np.inf)
    np.minimum.at(nearest, reading, distance)
    wanted = (distance == nearest[reading]) | (distance <= MARGIN * (fit.high - fit.low)[groups[reading]])
    unsolved = np.flatnonzero(nearest == np.inf)
    nothing = np.full(len(unsolved), np.nan)
    solved = take(Solutions(reading, x, x, x, distance > 0), wanted)
    return joined(solved, Solutions(unsolved, nothing, nothing, nothing, np.zeros(len(unsolved), bool)))


def _beyond_band(bands: Bands, readings: Readings, x: Floats, rows: Integers) -> Floats:
    """By how much these readings lie outside the prediction band at these x."""
    assert readings.share is not None
    batch, shape = laid_out(readings.group[rows])
    x = x.reshape(shape)
    share = readings.share[rows].reshape(shape)
    given = None if readings.given is None else readings.given[rows].reshape(shape)
    band = bands.at(batch, x, bands.noise.of(batch).band_variance(x, given) * share)
    reach = np.where(share > 0, band.prediction, band.confidence)
    return (abs(band.y - readings.y[rows].reshape(shape)) - reach).ravel()
