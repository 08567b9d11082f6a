"""Dates as text. Each parser gives microseconds, or NaN for what it cannot read. The machine's zone plays no part."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from aicfit.records import EPOCH

ISO = "%Y-%m-%d"
HOUR = 3_600e6

_MONTH = "(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?",
    r"\d{4}[-/]\d\d",
    rf"(?:\d\d?[- /])?{_MONTH}[- /]\d\d(?:\d\d)?",
    rf"{_MONTH} \d\d?,? \d{{4}}",
    r"\d{4}年\d\d?月\d\d?日",
)
_ZONE = r"Z|UTC|GMT|[-+]\d\d(?::?\d\d)?"
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
DATE = re.compile(rf"({'|'.join(_DAYS)})(?:(?:T|,? +){CLOCK} ?({_ZONE})?)?", re.ASCII)
PARTS = (
    r"^(?P<day>.*?)(?:(?:T|,? +)(?P<clock>\d\d?:\d\d)(?::(?P<seconds>\d\d(?:[.,]\d+)?))?"
    rf" ?(?P<half>[AaPp][Mm])? ?(?P<zone>{_ZONE})?)?$"
)


def formats_like(day: str) -> list[str]:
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


def has_offsets(cells: Iterable[str]) -> bool | None:
    """Whether the first date has an offset from UTC; None if there is no date."""
    return next((bool(found[2]) for cell in cells if (found := DATE.fullmatch(cell.strip()))), None)


def day_part(date_format: str) -> str:
    """The format without an ordinary time of day at its end, which is read more quickly apart."""
    return re.sub(r"(?<=.)[ T]%H:%M(:%S(\.%f)?)?$", "", date_format)


def has_time(date_format: str) -> bool:
    return bool(re.search("%[HIMSXc]", date_format))


def microseconds(when: datetime) -> float:
    since = (when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when) - EPOCH
    return float(since // since.resolution)


def parse(text: str, date_format: str) -> float:
    for each in dict.fromkeys([date_format, date_format.replace("%b", "%B"), ISO]):
        with suppress(ValueError, re.error):
            return microseconds(datetime.strptime(text, each))
    return math.nan


def minutes(clock: str) -> float:
    hour, minute = map(int, (clock or "0:0").split(":"))
    return (60 * hour + minute) * 60e6 if minute < 60 and 60 * hour + minute <= 24 * 60 else math.nan


def seconds(text: str) -> float:
    value = float(text.replace(",", ".") or 0)
    return value * 1e6 if value < 61 else math.nan


def half_day(text: str) -> float:
    """1 for AM, 2 for PM and 0 for neither."""
    return ("", "am", "pm").index(text.lower())


def offset(zone: str, zoned: bool) -> float:
    """Times with and without an offset cannot be put on one axis, so a column must have all or none."""
    if bool(zone) != zoned:
        return math.nan
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return minutes(f"{digits[:2]}:{digits[2:]}") * (-1 if zone.startswith("-") else 1)
