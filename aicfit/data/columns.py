"""Decides which columns are x, y, the weights and the group key."""

import re
import shlex
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, NoReturn, TypeAlias

from aicfit.data.dates import CLOCK, has_offsets
from aicfit.data.table import Column, Expected, Field, Table
from aicfit.errors import AicfitError, listed, quoted
from aicfit.options import MAX_PREDICTORS

Name: TypeAlias = str | int

_ROW_NAMES = re.compile(r"|row\.?names|unnamed: ?0|__index_level_\d+__")


class Wanted(NamedTuple):
    """The columns as the user named them. What is left out is worked out."""

    command: str
    x: tuple[Name, ...] = ()
    y: Name | None = None
    noise: Name | None = None
    by: Name | None = None
    most_x: int = 1
    usual: tuple[str, str] = ("x", "y")  # the names to look for first

    @property
    def named(self) -> list[Name]:
        return [name for name in (*self.x, self.y, self.noise, self.by) if name is not None]

    @property
    def expected(self) -> Expected:
        return Expected(2, [str(name).strip().lower() for name in self.named if not str(name).isdigit()] or ["x", "y"])


class Roles(NamedTuple):
    x: tuple[Field, ...]
    y: Field
    noise: Field | None
    by: Column | None
    has_header: bool

    @property
    def fields(self) -> list[Field]:
        return [*self.x, self.y, *([self.noise] if self.noise else [])]

    @property
    def dated(self) -> bool:
        return self.x[0].kind == "date"


def assign_roles(table: Table, wanted: Wanted) -> Roles:
    y, noise, by = (None if name is None else find_column(table, name) for name in (wanted.y, wanted.noise, wanted.by))
    x = [find_column(table, name) for name in wanted.x]
    free = [column for column in table.columns if column not in (*x, y, noise, by)]
    x, y = _x_and_y(table, wanted, free, x, y) if wanted.most_x == 1 else _predictors(table, wanted, free, x, y)
    used = [*x, y]
    if twice := next((column for at, column in enumerate(used) if column in used[:at]), None):
        raise AicfitError(f"Column {quoted(twice.label)} is chosen twice.", "Name each column once.")
    dated = wanted.most_x == 1 and (x[0].kind == "date" or table.vocabulary.date_format is not None)
    for column in [y] if dated else used:
        if column.kind == "date":
            hint = "Dates can only be the x of a polynomial."
            raise AicfitError(f"Column {quoted(column.label)} holds dates.", hint, table.name)
    if dated and (clock := next((it for it in free if it.cells and re.fullmatch(CLOCK, it.cells[0].strip())), None)):
        table.note("time_not_used", f"x is {quoted(x[0].label)} alone. To use {quoted(clock.label)} too, join them.")
    x_fields = tuple(Field(column, "date" if dated else "number") for column in x)
    return Roles(x_fields, Field(y, "number"), noise and Field(noise, "number"), by, table.has_header)


def match_roles(table: Table, wanted: Wanted, first: Roles) -> Roles:
    """The columns of a further file that have the names of the first file's, or their places if there are no names."""
    if table.has_header != first.has_header:
        if not (wanted.x and wanted.y and all(str(name).isdigit() for name in wanted.named)):
            message = "Only some of the files have a header, so their columns cannot be matched by name."
            raise AicfitError(message, "Give the columns by number, as in -x 1 -y 2.", table.name)
        return assign_roles(table, wanted)

    def same(column: Column) -> Column:
        if not column.name.strip():
            return find_column(table, column.position + 1)
        if column.position < len(table.columns) and table.columns[column.position].name == column.name:
            return table.columns[column.position]
        return column_named(table, column.name) or _refuse_name(table, column.name)

    def same_field(field: Field) -> Field:
        column = same(field.column)
        if field.kind == "date" and {has_offsets(column.cells), has_offsets(field.column.cells)} == {True, False}:
            message = "Only some of the files give their times an offset from UTC, so they cannot be put on one axis."
            raise AicfitError(message, "Give all the times an offset, or none.", table.name)
        return field._replace(column=column)

    noise, by = first.noise and same_field(first.noise), first.by and same(first.by)
    return Roles(tuple(map(same_field, first.x)), same_field(first.y), noise, by, first.has_header)


def find_column(table: Table, name: Name) -> Column:
    if column := column_named(table, str(name)):
        return column
    if str(name).isdecimal() and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    return _refuse_name(table, str(name))


