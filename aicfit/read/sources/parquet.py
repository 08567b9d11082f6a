"""A Parquet file as a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aicfit.errors import AicfitError
from aicfit.options import Options
from aicfit.read.sources.typed import arrow_column
from aicfit.read.table import PIECE_CELLS, TYPED_HEAD_ROWS, Column, Field, Piece, Table
from aicfit.read.values.convert import to_floats, to_keys, to_texts
from aicfit.read.values.notation import Notation, notation_of


class ParquetTable(Table):
    def __init__(self, file: BinaryIO, name: str, options: Options, row_group: int | None = None) -> None:
        """With a `row_group`, the table is that group alone."""
        super().__init__(name, options)
        with self._reading():
            self._file = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            self._schema = self._file.schema_arrow
            if len(set(self._schema.names)) < len(self._schema):
                raise AicfitError("Some columns share a name.", "Save the file with different ones.", name)
            self.row_groups: int = self._file.num_row_groups
            self._groups = None if row_group is None else [row_group]
            self._rows_before = sum(self._file.metadata.row_group(at).num_rows for at in range(row_group or 0))
            self.columns = [
                arrow_column(position, field.name, field.type, partial(self._head, field.name), self.vocabulary)
                for position, field in enumerate(self._schema)
            ]

    def pieces(self, fields: Sequence[Field], key: Column | None, texts: bool = False) -> Iterator[Callable[[], Piece]]:
        read = partial(self._read, fields, [notation_of(self, field) for field in fields], key, texts)
        used = self.columns if texts else [*(field.column for field in fields), key]
        names = list(dict.fromkeys(column.name for column in used if column))
        if not self._file.metadata.num_rows:
            yield partial(read, pa.RecordBatch.from_pylist([], self._schema), 0)
        with self._reading():
            for batch in self._file.iter_batches(PIECE_CELLS // (len(names) + 1), self._groups, names):
                yield partial(read, batch, self._rows_before)
                self._rows_before += len(batch)

    def share_read(self) -> float:
        return float(self._rows_before / max(self._file.metadata.num_rows, 1))

    def _head(self, name: str) -> pa.Array:
        batch = next(self._file.iter_batches(TYPED_HEAD_ROWS, columns=[name]), None)
        return pa.nulls(0) if batch is None else batch[name]

    def _read(
        self,
        fields: Sequence[Field],
        notations: list[Notation],
        key: Column | None,
        texts: bool,
        batch: pa.RecordBatch,
        rows_before: int,
    ) -> Piece:
        lines = np.arange(rows_before + 1, rows_before + len(batch) + 1)
        with self._reading():
            values = [
                to_floats(batch[field.column.name], field, notation, self, lines)
                for field, notation in zip(fields, notations, strict=True)
            ]
            kept = [to_texts(batch[column.name]) for column in self.columns] if texts else []
            return Piece(values, to_keys(batch[key.name]) if key else None, lines, kept)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except AicfitError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError) as error:  # a damaged footer can give any of these
            message = f"The file cannot be read as Parquet ({str(error).strip()})."
            raise AicfitError(message, "Check that it is whole.", self.name) from None
