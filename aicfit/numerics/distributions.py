"""Tail probabilities and quantiles.

Importing scipy would add half to a small run. So what `select`, `predict` and plots need is worked out here, and scipy
is loaded only for the rest.
"""

import math
from functools import lru_cache
from typing import TypeVar

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Numbers

Real = TypeVar("Real", float, Floats)

TAIL_TERMS, ALL_TERMS = 20, 100  # of the continued fraction: for a test at 5% or less, and for every digit
MANY_DF = 2_000  # from here the series for Student's t has every digit
_log_gamma = np.vectorize(math.lgamma, [float])


def t_quantile(share: float, df: Numbers) -> Floats:
    """For a share above a half. With infinite df, the normal distribution's."""
    values, where = np.unique(df, return_inverse=True)
    return np.array([_t_quantile(share, each) for each in values.tolist()])[where].reshape(df.shape)


@lru_cache(maxsize=10_000)
def _t_quantile(share: float, df: float) -> float:
    """Fisher's series in 1/df, and then Newton's method on the logarithms of t and of its tail."""
    from statistics import NormalDist

    if not df > 0:
        return math.nan
    share = min(share, math.nextafter(1, 0))
    z = NormalDist().inv_cdf(share)
    series = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    t = sum(term / max(df, 1) ** power for power, term in enumerate(series))
    for _ in range(50 if df < MANY_DF and t else 0):
        tail, fall = _two_sided_tail(t, df)
        step = math.log(tail / (2 - 2 * share)) * tail / fall
        t *= math.exp(step)
        if abs(step) < 1e-9:
            break
    return t


def _two_sided_tail(t: float, df: float) -> tuple[float, float]:
    """The p of t, and how fast that falls with ln t."""
    a, ratio = df / 2, t * t / df
    log_beta = math.lgamma(a) + math.lgamma(0.5) - math.lgamma(a + 0.5)
    front = math.exp(math.log(ratio) / 2 - (a + 0.5) * math.log1p(ratio) - log_beta)
    if ratio > 1.5 / (a + 1):
        return front / (a * _beta_fraction(a, 0.5, 1 / (1 + ratio), ALL_TERMS)), 2 * front
    return 1 - 2 * front / _beta_fraction(0.5, a, ratio / (1 + ratio), ALL_TERMS), 2 * front


def _beta_fraction(a: Real, b: Real, x: Real, terms: int) -> Real:
    """The continued fraction of the incomplete beta function. It converges where x < (a + 1)/(a + b + 2)."""
    fraction = 1 + 0 * x
    for m in range(terms, 0, -1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1))
        fraction = 1 + odd / (1 + even / fraction)
    return fraction


def f_tail(statistic: Numbers, added: Numbers, residual_df: Numbers) -> Floats:
    from scipy import special

    return special.fdtrc(added, residual_df, statistic)


def f_quantile(tail: Floats, added: Numbers, residual_df: Numbers) -> Floats:
    """The statistic that has this p. In the lower tail of its inverse, a small p keeps its digits."""
    from scipy import special

    return 1 / special.fdtri(residual_df, added, tail)


def chi_squared_tail(statistic: Numbers, df: Numbers) -> Floats:
    from scipy import special

    return special.chdtrc(df, statistic)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def is_significant(statistic: Floats, added: Numbers | int, residual_df: Numbers, limit: Floats) -> Flags:
    """Whether an F test has p below a limit of at most 0.05."""
    if not len(statistic):
        return np.zeros(0, bool)
    a = residual_df / 2
    b = np.broadcast_to(added, residual_df.shape) / 2
    x = residual_df / (residual_df + added * statistic)
    in_tail = x < (a + 1) / (a + b + 2)
    fraction = _beta_fraction(a, b, x, TAIL_TERMS)
    log_beta = _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)
    p = np.exp(a * np.log(x) + b * np.log1p(-x) - log_beta) / (a * fraction)
    return in_tail & (p < limit)
