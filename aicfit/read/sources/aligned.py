"""In aligned text a gap leaves no empty cell, so each cell goes to the column that it stands in."""

import re
from bisect import bisect
from functools import cached_property
from typing import TypeAlias

from aicfit.errors import AicfitError
from aicfit.read.layout.dialect import SPACES, Row
from aicfit.read.layout.infer import Layout
from aicfit.read.layout.lines import Shape

Span: TypeAlias = tuple[int, int]


class Aligner:
    def __init__(self, layout: Layout, shape: Shape, needed: int, name: str) -> None:
        """The first `needed` columns hold values, and any others notes."""
        self.page = layout.page
        self.table = layout.table
        self.shape = shape
        self.needed = needed
        self.name = name

    def placed(self, row: Row, text: bytes) -> Row:
        values = [row.cells[at] for at, _ in self.shape.kinds if at < len(row.cells)]
        has_values = "text" not in map(self.page.vocabulary.kind_of, values)
        if has_values and len(row.cells) >= self.shape.width:
            return row
        if cells := self._by_position(row.cells, self._spans(text)):
            return Row(row.line, cells)
        if not has_values and self.needed < self.shape.width:
            message = "A cell is missing from this row, or is not a number."
            hint = "Write NA in each gap, or save the file with commas or tabs."
            raise AicfitError(message, hint, f"{self.name}, line {row.line}")
        return row

    def _by_position(self, cells: list[str], spans: list[Span]) -> list[str] | None:
        """None where a cell stands in no column, or shares a column of values with another."""
        if len(spans) != len(cells):
            return None
        placed = [""] * self.shape.width
        for cell, span in zip(cells, spans, strict=True):
            at = self._column_at(span)
            if at is None or (placed[at] and at < self.needed):
                return None
            placed[at] = f"{placed[at]} {cell}".strip()
        return placed

    def _spans(self, text: bytes) -> list[Span]:
        cell = r"\S+" if self.page.dialect.delimiter == SPACES else r"\S+(?: \S+)*"
        return [found.span() for found in re.finditer(cell, text.decode().expandtabs())]

    @cached_property
    def _columns(self) -> list[Span]:
        """Where each column's cells usually stand; nowhere, unless nearly all whole rows agree."""
        texts = [self.page.text(row.number) for row in self.table.rows[:200]]
        whole = [spans for spans in map(self._spans, texts) if len(spans) == self.table.shape.width]
        usual = [_middle(spans) for spans in zip(*whole, strict=True)]
        is_padded = any(b"  " in text.strip() for text in texts)
        agreeing = sum(all(map(_overlap, spans, usual)) for spans in whole)
        return usual + self._named_spans()[len(usual) :] if is_padded and agreeing >= 0.75 * len(whole) else []

    def _named_spans(self) -> list[Span]:
        spans = self._spans(self.page.text(self.table.header.number)) if self.table.header else []
        return spans if len(spans) == self.shape.width else []

    def _column_at(self, span: Span) -> int | None:
        """What stands to the right of a last column of notes is part of them."""
        found = [at for at, column in enumerate(self._columns) if _overlap(span, column)]
        if not found and self.needed < self.shape.width == bisect(self._columns, span):
            return self.shape.width - 1
        return found[0] if len(found) == 1 else None


def _middle(spans: tuple[Span, ...]) -> Span:
    starts, ends = zip(*spans, strict=True)
    middle = (len(spans) - 1) // 2
    return sorted(starts)[middle], sorted(ends)[middle]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
