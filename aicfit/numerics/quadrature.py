"""A few weighted points that stand for all of a summary's rows, as in Gaussian quadrature."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats
from aicfit.numerics.curves import curves_of
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.polynomial import Summary, summarise
from aicfit.numerics.whitening import Whitening

STRETCHES, STRETCH_DEGREE = 1_024, 3


class Quadrature(NamedTuple):
    x: Floats  # (batch, point)
    rotation: Floats  # (batch, orthonormal polynomial, point): its transpose turns effects into one row for each point

    @property
    def shares(self) -> Floats:
        """Of the rows' whole weight."""
        return self.rotation[:, 0] ** 2


def quadrature_of(summary: Summary) -> Quadrature:
    """The points are the eigenvalues of multiplication by x, in the orthonormal basis (Golub and Welsch, 1969)."""
    jacobi = _times_x(summary)
    # The last entry needs one more degree than the summary has. Any value keeps the sums of squares exact.
    jacobi[:, -1, -1] = np.clip(jacobi[:, -1, -1], 0, summary.high - summary.low)
    return _points(jacobi, summary)


def _times_x(summary: Summary) -> Floats:
    """With x counted from the lowest."""
    at = np.arange(summary.nodes.shape[1])
    in_newton_basis = np.zeros(summary.factor.shape)
    in_newton_basis[:, at, at] = summary.nodes - summary.low[:, None]
    in_newton_basis[:, at[1:], at[:-1]] = np.nan_to_num(summary.scales[:, 1:], posinf=0)
    return summary.factor @ in_newton_basis @ invert_upper(summary.factor)


def _points(jacobi: Floats, summary: Summary) -> Quadrature:
    above_low, rotation = np.linalg.eigh(jacobi)
    return Quadrature(np.minimum(summary.low[:, None] + above_low.clip(0), summary.high[:, None]), rotation)


class Sketch(NamedTuple):
    """Rows that give nearly the least squares of far more, for a curve that is smooth within a thousandth of them."""

    x: Floats
    y: Floats
    whitening: Whitening


def sketch_of(x: Floats, y: Floats, root_weight: Floats) -> Sketch:
    """The arrays are (batch, rows), in order of x. Each stretch of neighbours becomes a few points."""
    count, length = len(x), -(-x.shape[1] // STRETCHES)
    stretches = -(-x.shape[1] // length)
    padding = (0, 0), (0, stretches * length - x.shape[1])
    x, y = (np.pad(values, padding, mode="edge").reshape(-1, length) for values in (x, y))
    root_weight = np.pad(root_weight, padding).reshape(-1, length)
    is_empty = ~root_weight.any(1, keepdims=True)
    summary = summarise(x, y, Whitening(root_weight + is_empty), STRETCH_DEGREE + 1)
    points = _points(_times_x(summary)[:, :-1, :-1], summary)
    fitted = curves_of(summary, np.minimum(summary.distinct - 1, STRETCH_DEGREE)).at(points.x)
    root_weight = np.sqrt(points.shares) * summary.root_total_weight[:, None] * ~is_empty
    return Sketch(points.x.reshape(count, -1), fitted.reshape(count, -1), Whitening(root_weight.reshape(count, -1)))
