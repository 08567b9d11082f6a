"""The regression of y on one set of terms, for each group."""

import keyword
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aicfit.models.equations import digits_of_sum, in_file_units, linear_equation, on_scale
from aicfit.models.families.regression.plane import Plane
from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.terms import Term, are_numbers
from aicfit.models.fit import Estimates, Fit, Precise
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.design import Regression
from aicfit.numerics.transform import Scales, Transform

INTERCEPT = "intercept"


class Fitted(NamedTuple):
    problem: Problem
    members: Flags
    columns: list[int]
    regression: Regression


class RegressionFit(Fit):
    def __init__(
        self, subsets: Sequence[tuple[Problem, Flags] | None], noise: Noise, exact: Flags, y_scale: Transform
    ) -> None:
        """None stands for a group that has no fit."""
        self._fitted = {at: Fitted(*it, *it[0].fit(it[1])) for at, it in enumerate(subsets) if it}
        self._y_scale = y_scale
        rss, null_rss = np.full((2, len(subsets)), np.nan)
        residual_df = np.zeros(len(subsets), np.intp)
        for at, (problem, _, columns, regression) in self._fitted.items():
            rss[at], null_rss[at] = regression.rss[-1], 0 if regression.exact[0] else regression.rss[0]
            residual_df[at] = problem.design.rank_limit - len(columns)
        super().__init__(noise, rss=rss, null_rss=null_rss, exact=exact, residual_df=residual_df)

    @cached_property
    def estimates(self) -> Estimates:
        most = max((len(it.columns) for it in self._fitted.values()), default=0)
        coefficients, errors = np.full((2, len(self.rss), most + 1), np.nan)
        for at, (_, _, columns, regression) in self._fitted.items():
            coefficients[at, : len(columns) + 1] = regression.coefficients
            errors[at, : len(columns) + 1] = np.hypot.reduce(regression.root, 1) * np.sqrt(self.noise_variance[at])
        return Estimates(coefficients, errors)

    def parameter_names(self, group: int) -> tuple[str, ...]:
        problem, _, columns, _ = self._fitted[group]
        return (INTERCEPT, *(problem.slots[column].name(problem.terms) for column in columns))

    def precise(self, group: int) -> Precise:
        regression = self._fitted[group].regression
        digits = digits_of_sum(regression.coefficients, *self._sizes(group))
        return Precise(self.parameter_names(group), regression.coefficients, regression.root, digits)

    def equation(self, group: int) -> str:
        problem, _, columns, regression = self._fitted[group]
        slots = [(problem.terms[problem.slots[column].term], problem.slots[column].level) for column in columns]
        are_python_names = all(it.column.isidentifier() and not keyword.iskeyword(it.column) for it, _ in slots)
        factors = [
            _factor(term, level, term.column if are_python_names else f"x[{term.column!r}]") for term, level in slots
        ]
        equation = linear_equation(regression.coefficients, factors, *self._sizes(group))
        return in_file_units(equation, Scales(y=self._y_scale))

    def plane(self, group: int) -> Plane:
        problem, members, columns, regression = self._fitted[group]
        root, variance = regression.root[1:, 1:], float(self.noise_variance[group])
        slopes, df = regression.coefficients[1:], float(self.residual_df[group])
        return Plane(problem, members, columns, slopes, root @ root.T * variance, variance, df)

    def _sizes(self, group: int) -> tuple[Floats, float]:
        """A bound on what each coefficient multiplies, and the noise of a typical row."""
        design, columns = self._fitted[group].problem.design, self._fitted[group].columns
        typical_sd = np.sqrt(design.n / design.total_weight)
        # No row lies further from a column's mean than that column's whole spread.
        sizes = np.append(1, abs(design.means[columns]) + design.spreads[columns] * typical_sd)
        return sizes, self.rmse[group] * typical_sd


def _factor(term: Term, level: str | None, variable: str) -> str:
    """What a coefficient multiplies, in Python."""
    if level is None:
        return on_scale(variable, term.transform)
    if set(term.levels) <= {"false", "true"}:
        return f"({variable} == {level.title()})"
    return f"({variable} == {repr(float(level)).removesuffix('.0') if are_numbers(term.levels) else repr(level)})"
