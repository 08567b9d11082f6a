"""Tail probabilities and quantiles. scipy is slow to import, so it is loaded only when one is asked for."""

import numpy as np

from aicfit.numerics.arrays import Floats, Numbers


def t_quantile(share: float, df: Numbers) -> Floats:
    """With infinite df, the normal distribution's."""
    from scipy import special

    return np.asarray(special.stdtrit(df, share))


def f_tail(statistic: Numbers, added: Numbers, residual_df: Numbers) -> Floats:
    from scipy import special

    return np.asarray(special.fdtrc(added, residual_df, statistic))


def chi_squared_tail(statistic: Numbers, df: Numbers) -> Floats:
    from scipy import special

    return np.asarray(special.chdtrc(df, statistic))
