"""A sudden, lasting change of level. Its residuals look correlated, so it needs a test of its own."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise import Noise
from aicfit.models.noise.estimated import summary_under
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.curves import Curves, curves_of
from aicfit.numerics.distributions import f_tail

FEWEST_X, FEWEST_ON_A_SIDE = 12, 2
NEIGHBOURS = np.r_[-6:0, 1:7]
SD_PER_MEDIAN = 1.48


class Step(NamedTuple):
    """The likeliest one in each entry of a batch."""

    position: Integers  # of the first row after it
    height: Floats
    sigmas: Floats  # its height, over the RMS of what it leaves
    p: Floats  # allowing for the search


@np.errstate(divide="ignore", invalid="ignore")
def likeliest_step(noise: Noise, batch: Batch, degree: Integers) -> Step:
    """The batch is in order of x. Sums from the far end give the gain of every step at once."""
    whitening, each = noise.whitening(batch), np.arange(len(degree))
    summary = summary_under(noise, batch, int(degree.max()))
    curves = curves_of(summary, degree)
    rss = summary.rss[each, degree]
    residuals = batch.zero_padding(batch.y - curves.at(batch.x))
    pull = _from_the_end(whitening.times_precision(residuals[:, None].copy()))[:, 0]
    basis = curves.orthonormal_at(batch.x)
    explained = _from_the_end(whitening.times_precision(basis.copy()))
    precision = whitening.precision_of_steps(batch.y.shape)
    left = precision - np.einsum("bjp,bjp->bp", explained, explained)
    gains = np.where(_has_room(batch) & (left > 1e-9 * precision), pull**2 / left, 0)
    at = gains.argmax(1)
    gain = gains[each, at]
    height = (pull / left)[each, at]
    df = summary.n - degree - 2
    p = f_tail(gain / np.maximum(rss - gain, 1e-12 * rss) * df, np.ones(1), df) * summary.n
    step = (np.arange(batch.width) >= at[:, None]) - np.einsum("bj,bjp->bp", explained[each, :, at], basis)
    rest = batch.zero_padding(residuals - height[:, None] * step)
    sigmas = np.clip(height / np.sqrt(np.vecdot(rest, rest) / df), -1e9, 1e9)
    return Step(at, height, np.nan_to_num(sigmas), np.nan_to_num(p, nan=1))


@np.errstate(divide="ignore", invalid="ignore")
def largest_jump(batch: Batch, curves: Curves) -> Step:
    """From one row to the next, beside the changes all over and those nearby. It finds a step that is later undone."""
    changes = np.diff(batch.y - curves.at(batch.x), prepend=np.nan)
    gaps = np.diff(batch.x, prepend=np.nan)
    each, sizes = np.arange(len(changes)), abs(changes)
    at = np.where(_has_room(batch), sizes, 0).argmax(1)
    nearby = each[:, None], np.minimum(np.maximum(at[:, None] + NEIGHBOURS, 1), batch.counts[:, None] - 1)
    ascending = np.sort(sizes if batch.real is None else np.where(batch.real, sizes, np.nan))
    usual = ascending[each, (batch.counts - 1) // 2]
    sigmas = changes[each, at] / (SD_PER_MEDIAN * np.maximum(usual, np.median(sizes[nearby], axis=1)))
    is_sudden = gaps[each, at] <= 2 * np.median(gaps[nearby], axis=1)
    return Step(at, changes[each, at], np.where(is_sudden, np.clip(sigmas, -1e9, 1e9), 0), np.zeros(len(at)))


def _from_the_end(values: Floats) -> Floats:
    return values[..., ::-1].cumsum(-1)[..., ::-1]


def _has_room(batch: Batch) -> Flags:
    """Among a few levels of x, a step is only one more way to miss the curve."""
    is_new_x = np.diff(batch.x, prepend=-np.inf) > 0
    before = is_new_x.cumsum(1) - 1
    distinct = before[:, -1:] + 1
    return is_new_x & (distinct >= FEWEST_X) & (np.minimum(before, distinct - before) >= FEWEST_ON_A_SIDE)
