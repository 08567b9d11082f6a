"""What `--details` adds for one group: intervals, tests, and the figures that come from the rows."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aicfit.models.comparison import Comparison, Step
from aicfit.models.noise.equal import Equal
from aicfit.numerics.distributions import chi_squared_tail

if TYPE_CHECKING:
    from aicfit.models.diagnostics.survey import Diagnostics


class Coefficient(NamedTuple):
    term: str
    estimate: float
    std_error: float
    low: float
    high: float


class LackOfFit(NamedTuple):
    """Of the scatter of the levels' means about the curve, against that of the replicates."""

    f: float
    p: float
    df: int
    pure_error_df: int


class ChiSquared(NamedTuple):
    value: float
    df: int
    p: float


class Details(NamedTuple):
    """What needs the rows is empty or None for a model that was loaded."""

    level: float
    coefficients: tuple[Coefficient, ...]
    tests: tuple[Step, ...]
    covariance: tuple[tuple[float, ...], ...]  # of those coefficients
    digits: int  # to which they give the curve
    drops_terms: bool  # whether each test is of dropping a chosen term, and not of adding the next
    chi2: ChiSquared | None = None
    lack_of_fit: LackOfFit | None = None
    aic_by_noise: Mapping[str, float] = {}
    loo_rmse: Mapping[int | str, float] = {}  # by degree or name
    max_error: Mapping[int | str, float] = {}


def details_of(comparison: Comparison, group: int, level: float, diagnostics: "Diagnostics | None" = None) -> Details:
    fit, df = comparison.best, int(comparison.best.residual_df[group])
    terms, estimates, root, digits = fit.precise(group)
    first = 0 if comparison.intercept or terms[0] != "intercept" else 1
    root = root[first:] * np.sqrt(fit.coefficient_variance[group])
    reach = float(comparison.noise.multiplier(level, np.asarray(df)))
    rows = zip(terms[first:], estimates[first:].tolist(), np.hypot.reduce(root, 1, initial=0).tolist(), strict=True)
    coefficients = tuple(Coefficient(term, b, se, b - reach * se, b + reach * se) for term, b, se in rows)
    with np.errstate(over="ignore", invalid="ignore"):
        covariance = tuple(map(tuple, (root @ root.T).tolist()))
    details = Details(level, coefficients, comparison.tests(group), covariance, digits, not comparison.is_nested)
    if not fit.noise.scale_is_estimated:
        p = chi_squared_tail(fit.rss[group], np.asarray(df))
        details = details._replace(chi2=ChiSquared(float(fit.rss[group]), df, float(p)))
    return _with_diagnostics(details, comparison, group, diagnostics) if diagnostics else details


def _with_diagnostics(details: Details, comparison: Comparison, group: int, found: "Diagnostics") -> Details:
    tried = np.flatnonzero(comparison.scores.tried[group]).tolist()
    keys = {getattr(comparison.label(group, at), comparison.identity): at for at in tried}
    aics = {name: float(values[group]) for name, values in found.aic_by_noise.items()}
    return details._replace(
        lack_of_fit=_lack_of_fit(comparison, group, float(found.pure_error[group]), found.levels[group]),
        aic_by_noise={name: value for name, value in aics.items() if math.isfinite(value)},
        loo_rmse={key: float(found.loo_rmse[group, at]) for key, at in keys.items()},
        max_error={key: float(found.max_error[group, at]) for key, at in keys.items()},
    )


def _lack_of_fit(comparison: Comparison, group: int, pure_error: float, levels: float) -> LackOfFit | None:
    fit = comparison.best
    pure_df = comparison.n[group] - levels
    df = fit.residual_df[group] - pure_df
    if not (pure_df > 0 and df > 0 and pure_error > 0 and fit.noise.is_gaussian):
        return None
    f, p = Equal().nested_test(fit.rss[group], np.asarray(pure_error), np.asarray(df), np.asarray(pure_df))
    return LackOfFit(float(f), float(p), int(df), int(pure_df))
