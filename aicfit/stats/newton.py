"""The Newton basis at Leja points: polynomials that are well conditioned on the data, whatever the x values.

Polynomial 0 is 1/scales[0], and polynomial j is polynomial j-1 times (x - nodes[j-1]) / scales[j].
"""

from typing import NamedTuple

import numpy as np

from aicfit.stats.linear import Floats, Integers


class Basis(NamedTuple):
    columns: Floats  # (batch, size, rows): each polynomial at each row, times the row's lead
    nodes: Floats
    scales: Floats
    distinct: Integers  # how many different x there are, counted up to size + 1


def fit_basis(x: Floats, lead: Floats | None, size: int, first_node: Floats) -> Basis:
    """Each node is the x at which the latest column is largest, as in LU with partial pivoting.

    A column is exactly zero once the distinct x are used up, so no tolerance is needed.
    """
    columns = np.empty((size + 1, *x.shape))
    nodes, scales = np.empty((2, size + 1, len(x), 1))
    starts = np.arange(0, x.size, x.shape[1])[:, None]
    magnitude = np.empty(x.shape)
    nodes[0, :, 0] = first_node
    scales[0] = 1 if lead is None else lead.max(1, keepdims=True)
    columns[0] = 1 if lead is None else lead / scales[0]
    for j in range(1, size + 1):
        column = np.subtract(x, nodes[j - 1], out=columns[j])
        column *= columns[j - 1]
        pivots = np.abs(column, out=magnitude).argmax(1, keepdims=True) + starts
        nodes[j] = x.take(pivots)
        scales[j] = scale = column.take(pivots)
        if j < size:
            column /= scale + (scale == 0)
    distinct = (scales != 0).sum((0, 2))
    scales[scales == 0] = 1
    return Basis(columns[:size].swapaxes(0, 1), nodes[:size, :, 0].T, scales[:size, :, 0].T, distinct)


def evaluate_basis(nodes: Floats, scales: Floats, x: Floats) -> Floats:
    """(batch, size, points): each polynomial at each x."""
    values = np.empty((len(x), nodes.shape[1], x.shape[1]))
    values[:, 0] = 1
    np.subtract(x[:, None], nodes[:, :-1, None], out=values[:, 1:])
    values /= scales[:, :, None]
    for j in range(1, nodes.shape[1]):
        values[:, j] *= values[:, j - 1]
    return values


def basis_in_powers(nodes: Floats, scales: Floats) -> Floats:
    """(batch, power, polynomial): the coefficient of each power of x in each polynomial."""
    size = nodes.shape[1]
    powers = np.zeros((size, size + 1, len(nodes)))  # row 0 of each stays zero: the power below the constant
    powers[0, 1] = 1 / scales[:, 0]
    for j in range(1, size):
        powers[j, 1:] = (powers[j - 1, :-1] - nodes[:, j - 1] * powers[j - 1, 1:]) / scales[:, j]
    return powers[:, 1:].T
