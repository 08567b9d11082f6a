"""Reads the table that a model is asked about. Every row is kept, with its other columns as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.numerics.arrays import Floats
from aicfit.options import Options
from aicfit.read.columns import column_named, describe_columns, find_column, holding_values
from aicfit.read.roles import dated_field
from aicfit.read.sources import Source, open_table
from aicfit.read.table import Column, Expected, Field, Keys, Piece, Table
from aicfit.read.usable import finite_values, refuse_any
from aicfit.read.values.dates import DAY
from aicfit.read.values.notation import Notation
from aicfit.wording import option, quoted


class Predictor(NamedTuple):
    column: str
    is_category: bool
    unit: str


class Asked(NamedTuple):
    """The columns to find, by role: x, y, noise and by."""

    axis: Literal["x", "y"]  # the one that is given
    named: dict[str, str]  # by the user
    saved: dict[str, str]  # as the model's data had them
    origin: float | None  # where the given values are dates
    zoned: bool | None  # whether the model's dates had offsets from UTC, if that is known
    unit: str  # of the given values in the model's data, if it had one
    needs_key: bool
    predictors: Sequence[Predictor] | None = None  # of a regression, in place of x


class AskedRows(NamedTuple):
    values: Floats  # for a regression, (row, predictor)
    observed: Floats | None
    given: Floats | None
    keys: Keys | None
    kept: list[tuple[str, list[str]]]
    column: str  # that has the values
    repeated: str  # the column that is not kept, because the answer has it under the same name
    levels: Mapping[str, Mapping[float, str]]  # by category, the name of each code


def read_asked(source: Source, asked: Asked, options: Options, notices: list[Notice]) -> Iterator[AskedRows]:
    """The table's notices are added to `notices` at the end."""
    names = [it.column for it in asked.predictors or ()] or [asked.named.get(asked.axis) or asked.saved[asked.axis]]
    needs_numbers = not (asked.predictors and all(it.is_category for it in asked.predictors))
    expected = Expected(1, [name.strip().lower() for name in names], needs_numbers)
    with open_table(source, options, expected) as table:
        values = _value_fields(table, asked)
        others = _other_fields(table, asked, values)
        key = find_column(table, asked.saved["by"]) if asked.needs_key else None
        for read in table.pieces([*values, *others.values()], key, texts=True):
            yield _rows(read(), table, values, others, asked)
        notices += table.notices


def _value_fields(table: Table, asked: Asked) -> list[Field]:
    """The table is also told what the model's data settled about them."""
    if asked.predictors is not None:
        columns = [_saved_column(table, it.column) or _refuse_absent(table, it.column) for it in asked.predictors]
        pairs = list(zip(columns, asked.predictors, strict=True))
        table.notations = {column.label: Notation(stated_unit=it.unit) for column, it in pairs}
        return [Field(column, "category" if it.is_category else "number") for column, it in pairs]
    column = _values_column(table, asked)
    table.notations = {column.label: Notation(stated_unit=asked.unit, zoned=asked.zoned)}
    return [Field(column, "number") if asked.origin is None else dated_field(table, column, table.columns)]


def _other_fields(table: Table, asked: Asked, values: list[Field]) -> dict[str, Field]:
    observed = _column(table, asked, "y") if asked.axis == "x" else None
    is_taken = observed in [field.column for field in values]
    others = {"observed": None if is_taken else observed, "given": _column(table, asked, "noise")}
    return {role: Field(column, "number") for role, column in others.items() if column}


def _saved_column(table: Table, label: str) -> Column | None:
    return column_named(table, label) or next((column for column in table.columns if column.label == label), None)


def _refuse_absent(table: Table, label: str, advice: str = "") -> NoReturn:
    message = f"There is no column {quoted(label)}, which the model was fitted on."
    raise AicfitError(message, describe_columns(table) + advice, table.name)


def _column(table: Table, asked: Asked, role: str) -> Column | None:
    """As the user names it, else as the model does."""
    if role in asked.named:
        return find_column(table, asked.named[role])
    return _saved_column(table, asked.saved[role]) if role in asked.saved else None


def _values_column(table: Table, asked: Asked) -> Column:
    """Failing its name, the only column of values that has no other role."""
    if found := _column(table, asked, asked.axis) or column_named(table, asked.axis):
        return found
    taken = _column(table, asked, "noise"), _column(table, asked, "by")
    rest = [column for column in holding_values(table, table.columns, least=1) if column not in taken]
    opposite = _column(table, asked, "y" if asked.axis == "x" else "x")
    saved = quoted(asked.saved[asked.axis])
    if len(rest) != 1 or (rest[0] == opposite and table.has_header):
        _refuse_absent(table, asked.saved[asked.axis], f" Choose one with {option(asked.axis)}.")
    if len(table.columns) > 1:
        table.note("column_assumed", f"took {quoted(rest[0].label)}, the only column of values, for {saved}.")
    return rest[0]


def _rows(piece: Piece, table: Table, fields: list[Field], others: dict[str, Field], asked: Asked) -> AskedRows:
    columns = finite_values(piece, [*fields, *others.values()], table).columns
    values = columns[: len(fields)]
    found = dict(zip(others, columns[len(fields) :], strict=True))
    for field, own in zip(fields, values, strict=True) if table.options.missing == "error" else ():
        refuse_any(np.isnan(own), piece, table, field.column, "The value is missing.", "Fill it in.", own)
    if (given := found.get("given")) is not None:
        refuse_any(given <= 0, piece, table, others["given"].column, "{:g} is not positive.", "Correct it.", given)
    label = fields[0].column.label if asked.predictors is None else ""
    repeated = asked.axis if label == asked.axis and asked.origin is None else ""
    return AskedRows(
        values=_joined(values, len(piece.lines), asked),
        observed=found.get("observed"),
        given=given,
        keys=piece.groups,
        kept=_kept(piece, table, repeated),
        column=label,
        repeated=repeated,
        levels=piece.levels,
    )


def _joined(values: list[Floats], rows: int, asked: Asked) -> Floats:
    if asked.predictors is not None:
        return np.reshape(values, (len(values), rows)).T
    return values[0] if asked.origin is None else (values[0] - asked.origin) / DAY


def _kept(piece: Piece, table: Table, repeated: str) -> list[tuple[str, list[str]]]:
    return [
        (column.label, cells)
        for column, cells in zip(table.columns, piece.texts, strict=False)
        if column.label != repeated and (column.name.strip() or column.kind != "empty")
    ]
