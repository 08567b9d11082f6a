"""The count in which a sensor reads. Its flicker by a count or so is no fault, however steady the other rows are."""

import numpy as np

from aicfit.numerics.arrays import Floats

ROUNDING_SD = 12**-0.5  # in counts
UNITS = np.sort([*10.0 ** np.arange(-6, 1), *2.0 ** np.arange(-5, 0)])  # in which sensors usually count
COARSEST_SHARE = 0.01  # of the level, for a count that is none of those units
JUDGED_READINGS = 2_000


def one_count(y: Floats) -> Floats:
    """The least change that each entry's readings can show."""
    gaps = np.diff(np.sort(y), append=np.inf)
    smallest = np.where(gaps > 0, gaps, np.inf).min(1)
    return np.minimum(smallest, np.maximum(_last_digit(y), COARSEST_SHARE * abs(np.median(y, axis=1))))


def sd_of_flicker(y: Floats) -> Floats:
    """The most that flicker in the last digit can give. Readings stuck at 20 do not prove a unit of 1."""
    unit = _last_digit(y)
    is_stuck = np.ptp(y, axis=1) == 0
    unit = np.where(is_stuck, np.minimum(unit, COARSEST_SHARE * abs(y[:, 0])), unit)
    return np.minimum(unit, one_count(y)) / 2


def _last_digit(y: Floats) -> Floats:
    """The largest usual unit of which all of each entry's readings are multiples; else zero."""
    stride = 1 + y.shape[1] // JUDGED_READINGS
    some = np.column_stack([y[:, ::stride], y.min(1), y.max(1)])
    found = np.zeros(len(y))
    for unit in UNITS:
        found[np.isclose(some / unit, np.rint(some / unit), rtol=1e-13, atol=0).all(1)] = unit
    return found
