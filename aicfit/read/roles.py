"""Decides which columns are x, y, the weights and the group key."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.errors import AicfitError, require
from aicfit.numerics.transform import IDENTITY, PLAIN, Scales, Transform
from aicfit.read.columns import (
    Name,
    column_named,
    describe_columns,
    find_column,
    find_expression,
    folded,
    holding_values,
    no_such_column,
    shortest_name,
)
from aicfit.read.expressions import may_be_expression, parse_expression
from aicfit.read.table import Column, Expected, Field, Table
from aicfit.read.values.dates import DAY, duration
from aicfit.read.values.notation import refuse_separate_halves
from aicfit.wording import listed, names_flags, option, options, quoted

KEY_JOINER = " / "


class Wanted(NamedTuple):
    """The columns as the user named them. What is left out is worked out."""

    command: str
    x: tuple[Name, ...] = ()
    y: Name | None = None
    given: Name | None = None  # the weights or sigmas
    by: Name | None = None
    usual: tuple[str, str] = ("x", "y")  # the names to look for first
    more_y: tuple[Name, ...] = ()  # each y is then a group
    scales: Scales = PLAIN  # to follow any expressions
    usual_scales: Scales = PLAIN  # where neither is given
    sigma_is_known: bool = False
    needs_zero: str = ""  # an option that needs x to have a true zero, if one is given

    @property
    def has_one_x(self) -> bool:
        return self.command != "variables"

    @property
    def y_names(self) -> list[Name]:
        return [] if self.y is None else [self.y, *self.more_y]

    @property
    def named(self) -> list[Name]:
        return [name for name in (*self.x, self.y, *self.more_y, self.given, self.by) if name is not None]

    @property
    def expected(self) -> Expected:
        rule = self.given if may_be_expression(self.given) else None  # such as 1/y, which names no column
        names = [str(name).strip().lower() for name in self.named if name is not rule]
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
    def scales(self) -> Scales:
        return Scales(IDENTITY if self.x[0].is_predictor else self.x[0].transform, self.y.transform)

    @property
    def dated(self) -> bool:
        return self.x[0].kind == "date"


def assign_roles(table: Table, wanted: Wanted) -> Roles:
    y_columns, y_transforms = _expressions(table, wanted.y_names)
    by = None if wanted.by is None else find_column(table, wanted.by)
    taken = [*y_columns, by, _own_column(table, wanted.given)]
    free = [column for column in table.columns if column not in taken]
    find_x_and_y = _of_curve if wanted.has_one_x else _of_regression
    x, y = find_x_and_y(table, wanted, free, y_columns[0] if y_columns else None)
    ys = [_numbers(table, column) for column in [y, *y_columns[1:]]]
    ys = _transformed(ys, y_transforms, wanted.scales.y, wanted.usual_scales.y)
    _refuse_repeats(x, ys)
    given = None if wanted.given is None else _given(table, wanted.given, x, ys)
    return Roles(tuple(x), ys[0], given, by, has_header=table.has_header, more_y=tuple(ys[1:]))


def _expressions(table: Table, names: Sequence[Name]) -> tuple[list[Column], list[Transform]]:
    found = [find_expression(table, name) for name in names]
    return [column for column, _ in found], [transform for _, transform in found]


def _transformed(fields: list[Field], own: list[Transform], further: Transform, usual: Transform) -> list[Field]:
    transforms = [transform.then(further) or usual for transform in own or [IDENTITY] * len(fields)]
    for field, transform in zip(fields, transforms, strict=True):
        require(not transform or field.kind != "date", f"{quoted(field.label)} holds dates, which take no expression.")
    return [field._replace(transform=transform) for field, transform in zip(fields, transforms, strict=True)]


def _own_column(table: Table, given: Name | None) -> Column | None:
    """That of the weights or sigmas, unless they may be worked out from x or y."""
    if given is None:
        return None
    if not may_be_expression(given) or column_named(table, str(given)):
        return find_column(table, given)
    others = holding_values(table, table.columns)
    found = parse_expression(str(given), [it.name.strip() for it in others if folded(it.name) not in ("x", "y")])
    return column_named(table, found[0]) if found and len(others) > 2 else None


def _given(table: Table, name: Name, x: list[Field], ys: list[Field]) -> Field:
    aliases = {"y": ys[0].column} | ({} if x[0].is_predictor else {"x": x[0].column})
    column, transform = find_expression(table, name, aliases)
    require(len(ys) == 1 or column not in [y.column for y in ys], "With several y, the weights cannot depend on y.")
    return _numbers(table, column)._replace(transform=transform)


def _of_curve(table: Table, wanted: Wanted, free: list[Column], y: Column | None) -> tuple[list[Field], Column]:
    """x and y, since one settles the other."""
    columns, transforms = _expressions(table, wanted.x)
    free = [column for column in free if column not in columns]
    x, y = _x_and_y(table, wanted, free, columns[0] if columns else None, y)
    axis = _axis(table, wanted, x, [column for column in free if column is not y])
    return _transformed([axis], transforms, wanted.scales.x, wanted.usual_scales.x), y


def _of_regression(table: Table, wanted: Wanted, free: list[Column], y: Column | None) -> tuple[list[Field], Column]:
    from aicfit.read.predictors import predictor_fields

    named = _expressions(table, wanted.x)[0]
    y = y or column_named(table, "y", [column for column in free if column not in named])
    if not y:
        numbers = [column for column in holding_values(table, free) if column not in named]
        hint = _example(table, wanted, y=numbers[-1]) if numbers else describe_columns(table)
        raise AicfitError("It is not clear which column is y.", hint, table.name)
    return predictor_fields(table, wanted.x, [column for column in free if column is not y]), y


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
    return field._replace(
        column=_same_column(table, field.column), clock=field.clock and _same_column(table, field.clock)
    )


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
    refuse_separate_halves(table, clock)
    table.note("time_joined", f"x is {quoted(column.label)} with the time of day in {quoted(clock.label)}.")
    return Field(column, "date", clock)


def _is_time_of_day(column: Column) -> bool:
    return bool(column.cells or column.has_time) and not any(duration(cell) * 1e6 > DAY for cell in column.cells)


def _numbers(table: Table, column: Column) -> Field:
    if column.kind == "date":
        hint = "Dates can only be the x of a polynomial."
        raise AicfitError(f"Column {quoted(column.label)} holds dates.", hint, table.name)
    return Field(column, "number")


def _refuse_repeats(x: list[Field], ys: list[Field]) -> None:
    """A column may give several predictors, such as t and t^2."""
    require(len({y.transform for y in ys}) == 1, "Several y must all be on one scale.", "Fit them one at a time.")
    seen = set()
    for field in (*x, *ys):
        if field.label in seen and sum(it.column.position == field.column.position for it in (*x, *ys)) > 1:
            raise AicfitError(f"Column {quoted(field.label)} is chosen twice.", "Name each column once.")
        seen.add(field.label)
    for y in ys:
        is_apart = all(field.column.position != y.column.position for field in x)
        require(is_apart, f"Column {quoted(y.column.label)} is chosen twice.", "Name each column once.")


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
    others = [column for column in valued if column not in (x, y)]
    x = x or next(iter(others), None)
    y = y or next((column for column in others if column.kind != "date" and column is not x), None)
    if not (x and y):
        return _too_few_columns(table, wanted)
    return AicfitError("It is not clear which columns are x and y.", _example(table, wanted, x=x, y=y), table.name)


def _too_few_columns(table: Table, wanted: Wanted) -> AicfitError:
    if besides := [quoted(str(name)) for name in (wanted.given, wanted.by) if name is not None]:
        message = f"Two columns of numbers are needed besides {listed(besides)}."
        return AicfitError(message, describe_columns(table), table.name)
    hint = f"Other dates and times need {option('date_format')}, and a table further down needs {option('skip_rows')}."
    if any(column.kind == "empty" and column.name.strip() for column in table.columns):
        hint = "Fill in the empty one. Formulas have no values until a spreadsheet has saved them."
    return AicfitError("Two columns of numbers are needed.", f"{describe_columns(table)} {hint}", table.name)


def _example(table: Table, wanted: Wanted, **choices: Column) -> str:
    example = options(*((role, shortest_name(table, column)) for role, column in choices.items()))
    if names_flags():
        path = "-" if table.name == "standard input" else shlex.quote(table.name.partition(" (sheet ")[0])
        example = f"aicfit {wanted.command} {path} {example}"
    columns = describe_columns(table)
    return f"{columns} Choose them, for example: {example}" if columns.startswith("The columns") else columns
