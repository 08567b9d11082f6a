"""One block of text to columns, by the quickest way that fits: Arrow's own conversion, as text, or after mending."""

import csv
import io
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv as arrow_csv

from aicfit.data.blocks import Block, count_lines, unclosed_quote
from aicfit.data.cells import OTHER_MARK
from aicfit.data.convert import KEY, TEXT, to_floats, to_keys, to_texts
from aicfit.data.dates import ISO
from aicfit.data.dialect import Row
from aicfit.data.layout import Layout, wrong_width
from aicfit.data.styles import Style
from aicfit.data.table import Column, Field, Piece


class BlockReader:
    def __init__(
        self, name: str, layout: Layout, fields: Sequence[Field], styles: list[Style], key: Column | None, texts: bool
    ) -> None:
        self.name, self.layout, self.fields, self.styles, self.key, self.texts = (
            name,
            layout,
            fields,
            styles,
            key,
            texts,
        )
        self.decimal = next((style.decimal for style in styles if not style.date_format), ".")
        types = {field.column.position: self._type(field, style) for field, style in zip(fields, styles, strict=True)}
        if key:
            types[key.position] = TEXT if key.position in types else KEY
        self.needed = 1 + max([*types, *(at for at, _ in layout.shape.kinds)])
        self.as_text = dict.fromkeys(range(layout.shape.width) if texts else types, TEXT)
        self.as_values = self.as_text if texts else types
        self.has_filler = False  # once one block has had empty rows, the next ones are tidied first

    def read(self, block: Block) -> Piece:
        dialect = self.layout.dialect
        data = dialect.regular(block.data)
        tidied = self.has_filler or b"#" in data
        data, comments = dialect.without_filler(data) if tidied else (data, 0)
        arrays = self._try(data, self.as_values)
        doubtful = not tidied and (arrays is None or self._may_have_empty_rows(arrays))
        if doubtful and (tidy := dialect.without_filler(data)[0]) is not data:
            self.has_filler, arrays = True, self._try(data := tidy, self.as_values)
        arrays = arrays or self._try(data, self.as_text)
        if b'"' in data and (arrays is None or len(next(iter(arrays.values()))) < block.lines):
            self._refuse_runaway_quote(block)
        arrays = arrays or _tokenise(self._mended(block), self.layout, self.as_text)
        place = partial(self._place, block)
        values = [
            to_floats(arrays[field.column.position], field, style, self.layout.shape.vocabulary, place)
            for field, style in zip(self.fields, self.styles, strict=True)
        ]
        keys = to_keys(arrays[self.key.position]) if self.key else None
        return Piece(values, keys, list(map(to_texts, arrays.values())) if self.texts else [], place, comments)

    def _type(self, field: Field, style: Style) -> Any:
        if field.kind == "date":
            return pa.timestamp("us", "UTC" if style.zoned else None) if style.date_format == ISO else TEXT
        head = "".join(field.column.cells)
        plain = style.decimal == self.decimal and head.isascii() and OTHER_MARK[self.decimal] not in head
        return pa.float64() if plain else TEXT

    def _try(self, data: bytes, types: dict[int, Any]) -> dict[int, Any] | None:
        try:
            return _tokenise(data, self.layout, types, self.decimal)
        except pa.ArrowInvalid:
            return None

    def _may_have_empty_rows(self, arrays: dict[int, Any]) -> bool:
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

    def _place(self, block: Block, row: int) -> str:
        found = next(islice(self.layout.dialect.rows(block.data, block.line), row, None))
        return f"{self.name}, line {found.line}"


def distinct_cells(data: bytes, layout: Layout, column: Column) -> list[str]:
    """Rows of another width are passed over here. Reading them later mends or refuses them."""
    return to_texts(_tokenise(data, layout, {column.position: KEY}, skip=True)[column.position].dictionary)


def _tokenise(
    data: bytes, layout: Layout, types: dict[int, Any], decimal: str = ".", skip: bool = False
) -> dict[int, Any]:
    names = [str(at) for at in range(layout.shape.width)]
    handler = (lambda _: "skip") if skip else None
    table = arrow_csv.read_csv(
        pa.py_buffer(data.decode(errors="replace").encode() if skip else data or b"\n"),
        arrow_csv.ReadOptions(use_threads=False, block_size=3 * len(data) + 1, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=layout.dialect.separator, newlines_in_values=True, invalid_row_handler=handler
        ),
        arrow_csv.ConvertOptions(
            column_types={names[at]: kind for at, kind in types.items()},
            include_columns=[names[at] for at in types],
            null_values=layout.shape.vocabulary.missing,
            decimal_point=decimal,
        ),
    )
    arrays = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns)
    return dict(zip(types, arrays, strict=True))
