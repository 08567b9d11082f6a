"""Polynomials on the logarithm of x, of y, or of both."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.first_pass import judged_by_sample
from aicfit.fold.passes import Held
from aicfit.models.choice import Choice, Survey, choose
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.transform import IDENTITY, LN, PLAIN, Scales
from aicfit.read.rescaling import with_sigma_scaled

SCALES = {"polynomial": PLAIN, "log-x": Scales(LN, IDENTITY), "log-y": Scales(IDENTITY, LN), "log-log": Scales(LN, LN)}


class Extent(NamedTuple):
    """Of each group's rows."""

    low_x: Floats
    low_y: Floats


def extent_of(rows: Held) -> Extent:
    extent = Extent(*np.zeros((2, rows.count)))
    for batch in rows.batches:
        extent.low_x[batch.groups], extent.low_y[batch.groups] = batch.x.min(1), batch.y.min(1)
    return extent


def can_take(scales: Scales, extent: Extent, dated: bool, intercept: bool) -> Flags:
    """A date has no true zero, and a logarithm has no origin to pass through."""
    if (scales.x and dated) or (scales and not intercept):
        return np.zeros(len(extent.low_x), bool)
    return ((extent.low_x > 0) | (not scales.x)) & ((extent.low_y > 0) | (not scales.y))


def on_scales(scales: Scales, family: Polynomials, rows: Held, noise: Noise, applies: Flags, dated: bool) -> Choice:
    """Groups that they do not apply to stay as they are, and their figures mean nothing."""
    log_jacobian, batches = np.zeros(rows.count), []
    for batch in rows.batches:
        batches.append(scaled := _scaled(batch, scales, applies[batch.groups, None], noise))
        if scales.y:
            log_jacobian[batch.groups] = -batch.zero_padding(scaled.y).sum(1)
    rows = Held(batches, rows.count)
    noise = noise.on_x_scale(scales.x)
    family = family.on_scales(family.scales.then(scales))
    passes = judged_by_sample(rows)
    state = passes.fold(family.reducer(noise, passes))
    choice = choose(family, Survey(passes, noise, state.summaries.of_all(rows.count), state.suspect_rows()), dated)
    return choice._replace(comparison=choice.comparison.with_jacobian(log_jacobian))


def _scaled(batch: Batch, scales: Scales, applies: Flags, noise: Noise) -> Batch:
    rows = batch.rows
    if scales.x:
        rows = rows.with_x(np.where(applies, scales.x(rows.x), rows.x))
    if scales.y:
        slope = np.where(applies, scales.y.slope(rows.y), 1)
        rows = rows._replace(y=np.where(applies, scales.y(rows.y), rows.y))
        rows = rows if noise.scale_is_estimated else with_sigma_scaled(rows, slope)
    return batch._replace(rows=rows)
