"""Dates as text. Each parser gives microseconds, or NaN for what it cannot read. The machine's zone plays no part."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

ISO = "%Y-%m-%d"
EPOCH = datetime(1970, 1, 1)
DAY = 86_400e6
EARLIEST = (datetime.min - EPOCH) / timedelta(microseconds=1) - 99  # less what rounding may take
LATEST = (datetime.max - EPOCH) / timedelta(microseconds=1)

_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by length
_CYCLES = ("year", "mbBjUW", 365 * DAY), ("month", "d", 31 * DAY), ("day", "HIX", DAY), ("hour", "M", DAY / 24)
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
# These are compiled when first used, since most files have no dates.
DATE = rf"(?a)({'|'.join(_DAYS)})(?:(?:T|,? +){CLOCK} ?({_ZONE})?)?"
DURATION = (
    r"(?a)(?P<sign>-)?(?:(?P<days>\d+) days?,? \+?)?"
    r"(?P<clock>\d+:\d\d(?::\d\d)?(?:[.,]\d+)?)(?: ?(?P<half>[AaPp][Mm]))?"
)
_PARTS = (
    r"(?a)(?P<day>.*?)(?:(?:T|,? +)(?P<clock>\d\d?:\d\d)(?::\d\d(?:[.,]\d+)?)?"
    rf" ?(?P<half>[AaPp][Mm])? ?(?P<zone>{_ZONE})?)?"
)


def formats_like(day: str) -> list[str]:
    """Every order of day, month and year that is in use with this date's pattern."""
    template = re.sub(r"\d+|[A-Za-z]+", "%{}", day)
    return [template.format(*order) for order in _orders(re.findall(r"\d+|[A-Za-z]+", day))]


def _orders(parts: list[str]) -> list[str]:
    """In strptime's letters."""
    year = "Y" if any(len(part) == 4 and part.isdigit() for part in parts) else "y"
    if parts[0].isalpha():
        return ["bd" + year] if len(parts) == 3 else ["bY"] if year == "Y" else ["by", "bd"]
    if parts[1].isalpha():
        return ["db" + year]
    if len(parts[0]) == 4:
        return ["Ymd"[: len(parts)]]
    return ["dmy", "mdy", "ymd"] if year == "y" else ["dmY", "mdY"]


def compact_format(cell: str) -> str | None:
    """That of a date like 20240131, which may go on to the minute or the second."""
    cell = cell.strip()
    if not (len(cell) in _COMPACT and "19" <= cell[:2] <= "20" and cell.isdigit()):
        return None
    return None if math.isnan(_strptime(cell, _COMPACT[len(cell)])) else _COMPACT[len(cell)]


def duration(text: str) -> float:
    """In seconds."""
    if not (found := re.fullmatch(DURATION, text.strip())):
        return math.nan
    size = _seconds(found["clock"], half=(found["half"] or "").lower())
    sign = -1 if found["sign"] else 1
    # As Python prints it, "-1 day, 23:00:00" is an hour below zero.
    return sign * 86_400 * int(found["days"]) + size if found["days"] else sign * size


def _seconds(clock: str, half: str) -> float:
    """Two parts are hours and minutes, unless the second has decimals."""
    parts = [float(part) for part in clock.replace(",", ".").split(":")]
    lacks_hours = re.match(r"\d+:\d\d[.,]", clock)
    hours, minutes, seconds = [0, *parts] if lacks_hours else [*parts, 0][:3]
    if seconds >= 61 or (hours and minutes >= 60) or (half and hours > 12):
        return math.nan
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    return 3600 * hours + 60 * minutes + seconds


def cycle_of(date_format: str) -> tuple[str, float] | None:
    """The unit after which dates of this form repeat, and its microseconds. None if they have a year."""
    letters = set(re.findall("%(.)", date_format))
    if letters & set("YyGcx"):
        return None
    return next(((name, length) for name, codes, length in _CYCLES if letters & set(codes)), None)


def day_part(date_format: str) -> str:
    """The format without an ordinary time of day at its end, which is read more quickly apart."""
    return re.sub(r"(?<=.)[ T]%H:%M(:%S(\.%f)?)?$", "", date_format)


def has_time(date_format: str) -> bool:
    return bool(re.search("%[HIMSXc]", date_format))


def microseconds(when: datetime) -> float:
    """Since 1970, in UTC if the time has a zone."""
    return (when - EPOCH.replace(tzinfo=UTC if when.tzinfo else None)) / timedelta(microseconds=1)


def iso(moment: float) -> str:
    return (EPOCH + timedelta(microseconds=moment)).isoformat()


@lru_cache(maxsize=50_000)
def parse(text: str, date_format: str) -> float:
    return _strptime(text, date_format, date_format.replace("%b", "%B"), ISO)


@lru_cache(maxsize=50_000)
def moment(text: str, day_format: str, zoned: bool) -> float:
    """To the minute. Times with and without an offset cannot be put on one axis, so a column must have all or none."""
    if not (parts := re.fullmatch(_PARTS, text)) or bool(parts["zone"]) != zoned:
        return math.nan
    clock = duration(parts["clock"] + (parts["half"] or "")) if parts["clock"] else 0
    return parse(parts["day"], day_format) + 1e6 * clock - (_utc_offset(parts["zone"]) if zoned else 0)


def _utc_offset(zone: str) -> float:
    if zone in ("UTC", "GMT"):
        return 0
    try:
        return -microseconds(datetime.fromisoformat(f"1970-01-01T00:00{zone}"))
    except ValueError:
        return math.nan


def _strptime(text: str, *formats: str) -> float:
    """By the first format that fits."""
    for each in dict.fromkeys(formats):
        with suppress(ValueError, re.error):
            return microseconds(datetime.strptime(text, each))
    return math.nan
