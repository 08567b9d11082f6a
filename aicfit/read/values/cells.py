"""What the text of a cell means. The patterns serve both Python's `re` and Arrow's RE2."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from ctypes import c_float
from typing import Literal, NamedTuple, TypeAlias

from aicfit.options import Options
from aicfit.read.values import dates

Kind: TypeAlias = Literal["number", "date", "text", "empty"]

PADDING = " \t\r\n\u00a0\u202f\u3000"
MISSING = (
    *("", "NA", "N/A", "N.A.", "#N/A", "#NA", "#NV", "<NA>", "NaN", "-NaN", "NaT", "null", "None", "nil", "missing"),
    *("?", ".", "-", "--", "---", "–", "—", "−", "\\N", *("*" * stars for stars in range(1, 13))),
)
MINUS_SIGNS = "−–"
GROUP_SPACES = " \u00a0\u202f\u2009'’"
OTHER_MARK = {".": ",", ",": "."}


def number_pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}{GROUP_SPACES}]\d{{3}})+"
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return rf"[-+{MINUS_SIGNS}]?(?:(?:\d+|{grouped})(?:{fraction})?|[{decimal}]\d+)(?:[eE][-+{MINUS_SIGNS}]?\d+)?"


NUMBER = {decimal: re.compile(number_pattern(decimal), re.ASCII) for decimal in ".,"}


class Vocabulary(NamedTuple):
    """The missing-value markers and the date format in force."""

    missing: tuple[str, ...]
    folded: frozenset[str]
    sentinels: tuple[float, ...]  # markers that are numbers match by value, so -9999 covers -9999.0
    date_format: str | None

    def kind_of(self, cell: str) -> Kind:
        cell = cell.strip(PADDING)
        if NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell):
            return "number"
        if cell.lower() in self.folded:
            return "empty"
        if dates.DATE.fullmatch(cell) or (self.date_format and not math.isnan(dates.parse(cell, self.date_format))):
            return "date"
        return "text"

    def kind_of_column(self, cells: Iterable[str]) -> Kind:
        """That of most of the cells that are not missing; a tie does not go to text."""
        kinds: list[Kind] = [kind for kind in map(self.kind_of, cells) if kind != "empty"]
        choices: tuple[Kind, ...] = ("number", "date", "text")
        return max(choices, key=kinds.count) if kinds else "empty"


_FOLDED_MISSING = frozenset(marker.lower() for marker in MISSING)


def vocabulary_of(options: Options) -> Vocabulary:
    sentinels: list[float] = []
    for marker in options.na:
        with suppress(ValueError):
            value = float(marker.replace(",", "."))
            sentinels += [value, c_float(value).value]  # also as a 32-bit column holds it
    folded = _FOLDED_MISSING.union(marker.lower() for marker in options.na)
    return Vocabulary((*MISSING, *options.na), folded, tuple(sentinels), options.date_format)
