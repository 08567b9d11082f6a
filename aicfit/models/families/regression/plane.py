"""One group's fitted values at any rows, from one subset or from the average of all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.models.families.regression.problem import Problem
from aicfit.numerics.arrays import Flags, Floats
from aicfit.read.levels import code_of


class Plane(NamedTuple):
    problem: Problem
    members: Flags  # the terms that it has
    columns: list[int]  # of the design
    slopes: Floats
    covariance: Floats  # of the slopes
    noise_variance: float
    residual_df: float

    def at(self, predictors: Sequence[Floats]) -> tuple[Floats, Floats]:
        """The value and its variance. There is a column for each term, on its fitted scale, or as codes of levels."""
        slots = [self.problem.slots[column] for column in self.columns]
        rows = np.empty((len(slots), len(predictors[0])))
        for row, (term, level) in zip(rows, slots, strict=True):
            row[:] = predictors[term] if level is None else predictors[term] == code_of(level)
        return self.at_columns(rows)

    @np.errstate(over="ignore", invalid="ignore")
    def at_columns(self, rows: Floats) -> tuple[Floats, Floats]:
        """`rows` is (column, row). Counting from the means keeps the digits of columns with large offsets."""
        design = self.problem.design
        centred = rows - design.means[self.columns, None]
        of_mean = design.intercept * self.noise_variance / design.total_weight
        variance = of_mean + np.einsum("cr,cr->r", self.covariance @ centred, centred)
        return design.means[-1] + self.slopes @ centred, np.maximum(variance, 0)

    def knows(self, term: int, codes: Floats) -> Flags:
        """Whether each of a category's values is a level that the rows had."""
        slots = (slot for slot, present in zip(self.problem.slots, self.problem.is_present, strict=True) if present)
        return np.isin(codes, [code_of(slot.level or "") for slot in slots if slot.term == term])
