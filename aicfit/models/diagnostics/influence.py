"""How each row stands to a fitted curve: its residual, its leverage, and its miss were it left out of the fit."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.fit import Curve
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.studentised import FULL_LEVERAGE
from aicfit.numerics.transform import Scales
from aicfit.numerics.whitening import Whitening, neighbour_weights
from aicfit.read.rescaling import with_sigma_scaled


class Influence(NamedTuple):
    """(group, row), on the fitted scale. It is exact for a polynomial, and to first order for a named curve."""

    fitted: Floats
    residual: Floats
    root_weight: Floats  # of the row on its own
    leverage: Floats
    left_out: Floats  # the miss of the fit to all the other rows; NaN for a row that decides the curve alone
    gain: Floats  # by which the RSS would fall without it


def in_order(batch: Batch, noise: Noise) -> Batch:
    return batch.by_x() if noise.is_shaped else batch


def on_scales_of(curve: Curve, batch: Batch, scales: Scales) -> Batch:
    """From the scales that the rows were read on."""
    if curve.scales == scales:
        return batch
    further = Scales(*(own.after(read) for own, read in zip(curve.scales, scales, strict=True)))
    rows = batch.rows._replace(predictors=(further.x(batch.x),), y=further.y(batch.y))
    is_known = further.y and not curve.noise.scale_is_estimated
    return batch._replace(rows=with_sigma_scaled(rows, abs(further.y.slope(batch.y))) if is_known else rows)


def whitening_of(noise: Noise, batch: Batch) -> tuple[Whitening, Floats]:
    """For groups with any kinds of noise, and each row's root weight on its own."""
    own = noise.root_weights(batch.x, batch.rows.given)
    carry = noise.correlation(np.diff(batch.x, prepend=batch.x[:, :1])) if noise.is_shaped else np.zeros(1)
    alone = np.ones((1, 1)) if own is None else own
    if not carry.any():
        return Whitening(batch.padded(own)), alone
    return Whitening(batch.padded(alone * neighbour_weights(carry)), carry), alone


@np.errstate(all="ignore")
def influence_of(curve: Curve, entries: Integers, batch: Batch) -> Influence:
    """The batch is on the curve's scales."""
    whitening, root_weight = whitening_of(curve.noise.of(entries), batch)
    fitted = curve.value_at(entries, batch.x)
    residual = batch.y - fitted
    pull = whitening.times_precision(residual[:, None].copy())[:, 0]
    explained = whitening.times_precision(curve.basis_at(entries, batch.x))
    precision = whitening.precision_diagonal()
    leverage = np.einsum("bjp,bjp->bp", explained, explained) / precision
    left_out = np.where(leverage < FULL_LEVERAGE, pull / (precision * (1 - leverage)), np.nan)
    return Influence(fitted, residual, root_weight, leverage, left_out, gain=left_out * pull)
