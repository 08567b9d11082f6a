"""The minimum of a function of one variable, for each entry of a batch.

scipy has this, but importing it would triple the time of a small run.
"""

from collections.abc import Callable

import numpy as np

from aicfit.numerics.arrays import Floats

_GOLDEN = (3 - 5**0.5) / 2


def minimise(function: Callable[[Floats], Floats], low: Floats, high: Floats, steps: int) -> Floats:
    """Golden sections of the bracket, and then the vertex of the parabola through the three points that remain."""
    best = low + _GOLDEN * (high - low)
    at_best = function(best)
    at_low = at_high = np.full(len(best), np.nan)  # the ends themselves are never evaluated
    for _ in range(steps):
        goes_up = high - best > best - low
        trial = best + _GOLDEN * (np.where(goes_up, high, low) - best)
        at_trial = function(trial)
        is_better = at_trial < at_best
        worse = np.where(is_better, best, trial)
        at_worse = np.where(is_better, at_best, at_trial)
        best = np.where(is_better, trial, best)
        at_best = np.where(is_better, at_trial, at_best)
        is_below = worse < best
        low = np.where(is_below, worse, low)
        at_low = np.where(is_below, at_worse, at_low)
        high = np.where(is_below, high, worse)
        at_high = np.where(is_below, at_high, at_worse)
    left = (best - low) * (at_high - at_best)
    right = (high - best) * (at_low - at_best)
    with np.errstate(invalid="ignore", divide="ignore"):
        vertex = best + ((high - best) * right - (best - low) * left) / (2 * (left + right))
    at_an_end = np.where(np.isnan(at_low), low, high)
    return np.where(np.isnan(at_low + at_high), at_an_end, np.where(np.isfinite(vertex), vertex, best))
