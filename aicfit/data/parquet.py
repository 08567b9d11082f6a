"""A Parquet file as a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aicfit.data.convert import to_floats, to_keys, to_texts
from aicfit.data.styles import Style, style_of
from aicfit.data.table import PIECE_CELLS, TYPED_HEAD_ROWS, Column, Field, Keys, Piece, Table
from aicfit.data.typed import arrow_column
from aicfit.errors import AicfitError
from aicfit.options import Reading


class ParquetTable(Table):
    def __init__(self, file: BinaryIO, name: str, reading: Reading, row_group: int | None = None) -> None:
        super().__init__(name, reading)
        with self._reading():
            self._file = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            if len(set(names := self._file.schema_arrow.names)) < len(names):
                raise AicfitError("Some columns share a name.", "Save the file with different ones.", name)
            self.row_groups: int = self._file.num_row_groups
            self._groups = None if row_group is None else [row_group]
            self._row = sum(self._file.metadata.row_group(at).num_rows for at in range(row_group or 0))
            self.columns = [
                arrow_column(at, field.name, field.type, partial(self._head, field.name), self.vocabulary)
                for at, field in enumerate(self._file.schema_arrow)
            ]

    def pieces(self, fields: Sequence[Field], key: Column | None, texts: bool = False) -> Iterator[Callable[[], Piece]]:
        styles = [style_of(self, field) for field in fields]
        used = self.columns if texts else [*(field.column for field in fields), *([key] if key else [])]
        names = list(dict.fromkeys(column.name for column in used))
        if not self._file.metadata.num_rows:
            yield lambda: Piece([np.zeros(0)] * len(fields), key and Keys([], np.zeros(0, np.intp)), [], str)
        with self._reading():
            for batch in self._file.iter_batches(PIECE_CELLS // (len(names) + 1), self._groups, names):
                yield partial(self._read, batch, self._row, fields, styles, key, texts)
                self._row += len(batch)

    def share_read(self) -> float:
        return float(self._row / max(self._file.metadata.num_rows, 1))

    def _head(self, name: str) -> Any:
        batch = next(self._file.iter_batches(TYPED_HEAD_ROWS, columns=[name]), None)
        return pa.nulls(0) if batch is None else batch[name]

    def _read(
        self, batch: Any, start: int, fields: Sequence[Field], styles: list[Style], key: Column | None, texts: bool
    ) -> Piece:
        place = partial(self.place_of_row, start)
        values = [
            to_floats(batch[field.column.name], field, style, self.vocabulary, place)
            for field, style in zip(fields, styles, strict=True)
        ]
        kept = [to_texts(batch[column.name]) for column in self.columns] if texts else []
        return Piece(values, to_keys(batch[key.name]) if key else None, kept, place)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            message = f"The file cannot be read as Parquet ({str(error).strip()})."
            raise AicfitError(message, "Check that it is whole.", self.name) from None
