"""From the cells of a piece to the rows that a fit uses: none missing, and all in range."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.options import MAX_VALUE
from aicfit.read.nines import Extreme, extremes_of
from aicfit.read.roles import KEY_JOINER, Roles
from aicfit.read.rows import LINE_BITS, Rows, join_rows
from aicfit.read.table import Column, Field, Piece, Table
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
    extremes: Mapping[str, list[Extreme]] = {}  # by column
    notices: Sequence[Notice] = ()
    log_jacobian: Floats | None = None  # for each key: Σ ln |slope| of the change of scale of y
    blanks: Mapping[str, int] = {}  # by column, how many of the dropped rows lack it
    levels: Mapping[str, Mapping[float, str]] = {}  # by category, the name of each code


class Values(NamedTuple):
    columns: list[Floats]  # for each field, with NaN for the missing ones
    has_gaps: bool
    extremes: dict[str, list[Extreme]]


def usable_rows(
    piece: Piece, table: Table, roles: Roles, x_range: tuple[float, float] | None, source: int, omit: Integers
) -> Block:
    """`source` is the table's number, and `omit` holds the places of the rows to leave out."""
    columns, has_gaps, extremes = finite_values(piece, roles.fields, table, source)
    is_incomplete = has_gaps or (piece.groups and "" in piece.groups.names)
    if is_incomplete:
        _refuse_missing(piece, table, roles, columns, x_range, omit=omit - (source << LINE_BITS))
    rows, keys = _rows(piece, roles, columns, source)
    block = Block(
        rows,
        keys,
        np.zeros(len(keys), np.intp),
        comments=piece.comments,
        extremes=extremes,
        notices=piece.notices,
        levels=piece.levels,
    )
    return _with_whole_codes(
        _sifted(block, roles, x_range, omit) if is_incomplete or x_range or len(omit) else block, roles
    )


def empty_block(roles: Roles) -> Block:
    nothing, nowhere = np.zeros(0), np.zeros(0, np.intp)
    keys = [] if roles.by else roles.y_labels if roles.more_y else [""]
    rows = Rows(
        (nothing,) * len(roles.x), nothing, roles.given and nothing, nowhere, nowhere if roles.grouping else None
    )
    return _with_whole_codes(Block(rows, keys, np.zeros(len(keys), np.intp)), roles)


def keyed_by_file(block: Block, name: str) -> Block:
    name = name.encode(errors="backslashreplace").decode()
    if block.rows.group is not None:
        return block._replace(keys=[key and f"{name}{KEY_JOINER}{key}" for key in block.keys])
    omitted = block.omitted and block.omitted._replace(group=block.omitted.groups)
    return block._replace(rows=block.rows._replace(group=block.rows.groups), keys=[name], omitted=omitted)


def _with_whole_codes(block: Block, roles: Roles) -> Block:
    """Once none is missing, a category's codes become integers. That is how a reducer knows it from numbers."""
    pairs = zip(block.rows.predictors, roles.x, strict=True)
    predictors = tuple(x.astype(np.int64) if field.kind == "category" else x for x, field in pairs)
    return block._replace(rows=block.rows._replace(predictors=predictors))


def _sifted(block: Block, roles: Roles, x_range: tuple[float, float] | None, omit: Integers) -> Block:
    rows, keys = block.rows, block.keys
    omitted = np.isin(rows.place, omit)
    outside = ~omitted & _outside(rows.x, x_range)
    is_wanted = ~(omitted | outside)
    blanks = {label: is_blank & is_wanted for label, is_blank in _blanks(rows, keys, roles).items()}
    missing = np.logical_or.reduce(list(blanks.values()))
    return block._replace(
        rows=rows.take(~(omitted | outside | missing)),
        dropped=np.bincount(rows.groups[missing], minlength=len(keys)),
        blanks={label: int(is_blank.sum()) for label, is_blank in blanks.items()},
        outside=int(outside.sum()),
        omitted=rows.take(omitted) if omitted.any() else None,
    )


