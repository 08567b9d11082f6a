"""A Parquet file as a table, with the columns that its folder's name and pandas' notes add to it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aicfit.errors import AicfitError, NoRows
from aicfit.options import Options
from aicfit.read.sources.typed import BatchTable, arrow_column
from aicfit.read.table import PIECE_CELLS, TYPED_HEAD_ROWS, Column
from aicfit.read.values.convert import to_texts
from aicfit.read.values.keys import spelled_alike


class _Counter(NamedTuple):
    """An index that pandas has saved as its start and its step alone."""

    start: int
    step: int


class ParquetTable(BatchTable):
    def __init__(
        self,
        file: BinaryIO,
        name: str,
        options: Options,
        row_group: int | None = None,
        partition: tuple[tuple[str, str], ...] = (),
    ) -> None:
        """With a `row_group`, the table is that group alone. `partition` has columns that hold one value each."""
        super().__init__(name, options)
        with self._reading():
            self._file = pq.ParquetFile(
                file,
                pre_buffer=False,
                buffer_size=1 << 20,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",
            )
            self._schema = self._file.schema_arrow
            if len(set(self._schema.names)) < len(self._schema):
                raise AicfitError("Some columns share a name.", "Save the file with different ones.", name)
            if not self._file.metadata.num_rows:
                raise NoRows("There are no data.", "", name)
            self.row_groups: int = self._file.num_row_groups
            self._groups = None if row_group is None else [row_group]
            self.rows_before = sum(self._file.metadata.row_group(at).num_rows for at in range(row_group or 0))
            self._counters, stored_indexes = _pandas_indexes(self._schema)
            self._partition = dict(partition)
            names = list(dict.fromkeys([*self._counters, *stored_indexes, *self._schema.names, *self._partition]))
            types = self._completed(self._empty(), names, 0).schema.types
            self.columns = [
                arrow_column(at, name, types[at], partial(self._head, name), self.vocabulary)
                for at, name in enumerate(names)
            ]
            self.columns = [self._as_pandas_had_it(column) for column in self.columns]

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        return self._batches(names, PIECE_CELLS // (len(names) + 1), self._groups, self.rows_before)

    def share_read(self) -> float:
        return float(self.rows_before / max(self._file.metadata.num_rows, 1))

    def _as_pandas_had_it(self, column: Column) -> Column:
        """Parquet keeps a categorical of numbers as plain numbers, and one of text with its levels in order."""
        notes = (self._schema.pandas_metadata or {}).get("columns", [])
        if not any(it.get("field_name") == column.name and it.get("pandas_type") == "categorical" for it in notes):
            return column
        levels = to_texts(self._head(column.name).dictionary) if column.is_category else []
        return column._replace(is_category=True, levels=tuple(spelled_alike(levels)))

    def _head(self, name: str) -> pa.Array:
        return next(self._batches([name], TYPED_HEAD_ROWS, None, 0))[name]

    def _empty(self) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays([pa.nulls(0, kind) for kind in self._schema.types], schema=self._schema)

    def _batches(self, names: list[str], rows: int, groups: list[int] | None, start: int) -> Iterator[pa.RecordBatch]:
        stored = [name for name in names if name in self._schema.names] or self._schema.names[:1]
        with self._reading():
            for batch in self._file.iter_batches(rows, groups, stored):
                yield self._completed(batch, names, start)
                start += len(batch)

    def _completed(self, batch: pa.RecordBatch, names: list[str], rows_before: int) -> pa.RecordBatch:
        def column(name: str) -> pa.Array:
            if name in batch.schema.names:
                return _periods_as_dates(batch[name], self._schema.field(name))
            if counter := self._counters.get(name):
                return pa.array(counter.start + counter.step * np.arange(rows_before, rows_before + len(batch)))
            return pa.repeat(self._partition[name], len(batch))

        return pa.RecordBatch.from_arrays([column(name) for name in names], names)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except AicfitError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError) as error:  # a damaged footer can give any of these
            message = f"The file cannot be read as Parquet ({str(error).strip()})."
            raise AicfitError(message, "Check that it is whole.", self.name) from None


def _pandas_indexes(schema: pa.Schema) -> tuple[dict[str, _Counter], list[str]]:
    """The named ones: those that are only described, and those that are stored as columns."""
    counters, stored = {}, []
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in (None, *schema.names):
            counters[str(index["name"])] = _Counter(index["start"], index["step"])
        elif isinstance(index, str) and not index.startswith("__index_level_"):
            stored.append(index)
    return counters, stored


def _periods_as_dates(array: pa.Array, field: pa.Field) -> pa.Array:
    """pandas saves periods as counts. Arrow knows their type by name only once pandas has used it."""
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(notes[b"ARROW:extension:metadata"])["freq"]
    elif getattr(field.type, "extension_name", "") == "pandas.period":
        frequency = field.type.freq
    else:
        return array
    import pandas as pd

    counts = getattr(array, "storage", array).fill_null(np.iinfo(np.int64).min).to_numpy()
    return pa.array(pd.PeriodIndex.from_ordinals(counts, freq=frequency).to_timestamp().as_unit("us"))
