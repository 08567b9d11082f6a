"""Arrow arrays to floats and keys. Text that is neither a value nor a missing-value marker is an error."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from aicfit.data import dates
from aicfit.data.cells import GROUP_SPACES, MINUS_SIGNS, NUMBER, OTHER_MARK, PADDING, Vocabulary, number_pattern
from aicfit.data.styles import Style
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
    elif pa.types.is_temporal(array.type) or isinstance(array.type, pa.BaseExtensionType):
        message = f"Column {quoted(field.column.label)} is of the type {array.type}."
        raise AicfitError(message, "Convert it to dates, or to numbers in the unit that you want.")
    else:
        return _from_text(_as_string(array), field, style, vocabulary, place)
    return np.where(_flags(array, 0), values, np.nan) if array.null_count else values


def to_keys(array: Any) -> Keys:
    if array.type != KEY:
        array = _as_string(array).dictionary_encode()
    names = to_texts(array.dictionary)
    if not unicodedata.is_normalized("NFC", joined := "".join(names)):  # é can be written in two ways
        names = [unicodedata.normalize("NFC", name) for name in names]
    if re.search(r"\s", joined):
        # Arrow takes a quote after a space for text.
        names = [(name.strip()[1:-1] if re.fullmatch(r' +".*" *', name) else name).strip() for name in names]
    codes = _numpy(array.indices, np.int32).astype(np.intp)
    if len(unique := dict.fromkeys(names)) == len(names):
        return Keys(names, codes)
    numbers = {name: code for code, name in enumerate(unique)}
    return Keys(list(unique), np.array([numbers[name] for name in names])[codes])


def to_texts(array: Any) -> list[str]:
    if array.type in (pa.string(), pa.binary()) and len(array) and not array.null_count:
        # One decoding and one split are many times quicker than a Python object for each Arrow scalar.
        ends = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)
        data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[ends[0] : ends[-1]]
        if data.all():
            return np.insert(data, ends[1:-1] - ends[0], 0).tobytes().decode(errors="replace").split("\0")
    values = (value.decode(errors="replace") if isinstance(value, bytes) else value for value in array.to_pylist())
    return ["" if value is None else str(value) for value in values]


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

    if b" #" in bytes(text.buffers()[2] or b""):  # a comment after the last cell
        text = pc.replace_substring_regex(text, r"(\d) +#.*", r"\1")
    text = pc.utf8_trim(text, PADDING + '"')
    values = _dates(text, style) if field.kind == "date" else _numbers(text, style)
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


def _dates(text: Any, style: Style) -> Floats:
    """Days, times and offsets repeat, so each distinct one is parsed once."""
    import pyarrow.compute as pc

    def each(texts: Any, parse: Callable[[str], float]) -> Floats:
        distinct = to_keys(texts)
        return np.array([parse(name) for name in distinct.names], float)[distinct.codes]

    read_day = partial(dates.parse, date_format=style.date_format)
    if dates.has_time(style.date_format):
        return each(text, read_day)
    day, clock, seconds, half, zone = pc.extract_regex(text, dates.PARTS).flatten()
    values = each(day, read_day) + each(clock, dates.minutes) + each(seconds, dates.seconds)
    if (halves := each(half, dates.half_day)).any():
        hour = each(clock, dates.minutes) // dates.HOUR
        values += np.select([halves == 0, hour <= 12], [0, halves - 1 - hour // 12], np.nan) * 12 * dates.HOUR
    return values - each(zone, partial(dates.offset, zoned=style.zoned))


def _complaint(cell: str, field: Field, style: Style) -> tuple[str, str]:
    if field.kind == "date":
        like = "the ISO dates" if style.date_format == dates.ISO else f"the form {style.date_format}"
        return f"{quoted(cell)} does not match {like} of this column.", "Correct the cell, or give --date-format."
    if NUMBER[OTHER_MARK[style.decimal]].fullmatch(cell):
        return (
            f"{quoted(cell)} goes against the decimal mark of this column, which is '{style.decimal}'.",
            "Correct the cell, or name the mark with --decimal.",
        )
    if re.search(r"\d", cell) and not cell.startswith("#"):
        return (
            f"{quoted(cell)} is not a number.",
            f"Write it like -1234{style.decimal}5, with nothing else in the cell.",
        )
    below = ", or --skip-rows if the table starts further down" * cell[:1].isalpha()
    return f"{quoted(cell)} is not a number.", f"Correct it, or give --na {quoted(cell)} if it means missing{below}."
