"""From the cells of a piece to the rows that a fit uses: none missing, all in range, each with its weight."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from aicfit.data.cells import Vocabulary
from aicfit.data.columns import Roles
from aicfit.data.dates import microseconds, parse
from aicfit.data.table import Field, Piece
from aicfit.errors import AicfitError, quoted
from aicfit.options import MAX_VALUE
from aicfit.records import Noise
from aicfit.stats.linear import Flags, Floats, Integers


class Rows(NamedTuple):
    columns: list[Floats]  # each x, then y
    root_weight: Floats | None
    codes: Integers | None  # of each row's group


class Filter(NamedTuple):
    noise: Noise
    x_range: tuple[float, float] | None
    refuse_missing: bool


def finite_values(piece: Piece, fields: Sequence[Field], vocabulary: Vocabulary) -> tuple[list[Floats], bool]:
    """Each field's values with NaN for the missing ones, and whether any are."""
    columns, gaps = [], False
    for field, values in zip(fields, piece.values, strict=True):
        if vocabulary.sentinels:
            values = np.where(np.isin(values, vocabulary.sentinels), np.nan, values)
        if len(values) and not (values.min() > -MAX_VALUE and values.max() < MAX_VALUE):
            gaps = True
            hint = "Correct the cell, or give it to --na if it means missing."
            refuse_any(abs(values) >= MAX_VALUE, piece, field, "{:g} is too large to fit.", hint, values)
        columns.append(values)
    return columns, gaps


def refuse_any(bad: Flags, piece: Piece, field: Field, message: str, hint: str, values: Floats) -> None:
    if bad.any():
        row = int(bad.argmax())
        place = f"{piece.place(row)}, column {quoted(field.column.label)}"
        raise AicfitError(message.format(values[row]), hint, place)


def usable_rows(piece: Piece, roles: Roles, vocabulary: Vocabulary, rules: Filter) -> tuple[Rows, Integers, int]:
    """The rows, how many of each group were dropped as missing, and how many were out of range."""
    columns, gaps = finite_values(piece, roles.fields, vocabulary)
    names, codes = piece.keys or ([""], None)
    x, dropped, outside, keep = columns[0], np.zeros(len(names), np.intp), 0, None
    keyless = codes == names.index("") if codes is not None and "" in names else None
    if gaps or rules.x_range or keyless is not None:
        beyond = (x < rules.x_range[0]) | (x > rules.x_range[1]) if rules.x_range else np.zeros(len(x), bool)
        blanks = [(field, np.isnan(values)) for field, values in zip(roles.fields, columns, strict=True)]
        if roles.by and keyless is not None:
            blanks.append((Field(roles.by, "number"), keyless))
        missing = np.logical_or.reduce([blank for _, blank in blanks]) & ~beyond
        if rules.refuse_missing:
            field = next((field for field, blank in blanks if missing.any() and blank[missing.argmax()]), roles.y)
            refuse_any(missing, piece, field, "The value is missing.", "Fill it in, or give --missing drop.", x)
        dropped += missing.sum() if codes is None else np.bincount(codes[missing], minlength=len(names))
        outside, keep = int(beyond.sum()), ~(missing | beyond)
    source, values = (roles.noise, columns.pop()) if roles.noise else (roles.x[0], x)
    weights = root_weights(rules.noise, values)
    if weights is not None and len(x) and not weights.min() > 0:
        bad = np.isnan(weights) & (True if keep is None else keep)
        hint = "Weights and sigmas must be positive. " + ("Correct it." if roles.noise else "--x-range leaves it out.")
        refuse_any(bad, piece, source, "{:g} gives no usable weight.", hint, values)
    if keep is not None:
        columns = [values[keep] for values in columns]
        weights, codes = None if weights is None else weights[keep], None if codes is None else codes[keep]
    return Rows(columns, weights, codes), dropped, outside


def root_weights(noise: Noise, values: Floats) -> Floats | None:
    """√w from the values of the noise column, or of x; NaN where w would not be positive. None for equal weights."""
    if noise.kind == "equal":
        return None
    if noise.sigma:
        return np.full(values.shape, 1 / noise.sigma)
    base = abs(values) if noise.kind == "1/x^2" else values
    if base.size and not base.min() > 1 / MAX_VALUE:
        base = np.where(base > 1 / MAX_VALUE, base, np.nan)
    if noise.kind == "weight column":
        return np.sqrt(base)
    return 1 / np.sqrt(base) if noise.kind == "1/x" else 1 / base


def moment(value: object, option: str, date_format: str | None = None) -> float:
    """A date given as an argument, in microseconds since 1970."""
    if date_format and not math.isnan(formatted := parse(str(value), date_format)):
        return formatted
    try:
        when = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value).strip())
    except ValueError:
        message = f"x holds dates, and {option} {quoted(str(value))} is not one."
        raise AicfitError(message, "Write it like 2024-01-31 or 2024-01-31T12:00.") from None
    return microseconds(when)


def number(value: object, option: str) -> float:
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise AicfitError(f"{option} {quoted(str(value))} is not a number.", "Write it like 1234.5.") from None
