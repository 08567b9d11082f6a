"""Tail probabilities and quantiles. scipy is slow to import, so only the commands that need these load this module."""

import numpy as np
from scipy import special

from aicfit.stats.linear import Floats, Numbers


def multiplier(level: float, df: Numbers, known_noise: bool) -> Floats:
    """How many standard errors reach the end of a two-sided interval: Student's t, or z where the noise is known."""
    return np.asarray(special.stdtrit(np.full(df.shape, np.inf) if known_noise else df, (1 + level) / 2))


@np.errstate(divide="ignore", invalid="ignore")
def nested_test(
    smaller_rss: Numbers, larger_rss: Numbers, added: Numbers, residual_df: Numbers, known_noise: bool
) -> tuple[Floats, Floats]:
    """The statistic (F, or χ² where the noise is known) and p for a model against one with `added` more terms."""
    gain = np.maximum(smaller_rss * (1 - 1e-13) - larger_rss, 0)  # less than that is rounding
    if known_noise:
        return gain, special.chdtrc(added, gain)
    statistic = np.where(gain > 0, gain / added / (larger_rss / residual_df), 0)
    return statistic, special.fdtrc(added, residual_df, statistic)
