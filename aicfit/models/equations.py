"""A fitted model as a Python expression, with enough digits to give the same curve and few more."""

import keyword
import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from aicfit.numerics.arrays import EPSILON, Floats, Numbers
from aicfit.numerics.batches import take
from aicfit.numerics.curves import Curves
from aicfit.numerics.transform import ATOM, POWER, SUM, Scales, Step, Transform

LEAST_DIGITS, READABLE_DIGITS, ALL_DIGITS = 6, 12, 17
_FUNCTIONS = ("exp", "log", "log10", "log2", "sqrt")
_GRID = np.linspace(0, 1, 17)


def tolerance_for(sd: Numbers, size: Numbers) -> Floats:
    """A thousandth of the residual standard deviation, with room to spare; for an exact fit, near the rounding."""
    return np.where(sd > 0, 2e-4 * sd, 1e-13 * size)


def polynomial_equations(curves: Curves, low: Floats, high: Floats, sd: Floats) -> list[str]:
    """Plain powers if they are accurate with few digits; else centred powers; else the nested Newton form."""
    x = np.hstack([curves.nodes, low[:, None] + (high - low)[:, None] * _GRID])
    y = curves.at(x)
    tolerance = tolerance_for(sd, abs(y).max(1))
    texts = _in_powers(curves, np.zeros(len(x)), x, y, tolerance, READABLE_DIGITS)
    if rest := [at for at, text in enumerate(texts) if not text]:
        centres = np.array([round_middle(low[at], high[at]) for at in rest])
        centred = _in_powers(take(curves, rest), centres, x[rest], y[rest], tolerance[rest], ALL_DIGITS)
        for at, text in zip(rest, centred, strict=True):
            texts[at] = text or _nested(take(curves, at))
    return texts


def form_of_coefficients(curves: Curves, low: Floats, high: Floats, sd: Floats) -> tuple[float, int]:
    """For one curve: the x to count powers from, which is zero if that is accurate enough, and the digits needed."""
    x = np.hstack([curves.nodes, low[:, None] + (high - low)[:, None] * _GRID])
    tolerance = float(tolerance_for(sd, abs(curves.at(x)).max(1))[0])
    for centre in (0, round_middle(low[0], high[0])):
        if (digits := _digits_needed(curves, centre, x, tolerance)) < ALL_DIGITS - 1:
            break
    return centre, int(np.clip(digits, LEAST_DIGITS, ALL_DIGITS))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _digits_needed(curves: Curves, centre: float, x: Floats, tolerance: float) -> float:
    coefficients = curves.in_powers(centre)[0][0]
    size = abs(coefficients) @ abs(x - centre).max() ** np.arange(len(coefficients))
    return float(np.nan_to_num(np.ceil(np.log10(size / tolerance)) + 1, nan=0 if size == 0 else np.inf))


def power_names(centre: float, degree: int) -> list[str]:
    base = offset_name(centre)
    return [base, *(f"{base}**{power}" for power in range(2, degree + 1))][:degree]


def exact_polynomial(curves: Curves, low: Floats, high: Floats) -> tuple[str, float]:
    """For one curve, in u: Horner's form, centred if need be, or else the nested Newton form; and that centre."""
    x = np.hstack([curves.nodes, low[:, None] + (high - low)[:, None] * _GRID])
    tolerance = 1e-13 * float(abs(curves.at(x)).max())
    for centre in (0, round_middle(low[0], high[0])):
        if _digits_needed(curves, centre, x, tolerance) < ALL_DIGITS:
            *lower, text = map(_number, curves.in_powers(centre)[0][0].tolist())
            for at, coefficient in enumerate(reversed(lower)):
                text = f"{coefficient} + u*({text})" if at or text[0] == "-" else f"{coefficient} + u*{text}"
            return text, centre
    return re.sub(r"\bx\b", "u", _nested(take(curves, 0))), 0


def two_steps(equation: str, zero: float, scales: Scales) -> tuple[str, str]:
    """u in terms of x, and y in terms of u, in Python and in the file's units."""
    u = scales.x.then(Transform((Step("plus", -zero),))) if zero else scales.x
    return _as_python(u.text("x")), in_file_units(equation, Scales(y=scales.y))


def linear_equation(coefficients: Floats, names: Sequence[str], sizes: Floats, sd: float) -> str:
    """`sizes` bounds the magnitude of what each coefficient multiplies."""
    tolerance = tolerance_for(np.array([sd]), abs(coefficients) @ sizes)
    rounded = _rounded(coefficients[None], sizes, digits_of_sum(coefficients, sizes, sd), tolerance)[0]
    return _sum(rounded.tolist(), ["", *(f"*{name}" for name in names)])


