"""Finds the column names among the lines above a table."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from aicfit.read.layout.dialect import SPACES, WIDE_SPACES, Dialect, Row
from aicfit.read.layout.shape import Shape

_BRACKETED = r"\s*(?:[\[(].*[\])])?\s*"
_UNIT = (
    rf"{_BRACKETED}|[^\s(]{{0,3}}[/%°℃^²³Ω]\S*|[pnuµμmckMG]?(?:s|m|g|l|L|V|A|W|J|N|K|M|C|F|Pa|Hz|eV|AU|mol|bar|[oO]hms?)"
    r"|sec|min|hr?|d|yrs?|a\.?u\.?|pp[mb]|deg ?[CF]?|rad|rpm|dB|psi|mph|ft|in|lbs?|counts|cps|USD|EUR|-"
    r"|(?:milli|micro|kilo|centi)?(?:second|minute|hour|day|degree|met(?:er|re)|gram|volt|amp)s|celsius|kelvin|percent"
)


def find_header(
    above: Sequence[Row], first: Row, lines: Sequence[bytes], dialect: Dialect, shape: Shape, wanted: Collection[str]
) -> Row | None:
    """`lines[n - 1]` is the text of line n. `wanted` holds the names that the user asked for, in lower case."""
    nearest: list[Row] = []
    for row in reversed(above[-4:]):
        if (names := _names(row, first, lines, dialect, shape)) is not None:
            nearest.append(Row(row.line, names))
        elif nearest or not (len(row.cells) == shape.width or is_units(row.cells)):
            break
    commented = _commented(first, lines, dialect, shape)
    for row in [*nearest, *([commented] if commented else [])]:
        if wanted and {name.strip().lower() for name in row.cells} >= set(wanted):
            return row
    complete = [row for row in nearest if all(row.cells[at].strip() for at, _ in shape.kinds if at < len(row.cells))]
    for row, upper in pairwise(complete):
        # Names such as t,V look like units too, so the row above them must be close and look like names.
        close = upper.line + 1 == row.line or all(re.fullmatch(_BRACKETED, cell) for cell in row.cells)
        if not (is_units(row.cells) and close and not shape.contents(upper.cells).values):
            return row
    return complete[-1] if complete else nearest[0] if nearest else commented


def is_units(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return not filled or 2 * sum(bool(re.fullmatch(_UNIT, cell[:50])) for cell in filled) > len(filled)


def _names(row: Row, first: Row, lines: Sequence[bytes], dialect: Dialect, shape: Shape) -> list[str] | None:
    """The cells as one name for each column, or None if they cannot be that."""
    cells, text, data = row.cells, lines[row.line - 1], lines[first.line - 1]
    if dialect.delimiter == SPACES and len(cells) > shape.width:  # names with spaces in them
        wide = next(Dialect(WIDE_SPACES).rows(text.lstrip(b"# "), 0), first).cells
        joined = re.findall(r"\S+(?: [\[(][^\])]*[\])])?", " ".join(cells))
        cells = wide if len(wide) == shape.width else joined
    if not shape.is_header(cells) or (dialect.aligned and len(cells) > shape.width):
        return None
    if len(cells) < shape.width and first.cells[-1].strip():
        # R and pandas put no name over row names, which they quote or leave room for. Else cells may have split.
        indented = dialect.aligned and not text[: data.find(first.cells[0].encode()) + len(first.cells[0]) + 1].strip()
        return ["", *cells] if len(cells) > 1 and (indented or text[:1] == data[:1] == b'"') else None
    return cells


def _commented(first: Row, lines: Sequence[bytes], dialect: Dialect, shape: Shape) -> Row | None:
    """Names in a comment just above the data, as numpy and gnuplot have them."""
    line = next((at for at in range(first.line - 1, 0, -1) if lines[at - 1].strip(b"# \t\r\n")), 0)
    text = lines[line - 1].lstrip() if line else b""
    row = next(dialect.rows(text.lstrip(b"#"), line), None) if text.startswith(b"#") else None
    names = row and _names(row, first, lines, dialect, shape)
    return Row(line, names) if names and len(names) == shape.width and not shape.contents(names).values else None
