"""Takes the time of day out of a column of times, so that what is left repeats, and each distinct text is parsed once.

Cells that differ only in their digits have their hours, minutes and seconds in the same places.
"""

import re
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers, Numbers

DIGITS_ALIKE = bytes.maketrans(b"0123456789", b"1" * 10)
USUAL_CLOCK = re.compile(
    rb".*?(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,](?P<f>\d+))?)?(?P<p> ?[AaPp][Mm])?.*", re.DOTALL
)
_DIGITS = {"Y": r"\d{4}", "j": r"\d{1,3}", "f": r"\d{1,6}", **dict.fromkeys("ymdHIMS", r"\d\d?")}


class Cells(NamedTuple):
    """Some cells of one shape, in a text that may be written to."""

    text: Numbers
    starts: Integers


def clock_pattern(date_format: str) -> re.Pattern[bytes]:
    """With a group for each part of the time of day, named by its letter."""
    pattern, unnamed = "", set("HIMSf")
    is_packed = re.search("%.%", date_format)  # then a missing zero leaves it unclear where the parts are
    for letter, literal in re.findall(r"%(.)|([^%]+)", date_format):
        part = re.escape(literal) if literal else _DIGITS.get(letter, ".+?")
        if is_packed:
            part = part.replace(r"\d\d?", r"\d\d")
        pattern += f"(?P<{letter}>{part})" if letter in unnamed else part
        unnamed.discard(letter)
    return re.compile(pattern.encode())


def clock_taken_out(cells: Cells, found: re.Match[bytes]) -> Floats:
    """The microseconds to add to each cell, which is left at one o'clock. NaN where it was no time."""
    parts = {name: found.span(name) for name, text in found.groupdict().items() if text}
    hour_span = parts.get("H") or parts.get("I")
    hours = _taken(cells, hour_span, leaving=1)
    minutes, seconds, fraction = (_taken(cells, parts.get(name), leaving=0) for name in "MSf")
    is_time = (minutes < 60) & (seconds <= 60)
    if "I" in parts or "p" in parts:
        is_time &= hours <= 12
        hours %= 12
    else:
        is_time &= (hours < 24) | ((hours == 24) & (minutes + seconds + fraction == 0))
    if hour_span:
        hours -= 1
    decimals = len(found["f"]) if "f" in parts else 0
    microseconds = (hours * 3600 + minutes * 60 + seconds) * 1e6 + fraction * 10.0 ** (6 - decimals)
    return np.where(is_time, microseconds, np.nan)


def _taken(cells: Cells, span: tuple[int, int] | None, leaving: int) -> Floats:
    """The number in this part of each cell, where a digit after zeros is left."""
    value = np.zeros(len(cells.starts))
    start, end = span or (0, 0)
    for at in range(start, end):
        places = cells.starts + at
        value = 10 * value + (cells.text[places] - ord("0"))
        cells.text[places] = ord("0") + (leaving if at == end - 1 else 0)
    return value
