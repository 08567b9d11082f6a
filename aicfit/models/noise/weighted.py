"""Relative weights that the user gives: a column, or a power of 1/x."""

from typing import Self

import numpy as np

from aicfit.models.noise.base import Noise, positive
from aicfit.numerics.arrays import Floats
from aicfit.wording import option


class WeightColumn(Noise):
    kind = "weight column"

    def __init__(self, column: str | None = None) -> None:
        self.column = column

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return np.full(x.shape, np.nan) if given is None else self.given_root_weights(given)

    def describe(self) -> str:
        return f"weights {self.column}"

    def with_column(self, name: str | None) -> Self:
        return type(self)(name)


class InverseX(Noise):
    kind = "1/x"

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return 1 / np.sqrt(positive(x))

    def describe(self) -> str:
        return f"weights {self.kind}"

    def band_variance(self, x: Floats, given: Floats | None) -> Floats | float:
        """The weights mirror at zero, so that the band around a blank has both its edges."""
        return self.reading_variance(abs(x) + 1e-90, given)

    def weight_hint(self) -> str:
        return f"Weights must be positive. {option('x_range')} leaves it out."


class InverseXSquared(InverseX):
    kind = "1/x^2"

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return 1 / positive(abs(x))
