"""Arrays and data frames as a table. Plain numbers are read in place, without loading Arrow or pandas."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from aicfit.data.styles import Style, style_of
from aicfit.data.table import PIECE_CELLS, TYPED_HEAD_ROWS, Column, Field, Piece, Table
from aicfit.errors import AicfitError, listed, quoted
from aicfit.options import Reading

Named: TypeAlias = list[tuple[str, Any]]


def named_columns(data: Any, wanted: Collection[object] = ()) -> Named | None:
    """The columns of a frame or a mapping, or None for anything else."""
    if isinstance(data, Mapping):
        return [(str(name), values) for name, values in data.items()]
    if hasattr(data, "columns") and hasattr(data, "index"):  # pandas: the index is a column where one is needed
        name = data.index.name
        extra = [(str(name), data.index)] if name is not None and name in wanted and name not in data.columns else []
        return [*((str(name), values) for name, values in data.items()), *extra]
    if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):
        import pyarrow as pa

        table = pa.table(data)
        return list(zip(table.column_names, table.columns, strict=True))
    return None


class MemoryTable(Table):
    def __init__(self, named: Named, reading: Reading) -> None:
        super().__init__("the data", reading)
        self._arrays = [_as_array(name, values) for name, values in named]
        self._rows = len(self._arrays[0]) if named else 0
        if any(len(array) != self._rows for array in self._arrays):
            lengths = [f"{name} has {len(array):,}" for (name, _), array in zip(named, self._arrays, strict=True)]
            raise AicfitError(f"The columns differ in length: {listed(lengths)}.", "Give one value of each for a row.")
        self.columns = [self._column(at, name) for at, (name, _) in enumerate(named)]

    def pieces(self, fields: Sequence[Field], key: Column | None, texts: bool = False) -> Iterator[Callable[[], Piece]]:
        styles = [style_of(self, field) for field in fields]
        step = PIECE_CELLS // (len(fields) + 1)
        for start in range(0, max(self._rows, 1), step):
            yield partial(self._read, slice(start, start + step), fields, styles, key)

    def _column(self, position: int, name: str) -> Column:
        if _is_plain(self._arrays[position]):
            return Column(position, name, "number")
        from aicfit.data.typed import arrow_column

        head = _as_arrow(self._arrays[position], slice(TYPED_HEAD_ROWS))
        return arrow_column(position, name, head.type, lambda: head, self.vocabulary)

    def _read(self, rows: slice, fields: Sequence[Field], styles: list[Style], key: Column | None) -> Piece:
        place, values, keys = partial(self.place_of_row, rows.start), [], None
        for field, style in zip(fields, styles, strict=True):
            array = self._arrays[field.column.position]
            if _is_plain(array) and field.kind == "number":
                values.append(np.ascontiguousarray(array[rows], float))
            else:
                from aicfit.data.convert import to_floats

                values.append(to_floats(_as_arrow(array, rows), field, style, self.vocabulary, place))
        if key:
            from aicfit.data.convert import to_keys

            keys = to_keys(_as_arrow(self._arrays[key.position], rows))
        return Piece(values, keys, [], place)


def _is_plain(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "fiu"


def _as_array(name: str, values: Any) -> Any:
    """Something one-dimensional that slices by position."""
    if hasattr(values, "num_chunks"):
        return values
    if hasattr(values, "array") and not isinstance(values.dtype, np.dtype):  # pandas' own types
        return values.array
    array: Any = np.where(values.mask, None, values.data) if hasattr(values, "filled") else np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise AicfitError(f"{quoted(name)} has shape {array.shape}.", "Give one value for each row.")
    return array


def _as_arrow(array: Any, rows: slice) -> Any:
    import pyarrow as pa

    values = array[rows]
    try:
        converted = values if isinstance(values, pa.ChunkedArray) else pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of mixed types
        converted = pa.array([str(value) for value in values], pa.string())
    return converted.combine_chunks() if isinstance(converted, pa.ChunkedArray) else converted
