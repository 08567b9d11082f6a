"""What the text of a cell means. The patterns serve both Python's `re` and Arrow's RE2."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from ctypes import c_float
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from aicfit.options import Options
from aicfit.read.values import dates
from aicfit.read.values.words import CURRENCIES, MISSING, UNITS

Kind: TypeAlias = Literal["number", "quantity", "duration", "date", "text", "empty"]
"""A quantity is a number with a unit or a currency sign."""

VALUE_KINDS: tuple[Kind, ...] = ("number", "quantity", "duration", "date")
PADDING = " \t\r\n\u00a0\u202f\u3000"
MINUS_SIGNS = "−–"
GROUP_SPACES = " \u00a0\u202f\u2009'’"
OTHER_MARK = {".": ",", ",": "."}
FULL_WIDTH = dict(zip("０１２３４５６７８９．，－＋", "0123456789.,-+", strict=True))

_NARROWED = str.maketrans(FULL_WIDTH)
_DIGITS_ALIKE = str.maketrans("0123456789", "1" * 10)
_AFFIXED = rf"([-+{MINUS_SIGNS}]?)({CURRENCIES})?\s?(.*?\d\.?)\s?({UNITS})?"


def number_pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}{GROUP_SPACES}]\d{{3}})+"
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    exponent = rf"[eE][-+{MINUS_SIGNS}]?\d+|[dD][-+]\d+"
    return rf"[-+{MINUS_SIGNS}]?(?:(?:\d+|{grouped})(?:{fraction})?|[{decimal}]\d+)(?:{exponent})?"


NUMBER = {decimal: re.compile(number_pattern(decimal), re.ASCII) for decimal in ".,"}


class Vocabulary(NamedTuple):
    """The missing-value markers and the date format in force."""

    missing: tuple[str, ...]
    folded: frozenset[str]
    sentinels: tuple[float, ...]  # markers that are numbers match by value, so -9999 covers -9999.0
    date_format: str | None

    def kind_of(self, cell: str) -> Kind:
        cell = cell.strip(PADDING)
        kind = _kind_by_form(cell[:100].translate(_DIGITS_ALIKE))
        if kind == "number":
            return kind
        if cell.lower() in self.folded:
            return "empty"
        return "date" if self.date_format and not math.isnan(dates.parse(cell, self.date_format)) else kind

    def kind_of_column(self, cells: Iterable[str]) -> Kind:
        """That of most of the cells that are not missing; a tie does not go to text."""
        filled = [(cell, kind) for cell in cells if (kind := self.kind_of(cell)) != "empty"]
        if not filled:
            return "empty"
        if len(filled) > 2 and all(dates.compact_format(cell) for cell, _ in filled):
            return "date"
        kinds: list[Kind] = [kind for _, kind in filled]
        choices: tuple[Kind, ...] = (*VALUE_KINDS, "text")
        return max(choices, key=kinds.count)


def split_unit(cell: str) -> tuple[str, str]:
    """The number in a cell, and its unit or currency sign."""
    cell = cell.strip(PADDING).translate(_NARROWED)
    found = cell and not _is_number(cell) and re.fullmatch(_AFFIXED, cell[:100])
    if not found or (found[2] and found[4]):
        return cell, ""
    return found[1] + found[3], found[2] or found[4] or ""


def _is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


@lru_cache(maxsize=10_000)
def _kind_by_form(cell: str) -> Kind:
    if _is_number(cell.translate(_NARROWED)):
        return "number"
    if not any(map(str.isdigit, cell)):
        return "text"
    if re.fullmatch(dates.DATE, cell):
        return "date"
    if re.fullmatch(dates.DURATION, cell):
        return "duration"
    number, unit = split_unit(cell)
    return "quantity" if unit and _is_number(number) else "text"


_FOLDED_MISSING = frozenset(marker.lower() for marker in MISSING)


def vocabulary_of(options: Options) -> Vocabulary:
    folded = _FOLDED_MISSING.union(marker.lower() for marker in options.na)
    return Vocabulary((*MISSING, *options.na), folded, values_of(options.na), options.date_format)


def values_of(markers: Iterable[str]) -> tuple[float, ...]:
    """Of those that are numbers, also as a 32-bit column holds them."""
    values: list[float] = []
    for marker in markers:
        with suppress(ValueError):
            value = float(marker.replace(",", "."))
            values += [value, c_float(value).value]
    return tuple(values)
