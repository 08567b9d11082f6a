"""Regressions on sets of predictors, all read off one factor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.linear import invert_upper, nested_coefficients, nested_rss, rounding, triangle
from aicfit.numerics.regression import Factor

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
    def rank_limit(self) -> int:
        """The most predictors that can be independent on so many rows."""
        return self.n - self.intercept

    @property
    def spreads(self) -> Floats:
        return np.linalg.norm(self.columns, axis=0)

    @property
    def floors(self) -> Floats:
        """With no more than this left of it, a column is a combination of others."""
        return 4 * self.rounding + DEPENDENT * self.spreads


class Regression(NamedTuple):
    """The fits to the first 0, 1, 2, ... of some predictors; the coefficients are those of the last."""

    rss: Floats
    exact: Flags
    coefficients: Floats  # the intercept, then the slopes
    root: Floats  # their covariance is root·rootᵀ times the noise variance


def design_of(factor: Factor, intercept: bool) -> Design:
    n = int(factor.n[0])
    unshifted = factor.about(0)[0]
    columns = unshifted[1:, 1:] if intercept else unshifted[:, 1:]
    means = unshifted[0, 1:] / unshifted[0, 0]
    sizes = np.linalg.norm(unshifted[:, 1:], axis=0)
    return Design(
        n=n,
        intercept=intercept,
        columns=columns,
        means=means if intercept else np.zeros_like(means),
        total_weight=unshifted[0, 0] ** 2,
        rounding=rounding(sizes, np.linalg.norm(columns, axis=0), n),
    )


def independent(design: Design, predictors: Sequence[int]) -> list[int]:
    """The predictors that are neither constant nor, up to rounding, a combination of earlier ones.

    Once the rows are used up every column is such a combination. That says nothing about it, so it stays.
    """
    room = min(len(predictors), design.rank_limit)
    orthonormal = np.zeros((room, len(design.columns)))
    inverse = np.zeros((room, room))
    floors = design.floors
    kept: list[int] = []
    for j in predictors:
        has_room = len(kept) < room
        rank = len(kept) if has_room else 0
        earlier = orthonormal[:rank]
        along = earlier @ design.columns[:, j]
        rest = design.columns[:, j] - along @ earlier
        rest -= (earlier @ rest) @ earlier  # once more, to take off what rounding left
        length = np.linalg.norm(rest)
        combination = inverse[:rank, :rank] @ along
        if length <= floors[j] + 4 * abs(combination) @ design.rounding[kept[:rank]]:
            continue
        if has_room:
            orthonormal[rank] = rest / length
            inverse[: rank + 1, rank] = np.append(-combination, 1) / length
        kept.append(j)
    return kept


def regress(design: Design, predictors: Sequence[int]) -> Regression:
    predictors = list(predictors)
    upper = triangle(design.columns[:, [*predictors, -1]])
    inverse = invert_upper(upper[:-1, :-1])
    effects = np.append(0, upper[:-1, -1])  # the first is that of the model with no predictor
    slopes = nested_coefficients(np.column_stack([np.zeros(len(predictors)), inverse]), effects)
    rss = nested_rss(effects, np.asarray(upper[-1, -1] ** 2))
    means = design.means[predictors]
    intercept = design.means[-1] - means @ slopes[:, -1]
    root = np.zeros((len(predictors) + 1, len(predictors) + 1))
    root[0, 0] = np.sqrt(design.intercept / design.total_weight)
    root[0, 1:] = -means @ inverse
    root[1:, 1:] = inverse
    return Regression(
        rss=rss,
        exact=np.sqrt(rss) <= design.rounding[-1] + design.rounding[predictors] @ abs(slopes),
        coefficients=np.append(intercept, slopes[:, -1]) + 0.0,  # adding zero turns -0.0 into 0.0
        root=root,
    )
