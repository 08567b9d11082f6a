"""Arrays and data frames as a table. Plain numbers are read in place, without loading Arrow or pandas."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Floats, Integers
from aicfit.options import MAX_LEVELS, Options
from aicfit.read.table import PIECE_CELLS, TYPED_HEAD_ROWS, Column, Field, Piece, Table
from aicfit.read.values.dates import compact_format
from aicfit.read.values.keys import spelled_alike
from aicfit.read.values.notation import Notation
from aicfit.wording import listed, quoted

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

ArrayLike: TypeAlias = Any
"""A column of any library's, which is told by its attributes so that no library need be imported."""
NamedColumns: TypeAlias = list[tuple[str, ArrayLike]]


def named_columns(data: Any) -> NamedColumns | None:
    """The columns of a frame or a mapping, or None for anything else."""
    if hasattr(type(data), "collect_schema") and hasattr(type(data), "collect"):  # a polars LazyFrame
        data = data.collect()
    if hasattr(data, "column_names"):  # Arrow
        return list(zip(data.column_names, data.columns, strict=True))
    if hasattr(data, "get_columns"):  # polars
        return [(column.name, column) for column in data.get_columns()]
    if isinstance(data, Mapping):
        return [(str(name), values) for name, values in data.items()]
    if hasattr(data, "columns") and hasattr(data, "index"):
        return _pandas_columns(data)
    return None


def as_pandas(data: object) -> "pd.DataFrame | None":
    """A frame of any library's, or a mapping, as pandas has it; None for anything else."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data
    if (named := named_columns(data)) is None:
        return None
    arrays = (_as_array(name, values) for name, values in named)
    columns = [_as_series(_as_arrow(it, slice(None))) if hasattr(it, "null_count") else it for it in arrays]
    return pd.DataFrame(dict(enumerate(columns))).set_axis([name for name, _ in named], axis=1)


def _as_series(array: "pa.Array") -> "pd.Series":
    """Whole numbers with gaps stay whole: as floats, long ones would be rounded."""
    import pandas as pd
    import pyarrow as pa

    is_gapped_integer = pa.types.is_integer(array.type) and array.null_count
    return array.to_pandas(types_mapper=pd.ArrowDtype if is_gapped_integer else None)


class FrameTable(Table):
    def __init__(self, named: NamedColumns, options: Options) -> None:
        super().__init__("the data", options)
        self._arrays = [_as_array(name, values) for name, values in named]
        self._rows = len(self._arrays[0]) if named else 0
        if any(len(array) != self._rows for array in self._arrays):
            lengths = [f"{name} has {len(array):,}" for (name, _), array in zip(named, self._arrays, strict=True)]
            raise AicfitError(f"The columns differ in length: {listed(lengths)}.", "Give one value of each for a row.")
        self.columns = [self._column(position, name) for position, (name, _) in enumerate(named)]

    def _pieces(
        self, fields: Sequence[Field], notations: list[Notation], keys: list[Column], texts: bool
    ) -> Iterator[Callable[[], Piece]]:
        step = PIECE_CELLS // (len(fields) + 1)
        for start in range(0, max(self._rows, 1), step):
            yield partial(self._read, slice(start, min(start + step, self._rows)), fields, notations, keys)

    def _column(self, position: int, name: str) -> Column:
        array = self._arrays[position]
        if _is_plain(array) and not (len(array) and compact_format(str(array[0]))):
            return Column(position, name, "number")
        from aicfit.read.sources.typed import arrow_column

        head = _as_arrow(array, slice(TYPED_HEAD_ROWS))
        column = arrow_column(position, name, head.type, lambda: head, self.vocabulary)
        declared = getattr(array, "categories", ())[: MAX_LEVELS + 1]
        return column._replace(
            is_category=column.is_category or bool(len(declared)),
            levels=tuple(spelled_alike([str(level) for level in declared])),
        )

    def _read(self, rows: slice, fields: Sequence[Field], notations: list[Notation], keys: list[Column]) -> Piece:
        lines = np.arange(rows.start + 1, rows.stop + 1)
        values = [self._floats(rows, *pair, lines) for pair in zip(fields, notations, strict=True)]
        if not keys:
            return Piece(values, [], lines)
        from aicfit.read.values.convert import to_keys

        return Piece(values, [to_keys(_as_arrow(self._arrays[key.position], rows)) for key in keys], lines)

    def _floats(self, rows: slice, field: Field, notation: Notation, lines: Integers) -> Floats:
        array = self._arrays[field.column.position]
        if _is_plain(array) and field.kind == "number":
            return np.ascontiguousarray(array[rows], float)
        from aicfit.read.values.convert import to_floats

        return to_floats(_as_arrow(array, rows), field, notation, self, lines)


def _pandas_columns(frame: Any) -> NamedColumns:
    """A named index is a column, and comes first, as it does in a CSV file."""
    index = frame.index
    names = [name for name in index.names if name is not None and name not in frame.columns]
    levels = [(str(name), index.get_level_values(name)) for name in names]
    return levels + [(str(name), values) for name, values in frame.items()]


def _pandas_array(array: ArrayLike) -> ArrayLike:
    """Periods become dates, and intervals text: Arrow would make counts and records of them."""
    kind = str(getattr(getattr(array, "categories", array), "dtype", "")).partition("[")[0]
    if kind == "period":
        periods = array.astype(array.categories.dtype) if hasattr(array, "categories") else array
        return periods.to_timestamp()
    if kind == "interval":
        return np.array([None if _is_missing(value) else str(value) for value in array], object)
    return array


def _is_missing(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "NaT", "<NA>")


def _is_plain(array: ArrayLike) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "fiu"


def _as_array(name: str, values: ArrayLike) -> ArrayLike:
    """Something one-dimensional that slices by position."""
    if hasattr(values, "null_count"):  # Arrow and polars
        return values
    if hasattr(values, "array") and not isinstance(values.dtype, np.dtype):
        return _pandas_array(values.array)
    try:
        array: ArrayLike = np.where(values.mask, None, values.data) if hasattr(values, "filled") else np.asarray(values)
    except ValueError:
        raise AicfitError(f"{quoted(name)} is ragged.", "Give one value for each row.") from None
    if array.dtype.kind in "mM" and np.datetime_data(array.dtype)[0] not in ("s", "ms", "us", "ns"):  # as Arrow has
        array = array.astype(f"{array.dtype.kind}8[s]")
    return _as_column(name, array)


def _as_column(name: str, array: ArrayLike) -> ArrayLike:
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise AicfitError(f"{quoted(name)} has shape {array.shape}.", "Give one value for each row.")
    return array


def _with_times(objects: ArrayLike) -> ArrayLike:
    """Among dates, Arrow would drop the times of datetimes."""
    if not {date, datetime} <= set(map(type, objects)):
        return objects
    return [datetime.combine(value, time()) if type(value) is date else value for value in objects]


def _as_arrow(array: ArrayLike, rows: slice) -> "pa.Array":
    import pyarrow as pa

    values = array[rows]
    try:
        if hasattr(values, "null_count"):
            return pa.chunked_array([values] if isinstance(values, pa.Array) else values).combine_chunks()
        converted = pa.array(_with_times(values) if values.dtype == object else values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types, or a type that Arrow lacks
        return pa.array([None if _is_missing(value) else str(value) for value in values], pa.string())
    return converted.combine_chunks() if isinstance(converted, pa.ChunkedArray) else converted
