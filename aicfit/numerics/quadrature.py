"""A few weighted points that stand for all of a summary's rows, as in Gaussian quadrature."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.polynomial import Summary


class Quadrature(NamedTuple):
    x: Floats  # (batch, point)
    rotation: Floats  # (batch, orthonormal polynomial, point): its transpose turns effects into one row for each point

    @property
    def shares(self) -> Floats:
        """Of the rows' whole weight."""
        return self.rotation[:, 0] ** 2


def quadrature_of(summary: Summary) -> Quadrature:
    """The points are the eigenvalues of multiplication by x, in the orthonormal basis (Golub and Welsch, 1969)."""
    at = np.arange(summary.nodes.shape[1])
    span = (summary.high - summary.low)[:, None]
    times_x = np.zeros(summary.factor.shape)
    times_x[:, at, at] = summary.nodes - summary.low[:, None]
    times_x[:, at[1:], at[:-1]] = np.nan_to_num(summary.scales[:, 1:], posinf=0)
    jacobi = summary.factor @ times_x @ invert_upper(summary.factor)
    # The last entry needs one more degree than the summary has. Any value keeps the sums of squares exact.
    jacobi[:, -1, -1:] = np.clip(jacobi[:, -1, -1:], 0, span)
    above_low, rotation = np.linalg.eigh(jacobi)
    return Quadrature(summary.low[:, None] + np.clip(above_low, 0, span), rotation)
