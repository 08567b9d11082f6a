"""Arrow arrays to floats and keys. Text that is neither a value nor a missing-value marker is an error."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa

from aicfit.errors import AicfitError
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.numerics.batches import rows_by_group
from aicfit.read.table import Field, Keys, Table
from aicfit.read.values import dates
from aicfit.read.values.cells import (
    FULL_WIDTH,
    GROUP_SPACES,
    MINUS_SIGNS,
    OTHER_MARK,
    PADDING,
    number_pattern,
)
from aicfit.read.values.clocks import DIGITS_ALIKE, USUAL_CLOCK, Cells, clock_pattern, clock_taken_out
from aicfit.read.values.complaints import complaint
from aicfit.read.values.keys import spelled_alike
from aicfit.read.values.notation import Notation
from aicfit.wording import quoted

TEXT = pa.string()
KEY = pa.dictionary(pa.int32(), TEXT)
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1}


def to_floats(array: pa.Array, field: Field, notation: Notation, table: Table, lines: Integers) -> Floats:
    if pa.types.is_dictionary(array.type):
        array = _as_string(array) if pa.types.is_string_view(array.type.value_type) else array.dictionary_decode()
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_temporal(array.type) and not pa.types.is_interval(array.type):
        values = _times(array)
    elif is_numeric(array.type) and field.kind == "number":
        values = _numpy(array if array.type == pa.float64() else array.cast(pa.float64(), safe=False), np.float64)
    else:
        return _from_text(array, field, notation, table, lines)
    return np.where(_flags(array, 0), values, np.nan) if array.null_count else values


def _times(array: pa.Array) -> Floats:
    """Microseconds for timestamps, and seconds for durations and times of day."""
    ticks = _numpy(array, np.int64 if array.type.bit_width == 64 else np.int32)
    microseconds = ticks / 1e3 if array.type.unit == "ns" else ticks * float(_MICROSECONDS[array.type.unit])
    return microseconds if pa.types.is_timestamp(array.type) else microseconds / 1e6


def to_keys(array: pa.Array) -> Keys:
    """A key is spelled alike from every format."""
    names, codes = _distinct(array)
    value_type = getattr(array.type, "value_type", array.type)
    if pa.types.is_floating(value_type):
        names = ["" if name == "nan" else name for name in names]
    names = spelled_alike(names)
    if len(unique := dict.fromkeys(names)) == len(names):
        return Keys(names, codes)
    numbers = {name: code for code, name in enumerate(unique)}
    return Keys(list(unique), np.array([numbers[name] for name in names])[codes])


def _distinct(array: pa.Array) -> Keys:
    if array.type != KEY or array.null_count or array.dictionary.null_count:
        array = _as_string(array).dictionary_encode()
    return Keys(to_texts(array.dictionary), _numpy(array.indices, np.int32).astype(np.intp))


def to_texts(array: pa.Array) -> list[str]:
    if array.type == TEXT and len(array) and not array.null_count:
        # One decoding and one split are many times quicker than a Python object for each Arrow scalar.
        ends = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)
        data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[ends[0] : ends[-1]]
        if data.all():
            return np.insert(data, ends[1:-1] - ends[0], 0).tobytes().decode().split("\0")
    values = (
        value.decode(errors="backslashreplace") if isinstance(value, bytes) else value for value in array.to_pylist()
    )
    return ["" if value is None else str(value) for value in values]


def is_numeric(arrow_type: pa.DataType) -> bool:
    tests = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean
    return any(test(arrow_type) for test in tests)


def _as_string(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return _as_string(array.dictionary).take(array.indices).fill_null("")
    try:
        text = array.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are not UTF-8, or cells that are lists
        return pa.array(to_texts(array), pa.string())
    return text.fill_null("") if text.null_count else text


def _numpy(array: pa.Array, dtype: type[np.generic]) -> Numbers:
    """A view of the values. Arrow's own `to_numpy` would import pandas, which doubles the time of a small run."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset : array.offset + len(array)]


