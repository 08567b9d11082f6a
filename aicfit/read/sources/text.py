"""A delimited text file as a table: its layout, and then its blocks."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from aicfit.errors import AicfitError
from aicfit.options import Options
from aicfit.read.layout.header import is_units
from aicfit.read.layout.infer import Layout, infer_layout
from aicfit.read.layout.lines import Line, Shape, classified
from aicfit.read.layout.totals import totals_among
from aicfit.read.sources.blocks import Block, count_lines, cut_blocks, first_lines, up_to_line
from aicfit.read.sources.ragged import Mender, wrong_width
from aicfit.read.sources.tokenise import BlockReader, distinct_cells
from aicfit.read.sources.trim import Trimmer, skipped_notice
from aicfit.read.table import SAMPLED_ROWS, Column, Expected, Field, Piece, Table
from aicfit.read.values.cells import VALUE_KINDS
from aicfit.read.values.notation import Notation
from aicfit.wording import option, quoted


class TextTable(Table):
    unit = "line"

    def __init__(
        self,
        chunks: Iterator[bytes],
        name: str,
        options: Options,
        expected: Expected,
        share_read: Callable[[], float | None] = lambda: None,
        previous: Table | None = None,
    ) -> None:
        super().__init__(name, options)
        self._chunks = chunks if options.last_line is None else up_to_line(chunks, options.last_line)
        self._share_read = share_read
        first = first_lines(self._chunks, name)
        if isinstance(previous, TextTable) and previous._is_model_for(first):
            self._layout: Layout = previous._layout
            is_borrowed = True
        else:
            self._layout = infer_layout(first, name, options, self.vocabulary, expected)
            is_borrowed = False
        page, table, has_ended = self._layout
        self._line = table.rows[0].number
        self._top = b"".join(page.texts[: self._line - 1])
        self._body = first[len(self._top) :]
        self.has_header, self.separator = bool(table.header), page.dialect.separator
        self._is_sampled_whole = not is_borrowed and count_lines(self._body) <= min(len(table.rows), SAMPLED_ROWS)
        self.columns = self._columns(is_borrowed)
        self._refuse_split_numbers()
        self._note_top()
        if has_ended:
            self._end_at(table.rows[-1].number)

    def may_hold_commas(self) -> bool:
        return (b'"' if self.separator == "," else b",") in self._body

    def first_block(self, column: Column) -> Sequence[str]:
        if self._is_sampled_whole:
            return column.cells
        dialect = self._layout.page.dialect
        data = dialect.without_filler(dialect.regular(self._body[: dialect.end_of_rows(self._body)]))[0]
        return [*column.cells, *distinct_cells(data + b"\n", self._layout.page, len(self.columns), column)]

    def share_read(self) -> float | None:
        return self._share_read()

    def _pieces(
        self, fields: Sequence[Field], notations: list[Notation], keys: list[Column], texts: bool
    ) -> Iterator[Callable[[], Piece]]:
        page = self._layout.page
        shape = Shape(len(self.columns), tuple((it.position, it.kind) for it in self.columns if it.kind in VALUE_KINDS))
        used = [field.column.position for field in fields] + [key.position for key in keys]
        reader = BlockReader(self, Mender(self._layout, shape, used, self.name), fields, notations, keys, texts)
        trimmer = Trimmer(self._layout, self.name, has_keys=bool(keys))
        for block in cut_blocks(self._body, self._chunks, page.dialect, self._line, self.name):
            yield partial(_read, block, reader, trimmer)

    def _columns(self, is_borrowed: bool) -> list[Column]:
        table = self._layout.table
        names = table.header.cells if table.header else []
        rows = self._sampled_rows(is_borrowed)
        self._refuse_shifted_rows(rows, len(names))
        width = max([table.shape.width, *(at + 1 for at, name in enumerate(names) if name.strip())])
        factors = set() if is_borrowed else self._quoted_whole_numbers(rows[:20])
        self.columns, units = [], self._units() + [""] * width
        for at, name in enumerate((names + [""] * width)[:width]):
            cells = [row.cells[at] for row in rows if at < len(row.cells)]
            kind = self.vocabulary.kind_of_column(cells)
            self.columns.append(Column(at, name, kind, cells, unit=units[at], is_category=at in factors))
        return [self._looked_into(column) for column in self.columns]

    def _quoted_whole_numbers(self, rows: list[Line]) -> set[int]:
        """The columns that have them while other numbers are bare, which is how R writes a factor."""
        page = self._layout.page
        if page.dialect.aligned or b'"' not in page.text(self._line):
            return set()
        cell = r'(?:^|{0})("(?:[^"]|"")*"|[^{0}]*)'.format(re.escape(self.separator))
        columns = list(zip(*(re.findall(cell, page.text(row.number).decode().strip()) for row in rows), strict=False))
        if not any(re.fullmatch(r"-?[\d.,]*\d", column[0]) for column in columns):
            return set()
        return {at for at, cells in enumerate(columns) if re.fullmatch(r'(?:"\d+"|NA)*"\d+"(?:NA)*', "".join(cells))}

    def _header_lines(self) -> range:
        """More than one where a quoted name has a line break."""
        if not (header := self._layout.table.header):
            return range(0)
        return range(header.number, header.number + 1 + "".join(header.cells).count("\n"))

    def _units(self) -> list[str]:
        page, table, _ = self._layout
        under = self._header_lines().stop if table.header else self._line
        rows = page.dialect.rows(page.text(under), under) if under < self._line else iter(())
        return next(([cell.strip(" -[]()") for cell in row.cells] for row in rows if is_units(row.cells)), [])

    def _sampled_rows(self, is_borrowed: bool) -> list[Line]:
        page, table, _ = self._layout
        rows = table.rows[:SAMPLED_ROWS]
        if is_borrowed:
            head = b"".join(self._body[:20_000].splitlines(keepends=True)[:20])
            rows = classified(page.dialect.rows(head, self._line), self.vocabulary) or rows
        totals = totals_among(rows, table.shape, is_end=True)
        return [row for row in rows if row not in totals] if totals else rows

    def _refuse_shifted_rows(self, rows: list[Line], named: int) -> None:
        """Rows may end with one separator too many, but not where that makes room for a number that others lack."""
        if named >= self._layout.table.shape.width:
            return
        if any(len(row.cells) == named and not row.cells[-1].strip() for row in rows):
            for row in rows:
                if len(row.cells) > named and row.kinds[named - 1] == "number":
                    raise wrong_width(len(row.cells), named, f"{self.name}, line {row.number}")

    def _refuse_split_numbers(self) -> None:
        """Where rows leave out their last cell, one that has it may instead have 5,8 for 5.8."""
        usual = self._layout.table.shape.width
        if self.separator != "," or usual >= len(self.columns) or self.columns[usual].kind != "number":
            return
        for column in (it for it in self.columns[:usual] if it.kind == "number" and "." in "".join(it.cells)):
            before, after = column.position, usual - 1 - column.position
            row = rb"(?m)^(?:[^,\n]*,){%d} *(-?\d+,\d+)(?:,[^,\n]*){%d}\r?$" % (before, after)
            if found := re.search(row, self._body):
                line = self._line + count_lines(self._body[: found.start()])
                message = f"{quoted(found[1].decode())} may be two cells, or one number with a decimal comma."
                hint = "Write the number with a point, as in the other rows."
                raise AicfitError(message, hint, self.origin.place(line, column.label))

    def _looked_into(self, column: Column) -> Column:
        """A named column that starts out empty may have values further down."""
        if column.kind != "empty" or not column.name.strip():
            return column
        cells = self.first_block(column)[len(column.cells) :][:SAMPLED_ROWS]
        return column._replace(kind=self.vocabulary.kind_of_column(cells), cells=cells)

    def _note_top(self) -> None:
        texts, header = self._layout.page.texts, self._header_lines()
        above = range(self.options.skip_rows + 1, self._line)
        if skipped := [line for line in above if line not in header and re.search(rb"\w", texts[line - 1])]:
            self.notices.append(skipped_notice(self.name, skipped, "above the data"))
        if not self.has_header and self.options.header is None and any(it.kind == "text" for it in self.columns):
            message = f"read line {self._line} as data. If it names the columns, give {option('header', True)}."
            self.note("no_header", message)

    def _end_at(self, line: int) -> None:
        self._body = b"".join(self._layout.page.texts[self._line - 1 : line])
        self._chunks = iter(())
        self.note("skipped_lines", f"skipped what follows line {line}, where the table ends.")

    def _is_model_for(self, first: bytes) -> bool:
        """Whether another file starts as this one does, so that its layout need not be inferred."""
        page, table, has_ended = self._layout
        if has_ended or not (table.header and first.startswith(self._top)):
            return False
        body = first[len(self._top) :]
        row = classified(page.dialect.rows(body[: body.find(b"\n") + 1], 1), self.vocabulary)
        return bool(row) and row[0].shape == table.shape


def _read(block: Block, reader: BlockReader, trimmer: Trimmer) -> Piece:
    """A block that does not read as it stands may hold a repeated header, or the end of the table."""
    trimmed, notices = trimmer.at_a_glance(block)
    try:
        return reader.read(trimmed)._replace(notices=notices)
    except AicfitError:
        closely_trimmed, notices = trimmer.closely(block)
        if closely_trimmed == trimmed:
            raise
    return reader.read(closely_trimmed)._replace(notices=notices)
