"""Regressions on sets of predictors, all read off one factor."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aicfit.stats.criteria import Scoring, all_criteria, log_likelihood
from aicfit.stats.linear import (
    Flags,
    Floats,
    Integers,
    invert_upper,
    nested_coefficients,
    nested_rss,
    rounding,
    triangle,
)
from aicfit.stats.regression import Factor
from aicfit.stats.subsets import best_subsets

# A column computed from others and saved with a dozen digits differs from their span by about this share.
DEPENDENT = 1e-11


class Design(NamedTuple):
    """The predictors and then y, with the intercept (if any) already taken out of each."""

    n: int
    intercept: bool
    columns: Floats  # has the same inner products as the data's columns
    means: Floats  # zero without an intercept
    total_weight: float
    rounding: Floats  # of each column

    @property
    def most_terms(self) -> int:
        return min(max(self.n - 4, 2), self.n - 1 - self.intercept)

    @property
    def spreads(self) -> Floats:
        return np.asarray(np.linalg.norm(self.columns, axis=0))


class Regression(NamedTuple):
    """The fits to the first 0, 1, 2, ... of some predictors; the coefficients are those of the last."""

    rss: Floats
    exact: Flags
    coefficients: Floats  # the intercept, then the terms
    unit_errors: Floats  # their standard errors for noise of variance 1

    def estimates(self, noise_sd: float) -> tuple[Floats, Floats]:
        return self.coefficients, self.unit_errors * noise_sd


def design_of(factor: Factor, intercept: bool) -> Design:
    n, unshifted = int(factor.n[0]), factor.about(0)[0]
    columns = unshifted[int(intercept) :, 1:]
    floor = rounding(np.linalg.norm(unshifted[:, 1:], axis=0), np.linalg.norm(columns, axis=0), n)
    return Design(n, intercept, columns, unshifted[0, 1:] / unshifted[0, 0] * intercept, unshifted[0, 0] ** 2, floor)


def independent(design: Design, predictors: Sequence[int]) -> list[int]:
    """The predictors that are neither constant nor, up to rounding, a combination of earlier ones.

    Once the rows are used up every column is such a combination. That says nothing about it, so it stays.
    """
    room = min(len(predictors), design.n - design.intercept)
    orthonormal, inverse = np.zeros((room, len(design.columns))), np.zeros((room, room))
    floors = 4 * design.rounding + DEPENDENT * design.spreads
    kept: list[int] = []
    for j in predictors:
        rank = len(kept) if len(kept) < room else 0
        along = orthonormal[:rank] @ design.columns[:, j]
        rest = design.columns[:, j] - along @ orthonormal[:rank]
        rest -= (orthonormal[:rank] @ rest) @ orthonormal[:rank]
        combination, length = inverse[:rank, :rank] @ along, np.linalg.norm(rest)
        if length > floors[j] + 4 * abs(combination) @ design.rounding[kept[:rank]]:
            if len(kept) < room:
                orthonormal[rank], inverse[: rank + 1, rank] = rest / length, np.append(-combination, 1) / length
            kept.append(j)
    return kept


def regress(design: Design, terms: Sequence[int]) -> Regression:
    terms = list(terms)
    upper = triangle(design.columns[:, [*terms, -1]])
    inverse, effects = invert_upper(upper[:-1, :-1]), np.append(0, upper[:-1, -1])
    slopes = nested_coefficients(np.column_stack([np.zeros(len(terms)), inverse]), effects)
    rss = nested_rss(effects, np.asarray(upper[-1, -1] ** 2))
    exact = np.sqrt(rss) <= design.rounding[-1] + design.rounding[terms] @ abs(slopes)
    means = design.means[terms]
    intercept_variance = design.intercept / design.total_weight + np.sum((means @ inverse) ** 2)
    coefficients = np.append(design.means[-1] - means @ slopes[:, -1], slopes[:, -1]) + 0.0
    return Regression(rss, exact, coefficients, np.sqrt(np.append(intercept_variance, np.vecdot(inverse, inverse))))


def search(
    design: Design, predictors: Sequence[int], scoring: Scoring, criterion: int, top: int, report: Callable[[int], None]
) -> list[list[int]]:
    """The best subsets of the predictors, best first."""
    columns = design.columns[:, [*predictors, -1]]
    if len(predictors) > design.n - design.intercept:
        # The search inverts the factor. A ridge far below any real residual allows that on too few rows.
        columns = np.vstack([columns, np.diag(1e-9 * design.spreads[[*predictors, -1]])[:-1]])
    # Exact fits differ only by rounding: under this floor they tie, and the penalty picks the smallest.
    floor = (design.rounding[-1] + DEPENDENT * design.spreads[-1]) ** 2 or 1e-300
    n = np.asarray(design.n)

    def cost(rss: Floats, size: Integers) -> Floats:
        likelihood = log_likelihood(np.maximum(rss, floor), n, np.zeros(()), scoring.known_noise)
        costs = all_criteria(likelihood, scoring.parameters(size + design.intercept), n, scoring.known_noise)[criterion]
        return np.where((size <= design.most_terms) & ~np.isnan(costs), costs, np.inf)

    subsets = [[predictors[j] for j in subset] for subset in best_subsets(triangle(columns), cost, top, report)]
    return [terms for terms in subsets if independent(design, terms) == terms]
