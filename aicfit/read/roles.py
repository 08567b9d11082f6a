"""Decides which columns are x, y, the weights and the group key."""

import shlex
from typing import NamedTuple

from aicfit.errors import AicfitError
from aicfit.options import MAX_PREDICTORS
from aicfit.read.columns import (
    Name,
    column_named,
    describe_columns,
    find_column,
    holding_values,
    no_such_column,
    shortest_name,
)
from aicfit.read.table import Column, Expected, Field, Table
from aicfit.read.values.dates import DAY, duration
from aicfit.wording import listed, names_flags, option, options, quoted

KEY_JOINER = " / "


class Wanted(NamedTuple):
    """The columns as the user named them. What is left out is worked out."""

    command: str
    x: tuple[Name, ...] = ()
    y: Name | None = None
    given: Name | None = None  # the weights or sigmas
    by: Name | None = None
    most_predictors: int = 1
    usual: tuple[str, str] = ("x", "y")  # the names to look for first
    more_y: tuple[Name, ...] = ()  # each y is then a group
    needs_zero: str = ""  # an option that needs x to have a true zero, if one is given

    @property
    def named(self) -> list[Name]:
        return [name for name in (*self.x, self.y, *self.more_y, self.given, self.by) if name is not None]

    @property
    def expected(self) -> Expected:
        names = [str(name).strip().lower() for name in self.named]
        return Expected(2, names or ["x", "y"])


class Roles(NamedTuple):
    x: tuple[Field, ...]
    y: Field
    given: Field | None
    by: Column | None
    has_header: bool
    more_y: tuple[Field, ...] = ()

    @property
    def fields(self) -> list[Field]:
        return [*self.x, self.y, *self.more_y, *filter(None, [self.given])]

    @property
    def y_labels(self) -> list[str]:
        return [field.column.label for field in (self.y, *self.more_y)]

    @property
    def grouping(self) -> str | None:
        """What the groups are told apart by."""
        labels = [self.by.label] if self.by else []
        return KEY_JOINER.join([*labels, "column"] if self.more_y else labels) or None

    @property
    def dated(self) -> bool:
        return self.x[0].kind == "date"


def assign_roles(table: Table, wanted: Wanted) -> Roles:
    y, given, by = (_found(table, name) for name in (wanted.y, wanted.given, wanted.by))
    x = [find_column(table, name) for name in wanted.x]
    more_y = [find_column(table, name) for name in wanted.more_y]
    free = [column for column in table.columns if column not in (*x, y, *more_y, given, by)]
    x_fields, y = _predictor_fields(table, wanted, free, x, y)
    _refuse_repeats([*(field.column for field in x_fields), y, *more_y])
    return Roles(
        x=tuple(x_fields),
        y=_numbers(table, y),
        given=given and _numbers(table, given),
        by=by,
        has_header=table.has_header,
        more_y=tuple(_numbers(table, column) for column in more_y),
    )


def _found(table: Table, name: Name | None) -> Column | None:
    return None if name is None else find_column(table, name)


def _predictor_fields(
    table: Table, wanted: Wanted, free: list[Column], x: list[Column], y: Column | None
) -> tuple[list[Field], Column]:
    """And y, since one settles the other."""
    if wanted.most_predictors > 1:
        x, y = _predictors_and_y(table, wanted, free, x, y)
        return [_numbers(table, column) for column in x], y
    x_column, y = _x_and_y(table, wanted, free, x[0] if x else None, y)
    return [_axis(table, wanted, x_column, [column for column in free if column is not y])], y


def match_roles(table: Table, wanted: Wanted, first: Roles) -> Roles:
    """The columns of a further file that have the names of the first file's, or their places if there are no names."""
    if table.has_header != first.has_header:
        if not (wanted.x and wanted.y and all(str(name).isdigit() for name in wanted.named)):
            message = "Only some of the files have a header, so their columns cannot be matched by name."
            raise AicfitError(message, f"Give the columns by number, as in {options(('x', 1), ('y', 2))}.", table.name)
        return assign_roles(table, wanted)
    return Roles(
        x=tuple(_same_field(table, field) for field in first.x),
        y=_same_field(table, first.y),
        given=first.given and _same_field(table, first.given),
        by=first.by and _same_column(table, first.by),
        has_header=first.has_header,
        more_y=tuple(_same_field(table, field) for field in first.more_y),
    )


def _same_column(table: Table, column: Column) -> Column:
    if not column.name.strip():
        return find_column(table, column.position + 1)
    if column.position < len(table.columns) and table.columns[column.position].name == column.name:
        return table.columns[column.position]
    if found := column_named(table, column.name):
        return found
    raise no_such_column(table, column.name)


def _same_field(table: Table, field: Field) -> Field:
    return Field(_same_column(table, field.column), field.kind, field.clock and _same_column(table, field.clock))


def _axis(table: Table, wanted: Wanted, column: Column, free: list[Column]) -> Field:
    if column.kind != "date" and table.vocabulary.date_format is None:
        return Field(column, "number")
    if wanted.needs_zero:
        reason = "Dates have no true zero: x = 0 is merely the earliest one."
        raise AicfitError(f"{wanted.needs_zero} cannot be used with dates.", reason)
    return dated_field(table, column, free)


