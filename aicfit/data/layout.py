"""Works out a text file's layout once, from its head. The table is the run of rows that agree in shape."""

import io
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from aicfit.data.cells import Vocabulary
from aicfit.data.dialect import SPACES, WIDE_SPACES, Dialect, Row
from aicfit.data.footer import footer_start
from aicfit.data.header import find_header, is_units
from aicfit.data.shape import Shape, commonest_shape, first_row
from aicfit.data.table import Column
from aicfit.errors import AicfitError, counted
from aicfit.options import MAX_COLUMNS, Reading

DELIMITERS = ("\t", ";", "|", ",", SPACES, WIDE_SPACES)  # the earlier wins a tie
HEAD_ROWS, HEAD_BYTES = 200, 40_000
_RULE = re.compile(rb"(?=.*[-=]{2})[-=+:|\s]+")  # a line drawn above or under the header


class Expected(NamedTuple):
    """What the command is looking for, which settles a head that could be read in two ways."""

    columns: int = 2
    names: Collection[str] = ()


class Layout(NamedTuple):
    dialect: Dialect
    shape: Shape
    columns: list[Column]
    has_header: bool
    top: bytes  # everything above the first row of data
    skipped: list[int]  # the lines there that hold something other than the header


class _Attempt(NamedTuple):
    dialect: Dialect
    shape: Shape
    rows: list[Row]
    alike: list[Row]
    start: int
    header: Row | None


def infer_layout(block: bytes, name: str, reading: Reading, vocabulary: Vocabulary, expected: Expected) -> Layout:
    for reach in (1, 8, 64):  # a long preamble calls for a longer head
        lines, whole = _head(block, reading.get("skip_rows") or 0, reach)
        _refuse_too_wide(lines, name)
        found = _best_attempt(lines, reading, vocabulary, expected)
        if whole or (found and len(found.shape.kinds) >= expected.columns and len(found.alike) > len(found.rows) / 2):
            break
    if not found:
        raise _no_table(block, name)
    dialect, shape, rows, _, start, header = found
    if reading.get("header") is False:
        header = None
    elif not header and (reading.get("header") or _is_numbered_header(rows[start].cells)):
        header, start = rows[start], start + 1
    elif not header:
        _refuse_doubtful_top(rows[max(start - 1, 0) : start], rows[start], found, name)
    if header and len(shape.kinds) == 1:  # under the header, a word for the only value is a fault or a unit
        under = (at for at in range(start) if rows[at].line > header.line)
        start = next((at for at in under if not is_units(rows[at].cells[shape.kinds[0][0] :][:1])), start)
    table = rows[start:][: footer_start(rows[start:], shape) if whole else None]
    if not table:
        raise AicfitError("There are no rows of data.", "", name)
    columns = _columns(header.cells if header else [], table, shape)
    if header and len(header.cells) < shape.width:
        _refuse_split_cells(len(header.cells), table, vocabulary, name)
    kinds = tuple((column.position, column.kind) for column in columns if column.kind in ("number", "date"))
    top = lines[: table[0].line - 1]
    skipped = [
        line
        for line, text in enumerate(top, 1)
        if line > (reading.get("skip_rows") or 0) and (not header or line != header.line) and re.search(rb"\w", text)
    ]
    shape = Shape(len(columns), kinds or shape.kinds, vocabulary)
    return Layout(dialect, shape, columns, bool(header), b"".join(top), skipped)


def _refuse_too_wide(lines: Sequence[bytes], name: str) -> None:
    for line, text in enumerate(lines, 1):
        if len(text) > MAX_COLUMNS and max(map(text.count, b",;\t|")) >= MAX_COLUMNS:
            message = f"This line has more than the limit of {MAX_COLUMNS:,} columns."
            raise AicfitError(message, "Check that each row has a line of its own.", f"{name}, line {line}")


