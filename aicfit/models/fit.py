"""One fitted model for each group, whatever its family."""

from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aicfit.models.noise import Noise
from aicfit.models.noise.base import Spread
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.studentised import AnyCurves
from aicfit.numerics.transform import Scales


class Estimates(NamedTuple):
    """(group, term): the intercept, then each term. NaN beyond a group's own terms."""

    coefficients: Floats
    std_errors: Floats


class Precise(NamedTuple):
    """One group's coefficients, in terms in which they give its curve."""

    terms: tuple[str, ...]
    estimates: Floats
    root: Floats  # their covariance is root·rootᵀ times the noise variance
    digits: int  # that they need


class Fit(ABC):
    """Every array has one entry for each group."""

    def __init__(self, noise: Noise, *, rss: Floats, null_rss: Floats, exact: Flags, residual_df: Integers) -> None:
        """`null_rss` is that of the intercept alone, or of zero where there is no intercept, as in R's summary.lm."""
        self.noise = noise
        self.rss = np.where(exact, 0, rss)
        self.null_rss = null_rss
        self.exact = exact
        self.residual_df = residual_df

    @cached_property
    def rmse(self) -> Floats:
        return np.sqrt(self.rss / np.maximum(self.residual_df, 1))

    @cached_property
    def r_squared(self) -> Floats:
        return 1 - self.rss / np.where(self.null_rss > 0, self.null_rss, np.nan)

    @cached_property
    def noise_variance(self) -> Floats:
        """That of a row of weight 1."""
        return self.noise.variance(self.rss, self.residual_df)

    @cached_property
    def coefficient_variance(self) -> Floats:
        """What the covariance for noise of variance 1 is multiplied by."""
        return self.noise_variance * self.noise.curve_variance_factor

    @cached_property
    def spread(self) -> Spread:
        return self.noise.spread(self.rmse)

    @property
    @abstractmethod
    def estimates(self) -> Estimates: ...

    @abstractmethod
    def parameter_names(self, group: int) -> tuple[str, ...]: ...

    def by_parameter_names(self, groups: Integers) -> dict[tuple[str, ...], Integers]:
        alike = defaultdict(list)
        for group in groups.tolist():
            alike[self.parameter_names(group)].append(group)
        return {names: np.array(some) for names, some in alike.items()}

    @abstractmethod
    def precise(self, group: int) -> Precise: ...

    @abstractmethod
    def equation(self, group: int) -> str:
        """A Python expression that gives the fitted values."""


class Curve(Fit):
    """A fit of y to one x. Wherever `groups` is given, x and the result are (those groups, points)."""

    scales: Scales  # x, y and everything here are on these, and only the equation is in the file's units
    low: Floats  # the range of x in the data
    high: Floats

    @property
    @abstractmethod
    def curves(self) -> AnyCurves: ...

    def value_at(self, groups: Integers, x: Floats) -> Floats:
        return take(self.curves, groups).at(x)

    def variance_at(self, groups: Integers, x: Floats) -> Floats:
        """That of the curve's value."""
        return self.coefficient_variance[groups, None] * take(self.curves, groups).variance_at(x)

    def basis_at(self, groups: Integers, x: Floats) -> Floats:
        """(group, parameter, point): the curve's gradient, in the basis that is orthonormal on the whitened rows."""
        return take(self.curves, groups).orthonormal_at(x)

    @abstractmethod
    def exact_equation(self, group: int) -> tuple[str, float]:
        """To the last digit, on the fitted scales, in u; and the x that u is counted from."""

    def natural_step(self, groups: Integers, x: Floats) -> Floats:
        """A distance in x, within a small share of which the curve is all but straight."""
        return (self.high - self.low)[groups, None]

    @abstractmethod
    def landmarks(self, groups: Integers) -> Floats:
        """(group, point): values of x between which a curve does nothing sudden, to guide a search."""
