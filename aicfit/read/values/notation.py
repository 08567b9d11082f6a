"""Settles how a column writes its numbers or dates, from the first block. What reads two ways is refused."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from aicfit.errors import AicfitError
from aicfit.read.values import dates
from aicfit.read.values.cells import NUMBER, OTHER_MARK, PADDING, split_unit
from aicfit.wording import option, quoted

if TYPE_CHECKING:
    from aicfit.read.table import Column, Field, Table

HOUR = 3_600


class Notation(NamedTuple):
    decimal: str = "."
    lone_groups: bool = False  # whether 1,234 (1.234 with decimal commas) is a thousand or an error
    is_proven: bool = False  # whether some cell can have no other decimal mark
    assumed: str = ""  # a cell that would be another number with the other mark, where none is proven
    unit: str = ""  # or currency sign, on every value
    date_format: str = ""  # for strptime; any time of day may follow a format for the day alone
    zoned: bool | None = None


class _Marks(NamedTuple):
    decimal: str  # the mark that most cells prove to be the decimal one, or ""
    thousands: bool  # whether the column has thousands separators, or values of a size that may need them
    unsettled: list[str]  # cells with a mark that proves nothing


def notation_of(table: "Table", field: "Field", used: Sequence["Column"], earlier: Notation | None) -> Notation:
    """`earlier` is the notation of the same column in the files before this one."""
    column = field.column
    _require_kind(table, field)
    if field.kind == "date":
        return _date_notation(table, column, earlier)
    if column.kind == "duration":
        _refuse_unclear_duration(table, field)
        return Notation()
    units = Counter(split_unit(cell)[1] for cell in column.cells if column.kind == "quantity")
    unit = next((unit for unit, _ in units.most_common() if unit), "")
    if earlier and earlier.unit and unit and earlier.unit != unit:
        message = f"The unit is {quoted(unit)} here, and {quoted(earlier.unit)} in an earlier file."
        raise AicfitError(message, "Convert them to one unit.", _place(table, column))
    if decimal := table.options.decimal:
        return Notation(decimal, lone_groups=True, unit=unit)
    return _number_notation(table, column, used, earlier)._replace(unit=unit)


def _require_kind(table: "Table", field: "Field") -> None:
    """The one check of what a column holds against its role, for every format."""
    column = field.column
    if field.kind == "number" and column.kind == "date":
        raise AicfitError(f"Column {quoted(column.label)} holds dates.", "Numbers are needed here.", table.name)
    if field.kind == "date" and column.kind not in ("date", "text", "empty") and not table.options.date_format:
        message = f"Dates are needed, and column {quoted(column.label)} holds none."
        raise AicfitError(message, f"If it does, give their form with {option('date_format')}.", table.name)


def _number_notation(table: "Table", column: "Column", used: Sequence["Column"], earlier: Notation | None) -> Notation:
    own = _marks(column.cells)
    if column.cells and (not own.decimal or (own.unsettled and not own.thousands)) and table.may_hold_commas():
        own = _marks(table.first_block(column))
    if own.decimal:
        if earlier and earlier.assumed and earlier.decimal != own.decimal:
            raise _two_ways(earlier.assumed, table, column, " in an earlier file")
        return Notation(own.decimal, lone_groups=own.thousands, is_proven=True)
    if earlier and earlier.is_proven and not (earlier.decimal == "," == table.separator):
        # Each file may come from another locale, so cells that lack the earlier mark must be of a size for thousands.
        if not earlier.lone_groups and (odd := [cell for cell in own.unsettled if earlier.decimal not in cell]):
            raise _two_ways(odd[0], table, column)
        return earlier
    return _unproven_notation(table, column, own.unsettled, used) if column.cells else Notation()


def _unproven_notation(table: "Table", column: "Column", unsettled: list[str], used: Sequence["Column"]) -> Notation:
    """A point starts decimals, unless the other columns in use show commas. Any column can raise a doubt."""
    others = [it for it in table.columns if it.kind == "number" and it != column] if table.may_hold_commas() else []
    shown = {other.position: _marks(other.cells).decimal for other in others}
    if unsettled and not any(shown.values()):
        shown = {other.position: _marks(table.first_block(other)).decimal for other in others}
    in_use = {shown.get(other.position) for other in used} - {"", None}
    decimal = "," if in_use == {","} else "."
    if not unsettled:
        return Notation(decimal, lone_groups=bool(in_use))
    marks = {mark for cell in unsettled for mark in ".," if mark in cell}
    # Where commas separate cells, a quoted "1,2" is too easily a list to turn another column's points into thousands.
    is_disputed = OTHER_MARK[decimal] in shown.values() or decimal == "," == table.separator or len(marks) > 1
    has_hundreds = any(re.fullmatch(r"\D?\d{2,3}", cell.strip()) for cell in column.cells)  # as in 950 beside 1.050
    is_open = (not in_use and "," in marks) or (has_hundreds and decimal in marks)
    # Several points and no comma is also what a spreadsheet in the wrong locale makes of a decimal number.
    if is_disputed or is_open or any(cell.count(".") > 1 for cell in unsettled):
        raise _two_ways(max(unsettled, key=lambda cell: cell.count(".")), table, column)
    return Notation(decimal, lone_groups=bool(in_use), assumed=unsettled[0])


def _marks(cells: Sequence[str]) -> _Marks:
    proven, unsettled = {".": list[str](), ",": list[str]()}, []
    for cell in (split_unit(cell)[0] for cell in cells if "." in cell or "," in cell or not cell.isascii()):
        readings = [decimal for decimal in ".," if NUMBER[decimal].fullmatch(cell) and ("." in cell or "," in cell)]
        if len(readings) == 2 or (readings == [","] and "," not in cell):
            unsettled.append(cell)
        elif readings:
            proven[readings[0]].append(cell)
    decimal = max(proven, key=lambda mark: len(proven[mark]))
    if not proven[decimal]:
        return _Marks("", False, unsettled)
    # Beside 950.5, a 1,020 is a thousand. Beside 0.5 it is more likely a slip.
    longest = max(_whole_digits(cell, decimal) for cell in proven[decimal])
    shortest_grouped = min((_whole_digits(cell, decimal) for cell in unsettled if decimal not in cell), default=4)
    is_grouped = any(OTHER_MARK[decimal] in cell for cell in proven[decimal])
    return _Marks(decimal, is_grouped or shortest_grouped <= longest + 1, unsettled)


def _whole_digits(cell: str, decimal: str) -> int:
    return sum(map(str.isdigit, cell.partition(decimal)[0]))


def _two_ways(cell: str, table: "Table", column: "Column", where: str = "") -> AicfitError:
    message = (
        f"Values like {quoted(cell)}{where} can be read in two ways: the mark may group thousands or start decimals."
    )
    marks = f"{option('decimal', '.')} or {option('decimal', ',')}"
    hint = f"Name the decimal mark with {marks} (and check that a spreadsheet has not lost it)."
    return AicfitError(message, hint, _place(table, column))


def _refuse_unclear_duration(table: "Table", field: "Field") -> None:
    if field.kind == "clock":
        return
    column = field.column
    if short := next((cell for cell in column.cells if re.fullmatch(r"\s*\d+:\d\d\s*", cell)), None):
        hint = f"Write it like 1:05:30, or give {option('date_format', '%H:%M')} or {option('date_format', '%M:%S')}."
        raise AicfitError(
            f"{quoted(short)} may be hours and minutes, or minutes and seconds.", hint, _place(table, column)
        )
    seconds = [
        it for it in map(dates.duration, table.first_block(column)[len(column.cells) :] or column.cells) if it >= 0
    ]
    if max(seconds, default=0) < 24 * HOUR and any(earlier - later > 20 * HOUR for earlier, later in pairwise(seconds)):
        hint = "Put the date in the column before it, and choose that as x."
        raise AicfitError("These times of day pass midnight.", hint, _place(table, column))


def _date_notation(table: "Table", column: "Column", earlier: Notation | None) -> Notation:
    found = _dates_in(column.cells) or _dates_in(table.first_block(column))
    zoned = bool(found[0][2]) if found else column.zoned
    if earlier and {zoned, earlier.zoned} == {True, False}:
        raise mixed_zones(_place(table, column))
    zoned = earlier.zoned if earlier and zoned is None else zoned
    if given := table.vocabulary.date_format:
        return Notation(date_format=dates.day_part(given), zoned=zoned)
    if not found:
        is_compact = any(map(dates.is_compact, column.cells))
        return Notation(date_format=dates.COMPACT if is_compact else dates.ISO, zoned=zoned)
    readings = _likeliest(dates.formats_like(found[0][1]), found)
    if len(readings) > 1:
        readings = _likeliest(readings, _dates_in(table.first_block(column)))
    if len(readings) > 1 and not (earlier and earlier.date_format in readings):
        message = (
            f"The order of day, month and year in dates like {quoted(found[0][0])} can be read in more than one way."
        )
        hint = f"Give {' or '.join(option('date_format', day) for day in readings)}."
        raise AicfitError(message, hint, _place(table, column))
    return Notation(date_format=earlier.date_format if earlier and len(readings) > 1 else readings[0], zoned=zoned)


def mixed_zones(place: str) -> AicfitError:
    message = "Times with an offset from UTC and times without one cannot be put on one axis."
    return AicfitError(message, "Give all the times an offset, or none: in each file, and in any saved model.", place)


def _dates_in(cells: Sequence[str]) -> list[re.Match[str]]:
    return [found for cell in cells if (found := dates.DATE.fullmatch(cell.strip(PADDING)))]


def _likeliest(formats: list[str], found: Sequence[re.Match[str]]) -> list[str]:
    """The formats that read the most days. One stray cell is then an error in its own place."""
    days = {date[1] for date in found} if len(formats) > 1 else set()
    unread = [sum(math.isnan(dates.parse(day, each)) for day in days) for each in formats]
    return [each for each, count in zip(formats, unread, strict=True) if count == min(unread)]


def _place(table: "Table", column: "Column") -> str:
    return f"{table.name}, column {quoted(column.label)}"
