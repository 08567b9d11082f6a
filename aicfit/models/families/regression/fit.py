"""The regression of y on one set of terms, for each group."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aicfit.models.equations import digits_of_sum, in_file_units, is_python_name, linear_equation, on_scale
from aicfit.models.families.regression.plane import Plane
from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.terms import Term, are_numbers
from aicfit.models.fit import Estimates, Fit, Precise
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.design import Regression
from aicfit.numerics.transform import Scales, Transform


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
        self._fitted = {at: _fitted(*subset) for at, subset in enumerate(subsets) if subset}
        self._y_scale = y_scale
        rss, null_rss = np.full((2, len(subsets)), np.nan)
        residual_df = np.zeros(len(subsets), np.intp)
        for at, (problem, _, columns, regression) in self._fitted.items():
            rss[at] = regression.rss[-1]
            null_rss[at] = 0 if regression.exact[0] else regression.rss[0]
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
        return problem.coefficient_names(columns)

    def precise(self, group: int) -> Precise:
        regression = self._fitted[group].regression
        digits = digits_of_sum(regression.coefficients, *self._sizes(group))
        return Precise(self.parameter_names(group), regression.coefficients, regression.root, digits)

    def equation(self, group: int) -> str:
        problem, _, columns, regression = self._fitted[group]
        slots = [problem.slots[column] for column in columns]
        by_name = all(is_python_name(problem.terms[slot.term].column) for slot in slots)
        factors = [_factor(problem.terms[slot.term], slot.level, by_name) for slot in slots]
        equation = linear_equation(regression.coefficients, factors, *self._sizes(group))
        return in_file_units(equation, Scales(y=self._y_scale))

    def plane(self, group: int) -> Plane:
        problem, members, columns, regression = self._fitted[group]
        root = regression.root[1:, 1:]
        variance = float(self.noise_variance[group])
        return Plane(
            problem,
            members,
            columns,
            slopes=regression.coefficients[1:],
            covariance=root @ root.T * variance,
            noise_variance=variance,
            residual_df=float(self.residual_df[group]),
        )

    def _sizes(self, group: int) -> tuple[Floats, float]:
        """A bound on what each coefficient multiplies, and the noise of a typical row."""
        design = self._fitted[group].problem.design
        columns = self._fitted[group].columns
        typical_sd = np.sqrt(design.n / design.total_weight)
        # No row lies further from a column's mean than that column's whole spread.
        sizes = np.append(1, abs(design.means[columns]) + design.spreads[columns] * typical_sd)
        return sizes, self.rmse[group] * typical_sd


def _fitted(problem: Problem, members: Flags) -> Fitted:
    columns, regression = problem.fit(members)
    return Fitted(problem, members, columns, regression)


def _factor(term: Term, level: str | None, by_name: bool) -> str:
    """What a coefficient multiplies, in Python."""
    variable = term.column if by_name else f"x[{term.column!r}]"
    if level is None:
        return on_scale(variable, term.transform)
    if set(term.levels) <= {"false", "true"}:
        return f"({variable} == {level.title()})"
    value = repr(float(level)).removesuffix(".0") if are_numbers(term.levels) else repr(level)
    return f"({variable} == {value})"
