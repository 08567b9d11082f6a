"""A result as every format sees it. Each column is defined once, for people and for machines."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import Notice
from aicfit.numerics.arrays import Floats, Numbers
from aicfit.numerics.batches import slices
from aicfit.wording import printable

Values: TypeAlias = Numbers | Sequence[str] | Sequence[float | None]

BLOCK_ROWS = 20_000
_FIXED = np.array([f".{decimals}f" for decimals in range(10)], object)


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
        if self.style and self.interval is not None:
            return _justified(np.asarray(self.values, float), self.interval, self.style)
        values: Sequence[Any] = self.values.tolist() if isinstance(self.values, np.ndarray) else self.values
        if not self.style:
            return _texts_or_flags(values)
        cells = _numbers(values, self.style)
        return [words or cell for words, cell in zip(self.instead, cells, strict=True)] if self.instead else cells


def _numbers(values: Sequence[float | None], style: str) -> list[str]:
    cells = ["-" if value is None or math.isnan(value) else format(value, style) for value in values]
    return [cell.removesuffix(".") for cell in cells] if style.startswith("#") else cells


@np.errstate(divide="ignore", invalid="ignore")
def _justified(values: Floats, widths: Floats, style: str) -> list[str]:
    """Each to the third digit of its interval's width."""
    decimals = 2 - np.floor(np.log10(widths))
    is_plain = (abs(decimals) <= 9) & (decimals >= 0) & np.isfinite(values)
    decimals = np.where(is_plain, decimals, 0).astype(np.intp)
    without_minus_zero = np.where(abs(values) < 0.5 * 10.0**-decimals, 0.0, values)
    cells = list(map(format, without_minus_zero.tolist(), _FIXED[decimals].tolist()))
    for at in np.flatnonzero(~is_plain).tolist():
        cells[at] = _unusual(float(values[at]), float(widths[at]), style)
    return cells


def _unusual(value: float, width: float, style: str) -> str:
    """A value that is missing, that has no interval, or whose interval is very wide or very narrow."""
    if not math.isfinite(value):
        return "-"
    if not 0 < width < math.inf:
        return format(value, style if width == 0 else ".4g")
    decimals = 2 - math.floor(math.log10(width))
    if decimals < 0 and abs(value) < 1e12:
        return f"{round(value, decimals) + 0.0:.0f}"
    return f"{value:.{min(max(decimals + math.floor(math.log10(abs(value) or 1e-300)), 0), 16)}e}"


def _texts_or_flags(values: Sequence[Any]) -> list[str]:
    cells = [value if isinstance(value, str) else "yes" if value else "" for value in values]
    return cells if "".join(cells).isprintable() else list(map(printable, cells))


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
    parts: Iterable[Part]  # read once
    rows: Table  # for CSV
    document: Callable[[], dict[str, object]]  # for JSON. A table or an iterator in it is streamed as an array
    notices: Sequence[Notice] = ()  # for a page, which is sent on without stderr
    figure: Callable[[], bytes] | None = None  # as PNG
