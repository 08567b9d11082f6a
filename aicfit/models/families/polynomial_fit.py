"""A polynomial for each group, of that group's own degree."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from aicfit.models.equations import (
    exact_polynomial,
    form_of_coefficients,
    in_file_units,
    polynomial_equations,
    power_names,
)
from aicfit.models.fit import Curve, Estimates, Precise
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import rows_by_group, slices, take
from aicfit.numerics.curves import Curves, curves_of
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.transform import Scales
from aicfit.options import MAX_DEGREE

BATCH_GROUPS = 4_096
_NAMES = tuple(f"b{power}" for power in range(MAX_DEGREE + 2))


class PolynomialFit(Curve):
    def __init__(
        self,
        summary: Summary,
        degree: Integers,
        noise: Noise,
        *,
        scales: Scales,
        wanted: Flags,
        mean_weight: Floats,
        rss: Floats,
        null_rss: Floats,
        exact: Flags,
        residual_df: Integers,
    ) -> None:
        """Coefficients and equations are worked out only for the `wanted` groups."""
        super().__init__(noise, rss=rss, null_rss=null_rss, exact=exact, residual_df=residual_df)
        self.summary = summary
        self.degree = degree
        self.scales = scales
        self.wanted = wanted
        self.mean_weight = mean_weight
        self.low = summary.low
        self.high = summary.high

    @cached_property
    def curves(self) -> Curves:
        return curves_of(self.summary, np.where(self.wanted, self.degree, -1))

    def landmarks(self, groups: Integers) -> Floats:
        degree = self.degree[groups, None]
        low = self.low[groups, None]
        nodes = self.summary.nodes[groups, : degree.max() + 1]
        return np.hstack([np.where(np.arange(nodes.shape[1]) <= degree, nodes, low), low, self.high[groups, None]])

    @cached_property
    def estimates(self) -> Estimates:
        coefficients, errors = np.full((2, len(self.degree), self.degree.max() + 1), np.nan)
        for groups, curves in self._batches():
            size = curves.nodes.shape[1]
            coefficients[groups, :size], errors[groups, :size] = curves.in_powers()
        with np.errstate(over="ignore", invalid="ignore"):
            return Estimates(coefficients, errors * np.sqrt(self.coefficient_variance)[:, None])

    @np.errstate(divide="ignore", invalid="ignore")
    def mean_slopes(self) -> Floats:
        """From end to end of each polynomial, on the fitted scales."""
        slopes = np.full(len(self.degree), np.nan)
        for groups, curves in self._batches():
            low, high = self.low[groups], self.high[groups]
            slopes[groups] = np.diff(curves.at(np.column_stack([low, high])))[:, 0] / (high - low)
        return slopes

    def by_parameter_names(self, groups: Integers) -> dict[tuple[str, ...], Integers]:
        return {_NAMES[: degree + 1]: groups[some] for degree, some in rows_by_group(self.degree[groups])}

    def equation(self, group: int) -> str:
        return in_file_units(self._equations[group], self.scales)

    def precise(self, group: int) -> Precise:
        curves, ends = self._alone(group)
        centre, digits = form_of_coefficients(curves, *ends, self._noise_in_y(np.array([group])))
        root = curves.basis_in_powers(centre)[0] @ curves.inverse[0]
        return Precise(
            ("intercept", *power_names(centre, self.degree[group])), curves.in_powers(centre)[0][0], root, digits
        )

    def exact_equation(self, group: int) -> tuple[str, float]:
        curves, ends = self._alone(group)
        return exact_polynomial(curves, *ends)

    def _alone(self, group: int) -> tuple[Curves, tuple[Floats, Floats]]:
        return curves_of(take(self.summary, [group]), self.degree[[group]]), (self.low[[group]], self.high[[group]])

    def _noise_in_y(self, groups: Integers) -> Floats:
        """With weights, that of a typical heavy row."""
        sd = self.rmse[groups] / np.sqrt(self.mean_weight[groups])
        if not self.noise.scale_is_estimated:
            sd[self.rmse[groups] < 1e-9] = 0  # exact, though with known noise it is not called so
        return sd

    def parameter_names(self, group: int) -> tuple[str, ...]:
        return _NAMES[: self.degree[group] + 1]

    @cached_property
    def _equations(self) -> dict[int, str]:
        equations: dict[int, str] = {}
        for groups, curves in self._batches():
            texts = polynomial_equations(curves, self.low[groups], self.high[groups], self._noise_in_y(groups))
            equations.update(zip(groups.tolist(), texts, strict=True))
        return equations

    def _batches(self) -> Iterator[tuple[Integers, Curves]]:
        """The wanted curves, in batches of one degree."""
        for degree in set(self.degree[self.wanted].tolist()):
            alike = np.flatnonzero(self.wanted & (self.degree == degree))
            for groups in (alike[part] for part in slices(len(alike), BATCH_GROUPS)):
                yield groups, curves_of(take(self.summary, groups), self.degree[groups])