def _flags(array: pa.Array, buffer: int = 1) -> Flags:
    """Buffer 0 marks the cells that are not null; buffer 1 holds the values of a boolean array."""
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer] or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def _from_text(array: pa.Array, field: Field, notation: Notation, table: Table, lines: Integers) -> Floats:
    import pyarrow.compute as pc

    if pa.types.is_temporal(array.type) or isinstance(array.type, pa.BaseExtensionType):
        message = f"Column {quoted(field.column.label)} is of the type {array.type}."
        raise AicfitError(message, "Convert it to dates, or to numbers in the unit that you want.")
    text = _as_string(array)
    if b" #" in bytes(text.buffers()[2] or b""):  # a comment after the last cell
        text = pc.replace_substring_regex(text, r"(\d) +#.*", r"\1")
    text = pc.utf8_trim(text, PADDING + '"')
    if field.kind == "date":
        values = _dates(text, notation)
    elif field.column.kind == "duration":
        values = _each(text, dates.duration)
    else:
        values = _numbers(text, notation)
    if (unread := np.isnan(values)).any():
        markers = "|".join(map(_escaped, table.vocabulary.missing))
        bad = unread & ~_matches(text, f"(?i:{markers})")
        if bad.any():
            row = int(bad.argmax())
            message, hint = complaint(to_texts(text[row : row + 1])[0], field, notation, table.options)
            raise AicfitError(message, hint, table.origin.place(lines[row], field.column.label))
    return values


def _matches(text: pa.Array, pattern: str) -> Flags:
    import pyarrow.compute as pc

    return _flags(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def _numbers(text: pa.Array, notation: Notation) -> Floats:
    import pyarrow.compute as pc

    text = _bare(text, notation.unit)
    other = OTHER_MARK[notation.decimal.mark]
    if notation.decimal.mark == ".":
        with suppress(pa.ArrowInvalid):  # most columns need nothing but Arrow's own conversion
            values = _numpy(text.cast(pa.float64()), np.float64)
            return np.where(np.isfinite(values), values, np.nan)
    valid = pc.match_substring_regex(text, f"^{number_pattern(notation.decimal.mark)}$")
    plain = text.filter(valid)
    present = bytes(text.buffers()[2] or b"")
    for old, new in _respellings(notation.decimal.mark).items():
        if old.encode() in present:
            plain = pc.replace_substring(plain, old, new)
    values = np.full(len(text), np.nan)
    values[_flags(valid)] = _numpy(plain.cast(pa.float64()), np.float64)
    if not notation.decimal.lone_groups and other.encode() in present:
        values[_matches(text, rf"\D?\d+[{other}]\d+")] = np.nan
    return values


def _respellings(decimal: str) -> dict[str, str]:
    """What makes a number plain, in this order."""
    changes = dict.fromkeys(OTHER_MARK[decimal] + GROUP_SPACES, "")
    changes |= dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys("dD", "e")
    return changes | {",": "."} if decimal == "," else changes


def _each(texts: pa.Array, parse: Callable[[str], float]) -> Floats:
    distinct = _distinct(texts)
    return np.array([parse(name.strip()) for name in distinct.names], float)[distinct.codes]


def _bare(text: pa.Array, unit: str) -> pa.Array:
    """Without the unit, and in plain digits. A cell that lacks the unit becomes empty."""
    import pyarrow.compute as pc

    if "０".encode()[:2] in bytes(text.buffers()[2] or b""):
        for wide, narrow in FULL_WIDTH.items():
            text = pc.replace_substring(text, wide, narrow)
    if not unit:
        return text
    around = f"[{PADDING}]?{_escaped(unit)}[{PADDING}]?"
    has_unit = pc.match_substring_regex(text, f"^[-+{MINUS_SIGNS}]?{around}|{around}$")
    return pc.if_else(has_unit, pc.replace_substring_regex(text, around, "", max_replacements=1), "")


def _escaped(text: str) -> str:
    """For RE2, which refuses some of Python's escapes."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def _dates(text: pa.Array, notation: Notation) -> Floats:
    date_format = notation.date_format
    if dates.has_time(date_format):
        pattern = clock_pattern(date_format)
        parse = partial(dates.parse, date_format=date_format)
    else:
        pattern = USUAL_CLOCK
        parse = partial(dates.moment, day_format=date_format, zoned=bool(notation.zoned))
    _, offsets, buffer = text.buffers()
    data = bytearray(buffer or b"")

    def with_text(content: bytearray) -> pa.Array:
        return pa.Array.from_buffers(TEXT, len(text), [None, offsets, pa.py_buffer(content)], offset=text.offset)

    shapes = _distinct(with_text(data.translate(DIGITS_ALIKE)))
    clocks = np.zeros(len(text))
    starts = np.frombuffer(offsets or b"", np.int32)[text.offset :][: len(text)].astype(np.intp)
    for shape, rows in rows_by_group(shapes.codes):
        if found := pattern.fullmatch(shapes.names[shape].encode()):
            clocks[rows] = clock_taken_out(Cells(np.frombuffer(data, np.uint8), starts[rows]), found)
    return _each(with_text(data), parse) + clocks
