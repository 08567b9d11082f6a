"""Reads a file's head with each delimiter in turn, and keeps the reading that makes the best table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.options import Options
from aicfit.read.layout.dialect import SPACES, WIDE_SPACES, Dialect, Row
from aicfit.read.layout.header import find_header
from aicfit.read.layout.shape import Shape, commonest_shape, first_row
from aicfit.read.table import Expected
from aicfit.read.values.cells import Vocabulary

DELIMITERS = ("\t", ";", "|", ",", SPACES, WIDE_SPACES)  # the earlier wins a tie
_RULE = re.compile(rb"(?=.*[-=]{2})[-=+:|\s]+")  # a line drawn above or under the header


class Attempt(NamedTuple):
    dialect: Dialect
    shape: Shape
    rows: list[Row]
    alike: list[Row]  # those of the shape's width that hold a value
    start: int  # the index of the table's first row
    header: Row | None


def best_attempt(lines: list[bytes], options: Options, vocabulary: Vocabulary, expected: Expected) -> Attempt | None:
    skip = options.skip_rows
    declared = re.match(rb'(?i)"?sep=([^\w"\r\n])', lines[0]) if lines and not skip else None
    given = options.delimiter or (declared and declared[1].decode())
    skip += bool(declared)
    text = b"".join(lines[skip:])
    present = [each for each in DELIMITERS if each.encode() in text or (each == SPACES and b"\t" in text)]
    one_column = (
        [each for each in DELIMITERS if each not in present][:1] if expected.columns == 1 or not present else []
    )
    numbered = _has_numbered_rows(lines[skip:])
    attempts = []
    for delimiter in [given] if given else present + one_column:
        dialect = Dialect(delimiter, numbered)
        rows = [row for row in dialect.rows(text, skip + 1) if not _RULE.fullmatch(lines[row.line - 1])]
        if commonest := commonest_shape(rows, vocabulary, expected.columns):
            shape, alike = commonest
            start = first_row(rows, shape)
            header = find_header(rows[:start], rows[start], lines, dialect, shape, expected.names)
            attempts.append(Attempt(dialect, shape, rows, alike, start, header))
    if len(attempts) < 2:
        return attempts[0] if attempts else None

    def coverage(attempt: Attempt) -> int:
        return len(attempt.alike) * min(len(attempt.shape.kinds), expected.columns)

    def merit(attempt: Attempt) -> tuple[int, ...]:
        rows, shape = attempt.alike, attempt.shape
        unsplit = sum(any(_is_unsplit(cell, vocabulary) for cell in row.cells) for row in rows[:20])
        digits = sum(len(re.sub(r"\D", "", row.cells[at])) for row in rows for at, _ in shape.kinds)
        named = attempt.header is not None and len(attempt.header.cells) == shape.width >= expected.columns
        return 2 * unsplit < len(rows[:20]), named, len(shape.kinds) >= expected.columns, len(rows), digits

    enough = max(map(coverage, attempts)) / 2
    return max((attempt for attempt in attempts if coverage(attempt) >= enough), key=merit)


def _has_numbered_rows(lines: Sequence[bytes]) -> bool:
    """Whether all rows, but for a total or so, start like "#12". Where only some do, they are commented out."""
    marks = [bool(re.match(rb"#\w", line)) for line in lines if re.search(rb"\d", line)]
    return sum(marks) > 2 and marks.count(False) < 3


def _is_unsplit(cell: str, vocabulary: Vocabulary) -> bool:
    """Whether a cell looks like several that the wrong delimiter has left joined."""
    if vocabulary.kind_of(cell) != "text":
        return False
    ends = [piece for each in "\t;|," if each in cell for piece in (cell.split(each)[0], cell.split(each)[-1])]
    kinds = [vocabulary.kind_of(piece) for piece in cell.split()]
    return "text" not in kinds or any(vocabulary.kind_of(piece) == "number" for piece in ends)
