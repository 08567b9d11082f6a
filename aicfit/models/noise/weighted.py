"""Relative weights that the user gives: a column, an expression, or a power of 1/x."""

from typing import Literal, Self, TypeAlias

import numpy as np

from aicfit.models.noise.base import Noise, positive
from aicfit.numerics.arrays import Floats
from aicfit.numerics.transform import Step, Transform
from aicfit.wording import option

Role: TypeAlias = Literal["x", "y", "column"]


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


class WeightRule(Noise):
    """An expression of x, of y or of another column, in the file's units. The reader has worked it out for the rows."""

    kind = "weight rule"

    def __init__(self, rule: Transform, of: Role, name: str, x_scale: Transform) -> None:
        self.rule = rule
        self.of_role = of
        self.name = name
        self.x_scale = x_scale
        self.column = name if of == "column" else None

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        if given is None and self.of_role == "x":
            given = self.rule(self.x_scale.inverse(x))
        return np.full(x.shape, np.nan) if given is None else self.given_root_weights(given)

    def band_variance(self, x: Floats, given: Floats | None) -> Floats | float:
        """The weights mirror at zero, so that the band around a blank has both its edges."""
        mirrors = self.of_role == "x" and not self.x_scale
        variance = self.reading_variance(x, given)
        if not mirrors:
            return variance
        return np.where(np.isnan(variance), self.reading_variance(abs(x) + 1e-90, given), variance)

    def new_given(self, given: Floats | None, y: Floats) -> Floats | None:
        return self.rule(y) if given is None and self.of_role == "y" else given

    def from_column(self, values: Floats) -> Floats:
        return self.rule(values)

    def on_x_scale(self, change: Transform) -> "WeightRule":
        return WeightRule(self.rule, self.of_role, self.name, self.x_scale.then(change))

    def describe(self) -> str:
        return f"weights {self.rule.text(self.name)}"

    def document(self) -> dict[str, object]:
        return super().document() | {"rule": self.rule.text(self.name)}


class InverseX(Noise):
    kind = "1/x"
    rule = Transform((Step("into", 1),))

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return 1 / np.sqrt(positive(x))

    def describe(self) -> str:
        return f"weights {self.kind}"

    def band_variance(self, x: Floats, given: Floats | None) -> Floats | float:
        """The weights mirror at zero, so that the band around a blank has both its edges."""
        return self.reading_variance(abs(x) + 1e-90, given)

    def on_x_scale(self, change: Transform) -> Noise:
        return WeightRule(self.rule, "x", "x", change) if change else self

    def weight_hint(self) -> str:
        return f"Weights must be positive. {option('x_range')} leaves it out."


class InverseXSquared(InverseX):
    kind = "1/x^2"
    rule = Transform((Step("power", 2), Step("into", 1)))

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return 1 / positive(abs(x))
