"""What a check finds: for all groups as arrays, and for one group as a record with its words."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from aicfit.errors import AicfitError
from aicfit.models.fit import Curve
from aicfit.numerics.arrays import Flags, Numbers
from aicfit.wording import option


class Check(NamedTuple):
    """A figure that does not apply is None. `gap` and `detectable` are in y's units."""

    name: str
    passed: bool
    message: str
    group: str | None = None
    file: str | None = None  # where one of several files is tested alone
    p: float | None = None
    limit: float | None = None  # for p or, where there is no p, for the value
    gap: float | None = None  # how far the curve that was found strays from the expected one
    detectable: float | None = None  # the departure that would fail nine times in ten
    value: float | None = None

    @property
    def title(self) -> str:
        where = ", ".join(part for part in (self.group, self.file) if part is not None)
        return f"{self.name} ({where})" if where else self.name


class Curves(NamedTuple):
    expected: Curve
    found: Curve


class Outcome(NamedTuple):
    name: str
    holds: Flags
    say: Callable[[int], str]
    figures: Mapping[str, Numbers] = {}  # by their names in `Check`; NaN where one does not apply
    testable: Flags | None = None  # a group that is not fails
    why_not: Callable[[int], AicfitError] | None = None
    is_vital: bool = True  # whether it is an error, and no mere failure, if no group is testable
    shown: Flags | None = None  # the groups that get a line; all by default
    curves: Curves | None = None  # for a plot

    def is_testable(self, group: int) -> bool:
        return self.testable is None or bool(self.testable[group])

    def is_shown(self, group: int) -> bool:
        return self.shown is None or bool(self.shown[group])

    def of_group(self, group: int, key: str | None, file: str | None = None) -> Check:
        if self.why_not and not self.is_testable(group):
            return Check(self.name, False, f"cannot be tested. {self.why_not(group)}", key, file)
        figures = {name: values[group].item() for name, values in self.figures.items()}
        defined = {name: figure for name, figure in figures.items() if math.isfinite(figure)}
        return Check(self.name, bool(self.holds[group]), self.say(group), key, file, **defined)

    def error(self) -> AicfitError | None:
        if not (self.is_vital and self.why_not) or self.testable is None or self.testable.any():
            return None
        why = self.why_not(0)
        return AicfitError(f"{option(self.name.replace('-', '_'))} cannot be tested. {why.message}", why.hint)


def p_and_limit(p: float, limit: float) -> str:
    return f"p {'< 1e-300' if p < 1e-300 else f'= {p:.2g}'}, limit {limit:.2g}"
