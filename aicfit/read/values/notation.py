"""Settles how a column writes its numbers or dates, from the first block. What reads two ways is refused."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.errors import AicfitError
from aicfit.read.table import Column, Field, Table
from aicfit.read.values import dates
from aicfit.read.values.cells import NUMBER, OTHER_MARK, PADDING
from aicfit.wording import option, quoted


class Notation(NamedTuple):
    decimal: str = "."
    lone_groups: bool = False  # whether 1,234 (1.234 with decimal commas) is a thousand or an error
    date_format: str = ""  # for strptime; any time of day may follow a format for the day alone
    zoned: bool = False


class _Marks(NamedTuple):
    decimal: str  # the mark that most cells prove to be the decimal one, or ""
    thousands: bool  # whether the column has thousands separators, or values of a size that may need them
    unsettled: list[str]  # cells with a mark that proves nothing


def notation_of(table: Table, field: Field) -> Notation:
    return (_date_notation if field.kind == "date" else _number_notation)(table, field.column)


def _number_notation(table: Table, column: Column) -> Notation:
    if decimal := table.options.decimal:
        return Notation(decimal, lone_groups=True)
    if not column.cells:
        return Notation()
    own = _marks(column.cells)
    if (not own.decimal or (own.unsettled and not own.thousands)) and table.may_hold_commas():
        own = _marks(table.first_block(column))
    if own.decimal:
        return Notation(own.decimal, lone_groups=own.thousands)
    others = [other for other in table.columns if other.kind == "number" and other is not column]
    shown = {_marks(other.cells).decimal for other in others} - {""} if table.may_hold_commas() else set()
    if own.unsettled and not shown and table.may_hold_commas():
        shown = {_marks(table.first_block(other)).decimal for other in others} - {""}
    # Where commas separate cells, a quoted "1,2" is too easily a list to turn another column's points into thousands.
    disputed = len(shown) > 1 or ("," in shown and table.comma_separated)
    for cell in own.unsettled:
        # Several points and no comma is also what a spreadsheet in the wrong locale makes of a decimal number.
        if cell.count(".") > 1 or disputed or ("," in cell and not shown):
            raise AicfitError(
                f"Values like {quoted(cell)} can be read in two ways: the mark may group thousands or start decimals.",
                f"Name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')} "
                "(and check that a spreadsheet has not lost it).",
                f"{table.name}, column {quoted(column.label)}",
            )
    return Notation("," if shown == {","} else ".", lone_groups=bool(shown))


def _marks(cells: Sequence[str]) -> _Marks:
    proven, unsettled = {".": list[str](), ",": list[str]()}, []
    for cell in (cell.strip(PADDING) for cell in cells if "." in cell or "," in cell):
        readings = [decimal for decimal in ".," if NUMBER[decimal].fullmatch(cell)]
        if len(readings) == 2 or (readings == [","] and "," not in cell):
            unsettled.append(cell)
        elif readings:
            proven[readings[0]].append(cell)
    decimal = max(proven, key=lambda mark: len(proven[mark]))
    if not proven[decimal]:
        return _Marks("", False, unsettled)

    def whole_digits(cell: str) -> int:
        return sum(map(str.isdigit, cell.partition(decimal)[0]))

    # Beside 950.5, a 1,020 is a thousand. Beside 0.5 it is more likely a slip.
    longest = max(map(whole_digits, proven[decimal]))
    near = min((whole_digits(cell) for cell in unsettled if decimal not in cell), default=4) <= longest + 1
    return _Marks(decimal, near or any(OTHER_MARK[decimal] in cell for cell in proven[decimal]), unsettled)


def _date_notation(table: Table, column: Column) -> Notation:
    found = _dates_in(column.cells) or _dates_in(table.first_block(column))
    zoned = bool(dates.has_offsets(date[0] for date in found))
    if table.vocabulary.date_format or not found:
        return Notation(date_format=dates.day_part(table.vocabulary.date_format or dates.ISO), zoned=zoned)
    readings = _likeliest(dates.formats_like(found[0][1]), found)
    if len(readings) > 1:
        readings = _likeliest(readings, _dates_in(table.first_block(column)))
    if len(readings) > 1:
        raise AicfitError(
            f"The order of day, month and year in dates like {quoted(found[0][0])} can be read in more than one way.",
            f"Give {' or '.join(option('date_format', day) for day in readings)}.",
            f"{table.name}, column {quoted(column.label)}",
        )
    return Notation(date_format=readings[0], zoned=zoned)


def _dates_in(cells: Sequence[str]) -> list[re.Match[str]]:
    return [found for cell in cells if (found := dates.DATE.fullmatch(cell.strip(PADDING)))]


def _likeliest(formats: list[str], found: Sequence[re.Match[str]]) -> list[str]:
    """The formats that read the most days. One stray cell is then an error in its own place."""
    days = {date[1] for date in found} if len(formats) > 1 else set()
    unread = [sum(math.isnan(dates.parse(day, each)) for day in days) for each in formats]
    return [each for each, count in zip(formats, unread, strict=True) if count == min(unread)]
