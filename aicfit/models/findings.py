"""What decides how to read a choice, beside its table: outliers, omitted rows, and the choices made otherwise."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows

NO_DEGREE = -1


class Point(NamedTuple):
    """One row. It has a `line` or, in data that have none, a `row` from 1. `file` is None for data in memory."""

    file: str | None
    line: int | None
    row: int | None
    x: float
    y: float
    sigmas: float | None = None  # for an outlier


class Findings(NamedTuple):
    """The mappings are by group."""

    textbook_degree: Integers  # NO_DEGREE where that is the choice anyway
    outliers: Mapping[int, tuple[Point, ...]]  # the worst first
    degree_without_outliers: Mapping[int, int]
    omitted: Mapping[int, tuple[Point, ...]]

    def only(self, group: int) -> "Findings":
        return Findings(
            textbook_degree=self.textbook_degree[[group]],
            outliers={0: self.outliers[group]} if group in self.outliers else {},
            degree_without_outliers={0: self.degree_without_outliers[group]}
            if group in self.degree_without_outliers
            else {},
            omitted={0: self.omitted[group]} if group in self.omitted else {},
        )

    def textbook_choice(self, group: int) -> int | None:
        degree = int(self.textbook_degree[group])
        return None if degree == NO_DEGREE else degree


def no_findings(groups: int) -> Findings:
    return Findings(np.full(groups, NO_DEGREE), {}, {}, {})


def points_by_group(rows: Rows, dataset: Dataset, sigmas: Floats | None = None) -> dict[int, tuple[Point, ...]]:
    """In the order of the sources or, with `sigmas`, the worst first."""
    order = np.argsort(rows.place) if sigmas is None else np.lexsort((rows.place, -abs(sigmas)))
    points = defaultdict(list)
    for at in order.tolist():
        origin, number = dataset.locate(int(rows.place[at]))
        point = Point(
            file=origin.name.encode(errors="backslashreplace").decode() if dataset.files else None,
            line=number if origin.unit == "line" else None,
            row=number if origin.unit == "row" else None,
            x=float(rows.x[at]),
            y=float(rows.y[at]),
            sigmas=None if sigmas is None else float(sigmas[at]),
        )
        points[0 if rows.group is None else int(rows.group[at])].append(point)
    return {group: tuple(some) for group, some in points.items()}
