"""Gives every row of a block the table's width, where that can be done without shifting a value."""

import csv
import io
import re
from bisect import bisect
from functools import cached_property
from statistics import median_low
from typing import TypeAlias

import numpy as np

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Integers
from aicfit.read.layout.dialect import SPACES, Row
from aicfit.read.layout.infer import Layout
from aicfit.read.layout.lines import Shape
from aicfit.read.layout.quotes import LINE_FEED, cuts_of
from aicfit.read.sources.blocks import Block
from aicfit.wording import counted, option

Span: TypeAlias = tuple[int, int]


class Mender:
    def __init__(self, layout: Layout, shape: Shape, used: list[int], name: str) -> None:
        self.page = layout.page
        self.table = layout.table
        self.shape = shape
        self.name = name
        self.needed = 1 + max([*used, *(at for at, _ in layout.table.shape.kinds if at < shape.width)])

    def evened(self, data: bytes, keeps_notes: bool) -> bytes | None:
        """Tidy text with its rows padded or cut, for all at once. None if some row needs a closer look."""
        separator = self.page.dialect.separator
        if self.page.dialect.aligned or not (cuts := cuts_of(data, separator)):
            return None
        beyond = np.searchsorted(cuts.separators, cuts.ends)
        cells = np.diff(beyond, prepend=0) + 1
        rows = np.flatnonzero((cells != self.shape.width) & (cuts.ends > cuts.starts))
        cells, ends, first = cells[rows], cuts.ends[rows], beyond[rows] - cells[rows] + 1
        if (cells < self.needed).any():
            return None
        is_long, has_more = cells > self.shape.width, cells > self.needed
        notes = cuts.separators[first[has_more] + self.needed - 1], ends[has_more]
        has_text = notes[1] - notes[0] > cells[has_more] - self.needed
        texts = {data[start + 1 : end] for start, end in zip(*(it[has_text].tolist() for it in notes), strict=True)}
        if (keeps_notes and (is_long[has_more] & has_text).any()) or not all(map(self._is_note, texts)):
            return None
        surplus = cuts.separators[first[is_long] + self.shape.width - 1], ends[is_long]
        lacking = ends[~is_long].repeat(self.shape.width - cells[~is_long])
        return _edited(data, separator, lacking, *surplus)

    def _is_note(self, text: bytes) -> bool:
        return self._are_notes(text.decode().replace('"', "").split(self.page.dialect.separator))

    def mended(self, block: Block) -> bytes:
        """The same, row by row."""
        dialect = self.page.dialect
        rows = dialect.rows(block.data, block.line)
        if dialect.aligned:
            texts = block.data.split(b"\n")
            rows = (self._placed(row, texts[row.line - block.line]) for row in rows)
        text = io.StringIO()
        csv.writer(text, delimiter=dialect.separator).writerows(map(self._fitted, rows))
        return text.getvalue().encode()

    def _fitted(self, row: Row) -> list[str]:
        """A row may be short or long only in the notes at its end."""
        width, cells = self.shape.width, row.cells
        if len(cells) == width:
            return cells
        if len(cells) < self.needed or not self._are_notes(cells[self.needed :]):
            raise wrong_width(len(cells), width, f"{self.name}, line {row.line}")
        if len(cells) > width > self.needed:
            cells = [*cells[: width - 1], self.page.dialect.separator.join(cells[width - 1 :])]
        return (cells + [""] * width)[:width]

    def _are_notes(self, cells: list[str]) -> bool:
        note = next((cell.strip() for cell in cells if cell.strip()), "")
        if not note or note.startswith("#"):
            return True
        has_room = self.needed < self.shape.width or (self.page.dialect.aligned and note[0].isalpha())
        return has_room and self.page.vocabulary.kind_of(note) != "number"

    def _placed(self, row: Row, text: bytes) -> Row:
        """In aligned text a gap leaves no empty cell, so each cell goes to the column that it stands in."""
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


def _edited(data: bytes, separator: str, insertions: Integers, starts: Integers, ends: Integers) -> bytes:
    """With a separator at each of the insertions. The stretches become blank lines, which Arrow passes over."""
    codes = np.frombuffer(data, np.uint8).copy()
    lengths = ends - starts
    codes[np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)] = LINE_FEED
    return (np.insert(codes, insertions, ord(separator)) if len(insertions) else codes).tobytes()


def wrong_width(cells: int, width: int, place: str) -> AicfitError:
    bounds = f"If the table starts below it or ends above it, give {option('skip_rows')} or {option('last_line')}."
    message = f"This row has {counted(cells, 'cell')}, but the table has {counted(width, 'column')}."
    return AicfitError(message, f"Correct the row, or start it with # to leave it out. {bounds}", place)


def _middle(spans: tuple[Span, ...]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return median_low(starts), median_low(ends)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
