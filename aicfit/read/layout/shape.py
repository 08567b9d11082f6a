"""The shape that a table's rows agree in, and where the run of such rows starts."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.read.layout.dialect import Row
from aicfit.read.values.cells import Kind, Vocabulary


class Contents(NamedTuple):
    """What a row has in the columns that should hold values."""

    values: int
    garbled: int  # nearly numbers: a typo, and no label
    words: int


class Shape(NamedTuple):
    width: int
    kinds: tuple[tuple[int, Kind], ...]  # the columns that hold numbers or dates
    vocabulary: Vocabulary

    def contents(self, cells: Sequence[str]) -> Contents:
        found = [(cells[at], self.vocabulary.kind_of(cells[at]), kind) for at, kind in self.kinds if at < len(cells)]
        values = sum(kind == expected for _, kind, expected in found)
        others = [(cell, kind) for cell, kind, expected in found if kind not in (expected, "empty")]
        garbled = sum(kind == "text" and _is_garbled(cell.strip()) for cell, kind in others)
        return Contents(values, garbled, len(others) - garbled)

    def is_sound(self, cells: Sequence[str]) -> bool:
        """Whether this is a row of the table beyond doubt."""
        return self.contents(cells).values >= min(2, len(self.kinds))

    def belongs(self, cells: Sequence[str], adjacent: bool) -> bool:
        """Whether this is a row of the table, sound or faulty. A faulty one must be read, to become an error."""
        values, garbled, words = self.contents(cells)
        if values >= 2 or (values + garbled and not words):
            return True
        if not words:  # all its values are missing
            return adjacent and len(cells) == self.width
        if self.contents(cells[: self.kinds[0][0] + 1]).values:
            return adjacent or len(cells) == self.width
        # "Points,30" is a row with a typo when it is next to the data, and a remark when it is set apart.
        suspect = adjacent or any(map(str.isdigit, cells[0]))
        return suspect and values > 0 and len(cells) <= self.width and ":" not in cells[0]

    def is_header(self, cells: Sequence[str]) -> bool:
        named = [bool(cell.strip()) for cell in cells]
        return len(cells) >= self.width - 1 and (2 * sum(named) > len(self.kinds) or named == [False, True])


def commonest_shape(rows: Sequence[Row], vocabulary: Vocabulary, needed: int) -> tuple[Shape, list[Row]] | None:
    """The shape of the rows that hold most of the values, and the rows of its width that hold any."""
    patterns = [
        (len(cells), tuple(pair for pair in enumerate(map(vocabulary.kind_of, cells)) if pair[1] in ("number", "date")))
        for _, cells in rows
    ]
    counts = Counter(pattern for pattern in patterns if pattern[1])
    if not counts:
        return None
    # A few rows with the columns that are needed outweigh any number of "setting, value" lines.
    width, kinds = max(counts, key=lambda it: (len(it[1]) >= needed and counts[it] > 2, counts[it] * len(it[1]) ** 2))
    alike = [row for row, pattern in zip(rows, patterns, strict=True) if pattern[0] == width and pattern[1]]
    return Shape(width, kinds, vocabulary), alike


def first_row(rows: Sequence[Row], shape: Shape) -> int:
    """The index of the table's first row: the first sound one, or a faulty one just above it."""
    start = sound = _first_sound_row(rows, shape)
    while start:
        above = rows[start - 1]
        under_text = start > 1 and shape.is_header(rows[start - 2].cells)
        if not shape.belongs(above.cells, under_text or above.line + 1 == rows[start].line):
            break
        start -= 1
    # With no values at all, a first row is a padded title, or a row of units written as dashes.
    while start < sound and not any(shape.contents(rows[start].cells)):
        markers = {cell.strip() for at, cell in enumerate(rows[start].cells) if at in dict(shape.kinds)}
        titled = start == 0 or not shape.is_header(rows[start - 1].cells)
        if markers - {"", "-"} or (markers == {""} and not titled):
            break
        start += 1
    return start


def _first_sound_row(rows: Sequence[Row], shape: Shape) -> int:
    """Settings such as "Range,0,100" can look sound. They have labels and no header, and a header follows them."""
    first = next(at for at, row in enumerate(rows) if shape.is_sound(row.cells))
    if first and len(rows[first - 1].cells) == shape.width and shape.is_header(rows[first - 1].cells):
        return first
    for at in range(first + 1, len(rows) - 1):
        if shape.vocabulary.kind_of(rows[at - 1].cells[0]) != "text":
            break
        apart = rows[at - 1].line + 1 < rows[at].line or at == first + 1
        if apart and shape.contents(rows[at].cells).words == len(shape.kinds) and len(rows[at].cells) == shape.width:
            return next((below for below in range(at, len(rows[: at + 4])) if shape.is_sound(rows[below].cells)), first)
    return first


def _is_garbled(cell: str) -> bool:
    """Names and units start with a letter or a bracket, or have several letters, or are ratios such as 1/s."""
    if re.fullmatch(r"(?i)[-+]?inf(inity)?|#[A-Z/0]+[!?]|#{3,}", cell):
        return True
    letters = sum(map(str.isalpha, cell))
    return any(map(str.isdigit, cell)) and letters <= ("/" not in cell) and not (cell[0].isalpha() or cell[0] in "[(")