def dated_field(table: Table, column: Column, free: list[Column]) -> Field:
    """A time of day in the next column joins a date that has none."""
    clock = next((it for it in free if it.position == column.position + 1 and it.kind == "duration"), None)
    has_time = column.has_time or any(":" in cell for cell in column.cells)
    if has_time or not clock or not _is_time_of_day(clock):
        return Field(column, "date")
    table.note("time_joined", f"x is {quoted(column.label)} with the time of day in {quoted(clock.label)}.")
    return Field(column, "date", clock)


def _is_time_of_day(column: Column) -> bool:
    return bool(column.cells or column.has_time) and not any(duration(cell) * 1e6 > DAY for cell in column.cells)


def _numbers(table: Table, column: Column) -> Field:
    if column.kind == "date":
        hint = "Dates can only be the x of a polynomial."
        raise AicfitError(f"Column {quoted(column.label)} holds dates.", hint, table.name)
    return Field(column, "number")


def _refuse_repeats(used: list[Column]) -> None:
    seen = set()
    for column in used:
        if column.position in seen:
            raise AicfitError(f"Column {quoted(column.label)} is chosen twice.", "Name each column once.")
        seen.add(column.position)


def _x_and_y(
    table: Table, wanted: Wanted, free: list[Column], x: Column | None, y: Column | None
) -> tuple[Column, Column]:
    """Those with the usual names, or else the only columns of values that are left."""
    for x_name, y_name in dict.fromkeys([wanted.usual, ("x", "y")]):
        named_x = x or column_named(table, x_name, free)
        named_y = y or column_named(table, y_name, free)
        if named_x and named_y:
            return named_x, named_y
    unfilled = [x, y].count(None)
    valued = holding_values(table, free, least=unfilled)
    likeliest_x_first = sorted(valued, key=lambda column: (column.kind != "date", column is named_y))
    if len(likeliest_x_first) != unfilled:
        raise _unclear_x_and_y(table, wanted, likeliest_x_first, x, y)
    return x or likeliest_x_first[0], y or likeliest_x_first[-1]


def _unclear_x_and_y(
    table: Table, wanted: Wanted, valued: list[Column], x: Column | None, y: Column | None
) -> AicfitError:
    y = y or column_named(table, "y", valued)
    x = x or next((column for column in valued if column is not y), None)
    y = y or next((column for column in valued if column.kind != "date" and column is not x), None)
    if not (x and y):
        return _too_few_columns(table, wanted)
    return AicfitError("It is not clear which columns are x and y.", _example(table, wanted, x=x, y=y), table.name)


def _too_few_columns(table: Table, wanted: Wanted) -> AicfitError:
    if besides := [quoted(str(name)) for name in (wanted.given, wanted.by) if name is not None]:
        message = f"Two columns of numbers are needed besides {listed(besides)}."
        return AicfitError(message, describe_columns(table), table.name)
    hint = f"Other dates and times need {option('date_format')}, and a table further down needs {option('skip_rows')}."
    return AicfitError("Two columns of numbers are needed.", f"{describe_columns(table)} {hint}", table.name)


def _predictors_and_y(
    table: Table, wanted: Wanted, free: list[Column], x: list[Column], y: Column | None
) -> tuple[list[Column], Column]:
    y = y or column_named(table, "y", free)
    others = [column for column in free if column is not y]
    predictors = x or _all_numbers(table, others)
    if not y:
        example = _example(table, wanted, y=(holding_values(table, others) or x)[-1])
        raise AicfitError("It is not clear which column is y.", example, table.name)
    if len(predictors) > wanted.most_predictors:
        search = "" if wanted.most_predictors == MAX_PREDICTORS else f" for {option('search', 'all')}"
        message = f"There are {len(predictors):,} predictors, and the limit is {wanted.most_predictors:,}{search}."
        raise AicfitError(message, f"Choose with {option('x')}.")
    return predictors, y


def _all_numbers(table: Table, columns: list[Column]) -> list[Column]:
    numeric = [column for column in holding_values(table, columns) if column.kind == "number"]
    if not numeric:
        raise AicfitError("There is no column of numbers to predict from.", describe_columns(table), table.name)
    for column in numeric:
        if column.name.strip():
            column_named(table, column.name)  # refuses a name that two columns share
    if unused := [quoted(column.label) for column in columns if column not in numeric and column.name.strip()]:
        table.note("columns_left_out", f"left out {listed(unused)}: not numbers, or row names.")
    return numeric


def _example(table: Table, wanted: Wanted, **choices: Column) -> str:
    example = options(*((role, shortest_name(table, column)) for role, column in choices.items()))
    if names_flags():
        path = "-" if table.name == "standard input" else shlex.quote(table.name.partition(" (sheet ")[0])
        example = f"aicfit {wanted.command} {path} {example}"
    columns = describe_columns(table)
    return f"{columns} Choose them, for example: {example}" if columns.startswith("The columns") else columns
