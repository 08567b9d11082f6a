"""What every family takes from a dataset once it has been read: its subject, omitted rows and noise."""

import math

from aicfit.errors import AicfitError, require
from aicfit.models.findings import Point, points_by_group
from aicfit.models.model import Subject
from aicfit.models.noise import Noise
from aicfit.models.noise.weighted import Role, WeightRule
from aicfit.numerics.arrays import Floats
from aicfit.read.dataset import Dataset
from aicfit.read.roles import KEY_JOINER
from aicfit.read.rows import Rows, join_rows
from aicfit.read.values.dates import DAY
from aicfit.wording import option, quoted


def subject_of(dataset: Dataset, origin: float | None) -> Subject:
    roles, census = dataset.roles, dataset.census
    by = KEY_JOINER.join(filter(None, ["file" * dataset.options.by_file, roles.grouping])) or None
    hint = f"Check that {option('by')} names the right one."
    require(census.codes, f"Column {quoted(by or '')} has no group keys.", hint)
    predictors = {"x": roles.x[0]} if dataset.wanted.has_one_x else {field.column.label: field for field in roles.x}
    measured = predictors | {"y": roles.y}
    return Subject(
        predictors=tuple(field.column.label for field in roles.x),
        y=", ".join(roles.y_labels),
        by=by,
        origin=origin,
        zoned=census.zoned,
        units={name: unit for name, it in measured.items() if (unit := census.units.get(it.column.label))},
        keys=census.keys,
        dropped=census.dropped,
        log_jacobian=census.log_jacobian,
        scales=roles.scales,
        several_y=tuple(roles.y_labels) if roles.more_y else (),
        sources=dataset.paths,
        by_file=dataset.options.by_file,
        has_several_files=len(dataset.sources) > 1,
    )


def omitted_points(dataset: Dataset, subject: Subject) -> dict[int, tuple[Point, ...]]:
    rows = in_days(join_rows(dataset.census.omitted), subject.origin) if dataset.census.omitted else None
    return points_by_group(rows, dataset) if rows else {}


def in_days(rows: Rows | None, origin: float | None) -> Rows | None:
    return rows if rows is None or origin is None else rows.with_x((rows.x - origin) / DAY)


def named_noise(noise: Noise, dataset: Dataset) -> Noise:
    roles, given = dataset.roles, dataset.roles.given
    if not (given and given.transform and noise.scale_is_estimated):
        return noise.with_column(given and given.label)
    is_x = given.column == roles.x[0].column and dataset.wanted.has_one_x
    role: Role = "y" if given.column == roles.y.column else "x" if is_x else "column"
    return WeightRule(given.transform, role, given.column.label, roles.scales.x)


def refuse_extreme_scale(coordinates: Floats, name: str) -> None:
    size = float(abs(coordinates).max(initial=0))
    if not math.isfinite(size) or size > 1e140 or 0 < size < 1e-140:
        raise AicfitError(f"The squares of {quoted(name)} are beyond floating point.", "Rescale it, or the weights.")
