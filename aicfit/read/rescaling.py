"""Puts rows on the scales that a curve is fitted on."""

import numpy as np

from aicfit.numerics.arrays import Floats
from aicfit.numerics.transform import Transform
from aicfit.options import MAX_VALUE
from aicfit.read.roles import Roles
from aicfit.read.rows import RowError, Rows
from aicfit.read.table import Field
from aicfit.read.usable import Block
from aicfit.wording import option


def rescaled(block: Block, roles: Roles, sigma_is_known: bool) -> Block:
    """A value outside an expression's domain is refused. Omitted rows stay in the file's units."""
    if not any(field.transform for field in roles.fields):
        return block
    rows, is_curve = block.rows, not roles.x[0].is_predictor
    predictors = (_values(x, field, rows, is_curve) for x, field in zip(rows.predictors, roles.x, strict=True))
    given = None if rows.given is None or not roles.given else _given(rows.given, roles.given, rows)
    scaled = rows._replace(predictors=tuple(predictors), y=_values(rows.y, roles.y, rows, True), given=given)
    if not roles.y.transform:
        return block._replace(rows=scaled)
    slope = abs(roles.y.transform.slope(rows.y))
    _require_within(np.where(slope > 0, slope, np.nan), rows.y, roles.y, rows, "is where {} is flat or upright")
    log_jacobian = np.bincount(rows.groups, np.log(slope), len(block.keys)).astype(float)
    return block._replace(
        rows=with_sigma_scaled(scaled, slope) if sigma_is_known else scaled, log_jacobian=log_jacobian
    )


def with_sigma_scaled(rows: Rows, slope: Floats) -> Rows:
    """A known sigma is in the units of y, so it goes to the new scale by the slope of the change."""
    return rows._replace(given=slope if rows.given is None else rows.given * slope)


def _given(raw: Floats, field: Field, rows: Rows) -> Floats:
    values = field.transform(raw)
    if field.transform:
        _require_within(np.where(values > 0, values, np.nan), raw, field, rows, "gives no usable weight by {}")
    return values


def _values(raw: Floats, field: Field, rows: Rows, must_invert: bool) -> Floats:
    transform: Transform = field.transform
    if not transform:
        return raw
    values = transform(raw)
    _require_within(values, raw, field, rows, "is outside the domain of {}")
    if must_invert:
        _require_within(transform.one_to_one(raw), raw, field, rows, "is folded onto another value by {}")
    return values


def _require_within(values: Floats, raw: Floats, field: Field, rows: Rows, fault: str) -> None:
    if (bad := ~(abs(values) < MAX_VALUE)).any():
        row = int(bad.argmax())
        hint = f"Choose another scale, or leave the row out with {option('omit_line')}."
        raise RowError(f"{raw[row]:g} {fault.format(field.label)}.", hint, int(rows.place[row]), field.column.label)
