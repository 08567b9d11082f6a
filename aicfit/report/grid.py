"""Lays a table out in characters. Rich's own table takes a millisecond a row, and these can have millions."""

import textwrap
from itertools import zip_longest

from aicfit.report.document import Column
from aicfit.wording import printable

NARROWEST_TEXT = 23  # a date and time stays whole
MOST_WRAPPED_ROWS = 1_000  # a longer table is for grep and less, which want one line a row


class Grid:
    """To fit the room, text wraps first, then the gaps close, and then optional columns go."""

    def __init__(self, columns: list[Column], cells: list[list[str]], room: int) -> None:
        self._columns = columns
        self._room = room
        self._titles = [printable(column.title or "") for column in columns]
        self._widths = [_widest([title, *some]) for title, some in zip(self._titles, cells, strict=True)]
        self._shown = list(range(len(columns)))
        self._long_texts = [at for at in self._shown if not columns[at].style and self._widths[at] > NARROWEST_TEXT]
        self.hidden = self._hide_what_cannot_fit()
        self._gap = 2 if self._spare(gap=2) >= 0 else 1
        self._wrapped = self._narrow_long_texts() if len(cells[0]) <= MOST_WRAPPED_ROWS else []

    @property
    def width(self) -> int:
        return sum(self._widths[at] for at in self._shown) + self._gap * (len(self._shown) - 1)

    def header(self) -> str:
        return self.rows([[title] for title in self._titles])[0]

    def rows(self, cells: list[list[str]]) -> list[str]:
        """The text of each row, which has several lines where a cell is wrapped."""
        if not self._wrapped:
            return self._lines(cells)
        return [self._wrapped_row(row) for row in zip(*cells, strict=True)]

    def _spare(self, gap: int) -> int:
        needed = sum(NARROWEST_TEXT if at in self._long_texts else self._widths[at] for at in self._shown)
        return self._room - needed - gap * (len(self._shown) - 1)

    def _hide_what_cannot_fit(self) -> list[str]:
        hidden: list[str] = []
        rightmost_first = self._columns[::-1]
        for column in sorted(rightmost_first, key=lambda column: column.spared):
            if column.optional and column.optional not in hidden and self._spare(gap=1) < 0:
                hidden.insert(0, column.optional)
                self._shown = [at for at in self._shown if self._columns[at].optional != column.optional]
        return hidden

    def _narrow_long_texts(self) -> list[int]:
        allowed = NARROWEST_TEXT + max(self._spare(self._gap), 0) // max(len(self._long_texts), 1)
        too_wide = [at for at in self._long_texts if self._widths[at] > allowed]
        for at in too_wide:
            self._widths[at] = allowed
        return too_wide

    def _lines(self, cells: list[list[str]]) -> list[str]:
        padded = (_padded(cells[at], self._widths[at], right=bool(self._columns[at].style)) for at in self._shown)
        gap = " " * self._gap
        return [gap.join(row).rstrip() for row in zip(*padded, strict=True)]

    def _wrapped_row(self, row: tuple[str, ...]) -> str:
        pieces = (_wrapped(cell, self._widths[at]) if at in self._wrapped else [cell] for at, cell in enumerate(row))
        by_line = zip_longest(*pieces, fillvalue="")
        return "\n".join(self._lines([list(column) for column in zip(*by_line, strict=True)]))


def _widest(cells: list[str]) -> int:
    return max(map(len if "".join(cells).isascii() else width_of, cells))


def _wrapped(cell: str, width: int) -> list[str]:
    if width_of(cell) <= width:
        return [cell]
    from rich.cells import chop_cells

    return [piece for line in textwrap.wrap(cell, width, break_on_hyphens=False) for piece in chop_cells(line, width)]


def _padded(cells: list[str], width: int, right: bool) -> list[str]:
    if right:
        return [cell.rjust(width) for cell in cells]
    return [cell.ljust(width) if cell.isascii() else cell + " " * (width - width_of(cell)) for cell in cells]


def width_of(text: str) -> int:
    """In a terminal's columns."""
    if max(text, default="") < "\u0300":  # where the combining marks start, which take none
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
