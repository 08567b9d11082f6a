"""Tail probabilities and quantiles. scipy is slow to import, so it is loaded only when one is asked for."""

import math

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Numbers

_FRACTION_TERMS = 20
_log_gamma = np.vectorize(math.lgamma, [float])


def t_quantile(share: float, df: Numbers) -> Floats:
    """With infinite df, the normal distribution's."""
    from scipy import special

    return special.stdtrit(df, share)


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
    """Whether an F test has p below a limit of at most 0.05. A plain `select` needs this, and must not wait for scipy.

    p is the incomplete beta function, whose continued fraction converges quickly in the tail.
    """
    if not len(statistic):
        return np.zeros(0, bool)
    a, b = residual_df / 2, np.broadcast_to(added, residual_df.shape) / 2
    x = residual_df / (residual_df + added * statistic)
    in_tail = x < (a + 1) / (a + b + 2)
    fraction = np.ones(x.shape)
    for m in range(_FRACTION_TERMS, 0, -1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)
    p = np.exp(a * np.log(x) + b * np.log1p(-x) - log_beta) / (a * fraction)
    return in_tail & (p < limit)
