"""Choices and limits that the command line and the library share. Standard library only, so help starts quickly."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, TypedDict, get_args

from aicfit.errors import AicfitError, listed

Criterion: TypeAlias = Literal["auto", "aic", "aicc", "bic"]
Search: TypeAlias = Literal["nested", "all"]
Missing: TypeAlias = Literal["drop", "error"]
Format: TypeAlias = Literal["table", "json", "csv", "markdown"]

Progress: TypeAlias = Callable[[str, float | None], None]
"""Told what is being done, and the share of it that is finished where that is known."""

MAX_DEGREE = 50
MAX_LINE_BYTES = 16_000_000
MAX_COLUMNS = 100_000
MAX_PREDICTORS = 1_000
MAX_SEARCHED_PREDICTORS = 40
MAX_GROUPS = 1_000_000
MAX_VALUE = 1e100  # and its inverse: sums of weighted squares must stay within floating point

CUBIC = (4.0, -5.0, -10.0, 1.0)  # the curve that `simulate` draws from by default
RISK_TRUTH = (1.0, 1.0, 1.0, 1.0)


class Reading(TypedDict, total=False):
    """How to read a file. What is left out is worked out from the file's head."""

    delimiter: str | None
    decimal: str | None
    skip_rows: int | None
    header: bool | None
    encoding: str | None
    sheet: str | int | None
    date_format: str | None
    na: Sequence[str | float] | str | float | None
    missing: Missing


def require(holds: bool, message: str, hint: str = "") -> None:
    if not holds:
        raise AicfitError(message, hint)


def require_choice(option: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise AicfitError(f"{option} cannot be {value!r}.", f"The choices are {listed(get_args(choices))}.")


def require_level(level: float) -> None:
    require(0 < level < 1, f"--level must lie between 0 and 1, not {level:g}.", "For 95% intervals give 0.95.")
