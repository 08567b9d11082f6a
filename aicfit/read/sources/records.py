"""JSON Lines, or a JSON array of records, as a table. Both are read a block at a time."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.json as arrow_json

from aicfit.errors import AicfitError
from aicfit.options import MAX_LINE_BYTES, Options
from aicfit.read.sources.blocks import NotText
from aicfit.read.sources.typed import BatchTable, arrow_column
from aicfit.read.table import TYPED_HEAD_ROWS

PART_BYTES = 1 << 19
_HINT = 'It needs records such as {"x": 1, "y": 2.5}, in which each key has one type, with null for a missing value.'


class RecordTable(BatchTable):
    def __init__(
        self, chunks: Iterator[bytes], name: str, options: Options, share_read: Callable[[], float | None]
    ) -> None:
        super().__init__(name, options)
        self._share_read = share_read
        self._batches = map(self._parsed, self._blocks(chunks))
        self._first = first = next(self._batches)
        self.columns = [
            arrow_column(at, field.name, field.type, first[at][:TYPED_HEAD_ROWS].slice, self.vocabulary)
            for at, field in enumerate(first.schema)
        ]

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        for batch in chain([self._first], self._batches):
            arrays = [batch[name] if name in batch.schema.names else pa.nulls(len(batch)) for name in names]
            yield pa.RecordBatch.from_arrays(arrays, names)

    def share_read(self) -> float | None:
        return self._share_read()

    def _blocks(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        rest, open_arrays = b"", 0
        try:
            for chunk in chain(chunks, [b""]):  # the last line may lack its line feed
                records, between, rest = _whole_records(rest + chunk)
                open_arrays += between.count(b"[") - between.count(b"]")
                if between.strip(b"[], \t\r\n") or len(rest) > MAX_LINE_BYTES:
                    raise AicfitError("This JSON is not a list of records.", _HINT, self.name)
                if records.strip():
                    yield records
        except NotText as fault:
            raise AicfitError(f"This is not text in {fault.encoding}.", "Save it as UTF-8.", self.name) from None
        if open_arrays + rest.count(b"[") - rest.count(b"]") or rest.strip(b"[], \t\r\n"):
            raise AicfitError("The JSON stops short.", "Check that it is whole.", self.name)

    def _parsed(self, block: bytes) -> pa.RecordBatch:
        """Arrow would take text for times and drop their offsets, so such columns are read again, as text."""
        try:
            table = _read_json(block, None)
            if any(map(pa.types.is_timestamp, table.schema.types)):
                fields = [it.with_type(pa.string()) if pa.types.is_timestamp(it.type) else it for it in table.schema]
                table = _read_json(block, pa.schema(fields))
        except pa.ArrowException as error:
            place = f"{self.name}, after row {self.rows_before}" if self.rows_before else self.name
            raise AicfitError(f"The file cannot be read as JSON ({error}).", _HINT, place) from None
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        return table.combine_chunks().to_batches()[0]


def _read_json(block: bytes, schema: pa.Schema | None) -> pa.Table:
    """With a record on each line, Arrow can cut the block up for its threads."""
    is_lines = _lines_of_records(block) == len(block)
    return arrow_json.read_json(
        pa.BufferReader(block),
        arrow_json.ReadOptions(use_threads=is_lines, block_size=PART_BYTES if is_lines else len(block) + 1),
        arrow_json.ParseOptions(explicit_schema=schema, newlines_in_values=not is_lines),
    )


def _lines_of_records(data: bytes) -> int:
    """The length of the whole lines, if each is short and stands in braces; else zero."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    last = codes[ends - 1 - (codes[ends - 1] == ord("\r"))]
    is_so = (last == ord("}")).all() and (codes[ends[:-1] + 1] == ord("{")).all() and data.startswith(b"{")
    return int(ends[-1]) + 1 if is_so and len(ends) > 1 and np.diff(ends, prepend=0).max() < PART_BYTES else 0


def _whole_records(data: bytes) -> tuple[bytes, bytes, bytes]:
    """The whole records with blanks between them, what stood between them, and the rest of the text."""
    if end := _lines_of_records(data):
        return data[:end], b"", data[end:]
    plain = np.frombuffer(data.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in data else data, np.uint8)
    braces = np.flatnonzero((plain == ord("{")) | (plain == ord("}")))
    braces = braces[np.searchsorted(np.flatnonzero(plain == ord('"')), braces) % 2 == 0]
    opens = plain[braces] == ord("{")
    depth = np.cumsum(np.where(opens, 1, -1))
    ends = braces[~opens & (depth == 0)] + 1
    if not len(ends):
        return b"", b"", data
    starts = braces[opens & (depth == 1)][: len(ends)]
    bounds = np.column_stack([starts, ends]).ravel()
    is_between = np.repeat(np.arange(len(bounds)) % 2 == 0, np.diff(bounds, prepend=0))
    codes = np.frombuffer(data, np.uint8, ends[-1]).copy()
    between = codes[is_between].tobytes()
    codes[is_between] = ord(" ")
    return codes.tobytes(), between, data[ends[-1] :]
