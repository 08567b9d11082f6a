"""Every row beside its group's chosen curve, a block at a time and in the order of the sources."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.batching import batch_makers
from aicfit.fold.passes import Passes
from aicfit.fold.threads import ordered_map
from aicfit.models.comparison import CurveComparison
from aicfit.models.diagnostics.influence import in_order, influence_of, on_scales_of
from aicfit.models.fit import Curve
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import joined, slices, take
from aicfit.read.rows import Rows

BLOCK_ROWS = 32_768


class Residuals(NamedTuple):
    """In the file's units. A row of a group that has no fit has only its own values."""

    place: Integers
    group: Integers
    x: Floats
    y: Floats
    fitted: Floats
    residual: Floats
    sigma: Floats  # of the row's noise
    studentised: Floats  # by the fit to the other rows
    leverage: Floats


def residual_blocks(model: Model[CurveComparison], rows: Passes) -> Iterator[Residuals]:
    """At least one. Rows that may be correlated stay together, because each is judged beside its neighbours."""
    step = None if model.comparison.noise.is_shaped else BLOCK_ROWS
    blocks = (
        block.take(some) for block in rows.blocks() for some in slices(max(block.size, 1), step or block.size + 1)
    )
    for found in ordered_map(partial(_of_block, model), blocks):
        yield from (take(found, some) for some in slices(max(len(found.y), 1), BLOCK_ROWS))


def _of_block(model: Model[CurveComparison], rows: Rows) -> Residuals:
    found = joined(*(_of_batch(model, make()) for make in batch_makers(rows)))
    is_in_order = (found.place[1:] >= found.place[:-1]).all()
    return found if is_in_order else take(found, np.lexsort((found.group, found.place)))


def _of_batch(model: Model[CurveComparison], batch: Batch) -> Residuals:
    comparison, scales = model.comparison, model.subject.scales
    batch = in_order(batch, comparison.noise)
    curves, which, entries = comparison.chosen_curves()
    figures = np.full((5, *batch.y.shape), np.nan)
    for at, curve in enumerate(curves):
        if len(own := np.flatnonzero((which == at)[batch.groups] & comparison.fitted[batch.groups])):
            figures[:, own] = _figures(curve, entries[batch.groups[own]], on_scales_of(curve, batch.of(own), scales))
    groups = np.broadcast_to(batch.groups[:, None], batch.y.shape)
    matrices = batch.rows.place, groups, scales.x.undone(batch.x), scales.y.undone(batch.y), *figures
    return Residuals._make(values.ravel() if batch.real is None else values[batch.real] for values in matrices)


@np.errstate(all="ignore")
def _figures(curve: Curve, entries: Integers, batch: Batch) -> list[Floats]:
    found, back = influence_of(curve, entries, batch), curve.scales.y.inverse
    rss, df, variance = (values[entries, None] for values in (curve.rss, curve.residual_df, curve.noise_variance))
    of_others = curve.noise.variance(np.where((df > 1) & (rss > 0), rss - found.gain, np.nan), df - 1)
    studentised = np.copysign(np.sqrt(found.gain / of_others), found.left_out)
    sigma = np.broadcast_to(np.sqrt(variance) / found.root_weight, batch.y.shape)
    if not back:
        return [found.fitted, found.residual, sigma, studentised, found.leverage]
    fitted = back(found.fitted)
    return [fitted, back(batch.y) - fitted, sigma * abs(back.slope(found.fitted)), studentised, found.leverage]
