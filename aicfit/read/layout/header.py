"""Finds the column names among the lines above a table's first row."""

import re
from collections.abc import Collection, Sequence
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
    nearest: list[Line] = []
    for line in reversed(above):
        if names := _names(line, first, shape, page):
            nearest.append(names)
        elif nearest or not (len(line.cells) == shape.width or is_units(line.cells)):
            break
    commented = _commented(first, shape, page)
    numeric = [line for line in above[-1:] if len(line.cells) >= shape.width]  # names may be numbers, such as years
    if sought := next((it for it in [*nearest, commented, *numeric] if it and it.has_names(page.names)), None):
        return sought
    complete = [it for it in nearest if all(it.cells[at].strip() for at, _ in shape.kinds if at < len(it.cells))]
    for line, upper in pairwise(complete):
        # Names such as t,V look like units too, so the line above them must be close.
        is_close = upper.number + 1 == line.number or all(re.fullmatch(_BRACKETED, cell) for cell in line.cells)
        if not (is_units(line.cells) and is_close):
            return line
    return complete[-1] if complete else nearest[0] if nearest else commented


def is_units(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return not filled or 2 * sum(bool(re.fullmatch(_UNIT_CELL, cell[:50])) for cell in filled) > len(filled)


def _names(line: Line, first: Line, shape: Shape, page: Page) -> Line | None:
    """The line with one name for each column, or None if it cannot be that."""
    cells, text, data = line.cells, page.text(line.number), page.text(first.number)
    if page.dialect.delimiter == SPACES and len(cells) > shape.width:  # names with spaces in them
        wide = next(Dialect(WIDE_SPACES).rows(text.lstrip(b"# "), 0), first).cells
        cells = wide if len(wide) == shape.width else re.findall(r"\S+(?: [\[(][^\])]*[\])])?", " ".join(cells))
    if len(cells) == shape.width - 1 > 1 and first.cells[-1].strip() and _has_row_names(text, data, page.dialect):
        cells = ["", *cells]
    [names] = classified([Row(line.number, cells)], page.vocabulary)
    is_prose = page.dialect.aligned and len(cells) > shape.width and not names.has_names(page.names)
    is_short = len(cells) <= shape.kinds[-1][0]
    return names if shape.is_named_by(names) and not (is_prose or is_short) else None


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
