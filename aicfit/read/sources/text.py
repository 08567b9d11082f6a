"""A delimited text file as a table: its layout, then its blocks, less any footer."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from aicfit.options import Options
from aicfit.read.layout.footer import footer_start
from aicfit.read.layout.infer import Layout, infer_layout
from aicfit.read.sources.blocks import FILLER, FOOTER_BYTES, Block, count_lines, cut_blocks, first_lines
from aicfit.read.sources.tokenise import BlockReader, distinct_cells
from aicfit.read.table import Column, Expected, Field, Piece, Table
from aicfit.read.values.dates import ISO
from aicfit.read.values.notation import Notation, notation_of
from aicfit.wording import listed, option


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
        self._chunks, self._share_read = chunks, share_read
        first = first_lines(chunks, name)
        self._notations: dict[int, Notation] = {}
        if isinstance(previous, TextTable) and previous._is_model_for(first):
            self.layout: Layout = previous.layout
            self._notations = previous._notations
        else:
            self.layout = infer_layout(first, name, options, self.vocabulary, expected)
        self._body, self._line = first[len(self.layout.top) :], self.layout.top.count(b"\n") + 1
        self.has_header, self.comma_separated = self.layout.has_header, self.layout.dialect.delimiter == ","
        self._comma_sign = b'"' if self.comma_separated else b","  # without it, no cell holds a comma
        self.columns = [self._looked_into(column) for column in self.layout.columns]
        if self.layout.skipped:
            self.note("skipped_lines", f"skipped {_lines(self.layout.skipped)} above the data.")
        if not self.has_header and options.header is None and any(it.kind == "text" for it in self.columns):
            self.note(
                "no_header", f"read line {self._line} as data. If it names the columns, give {option('header', True)}."
            )

    def pieces(self, fields: Sequence[Field], key: Column | None, texts: bool = False) -> Iterator[Callable[[], Piece]]:
        for field in fields:
            if field.column.position not in self._notations:
                self._notations[field.column.position] = notation_of(self, field)
        notations = [self._notations[field.column.position] for field in fields]
        reader = BlockReader(self, self.layout, fields, notations, key, texts)
        for block in cut_blocks(self._body, self._chunks, self.layout.dialect, self._line, self.name):
            yield partial(reader.read, self._without_footer(block) if block.last else block)

    def first_block(self, column: Column) -> Sequence[str]:
        if column.cells and count_lines(self._body) <= len(column.cells):
            return column.cells
        dialect = self.layout.dialect
        data = dialect.regular(self._body[: dialect.end_of_rows(self._body)]) + b"\n"
        return [*column.cells, *distinct_cells(data, self.layout, column)]

    def may_hold_commas(self) -> bool:
        return self._comma_sign in self._body

    def share_read(self) -> float | None:
        return self._share_read()

    def _looked_into(self, column: Column) -> Column:
        """A named column that starts out empty may have values further down."""
        if column.kind != "empty" or not column.name.strip():
            return column
        cells = self.first_block(column)[len(column.cells) :][:200]
        return column._replace(kind=self.vocabulary.kind_of_column(cells), cells=cells)

    def _is_model_for(self, first: bytes) -> bool:
        """Whether another file starts as this one does and leaves no doubt, so that its layout need not be inferred."""
        layout, body = self.layout, first[len(self.layout.top) :]
        notations = self._notations.values()
        settled = all(it.decimal == "." and not it.zoned and it.date_format in ("", ISO) for it in notations)
        if not (layout.has_header and settled and first.startswith(layout.top)):
            return False
        row = next(layout.dialect.rows(body[: body.find(b"\n") + 1], 1), None)
        plain = self._comma_sign not in body
        return plain and layout.shape.contents(row.cells).values == len(layout.shape.kinds) if row else not body.strip()

    def _without_footer(self, block: Block) -> Block:
        dialect, shape, data = self.layout.dialect, self.layout.shape, block.data
        # Nearly always the last row is plain data, and a look at it is enough.
        last = next(dialect.rows(data[data.rfind(b"\n", 0, -1) + 1 :], 1), None)
        if last and len(last.cells) == len(shape.kinds) == shape.contents(last.cells).values:
            return block
        filled = len(data.rstrip(FILLER))
        for reach in (FOOTER_BYTES // 16, FOOTER_BYTES):
            start = dialect.end_of_rows(data[: max(filled - reach, 0)])
            first_line = block.line + count_lines(data[:start])
            rows = list(dialect.rows(data[start:], first_line))
            footer = [row.line for row in rows[footer_start(rows, shape) :]]
            if len(footer) < len(rows) / 2 or not start:
                break
        if not footer or (len(footer) == len(rows) and start):
            return block
        self.note("skipped_lines", f"skipped {_lines(footer)} below the data.")
        kept = b"".join(islice(io.BytesIO(data[start:]), footer[0] - first_line))
        return block._replace(data=data[:start] + kept, lines=footer[0] - block.line)


def _lines(numbers: Sequence[int]) -> str:
    if len(numbers) > 3:
        return f"{len(numbers)} lines (from {numbers[0]} to {numbers[-1]})"
    return f"line{'s' * (len(numbers) > 1)} {listed(numbers)}"
