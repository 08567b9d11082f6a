"""Rows that lie too far from the chosen curve to be noise. They are named, and never dropped."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.families.polynomials import Degrees
from aicfit.models.noise import Noise
from aicfit.models.noise.unequal import Unequal
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.distributions import is_significant
from aicfit.numerics.studentised import Fitted, least_squares, outlying
from aicfit.read.rows import Rows, join_rows

LEVEL = 0.001  # shared among a group's rows
LOW_DEGREE = 4


class Outliers(NamedTuple):
    rows: Rows
    sigmas: Floats  # the externally studentised residual, with its sign


def find_outliers(comparison: Degrees, rows: Held) -> Outliers | None:
    found = [outliers for _, some in rows.map(partial(_in_batch, comparison)) for outliers in some]
    if not found:
        return None
    return Outliers(join_rows([it.rows for it in found]), np.concatenate([it.sigmas for it in found]))


def _in_batch(comparison: Degrees, batch: Batch) -> list[Outliers]:
    """Groups of one kind of noise are taken together. So are those of low degree, which are far less work."""
    is_low = comparison.scores.best[batch.groups] <= LOW_DEGREE
    found = []
    for of_kind, _ in comparison.noise.of(batch.groups).parts(len(batch.groups)):
        for alike in (of_kind[is_low[of_kind]], of_kind[~is_low[of_kind]]):
            if len(alike):
                found.append(_among_alike(comparison, batch if len(alike) == len(is_low) else batch.of(alike)))
    return [outliers for outliers in found if outliers]


def _among_alike(comparison: Degrees, batch: Batch) -> Outliers | None:
    noise = comparison.noise.of(batch.groups)
    batch = batch.by_x() if noise.needs_order else batch
    fit = _least_squares(comparison, batch.groups)
    flagged, sigmas = outlying(batch.x, batch.y, noise.whitening(batch), fit, LEVEL)
    if not len(sigmas):
        return None
    entry, position = flagged.nonzero()
    rows = batch.rows_at(entry, position)
    residuals = rows.y - take(fit.curves, entry).at(rows.x[:, None])[:, 0]
    stays = _beyond_doubt(noise.of(entry), rows.x, sigmas, fit.residual_df[entry] - 1, fit.n[entry])
    return Outliers(rows.take(stays), np.copysign(sigmas, residuals)[stays]) if stays.any() else None


def _beyond_doubt(noise: Noise, x: Floats, sigmas: Floats, df: Integers, n: Integers) -> Flags:
    """Where σ at a row's x is itself an estimate, the test has fewer degrees of freedom."""
    if not isinstance(noise, Unequal):
        return np.ones(len(x), bool)
    doubt = noise.doubt(x[:, None], df[:, None].astype(float)).reading[:, 0]
    return is_significant(sigmas**2, 1, 1 / (1 / df + doubt / 2), LEVEL / n)


def _least_squares(comparison: Degrees, groups: Integers) -> Fitted:
    """At the chosen degree. Under robust noise too, since the test is made for least squares."""
    summary = take(comparison.summaries.constrained, groups)
    degree, fitted = comparison.scores.best[groups], comparison.fitted[groups]
    has_noise = fitted & ~comparison.within_rounding[groups, degree]
    fit = least_squares(summary, np.where(fitted, degree, -1), comparison.intercept)
    return fit._replace(rss=np.where(has_noise, fit.rss, 0))
