"""Noise whose standard deviation the user gives, as one value or as a column. Nothing about it is estimated."""

from typing import Self

import numpy as np

from aicfit.models.noise.base import Noise, Spread, Test, positive, rss_gain
from aicfit.numerics.arrays import Floats, Numbers
from aicfit.numerics.distributions import chi_squared_tail, t_quantile


class Known(Noise):
    scale_is_estimated = False
    residual_name = "residual / σ"
    keyword = "sigma"

    def given_root_weights(self, given: Floats) -> Floats:
        return 1 / positive(given)

    def variance(self, rss: Floats, residual_df: Numbers) -> Floats:
        return np.ones(rss.shape)

    def log_likelihood(self, rss: Floats, n: Numbers, log_weight: Floats | float) -> Floats:
        return (log_weight - (n * np.log(2 * np.pi) + rss)) / 2

    def multiplier(self, level: float, residual_df: Numbers) -> Floats:
        return t_quantile((1 + level) / 2, np.full(residual_df.shape, np.inf))

    def nested_test(self, smaller_rss: Floats, larger_rss: Floats, added: Numbers, residual_df: Numbers) -> Test:
        gain = rss_gain(smaller_rss, larger_rss)
        return Test(gain, chi_squared_tail(gain, added))

    def spread(self, rmse: Floats) -> Spread:
        return Spread("chi2_per_df", "χ²/df", rmse**2)


class Sigma(Known):
    kind = "sigma"
    is_weighted = False

    def __init__(self, sigma: float) -> None:
        self.sigma = sigma

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        """On another scale of y, `given` is the slope of the change."""
        return np.full(x.shape, 1 / self.sigma) if given is None else 1 / (self.sigma * given)

    def describe(self) -> str:
        return f"sigma {self.sigma:g}"


class SigmaColumn(Known):
    kind = "sigma column"

    def __init__(self, column: str | None = None) -> None:
        self.column = column

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return np.full(x.shape, np.nan) if given is None else self.given_root_weights(given)

    def describe(self) -> str:
        return f"sigma {self.column}"

    def with_column(self, name: str | None) -> Self:
        return type(self)(name)
