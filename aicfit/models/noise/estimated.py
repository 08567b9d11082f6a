"""Noise whose shape is estimated from the rows, by REML at a flexible degree, and shared by all candidates."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise.base import Noise
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.curves import curves_of
from aicfit.numerics.polynomial import Summary

FLEXIBLE_DEGREE = 10
FEWEST_ROWS = 6  # to estimate any noise that is asked for
SCREENED_ROWS = 30_000
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Residuals:
    """A batch's residuals at the flexible degree, under equal noise. A screen works out only what it asks for."""

    def __init__(self, batch: Batch, summary: Summary, dated: bool) -> None:
        """The summary has the batch's groups alone."""
        self.batch = batch
        self.dated = dated
        self._summary = summary
        self._degree = flexible_degree(summary)
        self.df = np.maximum(batch.counts - self._degree - 1, 1)

    @cached_property
    def values(self) -> Floats:
        """Zero at the padding."""
        batch = self.batch
        return batch.zero_padding(batch.y - curves_of(self._summary, self._degree).at(batch.x))

    @cached_property
    def sorted_x(self) -> Floats:
        return self.batch.sorted_x()

    def thinned(self) -> "Residuals":
        """Of some rows from all over a long group, in steps that match no period in the data."""
        batch = self.batch
        if batch.width < 2 * SCREENED_ROWS or batch.real is not None:
            return self
        positions = np.sort(np.arange(SCREENED_ROWS) * GOLDEN_RATIO % 1 * batch.width).astype(np.intp)
        return Residuals(batch.columns(positions), self._summary, self.dated)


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
