"""Single rows that no noise should be asked to explain."""

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.gate.resolution import ROUNDING_SD
from aicfit.models.noise import Noise
from aicfit.models.noise.estimated import FEWEST_ROWS, flexible_degree, summary_under
from aicfit.models.noise_choice import SUSPECT_LEVEL
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import put
from aicfit.numerics.distributions import f_tail
from aicfit.numerics.polynomial import Summary, within_rounding
from aicfit.numerics.studentised import least_squares, outlying
from aicfit.read.rows import Rows

LEAST_DF = 4
ROUNDS = 3  # the worst rows hide the next worst
FARTHEST = 1e9  # in σ, where the other rows have no noise at all


def suspects(noise: Noise, batch: Batch, expected: Integers, width: int) -> tuple[Flags, Summary]:
    """The rows that stand out from a flexible curve or from the expected one, and the summary of the others."""
    found = np.zeros(batch.y.shape, bool)
    summary = summary_under(noise, batch, width)
    entries, rest, own = np.arange(len(expected)), batch, summary
    for _ in range(ROUNDS):
        degrees = flexible_degree(own), np.minimum(expected[entries], own.distinct - 1)
        more = np.logical_or.reduce([_outlying(noise, rest, own, degree) for degree in degrees])
        more &= (own.n - rest.zero_padding(more).sum(1) >= FEWEST_ROWS)[:, None]
        if not len(entries := entries[more.any(1)]):
            break
        some = batch.of(entries)
        found[entries] |= some.zero_padding(np.isin(some.rows.place, rest.rows.place[more])) > 0
        rest = some.without(found[entries])
        put(summary, entries, own := summary_under(noise, rest, width))
    return found, summary


def _outlying(noise: Noise, batch: Batch, summary: Summary, degree: Integers) -> Flags:
    fit = least_squares(summary, degree)
    is_exact = within_rounding(summary, summary.rss)[np.arange(len(degree)), degree]
    fit = fit._replace(rss=np.where(is_exact | (fit.residual_df <= LEAST_DF), 0, fit.rss))
    return outlying(batch.x, batch.y, noise.whitening(batch), fit, SUSPECT_LEVEL)[0]


@np.errstate(divide="ignore", invalid="ignore")
def distances(
    rows: Rows, noise: Noise, others: Summary, degrees: list[Integers], level: float, count: Floats
) -> Floats:
    """How many σ each row lies from the curve of the other rows, at whichever degree shows it best.

    It is zero where that could be chance. σ is at least that of rounding to one `count` of the readings.
    The noise and the summary have an entry for each row.
    """
    x = rows.x[:, None]
    given = None if rows.given is None else rows.given[:, None]
    weights = noise.root_weights(x, given)
    farthest = np.zeros(rows.size)
    for degree in degrees:
        fit = least_squares(others, np.minimum(degree, others.distinct - 1))
        variance = fit.curves.variance_at(x) + (1 if weights is None else weights**-2)
        miss = rows.y - fit.curves.at(x)[:, 0]
        sd = np.sqrt(variance[:, 0] * fit.rss / fit.residual_df)
        sigmas = np.clip(miss / sd, -FARTHEST, FARTHEST)
        is_real = f_tail(sigmas**2, np.ones(1), fit.residual_df) < level / others.n
        sigmas = np.where(sd < ROUNDING_SD * count, miss / (ROUNDING_SD * count), sigmas)
        farthest = np.where(is_real & (abs(sigmas) > abs(farthest)), sigmas, farthest)
    return farthest
