"""Settles how a column writes its numbers or dates, from the first block. What reads two ways is refused."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from aicfit.data.cells import DATE, NUMBER, OTHER_MARK, PADDING, parses_as_date
from aicfit.data.table import Column, Field, Table
from aicfit.errors import AicfitError, quoted

ISO = "ISO8601"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %I:%M%p", " %I:%M:%S%p")


class Style(NamedTuple):
    decimal: str = "."
    lone_groups: bool = True  # whether 1,234 (1.234 with decimal commas) is a thousand or an error
    date_formats: tuple[str, ...] = ()
    zoned: bool = False


class _Marks(NamedTuple):
    decimal: str  # the mark that most cells prove to be the decimal one, or ""
    both: bool  # whether a cell has thousands and decimals
    unsettled: list[str]  # cells with a mark that proves nothing


def style_of(table: Table, field: Field) -> Style:
    return (_date_style if field.kind == "date" else _number_style)(table, field.column)


def _number_style(table: Table, column: Column) -> Style:
    if decimal := table.reading.get("decimal"):
        return Style(decimal)
    if not column.cells:
        return Style()
    own = _marks(column.cells)
    if (not own.decimal or (own.unsettled and not own.both)) and table.may_hold_commas():
        own = _marks(table.first_block(column))
    if own.decimal:
        return Style(own.decimal, lone_groups=own.both)
    others = [other for other in table.columns if other.kind == "number" and other is not column]
    shown = {_marks(other.cells).decimal for other in others} - {""} if table.may_hold_commas() else set()
    if own.unsettled and not shown and table.may_hold_commas():
        shown = {_marks(table.first_block(other)).decimal for other in others} - {""}
    for cell in own.unsettled:
        # Several points and no comma is also what a spreadsheet in the wrong locale makes of a decimal number.
        if cell.count(".") > 1 or len(shown) > 1 or ("," in cell and not shown):
            raise AicfitError(
                f"Values like {quoted(cell)} can be read in two ways: the mark may group thousands or start decimals.",
                "Name the decimal mark with --decimal . or --decimal , (and check that a spreadsheet has not lost it).",
                f"{table.name}, column {quoted(column.label)}",
            )
    return Style("," if shown == {","} else ".", lone_groups=bool(shown) or not own.unsettled)


def _marks(cells: Sequence[str]) -> _Marks:
    votes, both, unsettled = {".": 0, ",": 0}, False, []
    for cell in (cell.strip(PADDING) for cell in cells if "." in cell or "," in cell):
        readings = [decimal for decimal in ".," if NUMBER[decimal].fullmatch(cell)]
        if len(readings) == 2 or (readings == [","] and "," not in cell):
            unsettled.append(cell)
        elif readings:
            votes[readings[0]] += 1
            both |= OTHER_MARK[readings[0]] in cell
    return _Marks(max(votes, key=votes.__getitem__) if any(votes.values()) else "", both, unsettled)


def _date_style(table: Table, column: Column) -> Style:
    if table.vocabulary.date_format:
        return Style(date_formats=(table.vocabulary.date_format,))
    dates = _dates_in(column.cells) or _dates_in(table.first_block(column))
    if not dates or re.fullmatch(r"\d{4}-\d\d-\d\d", dates[0][1]):
        return Style(date_formats=(ISO,), zoned=bool(dates and dates[0][2]))
    first = dates[0]
    readings = _likeliest(_day_formats(first[1]), dates)
    if len(readings) > 1:
        readings = _likeliest(readings, _dates_in(table.first_block(column)))
    if len(readings) > 1:
        raise AicfitError(
            f"The order of day, month and year in dates like {quoted(first[0])} can be read in more than one way.",
            f"Give {' or '.join(f'--date-format {day!r}' for day in readings)}.",
            f"{table.name}, column {quoted(column.label)}",
        )
    return Style(date_formats=tuple(readings), zoned=bool(first[2]))


def with_variants(date_format: str, zoned: bool) -> list[str]:
    """A format for the day alone also covers its times of day, and full month names."""
    if date_format == ISO or "%H" in date_format or "%I" in date_format:
        return [date_format]
    days = dict.fromkeys([date_format, date_format.replace("%b", "%B")])
    return [day + clock + ("%z" if zoned else "") for day, clock in product(days, _CLOCKS)]


def _dates_in(cells: Sequence[str]) -> list[re.Match[str]]:
    return [found for cell in cells if (found := DATE.fullmatch(cell.strip(PADDING)))]


def _day_formats(day: str) -> list[str]:
    """Every order of day, month and year that is in use with this date's pattern."""
    parts = re.findall(r"\d+|[A-Za-z]+", day)
    year = "Y" if any(len(part) == 4 and part.isdigit() for part in parts) else "y"
    if parts[0].isalpha():
        orders = ["bd" + year] if len(parts) == 3 else ["bY"] if year == "Y" else ["by", "bd"]
    elif parts[1].isalpha():
        orders = ["db" + year]
    elif len(parts[0]) == 4:
        orders = ["Ymd"[: len(parts)]]
    else:
        orders = ["dm" + year, "md" + year, *(["ymd"] if year == "y" and "." not in day else [])]
    template = re.sub(r"\d+|[A-Za-z]+", "%{}", day)
    return [template.format(*order) for order in orders]


def _likeliest(formats: Sequence[str], dates: Sequence[re.Match[str]]) -> list[str]:
    """The formats that read the most days. One stray cell is then an error in its own place."""
    days = {date[1] for date in dates}
    read = [sum(parses_as_date(day, each) for day in days) for each in formats]
    return [each for each, count in zip(formats, read, strict=True) if count == max(read)]
