"""Columns that carry their own type, as Arrow arrays: from Parquet, or from a data frame."""

from collections.abc import Callable

import pyarrow as pa

from aicfit.read.table import Column
from aicfit.read.values.cells import Vocabulary
from aicfit.read.values.convert import is_numeric, to_texts


def arrow_column(
    position: int, name: str, kind: pa.DataType, head: Callable[[], pa.Array], vocabulary: Vocabulary
) -> Column:
    """`kind` is the Arrow type, and `head` gives the first cells, which only a column of text needs."""
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Column(position, name, "date")
    if is_numeric(kind):
        return Column(position, name, "text" if pa.types.is_boolean(kind) else "number")
    cells = list(dict.fromkeys(to_texts(head())))
    return Column(position, name, vocabulary.kind_of_column(cells[:200]), cells)
