"""Reads x back from y: the roots of a curve, each with the stretch of prediction band around it that holds y."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.models.intervals import Bands, beyond_range
from aicfit.numerics.arrays import EPSILON, Flags, Floats, Integers
from aicfit.numerics.batches import joined, take

MARGIN = 0.05  # of the range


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
    found = []
    for rows in _by_group(readings.group):
        some = _solve_one_curve(bands, take(readings, rows))
        found.append(some._replace(reading=rows[some.reading]))
    return joined(*found)


def _by_group(groups: Integers) -> Iterator[Integers]:
    order = np.argsort(groups, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(groups[order])) + 1))


def _solve_one_curve(bands: Bands, readings: Readings) -> Solutions:
    from aicfit.numerics.roots import crossings, first_crossing, search_grid  # scipy is slow to import

    curve, only = bands.curves[0], readings.group[:1]

    def height(x: Floats) -> Floats:
        return curve.value_at(only, x[None])[0]

    landmarks = curve.landmarks(int(only[0]))
    rounding = 32 * EPSILON * float(np.fmax.reduce(abs(height(landmarks))))
    roots = crossings(height, search_grid(landmarks), readings.y, resolution=rounding)
    distance = beyond_range(curve, only, roots)
    margin = MARGIN * (curve.high - curve.low)[only[0]]
    wanted = (distance == np.fmin.reduce(distance, 1, keepdims=True)) | (distance <= margin)
    wanted[:, 0] |= ~wanted.any(1)
    reading, x, extrapolated = wanted.nonzero()[0], roots[wanted], distance[wanted] > 0
    if readings.share is None or not bands.noise_variance[only[0]]:
        return Solutions(reading, x, x, x, extrapolated)
    beyond_band = partial(_beyond_band, bands, take(readings, reading))
    span = float(np.ptp(landmarks))
    with np.errstate(all="ignore"):
        slope = (height(x + 1e-6 * span) - readings.y[reading]) / (1e-6 * span)
        first_step = np.fmin(abs(beyond_band(x, np.arange(len(x))) / slope) * 0.7, span / 50)
    low, high = (first_crossing(beyond_band, x, side * first_step, farthest=1e12 * span) for side in (-1, 1))
    return Solutions(reading, x, low, high, extrapolated)


def _beyond_band(bands: Bands, readings: Readings, x: Floats, rows: Integers) -> Floats:
    """By how much these readings lie outside the prediction band at these x."""
    only, given = readings.group[:1], None if readings.given is None else readings.given[rows]
    assert readings.share is not None
    share = readings.share[rows]
    band = bands.at(only, x[None], bands.noise.of(only).band_variance(x[None], given) * share)
    return abs(band.y[0] - readings.y[rows]) - np.where(share > 0, band.prediction[0], band.confidence[0])
