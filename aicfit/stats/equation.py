"""A fitted model as a Python expression, with enough digits to give the same curve and few more."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from aicfit.stats.curves import Curves
from aicfit.stats.linear import EPSILON, Floats

LEAST_DIGITS, READABLE_DIGITS, ALL_DIGITS = 6, 12, 17
_GRID = np.linspace(0, 1, 17)


def tolerance_for(rmse: float, size: float) -> float:
    """A thousandth of the residual standard deviation, with room to spare; for an exact fit, near the rounding."""
    return 2e-4 * rmse or 1e-13 * size


def polynomial_equation(curve: Curves, coefficients: Floats, low: float, high: float, rmse: float) -> str:
    """Plain powers if they are accurate with few digits; else centred powers; else the nested Newton form."""
    x = np.concatenate([curve.nodes[0], low + (high - low) * _GRID])
    y = curve.at(x[None])[0]
    tolerance = tolerance_for(rmse, float(abs(y).max()))
    if plain := _powers(coefficients, 0, x, y, tolerance, READABLE_DIGITS):
        return plain
    centre = round((low + high) / 2, 1 - math.floor(math.log10(high - low or 1)))
    return _powers(curve.in_powers(centre)[0][0], centre, x, y, tolerance, ALL_DIGITS) or _nested(curve)


def linear_equation(coefficients: Floats, names: Sequence[str], sizes: Floats, tolerance: float) -> str:
    """`sizes` bounds the magnitude of what each coefficient multiplies."""
    for digits in range(LEAST_DIGITS, ALL_DIGITS + 1):
        rounded = _rounded(coefficients, sizes, digits, tolerance)
        if abs(rounded - coefficients) @ sizes <= tolerance:
            break
    return _sum(rounded.tolist(), ["", *(f"*{name}" for name in names)])


@np.errstate(over="ignore", invalid="ignore")
def _powers(coefficients: Floats, centre: float, x: Floats, y: Floats, tolerance: float, most_digits: int) -> str:
    """Empty where no number of digits is enough."""
    powers = (x - centre) ** np.arange(len(coefficients))[:, None]
    sizes = abs(powers).max(1)
    evaluation_error = EPSILON * (abs(coefficients) @ sizes)
    if not evaluation_error <= tolerance:
        return ""
    for digits in range(LEAST_DIGITS, most_digits + 1):
        rounded = _rounded(coefficients, sizes, digits, tolerance)
        if abs(rounded @ powers - y).max() <= tolerance:
            base = _offset(centre)
            return _sum(rounded.tolist(), ["", f"*{base}", *(f"*{base}**{j}" for j in range(2, len(rounded)))])
    return ""


def _nested(curve: Curves) -> str:
    nodes, scales, newton = (field[0].tolist() for field in (curve.nodes, curve.scales, curve.newton))
    text = _number(newton[-1] / scales[0])
    for j in reversed(range(len(nodes) - 1)):
        constant = newton[j] / scales[0] + (0 if j else float(curve.shift[0]))
        text = f"{_number(constant)} + {_offset(nodes[j])}/{_number(scales[j + 1])} * ({text})"
    return text


def _rounded(coefficients: Floats, sizes: Floats, digits: int, tolerance: float) -> Floats:
    """Terms that are mere rounding error become zero."""
    terms = abs(coefficients) * sizes
    matters = terms > min(tolerance / len(terms), 1e-12 * terms.max())
    return np.array([float(f"{value:.{digits}g}") for value in coefficients.tolist()]) * matters


def _sum(coefficients: Iterable[float], factors: Iterable[str]) -> str:
    terms = [f"{_number(value)}{factor}" for value, factor in zip(coefficients, factors, strict=False) if value]
    signed = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])
    return terms[0] + "".join(signed) if terms else "0"


def _offset(centre: float) -> str:
    return f"(x {'-' if centre > 0 else '+'} {_number(abs(centre))})" if centre else "x"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
