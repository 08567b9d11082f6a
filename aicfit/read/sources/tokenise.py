"""One block of text to columns, by the quickest way that fits: Arrow's own conversion, as text, or after mending."""

from collections.abc import Sequence
from typing import TypeAlias

import pyarrow as pa
import pyarrow.csv as arrow_csv

from aicfit.read.layout.header import Page
from aicfit.read.layout.quotes import orderly_quotes
from aicfit.read.sources.blocks import FILLER, Block, count_lines, unclosed_quote
from aicfit.read.sources.ragged import Mender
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
        mender: Mender,
        fields: Sequence[Field],
        notations: list[Notation],
        keys: list[Column],
        texts: bool,
    ) -> None:
        self.table = table
        self.name = table.name
        self.mender = mender
        self.page = mender.page
        self.width = mender.shape.width
        self.fields = fields
        self.notations = notations
        self.keys = keys
        self.texts = texts
        self.decimal = next((notation.decimal.mark for notation in notations if not notation.date_format), ".")
        types = {
            field.column.position: self._type(field, notation)
            for field, notation in zip(fields, notations, strict=True)
        }
        for key in keys:
            types[key.position] = TEXT if key.position in types else KEY
        self.as_text = dict.fromkeys(range(self.width) if texts else types, TEXT)
        self.as_values = self.as_text if texts else self._witness() | types
        self.has_filler = False  # once one block has had empty rows, the next ones are tidied first
        self.is_ragged = False  # and after a ragged one, the next is evened first

    def read(self, block: Block) -> Piece:
        data, comments, arrays = self._tokenised(block)
        has_long_rows = arrays is None or _length(arrays) < block.lines
        if has_long_rows and orderly_quotes(data, self.page.dialect.separator) is None:
            self._refuse_runaway_quote(block)
        arrays = arrays or _tokenise(self.mender.mended(block), self.page, self.width, self.as_text)
        lines = self.page.dialect.lines_of_rows(data, block.line, block.lines, _length(arrays))
        values = [
            to_floats(arrays[field.column.position], field, notation, self.table, lines)
            for field, notation in zip(self.fields, self.notations, strict=True)
        ]
        keys = [to_keys(arrays[key.position]) for key in self.keys]
        return Piece(values, keys, lines, list(map(to_texts, arrays.values())) if self.texts else [], comments)

    def _tokenised(self, block: Block) -> tuple[bytes, int, Arrays | None]:
        """The block's text without filler, the number of its comments, and its columns unless it must be mended."""
        dialect = self.page.dialect
        data = dialect.regular(block.data)
        tidied = self.has_filler or b"#" in data or not data[-99:].strip(FILLER)
        data, comments = dialect.without_filler(data) if tidied else (data, 0)
        even, arrays = self._evenly(data)
        doubtful = not tidied and self._may_have_empty_rows(arrays)
        if doubtful and (tidy := dialect.without_filler(data)[0]) is not data:
            self.has_filler = True
            data = tidy
            even, arrays = self._evenly(data)
        if dialect.aligned and not arrays:
            return data, comments, None
        return data, comments, arrays or self._try(even, self.as_text)

    def _evenly(self, data: bytes) -> tuple[bytes, Arrays | None]:
        """The text with rows of one width, if it can quickly be made so, and its values."""
        if not self.is_ragged and (arrays := self._try(data, self.as_values)):
            return data, arrays
        even = self.mender.evened(data, keeps_notes=self.texts) or data
        was_tried = not self.is_ragged and even == data
        self.is_ragged = even != data
        return even, None if was_tried else self._try(even, self.as_values)

    def _witness(self) -> Types:
        """In aligned text, a gap shifts a note into the last column of numbers. Reading that column shows it."""
        numbers = [at for at, kind in self.mender.shape.kinds if kind == "number"]
        return dict.fromkeys(numbers[-1:], pa.float64()) if self.page.dialect.aligned else {}

    def _type(self, field: Field, notation: Notation) -> pa.DataType:
        if field.kind == "date":
            return pa.timestamp("us", "UTC" if notation.zoned else None) if notation.date_format == ISO else TEXT
        head = "".join(field.column.cells)
        plain = (
            field.column.kind in ("number", "empty")
            and notation.decimal.mark == self.decimal
            and head.isascii()
            and OTHER_MARK[self.decimal] not in head
        )
        return pa.float64() if plain else TEXT

    def _try(self, data: bytes, types: Types) -> Arrays | None:
        try:
            return _tokenise(data, self.page, self.width, types, self.decimal)
        except pa.ArrowInvalid:
            return None

    def _may_have_empty_rows(self, arrays: Arrays | None) -> bool:
        if arrays is None:
            return True
        used = (arrays[field.column.position] for field in self.fields)
        return all(array.null_count or array.type == TEXT for array in used)

    def _refuse_runaway_quote(self, block: Block) -> None:
        if (at := self.page.dialect.runaway_quote(block.data)) is not None:
            raise unclosed_quote(f"{self.name}, line {block.line + count_lines(block.data[:at])}")


def distinct_cells(data: bytes, page: Page, width: int, column: Column) -> list[str]:
    """Rows of another width are passed over here. Reading them later mends or refuses them."""
    return to_texts(_tokenise(data, page, width, {column.position: KEY}, skip=True)[column.position].dictionary)


def _length(arrays: Arrays) -> int:
    return len(next(iter(arrays.values())))


def _tokenise(data: bytes, page: Page, width: int, types: Types, decimal: str = ".", skip: bool = False) -> Arrays:
    names = [str(at) for at in range(width)]
    handler = (lambda _: "skip") if skip else None
    table = arrow_csv.read_csv(
        pa.py_buffer(data or b"\n"),
        arrow_csv.ReadOptions(use_threads=False, block_size=3 * len(data) + 1, column_names=names),
        arrow_csv.ParseOptions(delimiter=page.dialect.separator, newlines_in_values=True, invalid_row_handler=handler),
        arrow_csv.ConvertOptions(
            column_types={names[at]: kind for at, kind in types.items()},
            include_columns=[names[at] for at in types],
            null_values=page.vocabulary.missing,
            decimal_point=decimal,
            check_utf8=False,
        ),
    )
    arrays = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns)
    return dict(zip(types, arrays, strict=True))