def column_named(table: Table, name: str, among: Sequence[Column] | None = None) -> Column | None:
    columns = table.columns if among is None else among
    found = [it for it in columns if it.name == name] or [it for it in columns if _folded(it.name) == _folded(name)]
    if len(found) > 1:
        numbers = listed([column.position + 1 for column in found])
        raise AicfitError(f"Columns {numbers} share the name {quoted(name)}.", "Choose by number.", table.name)
    return found[0] if found else None


def holding_values(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Those of numbers or dates, less any column of row names."""
    valued = [column for column in columns if column.kind in ("number", "date")]
    return [column for column in valued if not (table.has_header and _ROW_NAMES.fullmatch(_folded(column.name)))]


def describe_columns(table: Table) -> str:
    def describe(column: Column) -> str:
        name = f" {quoted(column.label)}" if column.name.strip() else ""
        example = next((cell.strip() for cell in column.cells if cell.strip()), "")
        kind = f"text such as {quoted(example)}" if column.kind == "text" and example else column.kind
        return f"{column.position + 1}{name}" + ("" if column.kind == "number" else f" ({kind})")

    return f"The columns are {listed([describe(column) for column in table.columns], 30)}."


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _refuse_name(table: Table, name: str) -> NoReturn:
    header = "" if table.has_header else " No header was found; if the first row is one, give --header."
    raise AicfitError(f"There is no column {quoted(name)}.", describe_columns(table) + header, table.name)


def _x_and_y(
    table: Table, wanted: Wanted, free: list[Column], given: list[Column], y: Column | None
) -> tuple[list[Column], Column]:
    x = given[0] if given else None
    for x_name, y_name in dict.fromkeys([wanted.usual, ("x", "y")]):
        named_x, named_y = x or column_named(table, x_name, free), y or column_named(table, y_name, free)
        if named_x and named_y:
            return [named_x], named_y
    valued = holding_values(table, free)
    valued.sort(key=lambda column: (column.kind != "date", column is not named_x, column is named_y))
    x, y = x or (valued.pop(0) if valued else None), y or (valued.pop() if len(valued) == 1 else None)
    if x and y and not valued:
        return [x], y
    y = y or next((column for column in valued if column.kind == "number"), None)
    if not (x and y):
        besides = listed([quoted(str(name)) for name in (wanted.noise, wanted.by) if name is not None])
        message = f"Two columns of numbers are needed{f' besides {besides}' if besides else ''}."
        hint = " Other dates and times need --date-format, and a table further down needs --skip-rows." * (not besides)
        raise AicfitError(message, describe_columns(table) + hint, table.name)
    example = _example(table, wanted, f"-x {_spelled(table, x)} -y {_spelled(table, y)}")
    raise AicfitError("It is not clear which columns are x and y.", example, table.name)


def _predictors(
    table: Table, wanted: Wanted, free: list[Column], x: list[Column], y: Column | None
) -> tuple[list[Column], Column]:
    y = y or column_named(table, "y", free)
    numeric = [column for column in holding_values(table, free) if column.kind == "number" and column is not y]
    if not (x or numeric):
        raise AicfitError("There is no column of numbers to predict from.", describe_columns(table), table.name)
    if not y:
        example = _example(table, wanted, f"-y {_spelled(table, (numeric or x)[-1])}")
        raise AicfitError("It is not clear which column is y.", example, table.name)
    if len(x or numeric) > wanted.most_x:
        limit = f"{wanted.most_x:,}" + ("" if wanted.most_x == MAX_PREDICTORS else " for --search all")
        raise AicfitError(f"There are {len(x or numeric):,} predictors, and the limit is {limit}.", "Choose with -x.")
    if x:
        return x, y
    for column in numeric:
        if column.name.strip():
            column_named(table, column.name)
    if unused := [quoted(column.label) for column in free if column not in (y, *numeric) and column.name.strip()]:
        table.note("columns_left_out", f"left out {listed(unused)}: not numbers, or row names.")
    return numeric, y


def _example(table: Table, wanted: Wanted, options: str) -> str:
    path = "-" if table.name == "standard input" else shlex.quote(table.name.partition(" (sheet ")[0])
    command = options if table.name == "the data" else f"aicfit {wanted.command} {path} {options}"
    return f"{describe_columns(table)} Choose them, for example: {command}"


def _spelled(table: Table, column: Column) -> str:
    unique = sum(_folded(other.name) == _folded(column.name) for other in table.columns) == 1
    usable = unique and column.name.strip() and column.name.isprintable()
    return shlex.quote(column.label) if usable else str(column.position + 1)
