"""Finds the column names among the lines above a table's first row."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aicfit.read.layout.dialect import SPACES, WIDE_SPACES, Dialect, Row
from aicfit.read.layout.lines import Line, Shape, classified
from aicfit.read.values.cells import Vocabulary
from aicfit.read.values.words import UNITS

HEADER_LINES = 4
_BRACKETED = r"\s*(?:[\[(].*[\])])?\s*"
_UNIT_CELL = rf"{_BRACKETED}|[^\s(]{{0,3}}[/%°℃^²³Ω]\S*|{UNITS}|[-#]"


class Page(NamedTuple):
    """The text that is being cut into tables, and what is sought in it."""

    texts: Sequence[bytes]  # line n is at n − 1
    dialect: Dialect
    vocabulary: Vocabulary
    columns: int
    names: Collection[str]

    def text(self, line: int) -> bytes:
        """Empty beyond the head."""
        return self.texts[line - 1] if 0 < line <= len(self.texts) else b""


def find_header(above: Sequence[Line], first: Line, shape: Shape, page: Page) -> Line | None:
    """The line with the names that are sought, or else the nearest line of names that is not one of units."""
    nearest = list(_lines_of_names(above, first, shape, page))
    commented = _commented(first, shape, page)
    numeric = [line for line in above[-1:] if len(line.cells) >= shape.width]  # names may be numbers, such as years
    for line in filter(None, [*nearest, commented, *numeric]):
        if line.has_names(page.names):
            return line
    complete = [line for line in nearest if shape.is_covered_by(line)]
    if complete:
        return _above_units(complete)
    return nearest[0] if nearest else commented


def _lines_of_names(above: Sequence[Line], first: Line, shape: Shape, page: Page) -> Iterator[Line]:
    """Upwards from the data. Units, or a line of the table's width, may come before them."""
    has_begun = False
    for line in reversed(above):
        if names := _names(line, first, shape, page):
            has_begun = True
            yield names
        elif has_begun or not (len(line.cells) == shape.width or is_units(line.cells)):
            return


def _above_units(upwards: Sequence[Line]) -> Line:
    for line, upper in pairwise(upwards):
        # Names such as t,V look like units too, so the line above them must be close.
        is_close = upper.number + 1 == line.number or all(re.fullmatch(_BRACKETED, cell) for cell in line.cells)
        if not (is_units(line.cells) and is_close):
            return line
    return upwards[-1]


def is_units(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return not filled or 2 * sum(bool(re.fullmatch(_UNIT_CELL, cell[:50])) for cell in filled) > len(filled)


def _names(line: Line, first: Line, shape: Shape, page: Page) -> Line | None:
    """The line with one name for each column, or None if it cannot be that."""
    cells, text = line.cells, page.text(line.number)
    if page.dialect.delimiter == SPACES and len(cells) > shape.width:
        cells = _names_with_spaces(cells, text, shape.width)
    if len(cells) < shape.width and first.cells[-1].strip():
        cells = _with_lacking_names(cells, text, first, shape, page)
    [names] = classified([Row(line.number, cells)], page.vocabulary)
    is_prose = page.dialect.aligned and len(cells) > shape.width and not names.has_names(page.names)
    is_short = len(cells) <= shape.kinds[-1][0]
    return names if shape.is_named_by(names) and not (is_prose or is_short) else None


def _with_lacking_names(names: list[str], text: bytes, first: Line, shape: Shape, page: Page) -> list[str]:
    """Row names have none. Nor has a time of day that only a space parts from its date."""
    has_row_names = _has_row_names(text, page.text(first.number), page.dialect)
    clock = _clock_after_date(first) if page.dialect.delimiter == SPACES else None
    lacking = shape.width - len(names)
    if clock and lacking == 2 and has_row_names:
        return _with_clock(["", *names], clock)
    if clock and lacking == 1 and (clock == 1 or not has_row_names):
        return _with_clock(names, clock)
    return ["", *names] if has_row_names and lacking == 1 and len(names) > 1 else names


def _clock_after_date(row: Line) -> int | None:
    return next((at for at, pair in enumerate(pairwise(row.kinds), 1) if pair == ("date", "duration")), None)


def _with_clock(names: list[str], position: int) -> list[str]:
    return [*names[:position], "time of day", *names[position:]]


def _names_with_spaces(words: list[str], text: bytes, width: int) -> list[str]:
    """Wider gaps part such names, or else the extra words are units in brackets."""
    for row in Dialect(WIDE_SPACES).rows(text.lstrip(b"# "), 0):
        if len(row.cells) == width:
            return row.cells
    return re.findall(r"\S+(?: [\[(][^\])]*[\])])?", " ".join(words))


def _has_row_names(header: bytes, row: bytes, dialect: Dialect) -> bool:
    """R and pandas put no name over row names, which they quote or leave room for."""
    first_cell = re.match(rb"\s*\S*", row)
    is_indented = dialect.aligned and first_cell and not header[: first_cell.end() + 1].strip()
    return bool(is_indented) or header[:1] == row[:1] == b'"'


def _commented(first: Line, shape: Shape, page: Page) -> Line | None:
    """Names in a comment just above the data, as numpy and gnuplot have them."""
    above = range(first.number - 1, first.number - 1 - HEADER_LINES, -1)
    number = next((line for line in above if page.text(line).strip(b"#-= \t\r\n")), 0)
    text = page.text(number).lstrip()
    lines = classified(page.dialect.rows(text.lstrip(b"#"), number), page.vocabulary) if text.startswith(b"#") else []
    names = _names(lines[0], first, shape, page) if lines else None
    return names if names and len(names.cells) == shape.width else None
