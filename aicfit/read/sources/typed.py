"""Columns that carry their own type, as Arrow arrays: from Parquet, JSON or a data frame."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from aicfit.read.table import SAMPLED_ROWS, Column, Field, Piece, Table
from aicfit.read.values import dates
from aicfit.read.values.cells import Vocabulary
from aicfit.read.values.convert import is_numeric, to_floats, to_keys, to_texts
from aicfit.read.values.notation import Notation


class BatchTable(Table):
    """One whose rows come as Arrow's record batches."""

    rows_before = 0

    @abstractmethod
    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        """At least one, with at least these columns."""

    def _pieces(
        self, fields: Sequence[Field], notations: list[Notation], keys: list[Column], texts: bool
    ) -> Iterator[Callable[[], Piece]]:
        def read(batch: pa.RecordBatch, rows_before: int) -> Piece:
            lines = np.arange(rows_before + 1, rows_before + len(batch) + 1)
            pairs = zip(fields, notations, strict=True)
            values = [to_floats(batch[field.column.name], field, notation, self, lines) for field, notation in pairs]
            kept = [to_texts(batch[column.name]) for column in self.columns] if texts else []
            return Piece(values, [to_keys(batch[key.name]) for key in keys], lines, kept)

        used = self.columns if texts else [*(field.column for field in fields), *keys]
        for batch in self.batches(list(dict.fromkeys(column.name for column in used))):
            yield partial(read, batch, self.rows_before)
            self.rows_before += len(batch)


def arrow_column(
    position: int, name: str, kind: pa.DataType, head: Callable[[], pa.Array], vocabulary: Vocabulary
) -> Column:
    """`kind` is the Arrow type, and `head` gives the first cells, which only some types need."""
    if pa.types.is_dictionary(kind) and not pa.types.is_string_view(kind.value_type):
        plain = arrow_column(position, name, kind.value_type, lambda: head().dictionary_decode(), vocabulary)
        return plain._replace(is_category=True)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Column(
            position, name, "date", zoned=bool(getattr(kind, "tz", None)), has_time=pa.types.is_timestamp(kind)
        )
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        return Column(position, name, "duration", has_time=pa.types.is_time(kind))
    if not is_numeric(kind):
        return _text_column(position, name, to_texts(head()), vocabulary)._replace(
            is_category=pa.types.is_dictionary(kind)
        )
    if _may_be_compact_dates(kind, head):
        cells = list(dict.fromkeys(to_texts(head())))
        return Column(position, name, vocabulary.kind_of_column(cells), cells)
    return Column(position, name, "text" if pa.types.is_boolean(kind) else "number")


def _text_column(position: int, name: str, cells: list[str], vocabulary: Vocabulary) -> Column:
    """Its cells are the first rows, as in a text file, and then the other distinct ones."""
    first = cells[:SAMPLED_ROWS]
    others = list(dict.fromkeys(cells))[len(set(first)) :]
    kind = vocabulary.kind_of_column(first)
    return Column(
        position, name, vocabulary.kind_of_column(others[:SAMPLED_ROWS]) if kind == "empty" else kind, first + others
    )


def _may_be_compact_dates(kind: pa.DataType, head: Callable[[], pa.Array]) -> bool:
    return pa.types.is_integer(kind) and kind.bit_width >= 32 and any(map(dates.compact_format, to_texts(head()[:1])))
