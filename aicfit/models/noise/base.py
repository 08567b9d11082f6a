"""What every model of the noise answers. The methods here are those of Gaussian noise whose scale is estimated."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.numerics.arrays import Floats, Index, Integers, Numbers
from aicfit.numerics.distributions import f_tail, t_quantile
from aicfit.numerics.transform import Transform
from aicfit.numerics.whitening import Whitening
from aicfit.options import MAX_VALUE
from aicfit.read.rows import RowError


class Spread(NamedTuple):
    """The figure that says how far the rows lie from a fit."""

    key: str
    title: str
    value: Floats


class Test(NamedTuple):
    statistic: Floats
    p: Floats


class Doubt(NamedTuple):
    """The variance that estimating the noise's shape adds to the logarithm of a variance. It widens intervals."""

    curve: Floats
    reading: Floats


class Noise(ABC):
    """Its arrays have an entry for each group, and a matrix of x has a row for each: `of` picks the groups."""

    kind: ClassVar[str]
    scale_is_estimated: ClassVar[bool] = True
    residual_name: ClassVar[str] = "weighted residual"
    keyword: ClassVar[str] = "weights"  # the option that gives a new reading's noise
    needs_order: ClassVar[bool] = False  # whether rows must be in order of x to be whitened
    is_gaussian: ClassVar[bool] = True
    is_shaped: ClassVar[bool] = False  # whether its shape is estimated from the rows
    is_weighted: ClassVar[bool] = True
    curve_variance_factor: ClassVar[float] = 1

    column: str | None = None  # where each row's weight or sigma comes from

    @abstractmethod
    def root_weights(self, x: Floats, given: Floats | None) -> Floats | None:
        """What each row is multiplied by to give all the same variance: None for 1, and NaN where it is unknown.

        `given` holds the values of the noise's column, if there is one.
        """

    @abstractmethod
    def describe(self) -> str:
        """For a heading."""

    @property
    def parameters(self) -> Integers | int:
        """How many it adds to k, beside the scale."""
        return 0

    def of(self, groups: Index) -> "Noise":
        return self

    def parts(self, count: int) -> "list[tuple[Integers, Noise]]":
        """The groups that have each kind of noise, with theirs. There are `count` in all."""
        return [(np.arange(count), self)]

    def document(self) -> dict[str, object]:
        """For the JSON of one group."""
        return {"kind": self.kind, "parameters": int(np.sum(self.parameters))}

    def whitening(self, batch: Batch) -> Whitening:
        """A row that has no usable weight is refused."""
        rows = batch.rows
        weights = self.root_weights(rows.x, rows.given)
        if weights is not None and weights.size and not weights.min() > 0:
            place = np.where(np.isnan(weights), rows.place, np.iinfo(np.intp).max)
            value = (rows.x if rows.given is None else rows.given).flat[place.argmin()]
            raise RowError(f"{value:g} gives no usable weight.", self.weight_hint(), int(place.min()), self.column)
        return Whitening(batch.padded(weights))

    def correlation(self, gaps: Floats) -> Floats:
        """Of rows whose x are so far apart."""
        return np.zeros(gaps.shape)

    def weight_hint(self) -> str:
        return "Weights and sigmas must be positive. Correct it."

    def reading_variance(self, x: Floats, given: Floats | None = None) -> Floats | float:
        """That of a new reading, over that of a row of weight 1. A `given` weight or sigma replaces the model's."""
        weights = self.root_weights(x, None) if given is None else self.given_root_weights(given)
        return 1.0 if weights is None else weights**-2

    def band_variance(self, x: Floats, given: Floats | None) -> Floats | float:
        """The same, for a band that must go on through every x."""
        return self.reading_variance(x, given)

    def doubt(self, x: Floats, residual_df: Floats) -> Doubt | None:
        return None

    def outlier_df(self, x: Floats, df: Integers) -> Numbers:
        """The degrees of freedom of the test for a row at each x."""
        return df

    def given_root_weights(self, given: Floats) -> Floats:
        return np.sqrt(positive(given))

    def new_given(self, given: Floats | None, y: Floats) -> Floats | None:
        """The weights or sigmas of new readings that have these y, in the file's units."""
        return given

    def from_column(self, values: Floats) -> Floats:
        """Weights or sigmas, from the values of its own column."""
        return values

    def on_x_scale(self, change: Transform) -> "Noise":
        """The same noise, for an x that has been changed."""
        return self

    def with_column(self, name: str | None) -> Self:
        """The same noise, once its column's name is known."""
        return self

    def variance(self, rss: Floats, residual_df: Numbers) -> Floats:
        """That of a row of weight 1."""
        return rss / np.maximum(residual_df, 1)

    def log_likelihood(self, rss: Floats, n: Numbers, log_weight: Floats | float) -> Floats:
        return (log_weight - n * (np.log(2 * np.pi * rss / n) + 1)) / 2

    def multiplier(self, level: float, residual_df: Numbers) -> Floats:
        """How many standard errors reach the end of a two-sided interval."""
        return t_quantile((1 + level) / 2, residual_df)

    @np.errstate(divide="ignore", invalid="ignore")
    def nested_test(self, smaller_rss: Floats, larger_rss: Floats, added: Numbers, residual_df: Numbers) -> Test:
        """Of a model against one with `added` more coefficients."""
        gain = rss_gain(smaller_rss, larger_rss)
        statistic = np.where(gain > 0, gain / added / (larger_rss / residual_df), 0)
        return Test(statistic, f_tail(statistic, added, residual_df))

    def spread(self, rmse: Floats) -> Spread:
        return Spread("rmse", self.labelled("RMSE"), rmse)

    def labelled(self, figure: str) -> str:
        return f"weighted {figure}" if self.is_weighted else figure


def rss_gain(smaller_rss: Floats, larger_rss: Floats) -> Floats:
    """Zero where it is no more than rounding."""
    return np.maximum(smaller_rss * (1 - 1e-13) - larger_rss, 0)


def positive(values: Floats) -> Floats:
    """NaN in place of the values that are not."""
    if not values.size or values.min() > 1 / MAX_VALUE:
        return values
    return np.where(values > 1 / MAX_VALUE, values, np.nan)
