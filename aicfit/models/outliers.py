"""Rows that lie too far from the chosen curve to be noise. They are named, and never dropped."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.families.polynomials import Degrees
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.distributions import is_significant
from aicfit.numerics.studentised import LEAST_DF, Fitted, least_squares, outlying
from aicfit.read.rows import Rows, join_rows

if TYPE_CHECKING:
    from aicfit.models.families.named_fit import NamedFit

OUTLIER_LEVEL = 0.001  # shared among a group's rows
LOW_DEGREE = 4
PLAIN_DEGREE = 3
SIGMA_PER_SCALE = 1.2  # for Gaussian rows under robust noise


class Outliers(NamedTuple):
    rows: Rows
    sigmas: Floats  # the externally studentised residual, with its sign

    def among(self, stays: Flags) -> "Outliers | None":
        return Outliers(self.rows.take(stays), self.sigmas[stays]) if stays.any() else None


def find_outliers(comparison: Degrees, rows: Held) -> Outliers | None:
    return joined_outliers([outliers for _, some in rows.map(partial(_in_batch, comparison)) for outliers in some])


def outliers_of_named(fit: "NamedFit", rows: Held, wanted: Flags) -> Outliers | None:
    """The curve's gradient stands in for the columns of a linear fit."""

    def in_batch(batch: Batch) -> list[Outliers | None]:
        batch = batch.of(wanted[batch.groups] & ~fit.exact[batch.groups])
        parts = fit.noise.of(batch.groups).parts(len(batch.groups)) if len(batch.groups) else []
        return [_of_named(fit, noise, batch.of(at).by_x()) for at, noise in parts]

    return joined_outliers([outliers for _, some in rows.map(in_batch) for outliers in some])


def _of_named(fit: "NamedFit", noise: Noise, batch: Batch) -> Outliers | None:
    groups, ends = batch.groups, batch.x[:, [0, -1]]
    nodes = batch.x if batch.width < 1_000 else ends
    fitted = Fitted(take(fit.curves, groups), fit.rss[groups], fit.residual_df[groups], batch.counts, nodes)
    return _studentised(noise, batch, fitted) if noise.is_gaussian else _discounted(batch, fitted)


def joined_outliers(parts: Sequence[Outliers | None]) -> Outliers | None:
    if not (found := list(filter(None, parts))):
        return None
    return Outliers(join_rows([it.rows for it in found]), np.concatenate([it.sigmas for it in found]))


def _in_batch(comparison: Degrees, batch: Batch) -> list[Outliers]:
    """Groups of one kind of noise are taken together. So are those of low degree, which are far less work."""
    is_low = comparison.scores.best[batch.groups] <= LOW_DEGREE
    found: list[Outliers | None] = []
    for of_kind, _ in comparison.noise.of(batch.groups).parts(len(batch.groups)):
        for alike in (of_kind[is_low[of_kind]], of_kind[~is_low[of_kind]]):
            if len(alike):
                found += _among_alike(comparison, batch if len(alike) == len(is_low) else batch.of(alike))
    return [outliers for outliers in found if outliers]


def _among_alike(comparison: Degrees, batch: Batch) -> list[Outliers | None]:
    noise = comparison.noise.of(batch.groups)
    batch = batch.by_x() if noise.needs_order else batch
    chosen = comparison.scores.best[batch.groups]
    fit = _least_squares(comparison, batch.groups, chosen)
    if not noise.is_gaussian:
        curves = curves_of(take(comparison.summaries.at(comparison.scores.best), batch.groups), chosen)
        rss = np.where(fit.rss > 0, comparison.rss[batch.groups, chosen], 0)
        return [_discounted(batch, fit._replace(curves=curves, rss=rss))]
    found = _studentised(noise, batch, fit)
    if chosen.min() <= LOW_DEGREE:
        return [found]
    has_none = ~np.isin(batch.groups, found.rows.groups) if found else np.ones(len(chosen), bool)
    return [found, _followed(comparison, batch.of(has_none)) if has_none.any() else None]


def _studentised(noise: Noise, batch: Batch, fit: Fitted) -> Outliers | None:
    flagged, sigmas = outlying(batch.x, batch.y, noise.whitening(batch), fit, OUTLIER_LEVEL)
    if not len(sigmas):
        return None
    entry, position = flagged.nonzero()
    rows = batch.rows_at(entry, position)
    residuals = rows.y - take(fit.curves, entry).at(rows.x[:, None])[:, 0]
    df = noise.of(entry).outlier_df(rows.x, fit.residual_df[entry] - 1)
    stays = is_significant(sigmas**2, 1, df, OUTLIER_LEVEL / fit.n[entry])
    return Outliers(rows, np.copysign(sigmas, residuals)).among(stays)


def _followed(comparison: Degrees, batch: Batch) -> Outliers | None:
    """A high degree can pass through a wild end row. Then a plain curve and that one row fit the data as well."""
    chosen = _least_squares(comparison, batch.groups, comparison.scores.best[batch.groups])
    plain = _least_squares(comparison, batch.groups, np.full(len(batch.groups), PLAIN_DEGREE))
    plain = plain._replace(rss=np.where(chosen.rss > 0, plain.rss, 0))
    if not (found := _studentised(comparison.noise.of(batch.groups), batch, plain)):
        return None
    order = np.argsort(batch.groups)
    entry = order[np.searchsorted(batch.groups, found.rows.groups, sorter=order)]
    n, df = plain.n[entry], plain.residual_df[entry] - 1
    rss_without = plain.rss[entry] / (1 + found.sigmas**2 / df)
    spared_coefficients = df - chosen.residual_df[entry]
    return found.among(n * np.log(rss_without / chosen.rss[entry]) < np.log(n) * spared_coefficients)


@np.errstate(divide="ignore", invalid="ignore")
def _discounted(batch: Batch, fit: Fitted) -> Outliers | None:
    """Wild rows hardly move a robust fit, so each is measured against it as it stands."""
    df = fit.residual_df
    sigmas = (batch.y - fit.curves.at(batch.x)) / (SIGMA_PER_SCALE * np.sqrt(fit.rss / df))[:, None]
    can_tell = (fit.rss > 0) & (df > LEAST_DF)
    entry, position = batch.positions((abs(sigmas) > 3) & can_tell[:, None])
    sigmas = sigmas[entry, position]
    stays = is_significant(sigmas**2, 1, df[entry] - 1, OUTLIER_LEVEL / fit.n[entry])
    return Outliers(batch.rows_at(entry, position), sigmas).among(stays)


def _least_squares(comparison: Degrees, groups: Integers, degree: Integers) -> Fitted:
    summary = take(comparison.summaries.constrained, groups)
    fitted = comparison.fitted[groups]
    has_noise = fitted & ~comparison.within_rounding[groups, degree]
    fit = least_squares(summary, np.where(fitted, degree, -1), comparison.intercept)
    return fit._replace(rss=np.where(has_noise, fit.rss, 0))
