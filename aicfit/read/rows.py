"""The rows that a fit uses, each of which knows its group and its place in the sources."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Index, Integers, Numbers

LINE_BITS = 40  # a place is a source's number in the bits above these, and a line or a row within them


class Rows(NamedTuple):
    predictors: tuple[Numbers, ...]  # integers are the codes of a category's levels
    y: Floats
    given: Floats | None  # the column of weights or sigmas
    place: Integers
    group: Integers | None  # None where there is only one

    @property
    def x(self) -> Floats:
        return self.predictors[0]

    @property
    def size(self) -> int:
        return self.y.size

    @property
    def groups(self) -> Integers:
        return np.zeros(self.y.shape, np.intp) if self.group is None else self.group

    def renumbered(self, codes: Integers) -> "Rows":
        return self if self.group is None else self._replace(group=codes[self.group])

    def with_x(self, x: Floats) -> "Rows":
        return self._replace(predictors=(x,))

    def take(self, index: Index | tuple[Index, Index] | None) -> "Rows":
        return Rows(
            predictors=tuple(column[index] for column in self.predictors),
            y=self.y[index],
            given=None if self.given is None else self.given[index],
            place=self.place[index],
            group=None if self.group is None else self.group[index],
        )


def join_rows(parts: Sequence[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    predictors, y, given, place, group = zip(*parts, strict=True)
    return Rows(
        predictors=tuple(map(np.concatenate, zip(*predictors, strict=True))),
        y=np.concatenate(y),
        given=None if given[0] is None else np.concatenate(given),
        place=np.concatenate(place),
        group=None if group[0] is None else np.concatenate(group),
    )


class RowError(Exception):
    """A value that a model cannot use. The dataset turns it into an error that names the file, line and column."""

    def __init__(self, message: str, hint: str, place: int, column: str | None = None) -> None:
        """`column` is None for x."""
        super().__init__(message, hint, place, column)
        self.message = message
        self.hint = hint
        self.place = place
        self.column = column
