"""Settles how a column writes its numbers or dates, from the first block. What reads two ways is refused."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from aicfit.errors import AicfitError
from aicfit.read.values import dates
from aicfit.read.values.cells import PADDING, split_unit
from aicfit.read.values.marks import DecimalMark, decimal_mark
from aicfit.wording import option, quoted

if TYPE_CHECKING:
    from aicfit.read.table import Column, Field, Table

HOUR = 3_600
_YEAR, _MONTH = r"(?P<year>(?:19|20)\d\d)", "(?:0[1-9]|1[0-2])"
_MONTHS = {"%m.%Y": rf"0?(?:[1-9]|1[0-2])\.{_YEAR}", "%Y%m": _YEAR + _MONTH}


class Notation(NamedTuple):
    decimal: DecimalMark = DecimalMark()
    unit: str = ""  # or currency sign, on every value
    stated_unit: str = ""  # that, or the one in a row of units, here or before
    date_format: str = ""  # for strptime; any time of day may follow a format for the day alone
    zoned: bool | None = None


def notation_of(table: "Table", field: "Field", used: Sequence["Column"], earlier: Notation) -> Notation:
    """`earlier` is the notation of the same column in the files before this one."""
    column = field.column
    _require_kind(table, field)
    if field.kind == "date":
        return _date_notation(table, column, earlier)
    if column.kind == "duration":
        refuse_separate_halves(table, column)
        _refuse_unclear_duration(table, field)
        if field.kind != "clock":
            table.note("in_seconds", f"the times in {quoted(column.label)} are taken in seconds.")
        return Notation()
    unit = _unit(column)
    stated = unit or column.unit or earlier.stated_unit
    if earlier.stated_unit not in ("", stated):
        raise other_unit(stated, earlier.stated_unit, table.place_of(column))
    if decimal := table.options.decimal:
        return Notation(DecimalMark(decimal, lone_groups=True), unit, stated)
    _refuse_months(table, column)
    return Notation(decimal_mark(table, column, used, earlier.decimal), unit, stated)


def _unit(column: "Column") -> str:
    if column.kind != "quantity":
        return ""
    [(unit, _)] = Counter(filter(None, (split_unit(cell)[1] for cell in column.cells))).most_common(1)
    return unit


def other_unit(unit: str, earlier: str, place: str) -> AicfitError:
    message = f"The unit is {quoted(unit)} here, and {quoted(earlier)} in an earlier file or the saved model."
    return AicfitError(message, "Convert them to one unit.", place)


def _refuse_months(table: "Table", column: "Column") -> None:
    """As numbers, 12.2022 and 01.2023 are out of order, and 202212 and 202301 are far apart."""
    cells = {cell.strip() for cell in column.cells} - {""}
    for date_format, pattern in _MONTHS.items():
        if len(cells) < 3 or not all(re.fullmatch(pattern, cell) for cell in cells):
            continue
        years = {re.sub(pattern, r"\g<year>", cell) for cell in cells}
        if len(years) > 1:
            hint = f"Give {option('date_format', date_format)} if they are, or {option('decimal', '.')} if not."
            raise AicfitError(f"Values like {quoted(min(cells))} look like months.", hint, table.place_of(column))


def refuse_separate_halves(table: "Table", clock: "Column") -> None:
    for following in table.columns[clock.position + 1 :][:1]:
        words = {cell.strip().upper() for cell in following.cells} - {""}
        if words and words <= {"AM", "PM"}:
            message = f"The AM and PM of these times are apart, in {quoted(following.label)}."
            raise AicfitError(message, "Put them in one column, or use a 24-hour clock.", table.place_of(clock))


def _require_kind(table: "Table", field: "Field") -> None:
    """The one check of what a column holds against its role, for every format."""
    column = field.column
    if field.kind == "number" and column.kind == "date":
        raise AicfitError(f"Column {quoted(column.label)} holds dates.", "Numbers are needed here.", table.name)
    if field.kind == "date" and column.kind not in ("date", "text", "empty") and not table.options.date_format:
        message = f"Dates are needed, and column {quoted(column.label)} holds none."
        raise AicfitError(message, f"If it does, give their form with {option('date_format')}.", table.name)


def _refuse_unclear_duration(table: "Table", field: "Field") -> None:
    if field.kind == "clock":
        return
    column = field.column
    for cell in column.cells:
        if re.fullmatch(r"\s*\d+:\d\d\s*", cell):
            message = f"{quoted(cell)} may be hours and minutes, or minutes and seconds."
            formats = f"{option('date_format', '%H:%M')} or {option('date_format', '%M:%S')}"
            raise AicfitError(message, f"Write it like 1:05:30, or give {formats}.", table.place_of(column))
    cells = table.first_block(column)[len(column.cells) :] or column.cells
    seconds = [each for each in map(dates.duration, cells) if each >= 0]
    if max(seconds, default=0) < 24 * HOUR and any(earlier - later > 20 * HOUR for earlier, later in pairwise(seconds)):
        hint = "Put the date in the column before it, and choose that as x."
        raise AicfitError("These times of day pass midnight.", hint, table.place_of(column))


def _date_notation(table: "Table", column: "Column", earlier: Notation) -> Notation:
    found = _dates_in(column.cells) or _dates_in(table.first_block(column))
    zoned = bool(found[0][2]) if found else column.zoned
    if {zoned, earlier.zoned} == {True, False}:
        raise mixed_zones(table.place_of(column))
    if given := table.vocabulary.date_format:
        _refuse_turning_over(table, column, given)
        date_format = dates.day_part(given)
    elif found:
        date_format = _order_of_parts(table, column, found, earlier.date_format)
    else:
        date_format = next(filter(None, map(dates.compact_format, column.cells)), dates.ISO)
    return Notation(date_format=date_format, zoned=earlier.zoned if zoned is None else zoned)


def _refuse_turning_over(table: "Table", column: "Column", date_format: str) -> None:
    """Dates with no year that run from December into January would put January first."""
    if not (cycle := dates.cycle_of(date_format)):
        return
    unit, length = cycle
    parsed = (dates.parse(cell.strip(), date_format) for cell in dict.fromkeys(table.first_block(column)))
    times = [time for time in parsed if not math.isnan(time)]
    if len(times) < 3 or times[-1] > times[0]:
        return
    fall, *rises = sorted(later - earlier for earlier, later in pairwise(times))
    step_across_the_turn = fall + length
    if min(rises) >= 0 and step_across_the_turn <= min(2 * max(rises), length / 2):
        message = f"These times run on into the next {unit}, but do not say which {unit} they are in."
        raise AicfitError(message, f"Add the {unit} to each.", table.place_of(column))


def _order_of_parts(table: "Table", column: "Column", found: list[re.Match[str]], earlier: str) -> str:
    readings = _likeliest(dates.formats_like(found[0][1]), found)
    if len(readings) > 1:
        readings = _likeliest(readings, _dates_in(table.first_block(column)))
    if len(readings) == 1:
        return readings[0]
    if earlier in readings:
        return earlier
    message = f"The order of day, month and year in dates like {quoted(found[0][0])} can be read in more than one way."
    hint = f"Give {' or '.join(option('date_format', day) for day in readings)}."
    raise AicfitError(message, hint, table.place_of(column))


def mixed_zones(place: str) -> AicfitError:
    message = "Times with an offset from UTC and times without one cannot be put on one axis."
    return AicfitError(message, "Give all the times an offset, or none: in each file, and in any saved model.", place)


def _dates_in(cells: Sequence[str]) -> list[re.Match[str]]:
    return [found for cell in cells if (found := re.fullmatch(dates.DATE, cell.strip(PADDING)))]


def _likeliest(formats: list[str], found: Sequence[re.Match[str]]) -> list[str]:
    """The formats that read the most days. One stray cell is then an error in its own place."""
    days = {date[1] for date in found} if len(formats) > 1 else set()
    unread = [sum(math.isnan(dates.parse(day, each)) for day in days) for each in formats]
    return [each for each, count in zip(formats, unread, strict=True) if count == min(unread)]
