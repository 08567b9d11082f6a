"""The mergeable summary of a regression: the triangular factor of [1, predictors, y], shifted by their means."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.stats.linear import Floats, Integers, counts_and_log_weight, triangle

SLICE_CELLS = 32_768  # keeps a slice in the processor's cache


class Factor(NamedTuple):
    """Every field has a leading batch axis."""

    n: Integers
    log_weight: Floats
    shift: Floats  # taken off each column, so that large offsets cost no digits
    upper: Floats

    def about(self, shift: Floats | float) -> Floats:
        """The factor with another shift. Only its first row changes, because column 0 has no other entry."""
        upper = self.upper.copy()
        upper[:, 0, 1:] += upper[:, 0, :1] * (self.shift - shift)
        return upper


def summarise(columns: Sequence[Floats], root_weight: Floats | None) -> Factor:
    """`columns` are the predictors and then y, each of shape (batch, rows)."""
    (batch, n), width = columns[0].shape, len(columns) + 1
    step = min(n, max(SLICE_CELLS // width, 8 * width))
    design = np.zeros((batch, width, -(-n // step) * step))  # rows of zeros fill the last slice
    design[:, 0, :n] = 1
    shift = np.stack([column.mean(1) for column in columns], 1)
    for j, column in enumerate(columns):
        np.subtract(column, shift[:, j, None], out=design[:, j + 1, :n])
    if root_weight is not None:
        design[..., :n] *= root_weight[:, None]
    upper = triangle(design.reshape(batch, width, -1, step).transpose(0, 2, 3, 1)).reshape(batch, -1, width)
    return Factor(*counts_and_log_weight(columns[0], root_weight), shift, triangle(upper) if n > step else upper)


def merge(first: Factor, second: Factor) -> Factor:
    n = first.n + second.n
    shift = first.shift + (second.shift - first.shift) * (second.n / n)[:, None]
    upper = triangle(np.concatenate([first.about(shift), second.about(shift)], 1))
    return Factor(n, first.log_weight + second.log_weight, shift, upper)
