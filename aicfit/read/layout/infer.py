"""Works out a text file's layout once, from its head. The table is the run of rows that agree in shape."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.errors import AicfitError
from aicfit.options import MAX_COLUMNS, Options
from aicfit.read.layout.delimiters import Attempt, best_attempt
from aicfit.read.layout.dialect import Dialect, Row
from aicfit.read.layout.footer import footer_start
from aicfit.read.layout.header import is_units
from aicfit.read.layout.shape import Shape
from aicfit.read.table import Column, Expected
from aicfit.read.values.cells import Vocabulary
from aicfit.wording import counted, listed, option

HEAD_ROWS, HEAD_BYTES = 200, 40_000


class Layout(NamedTuple):
    dialect: Dialect
    shape: Shape
    columns: list[Column]
    has_header: bool
    top: bytes  # everything above the first row of data
    skipped: list[int]  # the lines there that hold something other than the header


def infer_layout(block: bytes, name: str, options: Options, vocabulary: Vocabulary, expected: Expected) -> Layout:
    for reach in (1, 8, 64):  # a long preamble calls for a longer head
        lines, whole = _head(block, options.skip_rows, reach)
        _refuse_too_wide(lines, name)
        found = best_attempt(lines, options, vocabulary, expected)
        if whole or (found and len(found.shape.kinds) >= expected.columns and len(found.alike) > len(found.rows) / 2):
            break
    if not found:
        raise _no_table(block, name)
    dialect, shape, rows, _, start, header = found
    if options.header is False:
        header = None
    elif not header and (options.header or _is_numbered_header(rows[start].cells)):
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
        if line > options.skip_rows and (not header or line != header.line) and re.search(rb"\w", text)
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
    overrides = listed([option(name) for name in ("delimiter", "skip_rows", "encoding")])
    hint = f"It needs rows of numbers. If it has them, check {overrides}."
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


def _is_numbered_header(cells: Sequence[str]) -> bool:
    """As pandas writes a frame without column names."""
    return len(cells) > 2 and list(cells) == ["", *map(str, range(len(cells) - 1))]


def _refuse_doubtful_top(above: Sequence[Row], first: Row, attempt: Attempt, name: str) -> None:
    if attempt.shape.contents(first.cells).words:
        raise AicfitError(
            "This line mixes text and numbers, so it could be a header, a preamble or a row with a typo.",
            f"Give {option('header', True)}, or {option('skip_rows', first.line)}, or correct it.",
            f"{name}, line {first.line}",
        )
    for line, cells in above:
        named = len(cells) > 1 and all(cell.strip() for cell in cells) and line + 1 == first.line
        if named and len(cells) < attempt.shape.width and not attempt.dialect.aligned:
            raise AicfitError(
                f"This line has {counted(len(cells), 'name')}, but the rows have {counted(len(first.cells), 'cell')}.",
                "If decimal commas have split the numbers, save the file with semicolons. "
                f"If the line is a title, give {option('skip_rows', line)}.",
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
        f"Correct the row, or start it with # to leave it out. "
        f"If the table starts below it, give {option('skip_rows')}.",
        place,
    )


def _columns(names: Sequence[str], table: Sequence[Row], shape: Shape) -> list[Column]:
    width = max([shape.width, *(at + 1 for at, name in enumerate(names) if name.strip())])
    columns = []
    for at in range(width):
        cells = [row.cells[at] for row in table if at < len(row.cells)]
        columns.append(Column(at, names[at] if at < len(names) else "", shape.vocabulary.kind_of_column(cells), cells))
    return columns
