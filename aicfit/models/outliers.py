"""Rows that lie too far from the chosen curve to be noise. They are named, and never dropped."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.families.polynomials import Degrees
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.studentised import Fitted, outlying
from aicfit.read.rows import Rows, join_rows

LEVEL = 0.001  # shared among a group's rows


class Outliers(NamedTuple):
    rows: Rows
    sigmas: Floats  # the externally studentised residual, with its sign


def find_outliers(comparison: Degrees, rows: Held) -> Outliers | None:
    found = [outliers for _, some in rows.map(partial(_in_batch, comparison)) for outliers in some]
    if not found:
        return None
    return Outliers(join_rows([it.rows for it in found]), np.concatenate([it.sigmas for it in found]))


def _in_batch(comparison: Degrees, batch: Batch) -> list[Outliers]:
    parts = comparison.noise.of(batch.groups).parts(len(batch.groups))
    found = (_under(noise, comparison, batch if len(parts) == 1 else batch.of(entries)) for entries, noise in parts)
    return [outliers for outliers in found if outliers]


def _under(noise: Noise, comparison: Degrees, batch: Batch) -> Outliers | None:
    batch = batch.by_x() if noise.needs_order else batch
    fit = _least_squares(comparison, batch.groups)
    flagged, sigmas = outlying(batch.x, batch.y, noise.whitening(batch), fit, LEVEL)
    if not len(sigmas):
        return None
    entry, position = flagged.nonzero()
    rows = batch.rows_at(entry, position)
    residuals = rows.y - take(fit.curves, entry).at(rows.x[:, None])[:, 0]
    return Outliers(rows, np.copysign(sigmas, residuals))


def _least_squares(comparison: Degrees, groups: Integers) -> Fitted:
    """At the chosen degree. Under robust noise too, since the test is made for least squares."""
    summary = take(comparison.summaries.constrained, groups)
    degree, fitted = comparison.scores.best[groups], comparison.fitted[groups]
    has_noise = fitted & ~comparison.within_rounding[groups, degree]
    return Fitted(
        curves=curves_of(summary, np.where(fitted, degree, -1)),
        rss=np.where(has_noise, summary.rss[np.arange(len(groups)), degree], 0),
        residual_df=summary.n - degree - comparison.intercept,
        n=summary.n,
    )