def _blanks(rows: Rows, keys: list[str], roles: Roles) -> dict[str, Flags]:
    """By column."""
    blanks = {field.column.label: np.isnan(x) for field, x in zip(roles.x, rows.predictors, strict=True)}
    lacks_y, labels = np.isnan(rows.y), roles.y_labels
    for at, label in enumerate(labels):
        blanks[label] = lacks_y & (rows.groups % len(labels) == at) if roles.more_y else lacks_y
    if roles.given and rows.given is not None:
        blanks[roles.given.column.label] = np.isnan(rows.given)
    if roles.by:
        is_keyless = np.array([not key for key in keys], bool)[rows.groups]
        blanks[roles.by.label] = is_keyless | blanks.get(roles.by.label, False)
    return blanks


def _rows(piece: Piece, roles: Roles, columns: list[Floats], source: int) -> tuple[Rows, list[str]]:
    ys = columns[len(roles.x) :][: len(roles.y_labels)]
    keys = piece.groups.names if piece.groups else [""]
    rows = Rows(
        predictors=tuple(columns[: len(roles.x)]),
        y=ys[0],
        given=columns[-1] if roles.given else None,
        place=piece.lines + (source << LINE_BITS) if source else piece.lines,
        group=piece.groups.codes if piece.groups else None,
    )
    return _stacked(rows, ys, roles.y_labels, keys) if roles.more_y else (rows, keys)


def _stacked(rows: Rows, ys: list[Floats], labels: list[str], keys: list[str]) -> tuple[Rows, list[str]]:
    """The rows of each y follow those of the one before, as groups of their own."""
    stacked = join_rows([rows._replace(y=y, group=rows.groups * len(ys) + at) for at, y in enumerate(ys)])
    if rows.group is None:
        return stacked, labels
    return stacked, [key and f"{key}{KEY_JOINER}{label}" for key in keys for label in labels]


def finite_values(piece: Piece, fields: Sequence[Field], table: Table, source: int = 0) -> Values:
    columns, extremes, has_gaps = [], {}, False
    for field, values in zip(fields, piece.values, strict=True):
        if field.kind == "category":
            columns.append(values)
            has_gaps |= bool(np.isnan(values).any())
            continue
        if table.vocabulary.sentinels:
            values = np.where(np.isin(values, table.vocabulary.sentinels), np.nan, values)
        columns.append(values)
        least, most = (EARLIEST, LATEST) if field.kind == "date" else (-MAX_VALUE, MAX_VALUE)
        low = values.min(initial=np.inf)
        high = values.max(initial=-np.inf)
        if not (low > least and high < most):
            has_gaps = True
            fault = "This date is not in the years 1 to 9999." if field.kind == "date" else "{:g} is too large to fit."
            hint = f"Correct the cell, or give it to {option('na')} if it means missing."
            refuse_any((values <= least) | (values >= most), piece, table, field.column, fault, hint, values)
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if low <= high:
            found = extremes_of(values, piece.lines, float(low), float(high))
            extremes[field.column.label] = [it._replace(place=it.place + (source << LINE_BITS)) for it in found]
    return Values(columns, has_gaps, extremes)


def refuse_any(bad: Flags, piece: Piece, table: Table, column: Column, fault: str, hint: str, values: Floats) -> None:
    """`fault` may have a place for the value."""
    if bad.any():
        row = int(bad.argmax())
        raise AicfitError(fault.format(values[row]), hint, table.origin.place(piece.lines[row], column.label))


def _outside(x: Floats, x_range: tuple[float, float] | None) -> Flags:
    return (x < x_range[0]) | (x > x_range[1]) if x_range else np.zeros(len(x), bool)


def _refuse_missing(
    piece: Piece, table: Table, roles: Roles, columns: list[Floats], x_range: tuple[float, float] | None, omit: Integers
) -> None:
    """If the user has asked for that. `omit` holds lines."""
    if table.options.missing != "error":
        return
    blanks = [(field.column, np.isnan(values)) for field, values in zip(roles.fields, columns, strict=True)]
    if roles.by and piece.groups and "" in piece.groups.names:
        blanks.append((roles.by, piece.groups.codes == piece.groups.names.index("")))
    is_wanted = ~np.isin(piece.lines, omit) & ~_outside(columns[0], x_range)
    if (missing := np.logical_or.reduce([blank for _, blank in blanks]) & is_wanted).any():
        row = int(missing.argmax())
        column = next(column for column, blank in blanks if blank[row])
        hint = f"Fill it in, or give {option('missing', 'drop')}."
        raise AicfitError("The value is missing.", hint, table.origin.place(piece.lines[row], column.label))
