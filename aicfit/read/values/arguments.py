"""Numbers and dates that are given as arguments, and not read from a table."""

import math
from collections.abc import Sized
from datetime import date, datetime
from typing import Any

import numpy as np

from aicfit.errors import AicfitError, require
from aicfit.numerics.arrays import Floats
from aicfit.options import MAX_VALUE
from aicfit.read.values.dates import DAY, compact_format, microseconds, parse
from aicfit.wording import option, quoted


def as_number(value: object) -> float | None:
    """None for anything but a number, or text that spells one."""
    if isinstance(value, Sized) and not isinstance(value, str):  # an array of one value is still a column
        return None
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None


def number(value: object, name: str) -> float:
    """`name` is that of the option."""
    if (found := as_number(value)) is None:
        raise AicfitError(f"{option(name)} {quoted(str(value))} is not a number.", "Write it like 1234.5.")
    return found


def date_argument(value: object, name: str, date_format: str | None = None) -> float:
    """A date, in microseconds since 1970."""
    date_format = date_format or compact_format(str(value))
    if date_format and not math.isnan(formatted := parse(str(value), date_format)):
        return formatted
    try:
        return microseconds(
            datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value).strip())
        )
    except (ValueError, OverflowError):
        message = f"x holds dates, and {option(name)} {quoted(str(value))} is not one."
        raise AicfitError(message, "Write it like 2024-01-31 or 2024-01-31T12:00.") from None


def asked_values(at: Any, origin: float | None, date_format: str | None) -> Floats:
    """One value or an array of them, with NaN for the missing ones. With an `origin`, they are days since it."""
    try:
        given = np.ravel(np.where(at.mask, None, at.data) if hasattr(at, "filled") else at)
    except ValueError:
        raise AicfitError(f"{option('at')} is ragged.", "Give one value, or a list of them.") from None
    if given.dtype.kind == "M":
        given = given.astype("datetime64[us]").astype(object)
    if given.dtype.kind in "fiu":
        values: Floats = given.astype(float)
    else:
        values = np.array([asked_value(value, origin, date_format) for value in given.tolist()], float)
    # In an array NaN is a missing value, but typed as text it is a mistake.
    unusable = ~(abs(values) < MAX_VALUE) if given.dtype.kind == "U" else abs(values) >= MAX_VALUE
    require(not unusable.any(), f"{option('at')} takes finite numbers.")
    return values


def asked_value(value: object, origin: float | None, date_format: str | None) -> float:
    """With an `origin`, a number is a count of days, unless it spells a date, like 20240131."""
    if not isinstance(value, str) and str(value) in ("None", "nan", "NaT", "<NA>"):
        return math.nan
    spells_date = isinstance(value, str) and len(value) >= 8 and value.isdigit()
    if origin is not None and (spells_date or as_number(value) is None):
        return (date_argument(value, "at", date_format) - origin) / DAY
    return number(value, "at")
