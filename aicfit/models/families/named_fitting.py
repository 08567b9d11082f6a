"""Fits one named curve to every group, and says where the result is no answer."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.fold.threads import ordered_map
from aicfit.models.criteria import NOT_CONVERGED, NOT_RULED_OUT, UNDETERMINED
from aicfit.models.noise import Noise
from aicfit.models.noise.robust import weights_of
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import put, slices, take
from aicfit.numerics.curves import CACHED_POINTS
from aicfit.numerics.linear import counts_and_log_weight
from aicfit.numerics.named_curves import Kind, NamedCurves
from aicfit.numerics.quadrature import Sketch, sketch_of
from aicfit.numerics.separable import MOST_STEPS, Solution, best_start, polished, problem_of
from aicfit.numerics.shapes import Frame
from aicfit.numerics.whitening import Whitening

GRID_ROWS = 200  # a longer group starts from so many of its rows
SKETCHED_ROWS, LONG_STEPS = 20_000, 8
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
    amplitudes = np.zeros((count, size - kind.inner_count))
    inner = np.zeros((count, kind.inner_count))
    curves = NamedCurves(kind, np.zeros(count), np.ones(count), amplitudes, inner, np.zeros((count, size, size)))
    rss, null_rss, log_weight = np.full((3, count), np.nan)
    return NamedFits(curves, Figures(rss, null_rss, log_weight, np.zeros(count, bool), np.zeros(count, np.intp)))


class Prepared(NamedTuple):
    """Some groups with one kind of noise, and what every curve needs of them."""

    batch: Batch
    noise: Noise
    whitening: Whitening
    sketch: Sketch  # the rows themselves, unless they are many

    def of(self, entries: Integers) -> "Prepared":
        x, y, whitening = self.sketch
        sketch = Sketch(x[entries], y[entries], take(whitening, entries))
        return Prepared(self.batch.of(entries), self.noise.of(entries), take(self.whitening, entries), sketch)


def prepared(rows: Held, noise: Noise) -> list[Prepared]:
    return [part for _, parts in rows.map(partial(_prepared, noise)) for part in parts]


def _prepared(noise: Noise, batch: Batch) -> list[Prepared]:
    parts = []
    for entries, own in noise.of(batch.groups).parts(len(batch.groups)):
        some = (batch if len(entries) == len(batch.groups) else batch.of(entries)).by_x()
        whitening = own.whitening(some)
        sketch = Sketch(some.x, some.y, whitening)
        if some.width > SKETCHED_ROWS:
            weights = own.root_weights(some.x, some.rows.given)
            sketch = sketch_of(some.x, some.y, some.zero_padding(np.ones(some.x.shape) if weights is None else weights))
        parts.append(Prepared(some, own, whitening, sketch))
    return parts


def fit_named(kind: Kind, parts: list[Prepared], applies: Flags) -> NamedFits:
    fits = blank_fits(kind, len(applies))
    wanted = ((part, applies[part.batch.groups]) for part in parts)
    parts = [part if own.all() else part.of(np.flatnonzero(own)) for part, own in wanted if own.any()]
    for part, some in zip(parts, ordered_map(partial(_fit, kind), parts), strict=True):
        put(fits.curves, part.batch.groups, some.curves)
        put(fits.figures, part.batch.groups, some.figures)
    return fits


@np.errstate(all="ignore")
def _fit(kind: Kind, part: Prepared) -> NamedFits:
    batch, noise, whitening, sketch = part
    frame = kind.frame(batch.x)
    few = _thinned(sketch)
    solution = _polished(kind, frame, sketch, best_start(problem_of(kind, frame, *few), few.y))
    if not noise.is_gaussian:
        solution, whitening = _reweighted(solution, frame, batch)
    elif batch.width > SKETCHED_ROWS:
        solution = _on_all_rows(solution, frame, part)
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


def _polished(kind: Kind, frame: Frame, rows: Sketch, start: Floats, most_steps: int = MOST_STEPS) -> Solution:
    return polished(problem_of(kind, frame, *rows), frame, rows.x, start, most_steps)


def _on_all_rows(solution: Solution, frame: Frame, part: Prepared) -> Solution:
    """A sketch knows nothing of correlation. Otherwise it has found the curve, and only the RSS is left to count."""
    batch, curves = part.batch, solution.curves
    if part.noise.needs_order and solution.converged.any():
        return _polished(curves.kind, frame, Sketch(batch.x, batch.y, part.whitening), curves.inner, LONG_STEPS)
    residuals = np.empty(batch.y.shape)
    for some in slices(batch.width, CACHED_POINTS):
        residuals[:, some] = batch.y[:, some] - curves.at(batch.x[:, some])
    whitened = part.whitening.apply(residuals[:, None])[:, 0]
    return solution._replace(rss=np.vecdot(whitened, whitened))


def _thinned(rows: Sketch) -> Sketch:
    """Rows at even steps, and those at the ends of y, so that a narrow peak stays in sight. Correlation is left out."""
    count, width = rows.y.shape
    if width <= 2 * GRID_ROWS:
        return rows
    even = np.broadcast_to(np.linspace(0, width - 1, GRID_ROWS).astype(np.intp), (count, GRID_ROWS))
    index = np.arange(count)[:, None], np.sort(np.column_stack([even, rows.y.argmin(1), rows.y.argmax(1)]))
    return Sketch(rows.x[index], rows.y[index], take(Whitening(rows.whitening.root_weight), index))


def _reweighted(solution: Solution, frame: Frame, batch: Batch) -> tuple[Solution, Whitening]:
    """Under robust noise, until the scale settles."""
    scale = np.sqrt(solution.rss / batch.counts)
    floor = EXACT * abs(batch.y).max(1)
    for _ in range(ROBUST_ROUNDS):
        misses = np.nan_to_num((batch.y - solution.curves.at(batch.x)) / np.maximum(scale, floor)[:, None])
        weights = batch.zero_padding(weights_of(misses))
        whitening = Whitening(np.sqrt(weights))
        solution = _polished(
            solution.curves.kind, frame, Sketch(batch.x, batch.y, whitening), solution.curves.inner, LONG_STEPS
        )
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
