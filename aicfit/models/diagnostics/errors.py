"""Each candidate's largest residual, and its error in predicting rows that are left out one at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.groups import PerGroup
from aicfit.models.comparison import CurveComparison
from aicfit.models.diagnostics.influence import in_order, influence_of, on_scales_of, whitening_of
from aicfit.models.families.degree_summaries import SharedSummary
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Floats
from aicfit.numerics.batches import slices, take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.studentised import FULL_LEVERAGE
from aicfit.numerics.transform import Scales, Transform

CACHED_CELLS = 60_000


class Errors(NamedTuple):
    """(group, candidate), in the file's units. The squares are weighted, unless y is on another scale."""

    largest: Floats
    left_out_squares: Floats


def errors_reducer(comparison: CurveComparison, scales: Scales) -> PerGroup[Errors]:
    """`scales` are those that the rows are read on."""
    if isinstance(comparison, Degrees) and isinstance(comparison.summaries, SharedSummary):
        return PerGroup(partial(_of_degrees, comparison), _merged)
    return PerGroup(partial(_of_each, comparison, scales), _merged)


def _merged(one: Errors, other: Errors) -> Errors:
    return Errors(np.maximum(one.largest, other.largest), one.left_out_squares + other.left_out_squares)


@np.errstate(all="ignore")
def _of_each(comparison: CurveComparison, scales: Scales, batch: Batch) -> Errors:
    errors = Errors(*np.full((2, len(batch.groups), comparison.scores.rss.shape[1]), np.nan))
    for candidate, curve, entries in comparison.candidate_curves():
        own = in_order(on_scales_of(curve, batch, scales), curve.noise)
        found = influence_of(curve, entries[batch.groups], own)
        row = _reduced(own, found.residual[:, None], found.left_out[:, None], found.root_weight, curve.scales.y)
        errors.largest[:, candidate], errors.left_out_squares[:, candidate] = (values[:, 0] for values in row)
    return errors


@np.errstate(all="ignore")
def _of_degrees(comparison: Degrees, batch: Batch) -> Errors:
    """In the orthonormal basis each degree adds one term to the last, so all cost little more than one."""
    noise = comparison.noise.of(batch.groups)
    summary = take(comparison.summaries.constrained, batch.groups)
    curves = curves_of(summary, comparison.range.top[batch.groups].clip(0))
    effects = summary.effects[:, : curves.nodes.shape[1], None]
    batch = in_order(batch, noise)
    step = batch.width if noise.needs_order else max(CACHED_CELLS // curves.nodes.size, 256)
    total = Errors(*np.zeros((2, *curves.nodes.shape)))
    for some in map(batch.columns, slices(batch.width, step)):
        whitening, root_weight = whitening_of(noise, some)
        basis = curves.orthonormal_at(some.x)
        residuals = (some.y - curves.shift[:, None])[:, None] - _running_sums(effects * basis)
        precision = np.expand_dims(
            whitening.precision_diagonal(), (-2, -1)[: 1 if whitening.root_weight is not None else 2]
        )
        left = precision - _running_sums(np.square(whitening.times_precision(basis), out=basis))
        left[left <= (1 - FULL_LEVERAGE) * precision] = np.nan
        pulls = residuals if whitening.root_weight is None else whitening.times_precision(residuals.copy())
        total = _merged(total, _reduced(some, residuals, pulls / left, root_weight, comparison.family.scales.y))
    padding = (0, 0), (0, comparison.rss.shape[1] - curves.nodes.shape[1])
    return Errors._make(np.pad(values, padding, constant_values=np.nan) for values in total)


def _running_sums(terms: Floats) -> Floats:
    """Along the middle axis, in place, which is several times quicker than numpy's cumsum there."""
    for at in range(1, terms.shape[1]):
        terms[:, at] += terms[:, at - 1]
    return terms


def _reduced(batch: Batch, residuals: Floats, left_out: Floats, root_weight: Floats, scale: Transform) -> Errors:
    """The first two are (group, candidate, row)."""
    if scale:
        back, y = scale.inverse, batch.y[:, None]
        residuals = back(y) - back(y - residuals)
        left_out = back(y) - back(y - left_out)
    elif root_weight.size > 1:
        left_out = left_out * root_weight[:, None]
    if batch.real is not None:
        left_out = np.where(batch.real[:, None], left_out, 0)
    return Errors(np.maximum(residuals.max(2), -residuals.min(2)), np.vecdot(left_out, left_out))
