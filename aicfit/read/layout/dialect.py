"""How a text file divides into rows and cells: separators, quotes and comments."""

import importlib.util
import io
import re
from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Integers
from aicfit.options import MAX_LINE_BYTES

SPACES, WIDE_SPACES = " ", "  "  # any run of blanks separates cells; or only tabs and runs of two or more do
_QUOTED_BODY = rb'"(?:[^"]++|"")*+'


def _own_csv_module() -> ModuleType:
    """An instance of the standard tokeniser whose limit on a cell can be raised without raising the caller's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2 * MAX_LINE_BYTES)
    return module


_CSV = _own_csv_module()


class Row(NamedTuple):
    line: int
    cells: list[str]


class Dialect(NamedTuple):
    delimiter: str
    numbered: bool = False  # whether the rows have labels like "#12", which are then no comments

    @property
    def aligned(self) -> bool:
        return self.delimiter in (SPACES, WIDE_SPACES)

    @property
    def separator(self) -> str:
        """The one character between cells, once the text is `regular`."""
        return "\t" if self.delimiter == WIDE_SPACES else self.delimiter

    def regular(self, data: bytes) -> bytes:
        """Aligned text with exactly one separator between cells. The lines stay where they are."""
        if not self.aligned:
            return data
        if self.delimiter == WIDE_SPACES:
            return re.sub(rb"[ \t]{2,}", b"\t", b"\n".join(map(bytes.strip, data.split(b"\n"))))
        codes = np.frombuffer(b"".join((b"\n", data.replace(b"\t", b" "), b"\n")), np.uint8)
        codes = codes[1:].compress((codes[1:] != 32) | (codes[:-1] > 32))  # keeps the first space after each cell
        trailing = (codes[:-1] == 32) & (codes[1:] < 32)
        return (codes[:-1].compress(~trailing) if trailing.any() else codes[:-1]).tobytes()

    def without_filler(self, data: bytes) -> tuple[bytes, int]:
        """The text with its comments and empty rows made blank lines, and the number of comments."""
        empty_row = rb'(?:[%s \t]++|"")++(?=\r?\n|\Z)' % self._separators
        filler = rb"\n(?:(%s)|%s(?:\r?\n(?:%s|(?=\r?\n)))*+)" % (self._comment, empty_row, empty_row)
        text, comments = b"\n" + data, 0
        if not re.search(rb"\n(?:%s|%s)" % (self._comment, empty_row), text):
            return data, 0
        if not data.lstrip(self.separator.encode() + b" \t\r\n"):  # a spreadsheet may save millions of empty rows
            return b"\n" * data.count(b"\n"), 0

        def blanked(found: re.Match[bytes]) -> bytes:
            nonlocal comments
            comments += bool(found[1])
            return b"\n" * found[0].count(b"\n") if found[0].startswith(b"\n") else found[0]

        quoted_cell = rb'|%s%s"' % (self._opening, _QUOTED_BODY) if b'"' in data else b""  # its lines stay as they are
        return re.sub(filler + quoted_cell, blanked, text)[1:], comments

    def rows(self, data: bytes, first_line: int) -> Iterator[Row]:
        """The rows that hold something, each with the line that it starts on."""
        text = self.without_filler(self.regular(data))[0].decode()
        reader = _CSV.reader(io.StringIO(text), delimiter=self.separator, skipinitialspace=True)
        line = first_line
        for cells in reader:
            if cells:
                yield Row(line, cells)
            line = first_line + reader.line_num

    def lines_of_rows(self, data: bytes, first_line: int, lines: int, rows: int) -> Integers:
        """The line that each row starts on, in regular text without filler that has so many lines and rows."""
        if rows == lines:
            return np.arange(first_line, first_line + rows)
        codes = np.frombuffer(data.rstrip(b"\r\n"), np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == 10) + 1)[: len(codes)]
        filled = (codes[starts] != 10) & (codes[starts] != 13)
        if filled.sum() != rows:
            filled &= np.searchsorted(np.flatnonzero(codes == ord('"')), starts) % 2 == 0
        if filled.sum() == rows:
            return first_line + np.flatnonzero(filled)
        return np.array([row.line for row in self.rows(data, first_line)], np.intp)  # inch signs upset the count

    def end_of_rows(self, data: bytes) -> int:
        """The length of the whole rows at the start of the text. A line break inside quotes ends no row."""
        if b'"' not in data:
            return data.rfind(b"\n") + 1
        cell = rb'(?:[^"\n]++|%s%s"|(?<=[^%s\n])")' % (self._opening, _QUOTED_BODY, self._separators)
        rows = re.compile(rb"(?:(?:(?<![^\n])%s|%s*+)\n)*+" % (self._comment, cell))
        # After an odd run of quotes that follows text, no quote is open, whether it closed a cell or was an inch sign.
        # So the scan can start there, near the end.
        odd_run = re.compile(rb'[^%s \n"]"(?:"")*+(?!")' % self._separators)
        closing = odd_run.search(data, max(len(data) - 20_000, 0))
        if not closing and data.count(b'"') == 2 * data.count(b'""'):  # quotes in pairs leave nothing open
            return data.rfind(b"\n") + 1
        for start in [closing.end(), 0] if closing else [0]:
            if (found := rows.match(data, start)) and found.end() > start:
                return found.end()
        return 0

    def runaway_quote(self, data: bytes) -> int | None:
        """Where a quote opens that swallows a line break, and then closes in mid-cell or is another ditto mark."""
        closed = rb'("[ \r]*(?![^%s\n]))?' % self._separators
        dittos = rb'"\r?\n.*\d.*[%s]' % self._separators
        for found in re.finditer(
            rb"(?<![^\n])%s|%s(%s)%s" % (self._comment, self._opening, _QUOTED_BODY, closed), data
        ):
            if b"\n" in (found[1] or b"") and (not found[2] or re.fullmatch(dittos, found[1])):
                return found.start()
        return None

    @property
    def _separators(self) -> bytes:
        return b" \t" if self.aligned else re.escape(self.delimiter.encode())

    @property
    def _opening(self) -> bytes:
        return rb"(?<![^%s\n])" % self._separators

    @property
    def _comment(self) -> bytes:
        """Spreadsheets write #N/A, #DIV/0! and #### in cells, so those start no comment."""
        cells = rb"N/?[AV]\b|[A-Z][A-Z/0]+[!?]" + (b"" if self.aligned else rb"|#+[%s][-#\d]" % self._separators)
        return rb"[ \t]*+#(?!%s%s)[^\n]*+" % (cells, rb"|\w" if self.numbered else b"")
