"""Finds a table's columns by name or number, and describes them for messages."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from aicfit.errors import AicfitError
from aicfit.numerics.transform import IDENTITY, Transform
from aicfit.read.expressions import may_be_expression, parse_expression
from aicfit.read.table import Column, Table
from aicfit.read.values.cells import VALUE_KINDS
from aicfit.wording import listed, option, quoted

Name: TypeAlias = str | int

_ROW_NAMES = re.compile(r"|row\.?names|unnamed: ?0|__index_level_\d+__")


def find_column(table: Table, name: Name) -> Column:
    """A name comes before a number from 1."""
    if column := column_named(table, str(name)):
        return column
    if str(name).isdecimal() and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    raise no_such_column(table, str(name))


def find_expression(table: Table, name: Name, aliases: Mapping[str, Column] = {}) -> tuple[Column, Transform]:
    """A column of exactly that name comes first. `aliases` are further names, where no column has them."""
    if may_be_expression(name) and not column_named(table, str(name)):
        named = {column.name.strip() for column in table.columns}
        if found := parse_expression(str(name), [*named, *aliases]):
            used, transform = found
            return column_named(table, used) or aliases[used], transform
    return find_column(table, name), IDENTITY


def column_named(table: Table, name: str, among: Sequence[Column] | None = None) -> Column | None:
    """An exact match comes before one that differs in letter case or spaces."""
    columns = table.columns if among is None else among
    found = [it for it in columns if it.name == name] or [it for it in columns if folded(it.name) == folded(name)]
    if len(found) > 1:
        numbers = listed([column.position + 1 for column in found])
        raise AicfitError(f"Columns {numbers} share the name {quoted(name)}.", "Choose by number.", table.name)
    return found[0] if found else None


def holding_values(table: Table, columns: Sequence[Column], least: int = 0) -> list[Column]:
    """Those of numbers or dates, less any of row names.

    To make up `least`, an index of dates counts, or else durations and numbers with units do.
    """
    named = [column for column in columns if not holds_row_names(table, column)]
    plain = [column for column in named if column.kind in ("number", "date")]
    if len(plain) >= least:
        return plain
    with_index = [column for column in columns if column in plain or column.kind == "date"]
    return with_index if len(with_index) >= least else [column for column in named if column.kind in VALUE_KINDS]


def holds_row_names(table: Table, column: Column) -> bool:
    return table.has_header and bool(_ROW_NAMES.fullmatch(folded(column.name)))


def shortest_name(table: Table, column: Column) -> Name:
    """What a user can type to pick this column."""
    is_unique = sum(folded(other.name) == folded(column.name) for other in table.columns) == 1
    can_be_typed = column.name.strip() and column.name.isprintable()
    return column.label if is_unique and can_be_typed else column.position + 1


def describe_columns(table: Table) -> str:
    first, *others = table.columns or [Column(0, "", "empty")]
    if first.kind == "text" and 0 < len(first.cells) < len(others) / 2 and all(it.kind == "number" for it in others):
        return "Each series seems to run along a row. Transpose the table, so that each is a column."
    return f"The columns are {listed([_describe(column) for column in table.columns], 30)}."


def no_such_column(table: Table, name: str) -> AicfitError:
    hint = describe_columns(table)
    if table.separator and not all(column.name.isascii() for column in table.columns):
        hint += f" If those names look garbled, give {option('encoding')}."
    if not table.has_header:
        hint += f" No header was found; if the first row is one, give {option('header', True)}."
    return AicfitError(f"There is no column {quoted(name)}.", hint, table.name)


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _describe(column: Column) -> str:
    title = f"{column.position + 1} {quoted(column.label)}" if column.name.strip() else str(column.position + 1)
    if column.kind == "number":
        return title
    example = next((cell.strip() for cell in column.cells if cell.strip()), "")
    kind = f"text such as {quoted(example)}" if column.kind == "text" and example else column.kind
    return f"{title} ({kind})"
