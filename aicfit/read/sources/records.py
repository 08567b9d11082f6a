"""JSON Lines, or a JSON array of records, as a table. Both are read a block at a time."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.json as arrow_json

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Integers
from aicfit.options import DEFAULT, MAX_LINE_BYTES, Options
from aicfit.read.sources.blocks import NotText, up_to_line
from aicfit.read.sources.typed import BatchTable, arrow_column
from aicfit.read.table import TYPED_HEAD_ROWS
from aicfit.wording import option

PART_BYTES = 1 << 19
_PUNCTUATION = b"[], \t\r\n"  # between records
_HINT = 'It needs records such as {"x": 1, "y": 2.5}, in which each key has one type, with null for a missing value.'


class RecordTable(BatchTable):
    def __init__(
        self, chunks: Iterator[bytes], name: str, options: Options, share_read: Callable[[], float | None]
    ) -> None:
        super().__init__(name, options)
        for of_text in ("skip_rows", "delimiter", "header"):
            if getattr(options, of_text) != getattr(DEFAULT, of_text):
                raise AicfitError(f"{option(of_text)} does not apply to JSON.", "Leave it out.", name)
        self._share_read = share_read
        chunks = chunks if options.last_line is None else up_to_line(chunks, options.last_line)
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
                unfinished = rest.lstrip(_PUNCTUATION)
                if between.strip(_PUNCTUATION) or unfinished[:1] not in b"{" or len(rest) > MAX_LINE_BYTES:
                    raise AicfitError("This JSON is not a list of records.", _HINT, self.name)
                if records.strip():
                    yield records
        except NotText as fault:
            raise AicfitError(f"This is not text in {fault.encoding}.", "Save it as UTF-8.", self.name) from None
        open_arrays += rest.count(b"[") - rest.count(b"]")
        if rest.strip(_PUNCTUATION) or (open_arrays and self.options.last_line is None):
            raise AicfitError("The JSON stops short.", "Check that it is whole.", self.name)

    def _parsed(self, block: bytes) -> pa.RecordBatch:
        """Arrow would take text for times and drop their offsets, so such columns are read again, as text."""
        try:
            table = _read_json(block, None)
            if any(map(pa.types.is_timestamp, table.schema.types)):
                fields = [it.with_type(pa.string()) if pa.types.is_timestamp(it.type) else it for it in table.schema]
                table = _read_json(block, pa.schema(fields))
        except pa.ArrowException as error:
            cause, _, row = str(error).removeprefix("JSON parse error: ").partition(" in row ")
            place = self.origin.place(self.rows_before + int(row) + 1) if row.isdecimal() else self.name
            raise AicfitError(f"The file cannot be read as JSON: {cause.rstrip('.')}.", _HINT, place) from None
        if not self.rows_before and _is_object_of_columns(table):
            hint = 'From pandas, write it with orient="records".'
            raise AicfitError("This JSON is one object of columns, and not a list of records.", hint, self.name)
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        return table.combine_chunks().to_batches()[0]


def _is_object_of_columns(table: pa.Table) -> bool:
    """As pandas writes by default."""
    return len(table) == 1 and all(pa.types.is_struct(it) and it.num_fields > 2 for it in table.schema.types)


def _read_json(block: bytes, schema: pa.Schema | None) -> pa.Table:
    """With a record on each line, Arrow can cut the block up for its threads. Only uncut do its errors give the row."""
    if _lines_of_records(block) == len(block):
        with suppress(pa.ArrowInvalid):
            in_parts = arrow_json.ReadOptions(block_size=PART_BYTES)
            return arrow_json.read_json(pa.BufferReader(block), in_parts, arrow_json.ParseOptions(schema))
    if b"NaN" in block:  # which Python writes for a missing value, also among text
        block = re.sub(rb'("(?:[^"\\]|\\.)*+")|NaN', lambda found: found[1] or b"null", block)
    whole = arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1)
    return arrow_json.read_json(pa.BufferReader(block), whole, arrow_json.ParseOptions(schema, newlines_in_values=True))


def _lines_of_records(data: bytes) -> int:
    """The length of the whole lines, if each is short and stands in braces; else zero."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    last = codes[ends - 1 - (codes[ends - 1] == ord("\r"))]
    first = codes[ends[:-1] + 1]
    are_braced = data.startswith(b"{") and (first == ord("{")).all() and (last == ord("}")).all()
    are_short = len(ends) > 1 and np.diff(ends, prepend=0).max() < PART_BYTES
    return int(ends[-1]) + 1 if are_braced and are_short else 0


def _whole_records(data: bytes) -> tuple[bytes, bytes, bytes]:
    """The whole records with blanks between them, what stood between them, and the rest of the text."""
    if end := _lines_of_records(data):
        return data[:end], b"", data[end:]
    starts, ends = _bounds_of_records(data)
    if not len(ends):
        return b"", b"", data
    bounds = np.column_stack([starts, ends]).ravel()
    is_between = np.repeat(np.arange(len(bounds)) % 2 == 0, np.diff(bounds, prepend=0))
    codes = np.frombuffer(data, np.uint8, ends[-1]).copy()
    between = codes[is_between].tobytes()
    codes[is_between] = ord(" ")
    return codes.tobytes(), between, data[ends[-1] :]


def _bounds_of_records(data: bytes) -> tuple[Integers, Integers]:
    """Where the outermost braces open and close, outside strings."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(data, np.uint8)
    braces = np.flatnonzero((codes == ord("{")) | (codes == ord("}")))
    quotes_before = np.searchsorted(np.flatnonzero(codes == ord('"')), braces)
    braces = braces[quotes_before % 2 == 0]
    opens = codes[braces] == ord("{")
    depth = np.cumsum(np.where(opens, 1, -1))
    ends = braces[~opens & (depth == 0)] + 1
    return braces[opens & (depth == 1)][: len(ends)], ends
