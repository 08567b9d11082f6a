"""Reads the table that a model is asked about. Every row is kept, with its other columns as text."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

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


class Asked(NamedTuple):
    """The columns to find, by role: x, y, noise and by."""

    axis: Literal["x", "y"]  # the one that is given
    named: dict[str, str]  # by the user
    saved: dict[str, str]  # as the model's data had them
    origin: float | None  # where the given values are dates
    zoned: bool | None  # whether the model's dates had offsets from UTC, if that is known
    unit: str  # of the given values in the model's data, if it had one
    needs_key: bool


class AskedRows(NamedTuple):
    values: Floats
    observed: Floats | None
    given: Floats | None
    keys: Keys | None
    kept: list[tuple[str, list[str]]]
    column: str  # that has the values
    repeated: str  # the column that is not kept, because the answer has it under the same name


def read_asked(source: Source, asked: Asked, options: Options, notices: list[Notice]) -> Iterator[AskedRows]:
    """The table's notices are added to `notices` at the end."""
    name = asked.named.get(asked.axis) or asked.saved[asked.axis]
    with open_table(source, options, Expected(1, [name.strip().lower()])) as table:
        fields = _fields(table, asked)
        key = find_column(table, asked.saved["by"]) if asked.needs_key else None
        table.notations = {fields["values"].column.label: Notation(stated_unit=asked.unit, zoned=asked.zoned)}
        for read in table.pieces(list(fields.values()), key, texts=True):
            yield _rows(read(), table, fields, asked)
        notices += table.notices


def _fields(table: Table, asked: Asked) -> dict[str, Field]:
    values = _values_column(table, asked)
    observed = _column(table, asked, "y") if asked.axis == "x" else None
    others = {"observed": None if observed == values else observed, "given": _column(table, asked, "noise")}
    return {
        "values": Field(values, "number") if asked.origin is None else dated_field(table, values, table.columns),
        **{role: Field(column, "number") for role, column in others.items() if column},
    }


def _column(table: Table, asked: Asked, role: str) -> Column | None:
    """As the user names it, else as the model does."""
    if role in asked.named:
        return find_column(table, asked.named[role])
    if (saved := asked.saved.get(role)) is None:
        return None
    return column_named(table, saved) or next((column for column in table.columns if column.label == saved), None)


def _values_column(table: Table, asked: Asked) -> Column:
    """Failing its name, the only column of values that has no other role."""
    if found := _column(table, asked, asked.axis) or column_named(table, asked.axis):
        return found
    taken = _column(table, asked, "noise"), _column(table, asked, "by")
    rest = [column for column in holding_values(table, table.columns, least=1) if column not in taken]
    opposite = _column(table, asked, "y" if asked.axis == "x" else "x")
    saved = quoted(asked.saved[asked.axis])
    if len(rest) != 1 or (rest[0] == opposite and table.has_header):
        hint = f"{describe_columns(table)} Choose one with {option(asked.axis)}."
        raise AicfitError(f"There is no column {saved}, which the model was fitted on.", hint, table.name)
    if len(table.columns) > 1:
        table.note("column_assumed", f"took {quoted(rest[0].label)}, the only column of values, for {saved}.")
    return rest[0]


def _rows(piece: Piece, table: Table, fields: dict[str, Field], asked: Asked) -> AskedRows:
    found = dict(zip(fields, finite_values(piece, list(fields.values()), table).columns, strict=True))
    values, given, column = found["values"], found.get("given"), fields["values"].column
    if table.options.missing == "error":
        refuse_any(np.isnan(values), piece, table, column, "The value is missing.", "Fill it in.", values)
    if given is not None:
        refuse_any(given <= 0, piece, table, fields["given"].column, "{:g} is not positive.", "Correct it.", given)
    repeated = asked.axis if column.label == asked.axis and asked.origin is None else ""
    return AskedRows(
        values=values if asked.origin is None else (values - asked.origin) / DAY,
        observed=found.get("observed"),
        given=given,
        keys=piece.keys,
        kept=_kept(piece, table, repeated),
        column=column.label,
        repeated=repeated,
    )


def _kept(piece: Piece, table: Table, repeated: str) -> list[tuple[str, list[str]]]:
    return [
        (column.label, cells)
        for column, cells in zip(table.columns, piece.texts, strict=False)
        if column.label != repeated and (column.name.strip() or column.kind != "empty")
    ]
