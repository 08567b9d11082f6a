"""Exported code, run as it is, gives what `predict` does."""

import ctypes
import math
import re
import shutil
import subprocess

import numpy as np
import pytest

import aicfit

STEPS = np.linspace(1, 9, 30)
NOISE = np.random.default_rng(0).normal(0, 0.01, 30)
FITS = {
    "timestamps": (aicfit.select, 1.7e9 + STEPS, np.sin(STEPS), {"degree": 7}),
    "dilution": (aicfit.select, 10 ** (STEPS - 5), STEPS, {"degree": 5}),
    "constant": (aicfit.select, STEPS, -np.ones(30), {"degree": 0}),
    "expressions": (aicfit.select, STEPS, STEPS**2, {"x": "log2(1 + x)", "y": "-1/sqrt(y)", "degree": 2}),
    "logarithm": (aicfit.select, STEPS, np.exp(STEPS / 3), {"log_y": True, "degree": 1}),
    "peak": (aicfit.curves, STEPS, np.exp(-((STEPS - 4) ** 2)) - 1, {"model": "gaussian+c"}),
    "years": (aicfit.curves, 2000 + STEPS, np.exp(-STEPS / 2), {"model": "exponential"}),
    "dose": (aicfit.curves, STEPS, 1 / (1 + (STEPS / 4) ** 3), {"model": "hill"}),
}


@pytest.fixture(params=FITS)
def fitted(request):
    fit, x, y, options = FITS[request.param]
    result = fit({"x": x, "y": y + NOISE}, **options)
    return result, x.tolist(), result.predict(x).y.to_numpy()


def test_python(fitted):
    result, x, expected = fitted
    exec(result.export("python"), names := {})
    assert list(map(names["curve"], x)) == pytest.approx(expected, rel=1e-10, abs=1e-10)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_c(fitted, tmp_path):
    result, x, expected = fitted
    command = ["cc", "-Wall", "-Werror", "-std=c99", "-shared", "-fPIC", "-o", tmp_path / "curve.so", "-xc", "-", "-lm"]
    subprocess.run(command, input=result.export("c"), text=True, check=True)
    curve = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(("curve", ctypes.CDLL(tmp_path / "curve.so")))
    assert list(map(curve, x)) == pytest.approx(expected, rel=1e-10, abs=1e-10)


def test_excel(fitted):
    result, x, expected = fitted
    formula = result.export("excel")
    assert not re.search(r"(^=|[(*/^])-[\w.]+\^", formula)  # where Excel's sign binds tighter than Python's
    names = {"EXP": math.exp, "LN": math.log, "SQRT": math.sqrt}
    values = [eval(formula[1:].replace("^", "**"), names | {"A2": value}) for value in x]
    assert values == pytest.approx(expected, rel=1e-8, abs=1e-8)


def test_names_stay_text():
    result = aicfit.select({"a*/ b\n": STEPS, "50% _y": 2e-7 * STEPS**2})
    assert result.export("latex") == "\\text{50\\% \\_y} = 2 \\times 10^{-7}\\,\\text{a*/ b}^{2}\n"
    assert result.export("c").count("*/") == 2
