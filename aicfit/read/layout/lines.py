"""What each line of a file holds, and how it compares with the shape that a table's rows agree in."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from aicfit.read.expressions import may_be_expression
from aicfit.read.layout.dialect import Row
from aicfit.read.values.cells import VALUE_KINDS, Kind, Vocabulary


class Contents(NamedTuple):
    """What a line has in the columns that should hold values."""

    values: int
    garbled: int  # nearly numbers: a typo, and no label
    words: int


class Shape(NamedTuple):
    width: int
    kinds: tuple[tuple[int, Kind], ...]  # the columns that hold values

    def contents(self, line: "Line") -> Contents:
        found = [(line.cells[at], line.kinds[at], kind) for at, kind in self.kinds if at < len(line.cells)]
        values = sum(kind == expected for _, kind, expected in found)
        others = [(cell, kind) for cell, kind, expected in found if kind not in (expected, "empty")]
        garbled = sum(kind == "text" and _is_garbled(cell.strip()) for cell, kind in others)
        return Contents(values, garbled, len(others) - garbled)

    def fits(self, line: "Line") -> bool:
        """Whether the line is a row beyond doubt. A remark with numbers in it has both words and gaps."""
        contents = self.contents(line)
        return contents.values >= min(2, len(self.kinds)) and (not contents.words or sum(contents) == len(self.kinds))

    def is_regular(self, line: "Line") -> bool:
        """Whether it lacks nothing but notes at its end, and has no value where they should be."""
        notes = self.kinds[-1][0] + 1
        is_shifted = any(kind in VALUE_KINDS for kind in line.kinds[notes:])
        return notes <= len(line.cells) <= self.width and not is_shifted

    def may_own(self, line: "Line", is_adjacent: bool) -> bool:
        """Whether a line at the table's edge is a row, sound or faulty. A faulty one is read, to become an error."""
        values, garbled, words = self.contents(line)
        is_whole = len(line.cells) == self.width
        if not words:
            return values + garbled > 0 or (is_adjacent and is_whole)
        if len(self.kinds) == 1:
            return is_adjacent and is_whole
        if self._replace(kinds=self.kinds[:1]).contents(line).values:
            return is_adjacent or is_whole
        return values > 0 and self._has_mistyped_start(line, is_adjacent)

    def _has_mistyped_start(self, line: "Line", is_adjacent: bool) -> bool:
        """A line like Points,30 is a row with a typo when it is next to the data, and a remark when it is set apart."""
        is_suspect = is_adjacent or any(map(str.isdigit, line.cells[0]))
        return is_suspect and len(line.cells) <= self.width and ":" not in line.cells[0]

    def is_covered_by(self, names: "Line") -> bool:
        return all(names.cells[at].strip() for at, _ in self.kinds if at < len(names.cells))

    def is_named_by(self, line: "Line") -> bool:
        """R and pandas leave a name out, or empty, over a first column of row names."""
        named = [bool(cell.strip()) for cell in line.cells]
        has_room = len(named) > self.kinds[-1][0] - (len(named) > 1)
        return has_room and (2 * sum(named) > len(self.kinds) or named == [False, True]) and self.lacks_values(line)

    def lacks_values(self, line: "Line") -> bool:
        return not self.contents(line).values


class Line(NamedTuple):
    number: int
    cells: list[str]
    kinds: tuple[Kind, ...]

    @property
    def shape(self) -> Shape:
        return Shape(len(self.kinds), tuple(pair for pair in enumerate(self.kinds) if pair[1] in VALUE_KINDS))

    @property
    def label(self) -> str:
        """Its last word before its first value, if it has one."""
        first_value = next((at for at, kind in enumerate(self.kinds) if kind in VALUE_KINDS), len(self.kinds))
        return next((self.cells[at] for at in reversed(range(first_value)) if self.kinds[at] == "text"), "")

    def follows(self, other: "Line") -> bool:
        return self.number == other.number + 1

    def has_names(self, names: Collection[str]) -> bool:
        """They are in lower case. A number is a name only if it is too large to be a column's."""
        wanted = {name for name in names if not name.isdecimal() or int(name) > len(self.cells)}
        cells = {cell.strip().lower() for cell in self.cells}
        return bool(wanted) and all(name in cells or _is_expression_of(name, cells) for name in wanted)


def classified(rows: Iterable[Row], vocabulary: Vocabulary) -> list[Line]:
    return [Line(number, cells, tuple(map(vocabulary.kind_of, cells))) for number, cells in rows]


def _is_expression_of(name: str, cells: Collection[str]) -> bool:
    if not may_be_expression(name):
        return False
    words = set(re.split(r"\s*[-+*/^()]\s*", name))
    return any(cell[:1].isalpha() and (cell in words or (len(cell) > 4 and cell in name)) for cell in cells)


def _is_garbled(cell: str) -> bool:
    """Names and units start with a letter or a bracket, or have several letters, or are ratios such as 1/s."""
    if re.fullmatch(r"(?i)[-+]?inf(inity)?|#[A-Z/0]+[!?]|#{3,}", cell):
        return True
    letters = sum(map(str.isalpha, cell))
    return any(map(str.isdigit, cell)) and letters <= ("/" not in cell) and not (cell[0].isalpha() or cell[0] in "[(")
