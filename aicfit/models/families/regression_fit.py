"""The regression of y on one set of predictors."""

import keyword
from functools import cached_property

import numpy as np

from aicfit.models.comparison import Label
from aicfit.models.equations import digits_of_sum, in_file_units, linear_equation
from aicfit.models.fit import Estimates, Fit, Precise
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.design import Design, regress
from aicfit.numerics.transform import Scales, Transform


class RegressionFit(Fit):
    def __init__(
        self, design: Design, terms: list[int], label: Label, noise: Noise, exact: Flags, y_scale: Transform
    ) -> None:
        self.design = design
        self.terms = terms
        self.label = label
        self.y_scale = y_scale
        self.regression = regress(design, terms)
        super().__init__(
            noise,
            rss=self.regression.rss[-1:],
            null_rss=np.where(self.regression.exact[:1], 0, self.regression.rss[:1]),
            exact=exact,
            residual_df=np.array([design.rank_limit - len(terms)]),
        )

    @cached_property
    def estimates(self) -> Estimates:
        errors = np.hypot.reduce(self.regression.root, 1) * np.sqrt(self.noise_variance)
        return Estimates(self.regression.coefficients[None], errors[None])

    def parameter_names(self, group: int) -> tuple[str, ...]:
        return ("intercept", *self.label.terms)

    def precise(self, group: int) -> Precise:
        coefficients = self.regression.coefficients
        return Precise(
            self.parameter_names(group), coefficients, self.regression.root, digits_of_sum(coefficients, *self._sizes())
        )

    def equation(self, group: int) -> str:
        names = self.label.terms
        are_python_names = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
        spelled = names if are_python_names else [f"x[{name!r}]" for name in names]
        return in_file_units(
            linear_equation(self.regression.coefficients, spelled, *self._sizes()), Scales(y=self.y_scale)
        )

    def _sizes(self) -> tuple[Floats, float]:
        """A bound on what each coefficient multiplies, and the noise of a typical row."""
        design = self.design
        typical_sd = np.sqrt(design.n / design.total_weight)
        # No row lies further from a column's mean than that column's whole spread.
        sizes = np.append(1, abs(design.means[self.terms]) + design.spreads[self.terms] * typical_sd)
        return sizes, self.rmse[0] * typical_sd
