"""The figures of `--details` that need the rows, for all groups in one pass."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.groups import PerGroup
from aicfit.fold.passes import Held, Passes
from aicfit.fold.reducer import Both, Each
from aicfit.models.comparison import CurveComparison
from aicfit.models.criteria import aic
from aicfit.models.diagnostics.errors import errors_reducer
from aicfit.models.diagnostics.influence import on_scales_of, whitening_of
from aicfit.models.diagnostics.levels import ByLevel, Levels
from aicfit.models.families.polynomials import Degrees
from aicfit.models.model import Model
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.unequal import Unequal
from aicfit.models.noise.weighted import InverseX, InverseXSquared
from aicfit.models.noise_choice import estimate_noise
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.whitening import Whitening


class Diagnostics(NamedTuple):
    """Each has an entry for each group, which is NaN where it does not apply."""

    max_error: Floats  # (group, candidate)
    loo_rmse: Floats
    pure_error: Floats  # the RSS among replicates
    levels: Floats  # how many distinct x
    aic_by_noise: Mapping[str, Floats]  # at the chosen degree


def diagnose(model: Model[CurveComparison], rows: Passes) -> Diagnostics:
    comparison, count = model.comparison, rows.count
    rivals = _rival_noises(model, rows.sample)
    degree = int(comparison.scores.best.max())
    summaries = Each([PerGroup(partial(_summary, noise, degree), polynomial.merge) for noise in rivals.values()])
    levels = Each([ByLevel(partial(_weighted_residuals, model))] if _has_replicates(rows) else [])
    errors, (by_noise, by_level) = rows.fold(
        Both(errors_reducer(comparison, model.subject.scales), Both(summaries, levels))
    )
    largest, squares = errors.of_all(count)
    aics = {
        name: _aic(model, noise, it.of_all(count)) for (name, noise), it in zip(rivals.items(), by_noise, strict=True)
    }
    if rivals and comparison.noise.is_shaped:
        own = comparison.scores.aic[np.arange(count), comparison.scores.best]
        aics["fitted"] = np.where(np.asarray(comparison.noise.parameters) > 0, own, aics["fitted"])
    pure_error, distinct = _pure_error(by_level[0], count) if by_level else np.full((2, count), np.nan)
    return Diagnostics(largest, np.sqrt(squares / np.maximum(comparison.n, 1)[:, None]), pure_error, distinct, aics)


def _rival_noises(model: Model[CurveComparison], sample: Held) -> dict[str, Noise]:
    comparison, scale = model.comparison, model.subject.scales.x
    if not (isinstance(comparison, Degrees) and comparison.noise.scale_is_estimated and comparison.noise.is_gaussian):
        return {}
    plain = sample.fold(PerGroup(partial(_summary, Equal(), 10), polynomial.merge)).of_all(sample.count)
    is_positive = model.subject.origin is None and (scale.inverse(plain.low) > 0).any()
    rules = {rule.kind: rule.on_x_scale(scale) for rule in (InverseX(), InverseXSquared())} if is_positive else {}
    fitted = estimate_noise(Unequal, _without_given(sample), plain)
    return {"equal": Equal(), **rules, "fitted": fitted}


def _without_given(rows: Held) -> Held:
    return Held([batch._replace(rows=batch.rows._replace(given=None)) for batch in rows.batches], rows.count)


def _summary(noise: Noise, degree: int, batch: Batch) -> Summary:
    """A group with a row that has no weight gets a Σ ln w of NaN."""
    weights = noise.of(batch.groups).root_weights(batch.x, None)
    if weights is None:
        return polynomial.summarise(batch.x, batch.y, Whitening(batch.padded(None)), degree)
    is_usable = ~np.isnan(weights).any(1)
    summary = polynomial.summarise(batch.x, batch.y, Whitening(batch.padded(np.nan_to_num(weights, nan=1))), degree)
    return summary._replace(log_weight=np.where(is_usable, summary.log_weight, np.nan))


@np.errstate(divide="ignore", invalid="ignore")
def _aic(model: Model[CurveComparison], noise: Noise, summary: Summary) -> Floats:
    comparison, degree = model.comparison, model.comparison.scores.best
    constrained = summary if comparison.intercept else polynomial.through_origin(summary)
    log_likelihood = noise.log_likelihood(
        constrained.rss[np.arange(len(degree)), degree], summary.n, summary.log_weight
    )
    k = comparison.scoring.parameters(degree + comparison.intercept) + noise.parameters
    return np.where(comparison.best.exact, np.nan, aic(log_likelihood + model.subject.log_jacobian, k))


def _has_replicates(rows: Passes) -> bool:
    """Of rows that are too many to hold, most must be, or else the levels would be too many as well."""
    least_share = 0 if rows is rows.sample else 0.5
    return any(_repeats(batch).sum() > least_share * batch.counts.sum() for batch in rows.sample.batches)


def _repeats(batch: Batch) -> Flags:
    return (np.diff(batch.sorted_x()) == 0) & (np.arange(1, batch.width) < batch.counts[:, None])


@np.errstate(all="ignore")
def _weighted_residuals(model: Model[CurveComparison], batch: Batch) -> tuple[Floats, Floats]:
    residuals, weights = np.zeros(batch.y.shape), np.ones(batch.y.shape)
    curves, which, entries = model.comparison.chosen_curves()
    for at, curve in enumerate(curves):
        if len(own := np.flatnonzero(which[batch.groups] == at)):
            some = on_scales_of(curve, batch.of(own), model.subject.scales)
            its = entries[batch.groups[own]]
            residuals[own] = some.y - curve.value_at(its, some.x)
            weights[own] = whitening_of(curve.noise.of(its), some)[1] ** 2
    return residuals, weights


def _pure_error(levels: Levels, count: int) -> Floats:
    return np.array([np.bincount(levels.group, levels.scatter, count), np.bincount(levels.group, minlength=count)])
