"""Why a cell cannot be read, and what to do about it."""

import re
from typing import NamedTuple

from aicfit.options import Options
from aicfit.read.table import Field
from aicfit.read.values.cells import NUMBER, OTHER_MARK, split_unit
from aicfit.read.values.dates import ISO
from aicfit.read.values.notation import Notation
from aicfit.wording import option, quoted


class Complaint(NamedTuple):
    message: str
    hint: str


def complaint(cell: str, field: Field, notation: Notation, options: Options) -> Complaint:
    if field.kind == "date":
        return _of_date(cell, notation, options)
    if field.column.kind == "duration":
        return Complaint(f"{quoted(cell)} is not a time.", "Write it like 26:14:16.")
    return _of_other_notation(cell, notation) or _of_no_number(cell, field, notation)


def _of_date(cell: str, notation: Notation, options: Options) -> Complaint:
    if options.date_format:
        given = option("date_format", options.date_format)
        return Complaint(f"{quoted(cell)} does not match {given}.", "Correct the cell or the format.")
    like = "the ISO dates" if notation.date_format == ISO else f"the form {notation.date_format}"
    hint = f"Correct the cell, or give {option('date_format')}."
    return Complaint(f"{quoted(cell)} does not match {like} of this column.", hint)


def _of_other_notation(cell: str, notation: Notation) -> Complaint | None:
    """For a number that is not written as the rest of its column is."""
    number, unit = split_unit(cell)
    mark = notation.decimal.mark
    if unit != notation.unit and NUMBER[mark].fullmatch(number):
        own = f"the unit {quoted(notation.unit)}" if notation.unit else "no unit"
        message = f"{quoted(cell)} differs from this column's other values, which have {own}."
        return Complaint(message, "Give them all one unit.")
    if NUMBER[OTHER_MARK[mark]].fullmatch(number):
        message = f"{quoted(cell)} goes against the decimal mark of this column, which is '{mark}'."
        return Complaint(message, f"Correct the cell, or name the mark with {option('decimal')}.")
    return None


def _of_no_number(cell: str, field: Field, notation: Notation) -> Complaint:
    if re.search(r"\d", cell) and not cell.startswith("#"):
        hint = f"Write it like -1234{notation.decimal.mark}5, with nothing else in the cell."
    elif field.column.kind == "text" and not field.is_predictor:
        hint = "Choose a column of numbers, or code it as numbers."
        return Complaint(f"This column holds text, such as {quoted(cell)}.", hint)
    else:
        hint = f"Correct it, or give {option('na', cell[:60])} if it means missing."
        if cell[:1].isalpha():
            hint += f" If the line is no part of the table, give {option('skip_rows')} or {option('last_line')}."
    if field.is_predictor:
        remedies = f"{option('category', field.label)} or {option('omit', field.label)}"
        hint += f" For a column that is not numbers, give {remedies}."
    return Complaint(f"{quoted(cell)} is not a number.", hint)
