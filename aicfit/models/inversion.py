"""Reads x back from y: the roots of a curve, each with the stretch of prediction band around it that holds y."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aicfit.models.intervals import Bands, beyond_range
from aicfit.models.model import NO_GROUP
from aicfit.numerics.arrays import EPSILON, Floats, Integers
from aicfit.numerics.batches import joined, take
from aicfit.numerics.roots import crossings, search_grid


class Solutions(NamedTuple):
    """In order of reading, then of x. A reading with no solution has one entry, of NaN."""

    reading: Integers
    x: Floats
    low: Floats
    high: Floats


def solve(bands: Bands, groups: Integers, y: Floats, given: Floats | None, replicates: float) -> Solutions:
    """Every x in range where the curve equals each y, or else the nearest. `given` holds weights or sigmas."""
    unknown = np.flatnonzero(groups == NO_GROUP)
    found = [Solutions(unknown, *np.full((3, len(unknown)), np.nan))]
    for readings in _sharing_a_band(groups, given):
        first = readings[0]
        some = _solve_one_band(bands, groups[first], y[readings], None if given is None else given[[first]], replicates)
        found.append(some._replace(reading=readings[some.reading]))
    every = joined(*found)
    return take(every, np.argsort(every.reading, kind="stable"))


def _sharing_a_band(groups: Integers, given: Floats | None) -> Iterator[Integers]:
    """The readings of each group and weight."""
    known = np.flatnonzero(groups != NO_GROUP)
    noise = np.zeros(len(groups)) if given is None else np.nan_to_num(given)
    order = known[np.lexsort((noise[known], groups[known]))]
    changes = (np.diff(groups[order]) != 0) | (np.diff(noise[order]) != 0)
    return (readings for readings in np.split(order, np.flatnonzero(changes) + 1) if len(readings))


def _solve_one_band(bands: Bands, group: int, y: Floats, given: Floats | None, replicates: float) -> Solutions:
    curve, only = bands.curves[0], np.array([group])

    def height(x: Floats) -> Floats:
        return curve.value_at(only, x[None])[0]

    def edge(side: int) -> Floats:
        def edge_height(x: Floats) -> Floats:
            variance = curve.noise.of(only).band_variance(x[None], given) / replicates
            band = bands.at(only, x[None], variance)
            return band.y[0] + side * band.prediction[0]

        return crossings(edge_height, grid, y)

    landmarks = curve.landmarks(group)
    grid = search_grid(landmarks)
    roots = crossings(height, grid, y, resolution=32 * EPSILON * float(abs(height(landmarks)).max()))
    distance = beyond_range(curve, only, roots)
    wanted = distance == np.fmin.reduce(distance, 1, keepdims=True)
    wanted[:, 0] |= ~wanted.any(1)
    reading, x = wanted.nonzero()[0], roots[wanted]
    if not bands.noise_variance[group]:
        return Solutions(reading, x, x, x)
    ends = np.hstack([edge(-1), edge(1)])[reading]
    low = np.fmax.reduce(np.where(ends <= x[:, None], ends, np.nan), 1)
    high = np.fmin.reduce(np.where(ends >= x[:, None], ends, np.nan), 1)
    return Solutions(reading, x, low, high)