def _no_table(block: bytes, name: str) -> AicfitError:
    if not block.strip():
        return AicfitError("There are no data.", "", name)
    if b"\0" in block:
        hint = "Compressed files, workbooks and Parquet must be files named .gz, .bz2, .zst, .xlsx or .parquet."
        return AicfitError("This is not text.", hint, name)
    hint = "It needs rows of numbers. If it has them, check --delimiter, --skip-rows and --encoding."
    return AicfitError("No table was found.", hint, name)


def _head(block: bytes, skip: int, reach: int) -> tuple[list[bytes], bool]:
    """The first lines, and whether they are the whole block."""
    lines, rows, size = list[bytes](), 0, 0
    for line in io.BytesIO(block):
        if rows >= HEAD_ROWS * reach or (size >= HEAD_BYTES * reach and rows >= (20 if size < 500_000 else 5)):
            return lines, False
        lines.append(line)
        if len(lines) > skip and line.strip() and not line.startswith(b"# "):
            rows, size = rows + 1, size + len(line)
    return lines, True


def _best_attempt(lines: list[bytes], reading: Reading, vocabulary: Vocabulary, expected: Expected) -> _Attempt | None:
    skip = reading.get("skip_rows") or 0
    declared = re.match(rb'(?i)"?sep=([^\w"\r\n])', lines[0]) if lines and not skip else None
    given = reading.get("delimiter") or (declared and declared[1].decode(errors="replace"))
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
            attempts.append(_Attempt(dialect, shape, rows, alike, start, header))
    if len(attempts) < 2:
        return attempts[0] if attempts else None

    def coverage(attempt: _Attempt) -> int:
        return len(attempt.alike) * min(len(attempt.shape.kinds), expected.columns)

    def merit(attempt: _Attempt) -> tuple[int, ...]:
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


def _is_numbered_header(cells: Sequence[str]) -> bool:
    """As pandas writes a frame without column names."""
    return len(cells) > 2 and list(cells) == ["", *map(str, range(len(cells) - 1))]


def _refuse_doubtful_top(above: Sequence[Row], first: Row, attempt: _Attempt, name: str) -> None:
    if attempt.shape.contents(first.cells).words:
        raise AicfitError(
            "This line mixes text and numbers, so it could be a header, a preamble or a row with a typo.",
            f"Give --header, or --skip-rows {first.line}, or correct it.",
            f"{name}, line {first.line}",
        )
    for line, cells in above:
        named = len(cells) > 1 and all(cell.strip() for cell in cells) and line + 1 == first.line
        if named and len(cells) < attempt.shape.width and not attempt.dialect.aligned:
            raise AicfitError(
                f"This line has {counted(len(cells), 'name')}, but the rows have {counted(len(first.cells), 'cell')}.",
                "If decimal commas have split the numbers, save the file with semicolons. "
                f"If the line is a title, give --skip-rows {line}.",
                f"{name}, line {line}",
            )


def _refuse_split_cells(names: int, table: Sequence[Row], vocabulary: Vocabulary, name: str) -> None:
    """Rows may end with one separator too many, but not where that makes room for a number that others lack."""
    if any(len(cells) == names and not cells[-1].strip() for _, cells in table):
        for line, cells in table:
            if len(cells) > names and vocabulary.kind_of(cells[names - 1]) == "number":
                raise wrong_width(len(cells), names, f"{name}, line {line}")


def wrong_width(cells: int, width: int, place: str) -> AicfitError:
    return AicfitError(
        f"This row has {counted(cells, 'cell')}, but the table has {counted(width, 'column')}.",
        "Correct the row, or start it with # to leave it out. If the table starts below it, give --skip-rows.",
        place,
    )


def _columns(names: Sequence[str], table: Sequence[Row], shape: Shape) -> list[Column]:
    width = max([shape.width, *(at + 1 for at, name in enumerate(names) if name.strip())])
    columns = []
    for at in range(width):
        cells = [row.cells[at] for row in table if at < len(row.cells)]
        columns.append(Column(at, names[at] if at < len(names) else "", shape.vocabulary.kind_of_column(cells), cells))
    return columns
