"""The named curves. Each is linear in its amplitudes, and has one or two further parameters that are kept near 1.

To add one, add a line to `SHAPES`.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from aicfit.numerics.arrays import Floats

Axis: TypeAlias = Literal["centred", "from_zero", "logarithmic"]


class Frame(NamedTuple):
    """A shape sees u = (x − origin)/unit, or the same of ln x, which runs within ±1 whatever the units of x."""

    origin: Floats
    unit: Floats


class Shape(NamedTuple):
    name: str
    formula: str  # in Python, with the parameters in braces, in their order
    axis: Axis
    columns: Callable[..., list[Floats]]  # of u and the inner parameters: what each amplitude multiplies
    natural: Callable[..., list[Floats]]  # of the frame, the amplitudes and the inner parameters: those of the formula
    starts: Sequence[tuple[float, ...]]  # of the inner parameters, other than a middle
    has_middle: bool = False  # whether the first inner parameter is a place along u, for which the data give starts
    is_mirrored: bool = False  # whether a baseline makes the sign of the last inner parameter redundant
    passes_origin: bool = False


def _growth(u: Floats, stretched_rate: Floats) -> Floats:
    """It is at most 1 within the data, however steep."""
    rate = np.sinh(stretched_rate)
    return np.exp(rate * u - np.logaddexp(rate, -rate))


def _of_growth(frame: Frame, amplitude: Floats, stretched_rate: Floats) -> list[Floats]:
    rate = np.sinh(stretched_rate)
    return [amplitude * np.exp(-rate * frame.origin / frame.unit - np.logaddexp(rate, -rate)), rate / frame.unit]


def _step(u: Floats, middle: Floats, stretched_rate: Floats) -> Floats:
    return 1 / (1 + np.exp(np.sinh(stretched_rate) * (middle - u)))


def _positive(denominator: Floats) -> Floats:
    """The branch beyond a pole is no part of the curve."""
    return denominator if denominator.min(initial=1) > 0 else np.where(denominator > 0, denominator, np.nan)


_RATES = (-7, -5.5, -4.3, -3.3, -2.4, -1.6, -0.7, 0.6, 1.5, 2.5, 4)
_ONE_RATE = [(float(rate),) for rate in (*_RATES, 5.5)]
_STEEPNESS = [(sign * size,) for sign, size in product((1, -1), (1.2, 2.3, 3.6))]

SHAPES = (
    Shape(
        "exponential", "{a}*exp({rate}*x)", "centred",
        columns=lambda u, rate: [_growth(u, rate)],
        natural=_of_growth,
        starts=_ONE_RATE,
    ),
    Shape(
        "rise", "{a}*(1 - exp(-{rate}*x))", "from_zero",
        columns=lambda u, rate: [-np.expm1(-np.sinh(rate) * u)],
        natural=lambda frame, a, rate: [a, np.sinh(rate) / frame.unit],
        starts=[(-rate,) for rate in _RATES],
        passes_origin=True,
    ),
    Shape(
        "two-exponentials", "{a}*exp({rate}*x) + {b}*exp({rate2}*x)", "centred",
        columns=lambda u, rate, rate2: [_growth(u, rate), _growth(u, rate2)],
        natural=lambda frame, a, b, rate, rate2: _of_growth(frame, a, rate) + _of_growth(frame, b, rate2),
        starts=list(combinations(_RATES[::-1], 2)),
    ),
    Shape(
        "power", "{a}*x**{power}", "logarithmic",
        columns=lambda u, power: [_growth(u, power)],
        natural=_of_growth,
        starts=_ONE_RATE,
        passes_origin=True,
    ),
    Shape(
        "michaelis-menten", "{vmax}*x/({km} + x)", "from_zero",
        columns=lambda u, log_km: [u / _positive(np.exp(log_km) + u)],
        natural=lambda frame, vmax, log_km: [vmax, np.exp(log_km) * frame.unit],
        starts=[(float(log_km),) for log_km in range(-10, 4)],
        passes_origin=True,
    ),
    Shape(
        "hill", "{a}*(x/{ec50})**{h}/(1 + (x/{ec50})**{h})", "logarithmic",
        columns=lambda u, middle, rate: [_step(u, middle, rate)],
        natural=lambda frame, a, middle, h: [a, np.exp(frame.origin + middle * frame.unit), np.sinh(h) / frame.unit],
        starts=_STEEPNESS,
        has_middle=True, is_mirrored=True, passes_origin=True,
    ),
    Shape(
        "logistic", "{a}/(1 + exp(-{rate}*(x - {middle})))", "centred",
        columns=lambda u, middle, rate: [_step(u, middle, rate)],
        natural=lambda frame, a, middle, rate: [a, np.sinh(rate) / frame.unit, frame.origin + middle * frame.unit],
        starts=_STEEPNESS,
        has_middle=True, is_mirrored=True,
    ),
    Shape(
        "gaussian", "{a}*exp(-(x - {middle})**2/(2*{width}**2))", "centred",
        columns=lambda u, middle, log_width: [np.exp(-((u - middle) / np.exp(log_width)) ** 2 / 2)],
        natural=lambda frame, a, middle, width: [a, frame.origin + middle * frame.unit, np.exp(width) * frame.unit],
        starts=[(-5.0,), (-3.5,), (-2.3,), (-1.2,), (0.0,)],
        has_middle=True,
    ),
)  # fmt: skip
