"""A sudden, lasting change of level. Its residuals look correlated, so it needs a test of its own."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise import Noise
from aicfit.models.noise.estimated import summary_under
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.curves import curves_of
from aicfit.numerics.distributions import f_tail

FEWEST_X, FEWEST_ON_A_SIDE = 12, 2


class Step(NamedTuple):
    """The likeliest one in each entry of a batch."""

    position: Integers  # of the first row after it
    sigmas: Floats  # its height, over the RMS of what it leaves
    p: Floats  # allowing for the search


@np.errstate(divide="ignore", invalid="ignore")
def likeliest_step(noise: Noise, batch: Batch, degree: Integers) -> Step:
    """The batch is in order of x. Sums from the far end give the gain of every step at once."""
    whitening, each = noise.whitening(batch), np.arange(len(degree))
    summary = summary_under(noise, batch, int(degree.max()))
    curves, rss = curves_of(summary, degree), summary.rss[each, degree]
    residuals = batch.zero_padding(batch.y - curves.at(batch.x))
    pull = _from_the_end(whitening.times_precision(residuals[:, None].copy()))[:, 0]
    basis = curves.orthonormal_at(batch.x)
    explained = _from_the_end(whitening.times_precision(basis.copy()))
    precision = whitening.precision_of_steps(batch.y.shape)
    left = precision - np.einsum("bjp,bjp->bp", explained, explained)
    gains = np.where(_has_room(batch) & (left > 1e-9 * precision), pull**2 / left, 0)
    at = gains.argmax(1)
    gain, height, df = gains[each, at], (pull / left)[each, at], summary.n - degree - 2
    p = f_tail(gain / np.maximum(rss - gain, 1e-12 * rss) * df, np.ones(1), df) * summary.n
    step = (np.arange(batch.width) >= at[:, None]) - np.einsum("bj,bjp->bp", explained[each, :, at], basis)
    rest = batch.zero_padding(residuals - height[:, None] * step)
    sigmas = np.clip(height / np.sqrt(np.vecdot(rest, rest) / df), -1e9, 1e9)
    return Step(at, np.nan_to_num(sigmas), np.nan_to_num(p, nan=1))


def _from_the_end(values: Floats) -> Floats:
    return values[..., ::-1].cumsum(-1)[..., ::-1]


def _has_room(batch: Batch) -> Flags:
    """Among a few levels of x, a step is only one more way to miss the curve."""
    is_new_x = np.diff(batch.x, prepend=-np.inf) > 0
    before = is_new_x.cumsum(1) - 1
    distinct = before[:, -1:] + 1
    return is_new_x & (distinct >= FEWEST_X) & (np.minimum(before, distinct - before) >= FEWEST_ON_A_SIDE)
