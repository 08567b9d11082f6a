"""From the cells of a piece to the rows that a fit uses: none missing, and all in range."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.options import MAX_VALUE
from aicfit.read.roles import Roles
from aicfit.read.rows import LINE_BITS, Rows
from aicfit.read.table import Column, Field, Keys, Piece, Table
from aicfit.read.values.dates import EARLIEST, LATEST
from aicfit.wording import option


class Block(NamedTuple):
    """The usable rows of a piece, and what became of the others. Its groups are numbered as in `keys`."""

    rows: Rows
    keys: list[str]
    dropped: Integers  # for each key, the rows that lack a value
    outside: int = 0  # the rows beyond the range of x
    comments: int = 0
    omitted: Rows | None = None


def usable_rows(
    piece: Piece, table: Table, roles: Roles, x_range: tuple[float, float] | None, source: int, omit: Integers
) -> Block:
    """`source` is the table's number, and `omit` holds the places of the rows to leave out."""
    columns, has_gaps = finite_values(piece, roles.fields, table)
    keys = piece.keys.names if piece.keys else [""]
    rows = Rows(
        predictors=tuple(columns[: len(roles.x)]),
        y=columns[len(roles.x)],
        given=columns[-1] if roles.given else None,
        place=piece.lines + (source << LINE_BITS) if source else piece.lines,
        group=piece.keys.codes if piece.keys else None,
    )
    if not (has_gaps or x_range or len(omit) or (piece.keys and "" in keys)):
        return Block(rows, keys, np.zeros(len(keys), np.intp), comments=piece.comments)
    omitted = np.isin(rows.place, omit) if len(omit) else np.zeros(rows.size, bool)
    outside = ~omitted & ((rows.x < x_range[0]) | (rows.x > x_range[1]) if x_range else False)
    missing = _missing(piece, table, roles, columns, among=~(omitted | outside))
    return Block(
        rows=rows.take(~(omitted | outside | missing)),
        keys=keys,
        dropped=np.bincount(rows.groups[missing], minlength=len(keys)),
        outside=int(outside.sum()),
        comments=piece.comments,
        omitted=rows.take(omitted) if omitted.any() else None,
    )


def finite_values(piece: Piece, fields: Sequence[Field], table: Table) -> tuple[list[Floats], bool]:
    """Each field's values with NaN for the missing ones, and whether any are."""
    columns = []
    has_gaps = False
    for field, values in zip(fields, piece.values, strict=True):
        if table.vocabulary.sentinels:
            values = np.where(np.isin(values, table.vocabulary.sentinels), np.nan, values)
        low, high = (EARLIEST, LATEST) if field.kind == "date" else (-MAX_VALUE, MAX_VALUE)
        if len(values) and not (values.min() > low and values.max() < high):
            has_gaps = True
            fault = "This date is not in the years 1 to 9999." if field.kind == "date" else "{:g} is too large to fit."
            hint = f"Correct the cell, or give it to {option('na')} if it means missing."
            refuse_any((values <= low) | (values >= high), piece, table, field.column, fault, hint, values)
        columns.append(values)
    return columns, has_gaps


def refuse_any(bad: Flags, piece: Piece, table: Table, column: Column, fault: str, hint: str, values: Floats) -> None:
    """`fault` may have a place for the value."""
    if bad.any():
        row = int(bad.argmax())
        raise AicfitError(fault.format(values[row]), hint, table.origin.place(piece.lines[row], column.label))


def _missing(piece: Piece, table: Table, roles: Roles, columns: list[Floats], among: Flags) -> Flags:
    blanks = [(field.column, np.isnan(values)) for field, values in zip(roles.fields, columns, strict=True)]
    if roles.by and piece.keys:
        blanks.append((roles.by, _keyless(piece.keys)))
    missing: Flags = np.logical_or.reduce([blank for _, blank in blanks]) & among
    if table.options.missing == "error" and missing.any():
        row = int(missing.argmax())
        column = next(column for column, blank in blanks if blank[row])
        hint = f"Fill it in, or give {option('missing', 'drop')}."
        raise AicfitError("The value is missing.", hint, table.origin.place(piece.lines[row], column.label))
    return missing


def _keyless(keys: Keys) -> Flags:
    return keys.codes == (keys.names.index("") if "" in keys.names else -1)
