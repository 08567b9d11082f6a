"""What the tests compare with: least squares in exact rational arithmetic, and statsmodels."""

from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import statsmodels.api as sm

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"

HARD_X = {
    "years": lambda random: 1990.0 + np.arange(40),
    "timestamps": lambda random: 1.7e9 + 60 * np.arange(40),
    "nanometres": lambda random: random.integers(1000, 2000, 40) * 2.0**-40,
    "dilution": lambda random: np.repeat(10.0 ** np.arange(8), 5),
    "far point": lambda random: np.append(random.integers(1, 1024, 39) / 1024, 100),
    "sentinel": lambda random: np.append(random.integers(1, 1024, 36) / 1024, [-9876] * 4),
    "clusters": lambda random: random.integers(1, 1024, 40) / 1024 + 1000 * (np.arange(40) % 2),
}


def exact_rss(x, y, powers, weights=None):
    """The RSS after each power of x in turn, by Gram-Schmidt on fractions."""
    weights = [Fraction(w) for w in (np.ones(len(x)) if weights is None else weights)]

    def dot(a, b):
        return sum(w * p * q for w, p, q in zip(weights, a, b, strict=True))

    def without(vector, direction):
        share = dot(vector, direction) / dot(direction, direction)
        return [v - share * d for v, d in zip(vector, direction, strict=True)]

    columns, residuals, sums = [[Fraction(v) ** power for v in x] for power in powers], list(map(Fraction, y)), []
    while columns:
        direction = columns.pop(0)
        columns, residuals = [without(column, direction) for column in columns], without(residuals, direction)
        sums.append(float(dot(residuals, residuals)))
    return np.array(sums)


def exact_fit(x, y, degree, at):
    """A polynomial's standard errors, and its values with theirs, from the normal equations on fractions."""
    design, new = (np.array([[Fraction(v) ** j for j in range(degree + 1)] for v in some]) for some in (x, at))
    y, size = np.array([Fraction(v) for v in y]), degree + 1
    table = np.hstack([design.T @ design, np.eye(size, dtype=int).astype(object)])
    for j in range(size):
        table[j] /= table[j, j]
        for i in set(range(size)) - {j}:
            table[i] -= table[i, j] * table[j]
    coefficients = table[:, size:] @ design.T @ y
    covariance = table[:, size:] * sum((y - design @ coefficients) ** 2) / (len(x) - size)
    return SimpleNamespace(
        std_errors=np.sqrt(covariance.diagonal().astype(float)),
        values=(new @ coefficients).astype(float),
        value_errors=np.sqrt((new @ covariance @ new.T).diagonal().astype(float)),
    )


def powers_of(x, degree, intercept=True):
    return np.vander(np.asarray(x, float), degree + 1, increasing=True)[:, int(not intercept) :]


def wls(x, y, degree, weights=1.0, intercept=True):
    return sm.WLS(np.asarray(y), powers_of(x, degree, intercept), np.asarray(weights), hasconst=intercept).fit()
