"""A comparison together with what it is about: the columns, the groups, and some of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from aicfit.errors import Notice
from aicfit.models.comparison import Comparison
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import Findings, Point
from aicfit.numerics.arrays import Integers
from aicfit.read.rows import Rows
from aicfit.read.values.dates import iso
from aicfit.read.values.keys import spelled_alike

Compared = TypeVar("Compared", bound=Comparison, covariant=True)

NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Subject:
    """The data that were fitted."""

    predictors: tuple[str, ...]
    y: str
    by: str | None
    origin: float | None  # the date at x = 0, where x is a date
    keys: tuple[str, ...]
    dropped: Integers  # for each group
    sources: tuple[str, ...]  # the files that were read, which must never be written over
    has_several_files: bool = False
    by_file: bool = False  # whether each key starts with a file's name
    zoned: bool | None = None  # whether the dates had offsets from UTC, where that is known

    @property
    def x(self) -> str:
        return self.predictors[0]

    @property
    def x_origin(self) -> str | None:
        return None if self.origin is None else iso(self.origin)

    def groups_of(self, keys: Sequence[str]) -> Integers:
        """Each key's number, or NO_GROUP."""
        return np.array([self._numbers.get(key, NO_GROUP) for key in spelled_alike(list(keys))], np.intp)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: group for group, key in enumerate(spelled_alike(list(self.keys)))}


@dataclass(frozen=True, eq=False, repr=False)
class Model(Generic[Compared]):
    subject: Subject
    comparison: Compared
    findings: Findings
    sample: Rows | None = None  # for plots

    def with_outliers(self, outliers: Mapping[int, tuple[Point, ...]]) -> Self:
        return replace(self, findings=self.findings._replace(outliers=outliers))

    def notices(self, group: int) -> list[Notice]:
        """A high degree that wins only by bending towards outliers is no reason to try a higher one."""
        notices = self.comparison.notices(group)
        best = self.comparison.labels[self.comparison.scores.best[group]].degree
        if self.findings.degree_without_outliers.get(group, best) < best:
            return [notice for notice in notices if notice.code != "highest_degree_won"]
        return notices

    def group_notices(self: "Model[Degrees]") -> list[Notice]:
        bent = [
            group
            for group, without in self.findings.degree_without_outliers.items()
            if without < self.comparison.scores.best[group]
        ]
        return self.comparison.group_notices(bent_by_outliers=bent)


def one_group(model: Model[Degrees], group: int) -> Model[Degrees]:
    """A group as a model of its own."""
    if not model.subject.by:
        return model
    subject = replace(model.subject, by=None, by_file=False, keys=("",), dropped=model.subject.dropped[[group]])
    sample = model.sample and model.sample.take(model.sample.groups == group)._replace(group=None)
    return Model(subject, model.comparison.only([group]), model.findings.only(group), sample)
