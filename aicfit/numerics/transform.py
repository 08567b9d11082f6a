"""A change of scale: a chain of simple steps on one variable, with its inverse, its slope and its text."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a text binds


class Step(NamedTuple):
    name: str
    constant: float = 0


class _Operation(NamedTuple):
    """In u, and a constant c."""

    text: str
    binds: int
    needs: int  # of u's text, to do without brackets
    value: Callable[[Floats, float], Floats]
    slope: Callable[[Floats, float], Floats | float]
    inverse: str  # the operation that undoes it with the same constant, if there is one


def _root(u: Floats, c: float) -> Floats:
    """It undoes the power c. Only an odd power can be negative, so for any other the least is zero."""
    return np.copysign(abs(u) ** (1 / c), u) if c % 2 == 1 else np.maximum(u, 0) ** (1 / c)


_OPERATIONS = {
    "plus": _Operation("{u} + {c}", SUM, SUM, np.add, lambda u, c: 1, ""),
    "from": _Operation("{c} - {u}", SUM, PRODUCT, lambda u, c: c - u, lambda u, c: -1, "from"),
    "times": _Operation("{u}*{c}", PRODUCT, PRODUCT, np.multiply, lambda u, c: c, "over"),
    "over": _Operation("{u}/{c}", PRODUCT, PRODUCT, np.divide, lambda u, c: 1 / c, "times"),
    "into": _Operation("{c}/{u}", PRODUCT, POWER, lambda u, c: c / u, lambda u, c: -c / u**2, "into"),
    "power": _Operation("{u}^{c}", POWER, ATOM, np.power, lambda u, c: c * u ** (c - 1), "root"),
    "root": _Operation("{u}^(1/{c})", POWER, ATOM, _root, lambda u, c: _root(u, c) / (c * u), "power"),
    "base": _Operation("{c}^{u}", POWER, ATOM, lambda u, c: c**u, lambda u, c: math.log(c) * c**u, ""),
    "ln": _Operation("ln({u})", ATOM, SUM, lambda u, c: np.log(u), lambda u, c: 1 / u, "exp"),
    "log10": _Operation("log10({u})", ATOM, SUM, lambda u, c: np.log10(u), lambda u, c: 1 / (u * math.log(10)), ""),
    "log2": _Operation("log2({u})", ATOM, SUM, lambda u, c: np.log2(u), lambda u, c: 1 / (u * math.log(2)), ""),
    "exp": _Operation("exp({u})", ATOM, SUM, lambda u, c: np.exp(u), lambda u, c: np.exp(u), "ln"),
    "sqrt": _Operation("sqrt({u})", ATOM, SUM, lambda u, c: np.sqrt(u), lambda u, c: 0.5 / np.sqrt(u), ""),
}


def _undoing(step: Step) -> tuple[Step, ...]:
    match step.name:
        case "plus":
            return (Step("plus", -step.constant),)
        case "base":
            return Step("ln"), Step("over", math.log(step.constant))
        case "log10" | "log2":
            return (Step("base", int(step.name.removeprefix("log"))),)
        case "sqrt":
            return (Step("root", 0.5),)
    return (Step(_OPERATIONS[step.name].inverse, step.constant),)


class Transform(NamedTuple):
    """Values outside its domain become NaN or infinite."""

    steps: tuple[Step, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.steps)

    @np.errstate(all="ignore")
    def __call__(self, values: Floats) -> Floats:
        for name, constant in self.steps:
            values = _OPERATIONS[name].value(values, constant)
        return values

    @property
    def inverse(self) -> "Transform":
        return Transform(tuple(undo for step in reversed(self.steps) for undo in _undoing(step)))

    @property
    def is_logarithm(self) -> bool:
        return len(self.steps) == 1 and self.steps[0].name in ("ln", "log10", "log2")

    def after(self, start: "Transform") -> "Transform":
        """The steps that follow those of a transform that it starts with."""
        return Transform(self.steps[len(start.steps) :])

    def undone(self, values: Floats) -> Floats:
        """By the inverse, and less the rounding of the way there and back, so that 20 is 20 again."""
        if not self.steps:
            return values
        values = self.inverse(values)
        with np.errstate(all="ignore"):
            unit = 10.0 ** np.clip(12 - np.floor(np.log10(abs(values))), 0, 22)
            return np.where(abs(values) > 1e-9, np.rint(values * unit) / unit, values)

    def then(self, other: "Transform") -> "Transform":
        return Transform(self.steps + other.steps)

    @np.errstate(all="ignore")
    def slope(self, values: Floats) -> Floats:
        slope = np.ones(values.shape)
        for name, constant in self.steps:
            slope = slope * _OPERATIONS[name].slope(values, constant)
            values = _OPERATIONS[name].value(values, constant)
        return slope

    def one_to_one(self, values: Floats) -> Floats:
        """The same values, but NaN where an even power would fold a negative number onto a positive one."""
        for step in self.steps:
            if step.name == "power" and step.constant % 2 == 0:
                values = np.where(values < 0, np.nan, values)
            values = Transform((step,))(values)
        return values

    def text(self, variable: str, binds: int = ATOM, within: int = SUM) -> str:
        """As a user types it. `binds` is that of the variable, and `within` what the place of the whole needs."""
        for name, constant in self.steps:
            operation = _OPERATIONS[name]
            inner = f"({variable})" if binds < operation.needs else variable
            number = repr(float(constant)).removesuffix(".0")
            if name == "plus" and constant < 0:
                variable = f"{inner} - {number[1:]}"
            else:
                variable = operation.text.format(u=inner, c=f"({number})" if constant < 0 else number)
            binds = operation.binds
        return f"({variable})" if binds < within else variable


IDENTITY, LN = Transform(), Transform((Step("ln"),))


class Scales(NamedTuple):
    """From the file's own units to those in which a curve is fitted."""

    x: Transform = IDENTITY
    y: Transform = IDENTITY

    def __bool__(self) -> bool:
        return bool(self.x or self.y)

    def then(self, other: "Scales") -> "Scales":
        return Scales(self.x.then(other.x), self.y.then(other.y))


PLAIN = Scales()
