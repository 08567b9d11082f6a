"""A result as every format sees it. Each column is defined once, for people and for machines."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from aicfit.errors import counted, printable
from aicfit.records import Noise

CRITERION_NAMES = {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}


class Column(NamedTuple):
    key: str | None  # None keeps it out of machine formats
    title: str | None  # None keeps it from people
    values: Any  # a list or an array
    style: str = ""  # a format for numbers; empty for text
    optional: str = ""  # names the columns that may be left out together, where a table would be too wide

    def cells(self) -> list[str]:
        """As people read them."""
        values = self.values.tolist() if isinstance(self.values, np.ndarray) else self.values
        if not self.style:
            return [printable(value) if isinstance(value, str) else "yes" if value else "" for value in values]
        return ["-" if value is None or math.isnan(value) else format(value, self.style) for value in values]


class Table(NamedTuple):
    columns: list[Column]
    marked: int | None = None  # the chosen row

    @property
    def for_people(self) -> list[Column]:
        return [column for column in self.columns if column.title is not None]


class Code(NamedTuple):
    """A Python assignment that can be pasted."""

    text: str


class Line(NamedTuple):
    """A paragraph: plain, or with a lead that stands out."""

    text: str
    lead: str = ""
    style: str = ""
    wrap: bool = True  # False keeps it on one line in a pipe, for grep and CI logs


class Report(NamedTuple):
    parts: Sequence[Line | Table | Code | None]  # None is a blank line
    rows: Table  # for CSV
    document: Callable[[], dict[str, Any]]  # for JSON


def heading(subject: str, n: int, dropped: int, x_origin: str | None, noise: Noise, intercept: bool) -> Line:
    facts = [counted(n, "row") + (f" ({dropped:,} dropped)" if dropped else "")]
    if x_origin:
        facts.append(f"x in days since {x_origin.removesuffix('T00:00:00')}")
    if noise.kind != "equal":
        facts.append(noise.option.removeprefix("--"))
    return Line(", ".join(facts if intercept else [*facts, "through the origin"]), f"{subject}:", "bold")
