"""Decides which columns a regression may use, and which of them are categories."""

import re
from collections.abc import Sequence

from aicfit.errors import AicfitError, require
from aicfit.options import MAX_LEVELS, MAX_PREDICTORS
from aicfit.read.columns import (
    Name,
    column_named,
    describe_columns,
    find_column,
    find_expression,
    holds_row_names,
)
from aicfit.read.levels import missing_levels
from aicfit.read.table import SAMPLED_ROWS, Column, Field, Table
from aicfit.read.values.cells import NUMBER, split_unit
from aicfit.read.values.words import MISSING
from aicfit.wording import listed, option, quoted

TOO_MANY_LEVELS = f"over {MAX_LEVELS} levels"
IDENTIFIER = "an identifier"


def predictor_fields(table: Table, named: Sequence[Name], free: Sequence[Column]) -> list[Field]:
    """Those that are named, or else all the free columns that can serve. Any that must be kept are added."""
    options = table.options
    categories = [find_column(table, name) for name in options.category]
    omitted = [_field(table, name, categories) for name in options.omit]
    kept = [_field(table, name, categories)._replace(is_kept=True) for name in options.keep]
    for field in kept:
        require(field.label not in _labels(omitted), f"{quoted(field.label)} is both kept and omitted.", "Choose one.")
    if named:
        fields = [_field(table, name, categories) for name in named]
    else:
        fields = _usable(table, free, categories, wanted=[*kept, *omitted])
    fields = _with_kept(fields, kept)
    _require_among(fields, omitted, categories)
    return _within_limits(table, [field for field in fields if field.label not in _labels(omitted)])


def left_out_words(reasons: dict[str, str]) -> str:
    """From each column's reason."""
    return listed([f"{quoted(label)} ({reason})" for label, reason in reasons.items()])


def _field(table: Table, name: Name, categories: Sequence[Column]) -> Field:
    column, transform = find_expression(table, name)
    field = _plain_field(column, categories)
    if transform and column in categories:
        raise AicfitError(f"{quoted(column.label)} is a category, which takes no expression.", "Give its name alone.")
    return field._replace(kind="number", transform=transform) if transform else field


def _plain_field(column: Column, categories: Sequence[Column]) -> Field:
    is_category = column in categories or column.is_category or _holds_labels(column)
    return Field(column, "category" if is_category else "number", is_predictor=True)


def _holds_labels(column: Column) -> bool:
    cells = {cell.strip() for cell in column.cells} - set(MISSING)
    if column.kind == "quantity":  # labels such as 1A and 2B look like numbers with units
        return len({split_unit(cell)[1] for cell in cells}) > 1 or all(re.fullmatch(r"\d[A-Z]", it) for it in cells)
    # Numbers among which a placeholder is common are still numbers, and reading them asks what it means.
    numbers = sum(bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell)) for cell in cells)
    return column.kind == "text" and not (numbers > 5 and numbers > 2 * (len(cells) - numbers))


def _with_kept(fields: list[Field], kept: list[Field]) -> list[Field]:
    """Each in its own place, or else at the end."""
    by_label = {field.label: field for field in kept}
    return [by_label.pop(field.label, field) for field in fields] + list(by_label.values())


def _usable(table: Table, free: Sequence[Column], categories: Sequence[Column], wanted: list[Field]) -> list[Field]:
    """A notice names the others. The `wanted` ones are the user's to decide."""
    fields, reasons = [], {}
    for field in (_plain_field(column, categories) for column in free):
        column = field.column
        reason = "" if field.label in _labels(wanted) else _why_unusable(table, field, column in categories)
        hint = f"Leave it out of {option('category')}, or give {option('omit', column.label)}."
        require(
            not reason or column not in categories, f"{quoted(column.label)} cannot be a category ({reason}).", hint
        )
        if not reason:
            fields.append(field)
        elif column.name.strip():
            reasons[column.label] = reason
    for field in fields:
        if field.column.name.strip():
            column_named(table, field.column.name)  # refuses a name that two columns share
    if reasons:
        table.note("columns_left_out", f"left out {left_out_words(reasons)}.")
    return fields


def _why_unusable(table: Table, field: Field, is_asked_for: bool) -> str:
    column = field.column
    if not is_asked_for and holds_row_names(table, column):
        return "row names"
    if field.kind == "number":
        return {"date": "dates", "duration": "times", "empty": "empty"}.get(column.kind, "")
    return _why_no_category(column, missing_levels(table.options), is_asked_for)


def _why_no_category(column: Column, missing: set[str], is_asked_for: bool) -> str:
    cells = [cell.strip() for cell in column.cells[:SAMPLED_ROWS]]
    filled = [cell for cell in cells if cell not in missing]
    if len(set(filled)) > MAX_LEVELS:
        return IDENTIFIER if len(set(filled)) == len(filled) else TOO_MANY_LEVELS
    # Such as a column of remarks, for which most rows would be dropped.
    return "text that is mostly blank" if 2 * len(filled) < len(cells) and not is_asked_for else ""


def _require_among(fields: list[Field], omitted: list[Field], categories: Sequence[Column]) -> None:
    for field in omitted:
        require(field.label in _labels(fields), f"{quoted(field.label)} is no predictor, so it cannot be omitted.")
    for column in categories:
        message = f"{quoted(column.label)} is no predictor, so it cannot be a category."
        require(column in [field.column for field in fields], message, f"Add it with {option('x')}.")


def _within_limits(table: Table, fields: list[Field]) -> list[Field]:
    if not fields:
        raise AicfitError("There is no column to predict from.", describe_columns(table), table.name)
    for column in (field.column for field in fields if field.kind == "number" and field.column.kind == "date"):
        hint = f"Use it with {option('category')}, or convert it to numbers."
        raise AicfitError(f"Column {quoted(column.label)} holds dates.", hint, table.name)
    message = f"There are {len(fields):,} predictors, and the limit is {MAX_PREDICTORS:,}."
    require(len(fields) <= MAX_PREDICTORS, message, f"Choose with {option('x')}.")
    return fields


def _labels(fields: Sequence[Field]) -> list[str]:
    return [field.label for field in fields]
