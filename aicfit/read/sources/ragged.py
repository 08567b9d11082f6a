"""Gives every row of a block the table's width, where that can be done without shifting a value."""

import csv
import io
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import positions_in, take
from aicfit.read.layout.dialect import Row
from aicfit.read.layout.infer import Layout
from aicfit.read.layout.lines import Shape
from aicfit.read.layout.quotes import LINE_FEED, Cuts, cuts_of
from aicfit.read.sources.aligned import Aligner
from aicfit.read.sources.blocks import Block
from aicfit.wording import counted, option


class _Uneven(NamedTuple):
    """Rows that have too few cells or too many."""

    cells: Integers
    first_separator: Integers  # its number among those of the block
    ends: Integers


class Mender:
    def __init__(self, layout: Layout, shape: Shape, used: list[int], name: str) -> None:
        self.page = layout.page
        self.shape = shape
        self.name = name
        self.needed = 1 + max([*used, *(at for at, _ in layout.table.shape.kinds if at < shape.width)])
        self._aligner = Aligner(layout, shape, self.needed, name)

    def evened(self, data: bytes, keeps_notes: bool) -> bytes | None:
        """Tidy text with its rows padded or cut, for all at once. None if some row needs a closer look."""
        separator = self.page.dialect.separator
        if self.page.dialect.aligned or not (cuts := cuts_of(data, separator)):
            return None
        rows = _uneven_rows(cuts, self.shape.width)
        if (rows.cells < self.needed).any():
            return None
        noted = take(rows, rows.cells > self.needed)
        notes_start = cuts.separators[noted.first_separator + self.needed - 1]
        has_text = noted.ends - notes_start > noted.cells - self.needed
        if keeps_notes and (has_text & (noted.cells > self.shape.width)).any():
            return None
        bounds = zip(notes_start[has_text].tolist(), noted.ends[has_text].tolist(), strict=True)
        if not all(map(self._is_note, {data[start + 1 : end] for start, end in bounds})):
            return None
        short = take(rows, rows.cells < self.shape.width)
        long = take(rows, rows.cells > self.shape.width)
        lacking = short.ends.repeat(self.shape.width - short.cells)
        surplus_start = cuts.separators[long.first_separator + self.shape.width - 1]
        return _edited(data, separator, insertions=lacking, starts=surplus_start, ends=long.ends)

    def _is_note(self, text: bytes) -> bool:
        return self._are_notes(text.decode().replace('"', "").split(self.page.dialect.separator))

    def mended(self, block: Block) -> bytes:
        """The same, row by row."""
        dialect = self.page.dialect
        rows = dialect.rows(block.data, block.line)
        if dialect.aligned:
            texts = block.data.split(b"\n")
            rows = (self._aligner.placed(row, texts[row.line - block.line]) for row in rows)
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


def _uneven_rows(cuts: Cuts, width: int) -> _Uneven:
    separators_so_far = np.searchsorted(cuts.separators, cuts.ends)
    separators = np.diff(separators_so_far, prepend=0)
    rows = np.flatnonzero((separators != width - 1) & (cuts.ends > cuts.starts))
    return _Uneven(separators[rows] + 1, separators_so_far[rows] - separators[rows], cuts.ends[rows])


def _edited(data: bytes, separator: str, insertions: Integers, starts: Integers, ends: Integers) -> bytes:
    """With a separator at each of the insertions. The stretches become blank lines, which Arrow passes over."""
    codes = np.frombuffer(data, np.uint8).copy()
    codes[positions_in(starts, ends)] = LINE_FEED
    return (np.insert(codes, insertions, ord(separator)) if len(insertions) else codes).tobytes()


def wrong_width(cells: int, width: int, place: str) -> AicfitError:
    bounds = f"If the table starts below it or ends above it, give {option('skip_rows')} or {option('last_line')}."
    message = f"This row has {counted(cells, 'cell')}, but the table has {counted(width, 'column')}."
    return AicfitError(message, f"Correct the row, or start it with # to leave it out. {bounds}", place)