def digits_of_sum(coefficients: Floats, sizes: Floats, sd: float) -> int:
    tolerance = tolerance_for(np.array([sd]), abs(coefficients) @ sizes)
    for digits in range(LEAST_DIGITS, ALL_DIGITS):
        if abs(_rounded(coefficients[None], sizes, digits, tolerance)[0] - coefficients) @ sizes <= tolerance[0]:
            return digits
    return ALL_DIGITS


def filled_in(formula: str, values: Mapping[str, float], digits: int, variable: str) -> str:
    """A named curve's formula, with this in place of x."""
    text = re.sub(r"\bx\b", variable, formula)
    text = text.format(**{name: _number(float(f"{value:.{digits}g}")) for name, value in values.items()})
    return text.replace("+ -", "- ").replace("- -", "+ ").replace("(--", "(")


def is_python_name(name: str) -> bool:
    """Whether it can stand for a column in an equation."""
    return name.isidentifier() and not keyword.iskeyword(name) and name not in _FUNCTIONS


def with_names(equation: str, x: str | None, y: str) -> str:
    """As an assignment, with those of the columns' names that Python can take. `x` is None to leave that as it is."""
    if x is None:
        stand_in = "fitted" if re.search(r"\by\b", equation) else "y"
        return f"{y if is_python_name(y) else stand_in} = {equation}"
    if not (is_python_name(x) and is_python_name(y)):
        return f"y = {equation}"
    return f"{y} = " + re.sub(r"\bx\b", x, equation)


def in_file_units(equation: str, scales: Scales) -> str:
    """From one between the transformed variables."""
    if not scales:
        return equation
    inner = re.sub(r"\bx\b", scales.x.text("x", within=ATOM), equation) if scales.x else equation
    whole = scales.y.inverse.text("\0", binds=SUM)
    return _as_python(whole).replace("\0", _as_python(inner) if scales.x else inner)


def on_scale(variable: str, transform: Transform) -> str:
    """As one factor of a product."""
    return _as_python(transform.text("\0", within=POWER)).replace("\0", variable)


def _as_python(text: str) -> str:
    return re.sub(r"\bln\(", "log(", text).replace("^", "**")


def round_middle(low: float, high: float) -> float:
    """The middle of the range, to two digits of its width."""
    return round(float(low + high) / 2, 1 - math.floor(math.log10(high - low or 1)))


@np.errstate(over="ignore", invalid="ignore")
def _in_powers(curves: Curves, centres: Floats, x: Floats, y: Floats, tolerance: Floats, most_digits: int) -> list[str]:
    """Empty where no number of digits is enough."""
    texts = [""] * len(x)
    coefficients = curves.in_powers(centres)[0]
    exponents = np.arange(coefficients.shape[1])
    powers = (x - centres[:, None])[:, None] ** exponents[:, None]
    sizes = abs(powers).max(2)
    left = np.flatnonzero(EPSILON * np.vecdot(abs(coefficients), sizes) <= tolerance)  # else evaluating it cancels
    for digits in range(LEAST_DIGITS, most_digits + 1):
        if not len(left):
            break
        rounded = _rounded(coefficients[left], sizes[left], digits, tolerance[left])
        close = abs((rounded[:, None] @ powers[left])[:, 0] - y[left]).max(1) <= tolerance[left]
        for at, row in zip(left[close].tolist(), rounded[close].tolist(), strict=True):
            base = offset_name(centres[at])
            texts[at] = _sum(row, ["", f"*{base}", *(f"*{base}**{j}" for j in range(2, len(row)))])
        left = left[~close]
    return texts


def _nested(curve: Curves) -> str:
    nodes, scales, newton = (field.tolist() for field in (curve.nodes, curve.scales, curve.newton))
    text = _number(newton[-1] / scales[0])
    for j in reversed(range(len(nodes) - 1)):
        constant = newton[j] / scales[0] + (0 if j else float(curve.shift))
        text = f"{_number(constant)} + {offset_name(nodes[j])}/{_number(scales[j + 1])} * ({text})"
    return text


def _rounded(coefficients: Floats, sizes: Floats, digits: int, tolerance: Floats) -> Floats:
    """Terms that are mere rounding error become zero."""
    terms = abs(coefficients) * sizes
    matters = terms > np.minimum(tolerance / terms.shape[1], 1e-12 * terms.max(1))[:, None]
    rounded = [float(f"{value:.{digits}g}") for value in coefficients.ravel().tolist()]
    return np.where(matters, np.reshape(rounded, terms.shape), 0)


def _sum(coefficients: Iterable[float], factors: Iterable[str]) -> str:
    terms = [f"{_number(value)}{factor}" for value, factor in zip(coefficients, factors, strict=False) if value]
    signed = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])
    return terms[0] + "".join(signed) if terms else "0"


def offset_name(centre: float) -> str:
    return f"(x {'-' if centre > 0 else '+'} {_number(abs(centre))})" if centre else "x"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
