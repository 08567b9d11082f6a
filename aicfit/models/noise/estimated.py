"""Noise whose shape is estimated from the rows, by REML at a flexible degree, and shared by all candidates."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise.base import Noise
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.polynomial import Summary

FLEXIBLE_DEGREE = 10


class Residuals(NamedTuple):
    """A batch's residuals at the flexible degree, under equal noise."""

    batch: Batch
    values: Floats  # zero at the padding
    df: Integers
    sorted_x: Floats
    dated: bool


class Rival(NamedTuple):
    """A noise that `check` may have to allow for."""

    noise: "Estimated"
    applies: Flags | bool = True
    head_start: Floats | float = 0  # it counts until equal noise leads it by this share of a decisive lead


class Estimated(Noise):
    is_shaped = True
    keys: ClassVar[tuple[str, ...]]  # the columns of `values`, as a saved model names them
    least_rows: ClassVar[int]  # for `auto` to consider it
    least_gain: ClassVar[float]  # in −2 ln(REML), for `auto` to take it
    least_gate_gain: ClassVar[float]  # and for `check` to allow for it
    unscreened_rows: ClassVar[int] = 0  # on so few rows, `check` does not trust the screen
    rival_count: ClassVar[int]

    def __init__(self, values: Floats) -> None:
        """`values` has a row for each group."""
        self.values = values

    @classmethod
    @abstractmethod
    def is_suspected(cls, residuals: Residuals) -> Flags:
        """A cheap screen, which must pass every group for which `auto` could take this noise."""

    @classmethod
    def can_apply(cls, batch: Batch, dated: bool) -> Flags:
        """As far as x alone can tell."""
        return np.ones(len(batch.groups), bool)

    @classmethod
    @abstractmethod
    def estimate(cls, batch: Batch, degree: Integers, low: Floats, high: Floats) -> Self:
        """`low` and `high` bound the x of all the rows that the noise will be used on."""

    @classmethod
    @abstractmethod
    def rivals(cls, batch: Batch, degree: Integers, low: Floats, high: Floats, drop: float) -> list[Rival]:
        """The estimate, and then noises whose −2 ln(REML) may be within `drop` of its own."""

    @abstractmethod
    def is_large(self, batch: Batch) -> Flags:
        """Whether it differs enough from equal noise to matter."""

    @abstractmethod
    def is_valid(self) -> bool:
        """Whether values from a saved model make sense."""

    def of(self, groups: Index) -> Self:
        return type(self)(self.values[groups])

    def value(self, key: str) -> Floats:
        """(group, 1), to go with a matrix of x."""
        return self.values[:, self.keys.index(key), None]


def flexible_degree(summary: Summary) -> Integers:
    """High enough to leave little of the curve in the residuals, and low enough to leave most of the noise."""
    return np.clip(np.minimum(summary.n // 3, summary.distinct - 1), 0, FLEXIBLE_DEGREE)


def summary_under(noise: Noise, batch: Batch, degree: int) -> Summary:
    return polynomial.summarise(batch.x, batch.y, noise.whitening(batch), degree)


def quantiles(sorted_x: Floats, counts: Integers, *shares: float) -> Floats:
    """(share, group, 1): the x that is nearest to each quantile."""
    positions = np.rint(np.multiply.outer(shares, counts - 1)).astype(np.intp)
    return sorted_x[np.arange(len(counts)), positions, None]
