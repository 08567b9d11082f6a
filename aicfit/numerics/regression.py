"""The mergeable summary of a regression: the triangular factor of [1, predictors, y], shifted by their means."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.linear import counts_and_log_weight, triangle

SLICE_CELLS = 131_072  # keeps a slice in the processor's cache
WELL_CONDITIONED = 1e-3  # the least eigenvalue of the columns' correlations at which Cholesky keeps 12 digits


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
    batch, n = columns[0].shape
    width = len(columns) + 1
    step = max(SLICE_CELLS // width, 8 * width)
    shift = np.stack([column.mean(1) for column in columns], 1)

    def slices() -> Iterator[Floats]:
        for start in range(0, n, step):
            rows = slice(start, start + step)
            design = np.empty((batch, width, min(step, n - start)))
            design[:, 0] = 1
            for j, column in enumerate(columns):
                np.subtract(column[:, rows], shift[:, j, None], out=design[:, j + 1])
            if root_weight is not None:
                design *= root_weight[:, None, rows]
            yield design

    gram = np.asarray(sum(design @ design.mT for design in slices()))
    if n > width and _is_well_conditioned(gram):
        upper = np.linalg.cholesky(gram, upper=True)
    else:  # QR is ten times slower, and right on any data
        upper = triangle(np.concatenate([triangle(design.mT) for design in slices()], 1))
    rows, log_weight = counts_and_log_weight(columns[0], root_weight)
    return Factor(n=rows, log_weight=log_weight, shift=shift, upper=upper)


def merge(first: Factor, second: Factor) -> Factor:
    n = first.n + second.n
    shift = first.shift + (second.shift - first.shift) * (second.n / n)[:, None]
    upper = triangle(np.concatenate([first.about(shift), second.about(shift)], 1))
    return Factor(n=n, log_weight=first.log_weight + second.log_weight, shift=shift, upper=upper)


def with_combinations(factor: Factor, constants: Floats, shares: Floats) -> Factor:
    """With further columns, each a constant plus shares of the others. `shares` is (batch, column, new column)."""
    shift = np.hstack([factor.shift, constants + (factor.shift[:, None] @ shares)[:, 0]])
    return factor._replace(shift=shift, upper=np.concatenate([factor.upper, factor.upper[..., 1:] @ shares], 2))


def rearranged(factor: Factor, columns: Sequence[int]) -> Factor:
    """With these columns, counted from the one after the ones. -1 stands for a column of zeros."""
    at = np.array(columns)
    upper = np.pad(factor.upper, ((0, 0), (0, 0), (0, 1)))[..., np.append(0, np.where(at < 0, -1, at + 1))]
    return factor._replace(shift=np.pad(factor.shift, ((0, 0), (0, 1)))[:, at], upper=triangle(upper))


def _is_well_conditioned(gram: Floats) -> bool:
    sizes = np.sqrt(gram.diagonal(0, 1, 2))[..., None]
    return bool(sizes.all() and np.linalg.eigvalsh(gram / sizes / sizes.mT).min(initial=1) > WELL_CONDITIONED)
