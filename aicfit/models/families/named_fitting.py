"""Fits one named curve to every group, and says where the result is no answer."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.criteria import NOT_CONVERGED, NOT_RULED_OUT, UNDETERMINED
from aicfit.models.noise import Noise
from aicfit.models.noise.robust import weights_of
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import put
from aicfit.numerics.linear import counts_and_log_weight
from aicfit.numerics.named_curves import Kind, NamedCurves
from aicfit.numerics.separable import Solution, best_start, polished, problem_of
from aicfit.numerics.shapes import Frame
from aicfit.numerics.whitening import Whitening

GRID_ROWS, ROUGH_ROWS = 400, 20_000  # a longer group starts from so many of its rows
EXACT = 1e-13  # of the size of y
ROBUST_ROUNDS = 100


class Figures(NamedTuple):
    rss: Floats  # NaN where there is no fit
    null_rss: Floats
    log_weight: Floats
    exact: Flags
    ruled_out: Integers


class NamedFits(NamedTuple):
    curves: NamedCurves
    figures: Figures


def blank_fits(kind: Kind, count: int) -> NamedFits:
    size = len(kind.parameters)
    amplitudes, inner = np.zeros((count, size - kind.inner_count)), np.zeros((count, kind.inner_count))
    curves = NamedCurves(kind, np.zeros(count), np.ones(count), amplitudes, inner, np.zeros((count, size, size)))
    rss, null_rss, log_weight = np.full((3, count), np.nan)
    return NamedFits(curves, Figures(rss, null_rss, log_weight, np.zeros(count, bool), np.zeros(count, np.intp)))


def fit_named(kind: Kind, rows: Held, noise: Noise, applies: Flags) -> NamedFits:
    fits = blank_fits(kind, rows.count)
    for _, parts in rows.map(partial(_by_noise, kind, noise, applies)):
        for groups, some in parts:
            put(fits.curves, groups, some.curves)
            put(fits.figures, groups, some.figures)
    return fits


def _by_noise(kind: Kind, noise: Noise, applies: Flags, batch: Batch) -> list[tuple[Integers, NamedFits]]:
    entries = np.flatnonzero(applies[batch.groups])
    if not len(entries):
        return []
    parts = noise.of(batch.groups[entries]).parts(len(entries))
    batches = [(batch if len(at) == len(batch.groups) else batch.of(entries[at]), own) for at, own in parts]
    return [(some.groups, _fit(kind, own, some.by_x() if own.needs_order else some)) for some, own in batches]


@np.errstate(all="ignore")
def _fit(kind: Kind, noise: Noise, batch: Batch) -> NamedFits:
    frame, whitening = kind.frame(batch.x), noise.whitening(batch)
    problem = problem_of(kind, frame, batch.x, batch.y, whitening)
    solution = polished(problem, frame, batch.x, _start(kind, frame, noise, batch))
    if not noise.is_gaussian:
        solution, whitening = _reweighted(solution, frame, batch)
    y, ones = (whitening.apply(values[:, None].copy())[:, 0] for values in (batch.y, np.ones(batch.y.shape)))
    about_mean = y - ones * (np.vecdot(ones, y) / np.vecdot(ones, ones))[:, None]
    n, log_weight = counts_and_log_weight(batch.x, whitening.root_weight)
    floor = EXACT**2 * np.vecdot(y, y)
    variance = noise.variance(np.maximum(solution.rss, 1e6 * floor), n - len(kind.parameters))
    ruled_out = np.where(solution.converged, NOT_RULED_OUT, NOT_CONVERGED)
    ruled_out[~_is_pinned_down(solution.curves, variance)] = UNDETERMINED
    exact = (solution.rss <= floor) & noise.scale_is_estimated
    figures = Figures(solution.rss, np.vecdot(about_mean, about_mean), log_weight, exact, ruled_out)
    return NamedFits(solution.curves, figures)


def _start(kind: Kind, frame: Frame, noise: Noise, batch: Batch) -> Floats:
    few = _thinned(batch, GRID_ROWS)
    start = best_start(problem_of(kind, frame, few.x, few.y, noise.whitening(few)), few.y)
    for rows in (GRID_ROWS, ROUGH_ROWS):
        if batch.width > 4 * rows:
            some = _thinned(batch, rows)
            solution = polished(problem_of(kind, frame, some.x, some.y, noise.whitening(some)), frame, some.x, start)
            start = np.where(solution.converged[:, None], solution.curves.inner, start)
    return start


def _thinned(batch: Batch, rows: int) -> Batch:
    """Rows at even steps, and those at the ends of x and of y, so that a narrow peak stays in sight."""
    if batch.width <= 2 * rows:
        return batch
    even = np.linspace(0, batch.counts - 1, rows).T.astype(np.intp)
    ends = [find(values, 1) for values in (batch.x, batch.y) for find in (np.argmin, np.argmax)]
    positions = np.sort(np.column_stack([even, *ends]))
    return Batch(batch.groups, batch.rows.take((np.arange(len(even))[:, None], positions)))


def _reweighted(solution: Solution, frame: Frame, batch: Batch) -> tuple[Solution, Whitening]:
    """Under robust noise, until the scale settles."""
    scale = np.sqrt(solution.rss / batch.counts)
    floor = EXACT * abs(batch.y).max(1)
    for _ in range(ROBUST_ROUNDS):
        misses = np.nan_to_num((batch.y - solution.curves.at(batch.x)) / np.maximum(scale, floor)[:, None])
        weights = batch.zero_padding(weights_of(misses))
        whitening = Whitening(np.sqrt(weights))
        problem = problem_of(solution.curves.kind, frame, batch.x, batch.y, whitening)
        solution = polished(problem, frame, batch.x, solution.curves.inner)
        previous, scale = scale, np.sqrt(solution.rss / weights.sum(1))
        if not (solution.converged & (abs(scale - previous) > 1e-7 * scale + floor)).any():
            break
    return solution, whitening


def _is_pinned_down(curves: NamedCurves, variance: Floats) -> Flags:
    """Each amplitude must exceed its standard error, and each inner parameter must be known to within 1.

    That is a factor of e in a rate, a width or a half-way dose, and half of the range of x in a middle.
    """
    errors = np.sqrt(np.vecdot(curves.inverse, curves.inverse) * variance[:, None])
    count = curves.amplitudes.shape[1]
    own = count - curves.kind.has_baseline
    return (errors[:, :own] < abs(curves.amplitudes[:, :own])).all(1) & (errors[:, count:] < 1).all(1)
