"""Arrow arrays to floats and keys. Text that is neither a value nor a missing-value marker is an error."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from aicfit.data.cells import DATE, GROUP_SPACES, MINUS_SIGNS, NUMBER, OTHER_MARK, PADDING, Vocabulary, number_pattern
from aicfit.data.styles import ISO, Style, with_variants
from aicfit.data.table import Field, Keys
from aicfit.errors import AicfitError, quoted
from aicfit.stats.linear import Flags, Floats, Numbers

# Text is read as bytes, so that a stray byte is a bad cell with a place and does not fail its whole block.
TEXT = pa.binary()
KEY = pa.dictionary(pa.int32(), TEXT)
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1}


def to_floats(array: Any, field: Field, style: Style, vocabulary: Vocabulary, place: Callable[[int], str]) -> Floats:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("us"))
    if pa.types.is_timestamp(array.type):
        ticks = _numpy(array, np.int64)
        values = ticks / 1e3 if array.type.unit == "ns" else ticks * float(_MICROSECONDS[array.type.unit])
    elif is_numeric(array.type) and field.kind == "number":
        values = _numpy(array if array.type == pa.float64() else array.cast(pa.float64(), safe=False), np.float64)
    else:
        return _from_text(_as_string(array), field, style, vocabulary, place)
    return np.where(_flags(array, 0), values, np.nan) if array.null_count else values


def to_keys(array: Any) -> Keys:
    if array.type != KEY:
        array = _as_string(array).dictionary_encode()
    names = [name.strip(PADDING) for name in to_texts(array.dictionary)]
    codes = _numpy(array.indices, np.int32).astype(np.intp)
    if len(unique := dict.fromkeys(names)) == len(names):
        return Keys(names, codes)
    numbers = {name: code for code, name in enumerate(unique)}
    return Keys(list(unique), np.array([numbers[name] for name in names])[codes])


def to_texts(array: Any) -> list[str]:
    if array.type in (pa.string(), pa.binary()) and not array.null_count:
        # One decoding and slices of it are many times quicker than a Python object for each Arrow scalar.
        ends = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset).tolist()
        data = bytes(array.buffers()[2] or b"")
        cells = map(slice, ends, ends[1:])
        if data.isascii():
            return list(map(data.decode().__getitem__, cells))
        return [data[cell].decode(errors="replace") for cell in cells]
    return ["" if value is None else str(value) for value in array.to_pylist()]


def is_numeric(arrow_type: Any) -> bool:
    tests = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean
    return any(test(arrow_type) for test in tests)


def _as_string(array: Any) -> Any:
    try:
        text = array.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are not UTF-8, or cells that are lists
        return pa.array(to_texts(array), pa.string())
    return text.fill_null("") if text.null_count else text


def _numpy(array: Any, dtype: type[np.generic]) -> Numbers:
    """A view of the values. Arrow's own `to_numpy` would import pandas, which doubles the time of a small run."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset : array.offset + len(array)]


def _flags(array: Any, buffer: int = 1) -> Flags:
    """Buffer 0 marks the cells that are not null; buffer 1 holds the values of a boolean array."""
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer] or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def _from_text(text: Any, field: Field, style: Style, vocabulary: Vocabulary, place: Callable[[int], str]) -> Floats:
    import pyarrow.compute as pc

    text = pc.utf8_trim(text, PADDING)
    values = _dates(text, style, vocabulary) if field.kind == "date" else _numbers(text, style)
    if (unread := np.isnan(values)).any():
        markers = "|".join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", marker) for marker in vocabulary.missing)
        bad = unread & ~_matches(text, f"(?i:{markers})")
        if bad.any():
            row = int(bad.argmax())
            message, hint = _complaint(to_texts(text[row : row + 1])[0], field, style)
            raise AicfitError(message, hint, f"{place(row)}, column {quoted(field.column.label)}")
    return values


def _matches(text: Any, pattern: str) -> Flags:
    import pyarrow.compute as pc

    return _flags(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def _numbers(text: Any, style: Style) -> Floats:
    import pyarrow.compute as pc

    other = OTHER_MARK[style.decimal]
    valid = pc.match_substring_regex(text, f"^{number_pattern(style.decimal)}$")
    plain, present = text.filter(valid), bytes(text.buffers()[2] or b"")
    changes = {**dict.fromkeys(other + GROUP_SPACES, ""), **dict.fromkeys(MINUS_SIGNS, "-")}
    for old, new in [*changes.items(), *([(",", ".")] if style.decimal == "," else [])]:
        if old.encode() in present:
            plain = pc.replace_substring(plain, old, new)
    values = np.full(len(text), np.nan)
    values[_flags(valid)] = _numpy(plain.cast(pa.float64()), np.float64)
    if not style.lone_groups and other.encode() in present:
        values[_matches(text, rf"\D?\d+[{other}]\d+")] = np.nan
    return values


def _dates(text: Any, style: Style, vocabulary: Vocabulary) -> Floats:
    import pandas as pd
    import pyarrow.compute as pc

    encoded = text.dictionary_encode()
    distinct = encoded.dictionary
    unread = _matches(distinct, r".*\d.*")  # pandas would read "now" and "today"
    if not vocabulary.date_format:
        # Times with and without an offset cannot be put on one axis.
        unread &= _matches(distinct, DATE.pattern)
        unread &= _matches(distinct, r".*:\d\d([.,]\d+)? ?(Z|UTC|GMT|[-+][\d:]+)") == style.zoned
    if "%H" not in (vocabulary.date_format or ""):
        for pattern, replacement in ((r"(\d)(T|,? +)(\d\d?:)", r"\1 \3"), (" ?(UTC|GMT)$", "Z"), (r"(:\d\d),", r"\1.")):
            distinct = pc.replace_substring_regex(distinct, pattern, replacement)
    cells, values = pd.Series(distinct.to_pandas()), np.full(len(distinct), np.nan)
    formats = [each for given in style.date_formats for each in with_variants(given, style.zoned)]

    def parse(date_format: str, some: Any) -> Floats:
        times = pd.to_datetime(some, format=date_format, errors="coerce", utc=True)
        return np.asarray((times - pd.Timestamp(0, tz="UTC").as_unit("us")) / np.timedelta64(1, "us"), float)

    while formats and unread.any():
        # Trying a format on one cell is far cheaper than trying it on all.
        first = cells[unread].iloc[:1]
        fitting = next((each for each in formats if not np.isnan(parse(each, first)[0])), None)
        if fitting is None:
            break
        formats.remove(fitting)
        values[unread] = parse(fitting, cells[unread])
        unread &= np.isnan(values)
    return np.asarray(values[_numpy(encoded.indices, np.int32)])


def _complaint(cell: str, field: Field, style: Style) -> tuple[str, str]:
    if field.kind == "date":
        like = "the ISO dates" if style.date_formats == (ISO,) else f"the form {style.date_formats[0]}"
        return f"{quoted(cell)} does not match {like} of this column.", "Correct the cell, or give --date-format."
    if NUMBER[OTHER_MARK[style.decimal]].fullmatch(cell):
        return (
            f"{quoted(cell)} goes against the decimal mark of this column, which is '{style.decimal}'.",
            "Correct the cell, or name the mark with --decimal.",
        )
    return f"{quoted(cell)} is not a number.", f"Correct the cell, or give --na {quoted(cell)} if it means missing."
