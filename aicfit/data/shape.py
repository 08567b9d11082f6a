"""The shape that a table's rows agree in, and where the run of such rows starts and ends."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from aicfit.data.cells import Kind, Vocabulary
from aicfit.data.dialect import Row

_TOTALS = (
    r"(?:grand |sub|column )?totals?(?: général| \d+)?|totale|totaal|sums?|suma|summe|somme|gesamt\w*|合計|総計|計|σ"
)
_SUMMARIES = (
    r"overall|means?|averages?|avg|median|variance|mittelwert|moyenne|平均|(?:st|std|standard)\.? ?(?:dev|err)[a-z]*"
)
_SHORT_SUMMARIES = r"min(?:imum)?|max(?:imum)?|count|n|sd|sem?|std|cv|%? ?rsd"  # alone, these are as likely to be names
SUMMARY_ROWS = 10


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
        return adjacent and values > 0 and len(cells) <= self.width and ":" not in cells[0]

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
    while 0 < end < len(rows) and rows[end - 1].line + 1 == rows[end].line:
        cells = rows[end].cells
        # With one column of values, a row has no second value to show that its word is a fault.
        if not (shape.belongs(cells, adjacent=True) or (len(shape.kinds) == 1 < shape.width == len(cells))):
            break
        end += 1
    start = next((at for at in range(max(end - SUMMARY_ROWS, 1), end) if _is_total(rows, at, end, shape)), end)
    while 1 < start < end and _label(rows[start - 1].cells[:1], _SHORT_SUMMARIES):
        start -= 1
    return start


def _first_sound_row(rows: Sequence[Row], shape: Shape) -> int:
    """Settings such as "Range,0,100" can look sound. They have no header, and one follows them after an empty line."""
    first = next(at for at, row in enumerate(rows) if shape.is_sound(row.cells))
    if first and len(rows[first - 1].cells) == shape.width and shape.is_header(rows[first - 1].cells):
        return first
    for at in range(first + 1, len(rows) - 1):
        if shape.vocabulary.kind_of(rows[at - 1].cells[0]) != "text":
            break
        if rows[at - 1].line + 1 < rows[at].line and shape.contents(rows[at].cells).words == len(shape.kinds):
            return next((below for below in range(at, len(rows[: at + 4])) if shape.is_sound(rows[below].cells)), first)
    return first


def _is_total(rows: Sequence[Row], at: int, end: int, shape: Shape) -> bool:
    cells = [cell for cell in rows[at].cells if cell.strip()]
    if shape.contents(rows[at].cells).words and _label(cells[:1], f"{_TOTALS}|{_SUMMARIES}|{_SHORT_SUMMARIES}"):
        return all(shape.contents(row.cells).words for row in rows[at:end])  # unless data follow
    label = _label(cells[:1], f"{_TOTALS}|{_SUMMARIES}") or (at == end - 1 and _label(cells, _TOTALS))
    # A label that other rows have too is a category, and so is one that rows of a category follow.
    names = Counter(row.cells[0] for row in rows[:end])
    followed = any(names[row.cells[0]] > 1 for row in rows[at + 1 : end])
    return bool(label) and sum(label in row.cells for row in rows[:end]) == 1 and not followed


def _label(cells: Sequence[str], words: str) -> str | None:
    return next((cell for cell in cells if re.fullmatch(rf"(?i)\s*(?:{words})[\s:.]*(?:\(.*\):?\s*)?", cell)), None)


def _is_garbled(cell: str) -> bool:
    """Names and units start with a letter or a bracket, or have several letters, or are ratios such as 1/s."""
    if re.fullmatch(r"(?i)[-+]?inf(inity)?|#[A-Z/0]+[!?]|#{3,}", cell):
        return True
    letters = sum(map(str.isalpha, cell))
    return any(map(str.isdigit, cell)) and letters <= ("/" not in cell) and not (cell[0].isalpha() or cell[0] in "[(")
