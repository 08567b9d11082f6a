"""Takes out of a block what is no data: totals, repeated headers, and whatever follows the table."""

import io
from functools import cached_property

from aicfit.errors import Notice
from aicfit.read.layout.header import HEADER_LINES
from aicfit.read.layout.infer import Layout
from aicfit.read.layout.lines import Line, classified
from aicfit.read.layout.tables import candidates, cut_tables, is_repeat, several_tables
from aicfit.read.layout.totals import categories_among, may_hold_totals, says, totals_among
from aicfit.read.sources.blocks import Block, count_lines
from aicfit.read.values.words import TOTALS
from aicfit.wording import listed

TAIL_BYTES = 60_000


class Trimmer:
    def __init__(self, layout: Layout, name: str, has_keys: bool) -> None:
        self.name = name
        self.page = layout.page
        self.table = layout.table
        self._has_keys = has_keys

    @cached_property
    def heading(self) -> list[Line]:
        """The names and units, which `cat` repeats."""
        first_row = self.table.rows[0].number
        start = self.table.header.number if self.table.header else first_row
        return self._lines(b"".join(self.page.texts[start - 1 : first_row - 1]), start)[:HEADER_LINES]

    @cached_property
    def has_subtotals(self) -> bool:
        """Whether a row labelled Total among the others is a total, and not a group or a category of that name."""
        labels = [row.label for row in self.table.rows]
        are_keys = self._has_keys and sum(says(TOTALS, label) for label in labels) > 2
        return not are_keys and not any(says(TOTALS, label) for label in categories_among(labels))

    def at_a_glance(self, block: Block) -> tuple[Block, list[Notice]]:
        """Nearly always a search for some words, and a look at the last row, show that there is nothing to do."""
        if may_hold_totals(block.data) and self.has_subtotals:
            return self.closely(block)
        if not block.last:
            return block, []
        data = block.data.rstrip(b",;\t\r\n ")
        last = self._lines(block.data[data.rfind(b"\n") + 1 : len(data) + 1_000], 1)[:1]
        if last and self._is_ordinary(last[0], block):
            return block, []
        return self.closely(block, start=self.page.dialect.end_of_rows(data[: max(len(data) - TAIL_BYTES, 0)]))

    def closely(self, block: Block, start: int = 0) -> tuple[Block, list[Notice]]:
        """Looks at each row from this byte on."""
        first_line = block.line + count_lines(block.data[:start])
        lines = self._lines(block.data[start:], first_line)
        end = self._end_of_table(lines, first_line) if block.last else block.line + block.lines
        inside = [line for line in lines if line.number <= end]
        repeats = set(self._repeats(inside))
        totals = self._totals([line for line in inside if line.number not in repeats], block.last)
        skipped = {
            "as a repeated header": sorted(repeats),
            "as totals or statistics": totals,
            "below the data": [line.number for line in lines[len(inside) :]],
        }
        notices = [skipped_notice(self.name, numbers, why) for why, numbers in skipped.items() if numbers]
        if not notices:
            return block, []
        kept = _blanked(block.data[start:], first_line, {*repeats, *totals}, end)
        return block._replace(data=block.data[:start] + kept), notices

    def _is_ordinary(self, row: Line, block: Block) -> bool:
        """A row of totals has a label, which the rows above it lack."""
        label = (row.label + self.page.dialect.separator).encode()
        return row.shape == self.table.shape and (not row.label or block.data.find(label) < block.data.rfind(label))

    def _repeats(self, lines: list[Line]) -> list[int]:
        return [line.number for line in lines if any(is_repeat(line, above) for above in self.heading)]

    def _totals(self, rows: list[Line], is_end: bool) -> list[int]:
        totals = [row.number for row in totals_among(rows, self.table.shape, is_end)]
        return totals if self.has_subtotals else [number for number in totals if number > rows[-1].number - 10]

    def _end_of_table(self, lines: list[Line], first_line: int) -> int:
        """Its last line. The table's own opening goes in front, so that the same procedure finds it again."""
        opening = [*self.heading, *(row for row in self.table.rows[:2] if row.number < first_line)]
        page = self.page
        tables = cut_tables(opening + lines, page)
        if not tables:
            return lines[-1].number if lines else first_line
        tables[0] = tables[0]._replace(header=self.table.header)
        likely = candidates(tables, page)
        if len(likely) > 1 or likely[0] is not tables[0]:
            raise several_tables([tables[0], *(it for it in likely if it is not tables[0])], self.name, is_whole=True)
        return tables[0].rows[-1].number

    def _lines(self, data: bytes, first_line: int) -> list[Line]:
        return classified(self.page.dialect.rows(data, first_line), self.page.vocabulary)


def _blanked(data: bytes, first_line: int, numbers: set[int], end: int) -> bytes:
    """These lines, and those after the end, are left empty, so that the others keep their numbers."""
    texts = enumerate(io.BytesIO(data), first_line)
    return b"".join(b"\n" if number in numbers or number > end else text for number, text in texts)


def skipped_notice(name: str, numbers: list[int], why: str) -> Notice:
    if len(numbers) > 3 and numbers[-1] - numbers[0] < len(numbers):
        lines = f"lines {numbers[0]} to {numbers[-1]}"
    elif len(numbers) > 3:
        lines = f"{len(numbers):,} of the lines from {numbers[0]} to {numbers[-1]}"
    else:
        lines = f"line{'s' * (len(numbers) > 1)} {listed(numbers)}"
    return Notice("skipped_lines", f"{name}: skipped {lines} {why}.")
