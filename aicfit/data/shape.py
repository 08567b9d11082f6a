"""The shape that a table's rows agree in, and where the run of such rows starts and ends."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.data.cells import Kind, Vocabulary
from aicfit.data.dialect import Row

_TOTALS = "(?:grand |sub)?totals?|totale|totaal|sums?|summe|somme|gesamt|mean|average|avg|mittelwert|合計|総計|平均|計"
_STATISTICS = r"median|min(?:imum)?|max(?:imum)?|count|n|sd|sem?|std|(?:st|std|standard)\.? ?dev(?:iation)?|variance"
_LABEL = r"(?i)\s*(?:{})[\s:.]*(?:\(.*\))?[\s:]*"
_GARBLED = r"(?i)\s*(?:[-+.,]*\d[-+.,:\d ]*[a-z]?[-+.,:\d ]*|[-+]?inf(?:inity)?)\s*"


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
        others = [cell for cell, kind, expected in found if kind not in (expected, "empty")]
        garbled = sum(bool(re.fullmatch(_GARBLED, cell)) for cell in others)
        return Contents(values, garbled, len(others) - garbled)

    def is_sound(self, cells: Sequence[str]) -> bool:
        """Whether this is a row of the table beyond doubt."""
        return self.contents(cells).values >= min(2, len(self.kinds))

    def belongs(self, cells: Sequence[str], adjacent: bool) -> bool:
        """Whether this is a row of the table, sound or faulty. A faulty one must be read, to become an error."""
        values, garbled, words = self.contents(cells)
        if values >= 2 or (values + garbled and not words):
            return True
        if words:  # "Points,30" is a row with a typo next to the data, and a remark when set apart from it
            return adjacent and values > 0 and (len(cells) <= self.width or self.contents(cells[:1]).values > 0)
        return adjacent and len(cells) == self.width  # all its values are missing

    def is_header(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.width - 1 and 2 * sum(bool(cell.strip()) for cell in cells) > len(self.kinds)


def commonest_shape(rows: Sequence[Row], vocabulary: Vocabulary) -> tuple[Shape, list[Row]] | None:
    """The shape of the rows that hold most of the values, and the rows of its width that hold any."""
    patterns = [
        (len(cells), tuple(pair for pair in enumerate(map(vocabulary.kind_of, cells)) if pair[1] in ("number", "date")))
        for _, cells in rows
    ]
    counts = Counter(pattern for pattern in patterns if pattern[1])
    if not counts:
        return None
    # Squared, so that a few rows of data outweigh a longer list of "setting, value" lines.
    width, kinds = max(counts, key=lambda pattern: counts[pattern] * len(pattern[1]) ** 2)
    alike = [row for row, pattern in zip(rows, patterns, strict=True) if pattern[0] == width and pattern[1]]
    return Shape(width, kinds, vocabulary), alike


def first_row(rows: Sequence[Row], shape: Shape) -> int:
    """The index of the table's first row: the first sound one, or a faulty one just above it."""
    start = sound = next(at for at, row in enumerate(rows) if shape.is_sound(row.cells))
    while start:
        above = rows[start - 1]
        under_text = start > 1 and rows[start - 2].line + 1 == above.line and shape.is_header(rows[start - 2].cells)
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


def footer_start(rows: Sequence[Row], shape: Shape) -> int:
    """The index of the first of these last rows that is no longer part of the table."""
    end = len(rows)
    while end and not shape.belongs(rows[end - 1].cells, adjacent=False):
        end -= 1
    while 0 < end < len(rows) and shape.belongs(rows[end].cells, rows[end - 1].line + 1 == rows[end].line):
        end += 1
    labelled = end
    while labelled and _label(rows[labelled - 1].cells, f"{_TOTALS}|{_STATISTICS}"):
        labelled -= 1
    for at in range(labelled, end):
        cells = rows[at].cells
        label = _label(cells, _TOTALS)
        # A label that earlier rows also have is a category. One in a column of values is never that.
        if shape.contents(cells).words or (label and at and all(label not in row.cells for row in rows[:at])):
            return at
    return end


def _label(cells: Sequence[str], words: str) -> str | None:
    return next(
        (cell for cell in cells if cell.strip()[:1].isalpha() and re.fullmatch(_LABEL.format(words), cell)), None
    )
