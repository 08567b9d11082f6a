"""A comparison together with what it is about: the columns, the groups, and some of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.models.comparison import Comparison, CurveComparison
from aicfit.models.findings import Findings, Point
from aicfit.models.kept import Kept
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.transform import PLAIN, Scales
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
    log_jacobian: Floats  # for each group: what the scale of y adds to ln L
    sources: tuple[str, ...]  # the files that were read, which must never be written over
    has_several_files: bool = False
    scales: Scales = PLAIN  # that the user asked for
    several_y: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)  # of x (or each predictor) and y, where the file gives them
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
    kept: Kept | None = None  # for diagnostics

    def scales_of(self, group: int) -> Scales:
        """Those of its chosen curve."""
        if not isinstance(self.comparison, CurveComparison):
            return self.subject.scales
        curves, which, _ = self.comparison.chosen_curves()
        return curves[which[group]].scales

    def with_outliers(self, outliers: Mapping[int, tuple[Point, ...]]) -> Self:
        return replace(self, findings=self.findings._replace(outliers=outliers))

    def notices(self, group: int) -> list[Notice]:
        notices = [] if self.findings.within else self.comparison.notices(group)
        return [it for it in notices if it.code != "highest_degree_won"] if self._is_cured(group) else notices

    def group_notices(self) -> list[Notice]:
        suspects = {*self.findings.degree_without_outliers, *self.findings.better_scale}
        notices = self.comparison.group_notices(cured=list(filter(self._is_cured, suspects)))
        return [it for it in notices if it.code == "unfitted_groups"] if self.findings.within else notices

    def why_unfitted(self, group: int) -> AicfitError:
        if self.findings.within and self.comparison.scores.tried[group].any():
            return AicfitError(f"No degree {self.findings.within[group].shortfall}")
        return self.comparison.why_unfitted(group, self.subject.dropped[group])

    def _is_cured(self, group: int) -> bool:
        """A degree that only bends towards outliers, or makes up for the scale, is no reason to try a higher one."""
        best = self.comparison.scores.best[group]
        return (
            bool(self.findings.degree_without_outliers.get(group, best) < best) or group in self.findings.better_scale
        )


def one_group(model: Model[Compared], group: int) -> Model[Compared]:
    """A group as a model of its own."""
    subject = model.subject
    if not subject.by:
        return model
    subject = replace(subject, by=None, by_file=False, several_y=(), keys=("",))
    subject = replace(subject, dropped=subject.dropped[[group]], log_jacobian=subject.log_jacobian[[group]])
    sample = model.sample and model.sample.take(model.sample.groups == group)._replace(group=None)
    return Model(subject, model.comparison.only([group]), model.findings.only(group), sample)
