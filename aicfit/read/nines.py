"""Refuses a code for a missing value, such as −99.99, that would be fitted as if it had been measured."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.read.rows import RowError
from aicfit.read.values.cells import values_of
from aicfit.wording import option

_NINES = re.compile(r"-9{2,}(\.9+)?|9{3,}(\.9+)?|-9\.9+|-?9\.9+e\+\d+")


class Extreme(NamedTuple):
    value: float
    place: int  # of its first row, where it is all nines


def extremes_of(values: Floats, places: Integers, low: float, high: float) -> list[Extreme]:
    """The lowest and the highest value and, where one is all nines, the next to it."""
    found = []
    for end, inner in ((low, np.min), (high, np.max)):
        if not _spelling(end):
            found.append(Extreme(end, 0))
            continue
        found.append(Extreme(end, int(places[np.argmax(values == end)])))
        if len(rest := values[(values != end) & ~np.isnan(values)]):
            next_value = float(inner(rest))
            found.append(Extreme(next_value, int(places[np.argmax(values == next_value)])))
    return found


def merged(earlier: list[Extreme], later: list[Extreme]) -> list[Extreme]:
    """The two lowest and the two highest, in order."""
    distinct = sorted({extreme.value: extreme for extreme in later + earlier}.values())
    return distinct if len(distinct) <= 4 else distinct[:2] + distinct[-2:]


def refuse_codes(extremes: Sequence[Extreme], column: str, real: Sequence[str]) -> None:
    """`real` holds the values that the user says are no codes."""
    if len(extremes) < 3:
        return
    for end, nearest, far in ((extremes[0], extremes[1], extremes[-1]), (extremes[-1], extremes[-2], extremes[0])):
        rest = abs(far.value - nearest.value)
        if far is not nearest and _spelling(far.value) and len(extremes) > 3:  # there may be a code at each end
            rest = min(rest, abs(extremes[1].value - extremes[-2].value) or rest)
        code = _spelling(end.value)
        if code and abs(end.value - nearest.value) > rest and end.value not in values_of(real):
            hint = f"Give {option('na', code)} if it is one, or {option('not_na', code)} if it was measured."
            raise RowError(f"{code} looks like a code for a missing value.", hint, end.place, column)


def _spelling(value: float) -> str:
    """Empty unless it is all nines, also as a 32-bit column holds it."""
    spellings = [
        f"{value:.15g}",
        *([f"{value:.7g}"] if abs(value) < 1e38 and float(np.float32(value)) == value else []),
    ]
    return next((text for text in spellings if _NINES.fullmatch(text)), "")
