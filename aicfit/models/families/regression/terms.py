"""A term of a regression: a column of numbers, or a category with a column for each level."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from aicfit.numerics.transform import IDENTITY, Transform

INTERCEPT = "intercept"


class Term(NamedTuple):
    column: str
    transform: Transform = IDENTITY
    levels: tuple[str, ...] = ()  # the reference first
    is_kept: bool = False

    @property
    def name(self) -> str:
        return self.transform.text(self.column)


class Slot(NamedTuple):
    """What one coefficient multiplies."""

    term: int
    level: str | None = None

    def name(self, terms: Sequence[Term]) -> str:
        name = terms[self.term].name
        if self.level is not None:
            return f"{name}[{self.level}]"
        return f"{name} (column)" if name == INTERCEPT else name


def slots_of(terms: Sequence[Term]) -> list[Slot]:
    return [Slot(at, level) for at, term in enumerate(terms) for level in term.levels or [None]]


def in_order(levels: Collection[str], declared: Sequence[str]) -> tuple[str, ...]:
    """As their type declares, or else by number or by the alphabet. The order of the rows plays no part."""
    if set(levels) <= set(declared):
        return tuple(level for level in dict.fromkeys(declared) if level in levels)
    if are_numbers(levels):
        return tuple(sorted(levels, key=lambda level: (float(level), level)))
    return tuple(sorted(levels, key=lambda level: (level.casefold(), level)))


def are_numbers(levels: Collection[str]) -> bool:
    try:
        return all(level.isascii() and "_" not in level and math.isfinite(float(level)) for level in levels)
    except ValueError:
        return False
