"""The intervals of a chosen model's coefficients, and the test of each candidate against the one before it."""

from typing import NamedTuple

import numpy as np

from aicfit.models.comparison import Comparison


class Coefficient(NamedTuple):
    term: str
    estimate: float
    std_error: float
    low: float
    high: float


class Step(NamedTuple):
    """F, or χ² where the noise is known."""

    term: str
    statistic: float
    residual_df: int
    p: float


class Details(NamedTuple):
    level: float
    coefficients: tuple[Coefficient, ...]
    tests: tuple[Step, ...]


def details_of(comparison: Comparison, group: int, level: float) -> Details:
    return Details(level, _coefficients(comparison, group, level), _steps(comparison, group))


def _coefficients(comparison: Comparison, group: int, level: float) -> tuple[Coefficient, ...]:
    chosen = comparison.chosen(group)
    reach = float(comparison.noise.multiplier(level, np.asarray(chosen.residual_df)))
    names = [parameter.name for parameter in chosen.parameters] if chosen.name else ("intercept", *chosen.terms)
    estimates = zip(names, chosen.coefficients, chosen.std_errors, strict=True)
    coefficients = tuple(Coefficient(term, b, se, b - reach * se, b + reach * se) for term, b, se in estimates)
    return coefficients if comparison.intercept or chosen.degree is None else coefficients[1:]


def _steps(comparison: Comparison, group: int) -> tuple[Step, ...]:
    if not comparison.is_nested:
        return ()
    scores = comparison.scores
    tried = np.flatnonzero(scores.tried[group])
    rss = comparison.misfit[group, tried]
    larger = [comparison.labels[at].terms for at in tried[1:]]
    residual_df = comparison.n[group] - comparison.intercept - np.array([len(terms) for terms in larger], int)
    test = comparison.noise.nested_test(rss[:-1], rss[1:], np.ones(()), residual_df)
    added = [terms[-1] for terms in larger]
    return tuple(map(Step, added, test.statistic.tolist(), residual_df.tolist(), test.p.tolist()))
