"""A result as every format sees it. Each column is defined once, for people and for machines."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import Notice
from aicfit.numerics.arrays import Numbers
from aicfit.numerics.batches import slices
from aicfit.wording import printable

Values: TypeAlias = Numbers | Sequence[str] | Sequence[float | None]

BLOCK_ROWS = 20_000


class Column(NamedTuple):
    key: str | None  # None keeps it out of machine formats
    title: str | None  # None keeps it from people
    values: Values
    style: str = ""  # a format for numbers; empty for text and flags
    optional: str = ""  # names the columns that may be left out together, where a table would be too wide
    spared: bool = False  # whether it is left out only after the other optional ones
    instead: Sequence[str | None] = ()  # for each row, any words that people see in place of its value
    interval: Numbers | None = None  # for each row, the width of one that decides how many digits people see

    def of(self, rows: slice) -> "Column":
        interval = None if self.interval is None else self.interval[rows]
        return self._replace(values=self.values[rows], instead=self.instead[rows], interval=interval)

    def cells(self) -> list[str]:
        """As people read them."""
        values: Sequence[Any] = self.values.tolist() if isinstance(self.values, np.ndarray) else self.values
        if not self.style:
            return list(map(_text_or_flag, values))
        if self.interval is not None:
            return list(map(partial(_justified, self.style), values, self.interval.tolist()))
        cells = _numbers(values, self.style)
        return [words or cell for words, cell in zip(self.instead, cells, strict=True)] if self.instead else cells


def _numbers(values: Sequence[float | None], style: str) -> list[str]:
    cells = ["-" if value is None or math.isnan(value) else format(value, style) for value in values]
    return [cell.removesuffix(".") for cell in cells] if style.startswith("#") else cells


def _justified(style: str, value: float, width: float) -> str:
    """To the third digit of its interval's width."""
    if not math.isfinite(value):
        return "-"
    if not 0 < width < math.inf:
        return format(value, style if width == 0 else ".4g")
    decimals = 2 - math.floor(math.log10(width))
    if 0 <= decimals <= 9 or (decimals < 0 and abs(value) < 1e12):
        return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}"
    return f"{value:.{min(max(decimals + math.floor(math.log10(abs(value) or 1e-300)), 0), 16)}e}"


def _text_or_flag(value: object) -> str:
    if isinstance(value, str):
        return printable(value)
    return "yes" if value else ""


class Table(NamedTuple):
    columns: list[Column]
    marked: int | None = None  # the chosen row
    more: Iterable[list[Column]] = ()  # further blocks of rows, worked out as they are written
    struck: Collection[int] = ()  # the rows that are ruled out
    shown: int | None = None  # how many of the rows people see, if not all

    def for_people(self) -> Iterator[list[Column]]:
        shown = [column.of(slice(self.shown)) for column in self.columns if column.title is not None]
        blocks = chain(_in_blocks(shown) if self.marked is None else [shown], self.more)
        return ([it for it in block if it.title is not None] for block in blocks)

    def for_machines(self) -> Iterator[list[tuple[str, Values]]]:
        blocks = chain(_in_blocks(self.columns), self.more)
        return ([(it.key, it.values) for it in block if it.key is not None] for block in blocks)


def _in_blocks(columns: list[Column]) -> Iterator[list[Column]]:
    """At least one. Only so many rows are then ever text at once."""
    rows = max([1, *(len(column.values) for column in columns)])
    return ([column.of(some) for column in columns] for some in slices(rows, BLOCK_ROWS))


class Code(NamedTuple):
    """A Python assignment that can be pasted."""

    text: str


class Line(NamedTuple):
    """A paragraph: plain, or with a lead that stands out."""

    text: str
    lead: str = ""
    style: str = "bold"  # of the lead
    wrap: bool = True  # False keeps it on one line in a pipe, for grep and CI logs


Part: TypeAlias = Line | Table | Code
BLANK = Line("")


class Report(NamedTuple):
    parts: Sequence[Part]
    rows: Table  # for CSV
    document: Callable[[], dict[str, object]]  # for JSON. A table or an iterator in it is streamed as an array
    notices: Sequence[Notice] = ()  # for a page, which is sent on without stderr
    figure: Callable[[], bytes] | None = None  # as PNG
