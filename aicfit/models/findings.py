"""What decides how to read a choice, beside its table: outliers, omitted rows, and the choices made otherwise."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.transform import PLAIN, Scales
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows

FAR_BETTER = 10  # by which another scale must win to be named
NO_DEGREE = -1


class Point(NamedTuple):
    """One row. It has a `line` or, in data that have none, a `row` from 1. `file` is None for data in memory."""

    file: str | None
    line: int | None
    row: int | None
    x: float
    y: float
    sigmas: float | None = None  # for an outlier


class BetterScale(NamedTuple):
    name: str  # log-x, log-y or log-log
    degree: int | None  # None for a regression
    gain: float | None  # in the criterion; None where it was judged on a sample


class Within(NamedTuple):
    """A limit on the largest residual, which chose the degree."""

    limit: float
    errors: tuple[float, ...]  # by degree; NaN for one that was not tried

    @property
    def is_met(self) -> bool:
        return any(error <= self.limit for error in self.errors)

    @property
    def shortfall(self) -> str:
        degrees = [degree for degree, error in enumerate(self.errors) if not math.isnan(error)]
        closest = min(degrees, key=self.errors.__getitem__)
        return f"up to {degrees[-1]} is within {self.limit:g}. The closest is {closest}, at {self.errors[closest]:.3g}."


class Findings(NamedTuple):
    """The mappings are by group."""

    textbook_degree: Integers  # NO_DEGREE where that is the choice anyway
    outliers: Mapping[int, tuple[Point, ...]]  # the worst first
    degree_without_outliers: Mapping[int, int]
    omitted: Mapping[int, tuple[Point, ...]]
    better_scale: Mapping[int, BetterScale] = {}
    within: Mapping[int, Within] = {}

    def only(self, group: int) -> "Findings":
        own = ({0: found[group]} if group in found else {} for found in self[1:])
        return Findings._make([self.textbook_degree[[group]], *own])

    def textbook_choice(self, group: int) -> int | None:
        degree = int(self.textbook_degree[group])
        return None if degree == NO_DEGREE else degree


def no_findings(groups: int) -> Findings:
    return Findings(np.full(groups, NO_DEGREE), {}, {}, {})


def points_by_group(
    rows: Rows, dataset: Dataset, sigmas: Floats | None = None, scales: Scales = PLAIN
) -> dict[int, tuple[Point, ...]]:
    """In the order of the sources or, with `sigmas`, the worst first. The rows are on these scales."""
    x, y = (scale.undone(values).tolist() for values, scale in zip((rows.x, rows.y), scales, strict=True))
    order = np.argsort(rows.place) if sigmas is None else np.lexsort((rows.place, -abs(sigmas)))
    points = defaultdict(list)
    for at in order.tolist():
        origin, number = dataset.locate(int(rows.place[at]))
        point = Point(
            file=origin.name.encode(errors="backslashreplace").decode() if dataset.files else None,
            line=number if origin.unit == "line" else None,
            row=number if origin.unit == "row" else None,
            x=x[at],
            y=y[at],
            sigmas=None if sigmas is None else float(sigmas[at]),
        )
        points[0 if rows.group is None else int(rows.group[at])].append(point)
    return {group: tuple(some) for group, some in points.items()}
