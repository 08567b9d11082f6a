"""One block of text to columns, by the quickest way that fits: Arrow's own conversion, as text, or after mending."""

import csv
import io
from collections.abc import Sequence
from typing import TypeAlias

import pyarrow as pa
import pyarrow.csv as arrow_csv

from aicfit.read.layout.dialect import Row
from aicfit.read.layout.infer import Layout, wrong_width
from aicfit.read.sources.blocks import Block, count_lines, unclosed_quote
from aicfit.read.table import Column, Field, Piece, Table
from aicfit.read.values.cells import OTHER_MARK
from aicfit.read.values.convert import KEY, TEXT, to_floats, to_keys, to_texts
from aicfit.read.values.dates import ISO
from aicfit.read.values.notation import Notation

Arrays: TypeAlias = dict[int, pa.Array]
Types: TypeAlias = dict[int, pa.DataType]


class BlockReader:
    def __init__(
        self,
        table: Table,
        layout: Layout,
        fields: Sequence[Field],
        notations: list[Notation],
        key: Column | None,
        texts: bool,
    ) -> None:
        self.table = table
        self.name = table.name
        self.layout = layout
        self.fields = fields
        self.notations = notations
        self.key = key
        self.texts = texts
        self.decimal = next((notation.decimal for notation in notations if not notation.date_format), ".")
        types = {
            field.column.position: self._type(field, notation)
            for field, notation in zip(fields, notations, strict=True)
        }
        if key:
            types[key.position] = TEXT if key.position in types else KEY
        self.needed = 1 + max([*types, *(at for at, _ in layout.shape.kinds)])
        self.as_text = dict.fromkeys(range(layout.shape.width) if texts else types, TEXT)
        self.as_values = self.as_text if texts else types
        self.has_filler = False  # once one block has had empty rows, the next ones are tidied first

    def read(self, block: Block) -> Piece:
        data, comments, arrays = self._tokenised(block)
        if b'"' in data and (arrays is None or _length(arrays) < block.lines):
            self._refuse_runaway_quote(block)
        arrays = arrays or _tokenise(self._mended(block), self.layout, self.as_text)
        lines = self.layout.dialect.lines_of_rows(data, block.line, block.lines, _length(arrays))
        values = [
            to_floats(arrays[field.column.position], field, notation, self.table, lines)
            for field, notation in zip(self.fields, self.notations, strict=True)
        ]
        keys = to_keys(arrays[self.key.position]) if self.key else None
        return Piece(values, keys, lines, list(map(to_texts, arrays.values())) if self.texts else [], comments)

    def _tokenised(self, block: Block) -> tuple[bytes, int, Arrays | None]:
        """The block's text without filler, the number of its comments, and its columns unless its rows are ragged."""
        dialect = self.layout.dialect
        data = dialect.regular(block.data)
        tidied = self.has_filler or b"#" in data
        data, comments = dialect.without_filler(data) if tidied else (data, 0)
        arrays = self._try(data, self.as_values)
        doubtful = not tidied and (arrays is None or self._may_have_empty_rows(arrays))
        if doubtful and (tidy := dialect.without_filler(data)[0]) is not data:
            self.has_filler = True
            data = tidy
            arrays = self._try(data, self.as_values)
        return data, comments, arrays or self._try(data, self.as_text)

    def _type(self, field: Field, notation: Notation) -> pa.DataType:
        if field.kind == "date":
            return pa.timestamp("us", "UTC" if notation.zoned else None) if notation.date_format == ISO else TEXT
        head = "".join(field.column.cells)
        plain = notation.decimal == self.decimal and head.isascii() and OTHER_MARK[self.decimal] not in head
        return pa.float64() if plain else TEXT

    def _try(self, data: bytes, types: Types) -> Arrays | None:
        try:
            return _tokenise(data, self.layout, types, self.decimal)
        except pa.ArrowInvalid:
            return None

    def _may_have_empty_rows(self, arrays: Arrays) -> bool:
        used = (arrays[field.column.position] for field in self.fields)
        return all(array.null_count or array.type == TEXT for array in used)

    def _refuse_runaway_quote(self, block: Block) -> None:
        if (at := self.layout.dialect.runaway_quote(block.data)) is not None:
            raise unclosed_quote(f"{self.name}, line {block.line + count_lines(block.data[:at])}")

    def _mended(self, block: Block) -> bytes:
        """The block with every row of the table's width."""
        text = io.StringIO()
        rows = map(self._fitted, self.layout.dialect.rows(block.data, block.line))
        csv.writer(text, delimiter=self.layout.dialect.separator).writerows(rows)
        return text.getvalue().encode()

    def _fitted(self, row: Row) -> list[str]:
        """A row may be short or long only in the notes at its end, where no value can have shifted."""
        shape, cells = self.layout.shape, row.cells
        if len(cells) == shape.width:
            return cells
        note = next((cell.strip() for cell in cells[self.needed :] if cell.strip()), "")
        is_note = note.startswith("#") or (self.needed < shape.width and shape.vocabulary.kind_of(note) != "number")
        if len(cells) < self.needed or (note and not is_note):
            raise wrong_width(len(cells), shape.width, f"{self.name}, line {row.line}")
        if len(cells) > shape.width > self.needed:
            cells = [*cells[: shape.width - 1], self.layout.dialect.separator.join(cells[shape.width - 1 :])]
        return (cells + [""] * shape.width)[: shape.width]


def distinct_cells(data: bytes, layout: Layout, column: Column) -> list[str]:
    """Rows of another width are passed over here. Reading them later mends or refuses them."""
    return to_texts(_tokenise(data, layout, {column.position: KEY}, skip=True)[column.position].dictionary)


def _length(arrays: Arrays) -> int:
    return len(next(iter(arrays.values())))


def _tokenise(data: bytes, layout: Layout, types: Types, decimal: str = ".", skip: bool = False) -> Arrays:
    names = [str(at) for at in range(layout.shape.width)]
    handler = (lambda _: "skip") if skip else None
    table = arrow_csv.read_csv(
        pa.py_buffer(data or b"\n"),
        arrow_csv.ReadOptions(use_threads=False, block_size=3 * len(data) + 1, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=layout.dialect.separator, newlines_in_values=True, invalid_row_handler=handler
        ),
        arrow_csv.ConvertOptions(
            column_types={names[at]: kind for at, kind in types.items()},
            include_columns=[names[at] for at in types],
            null_values=layout.shape.vocabulary.missing,
            decimal_point=decimal,
            check_utf8=False,
        ),
    )
    arrays = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns)
    return dict(zip(types, arrays, strict=True))
