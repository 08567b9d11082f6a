"""The Newton basis at Leja points: polynomials that are well conditioned on the data, whatever the x values.

Polynomial 0 is 1/scales[0], and polynomial j is polynomial j-1 times (x - nodes[j-1]) / scales[j].
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers


class Basis(NamedTuple):
    columns: Floats  # (batch, size + 1, rows): each polynomial at each row, times the row's lead; the last is spare
    nodes: Floats
    scales: Floats
    distinct: Integers  # how many different x there are, counted up to size + 1


def fit_basis(x: Floats, lead: Floats | None, size: int, first_node: Floats) -> Basis:
    """Each node is the x at which the latest column is largest, as in LU with partial pivoting.

    A column is exactly zero once the distinct x are used up, so no tolerance is needed.
    """
    batch = len(x)
    columns = np.empty((size + 1, *x.shape))
    top = np.ones((batch, 1)) if lead is None else lead.max(1, keepdims=True)
    columns[0] = 1 if lead is None else lead / top
    # A batch of one drops its axis: nodes and scales are then scalars, with which numpy is several times quicker.
    many = batch != 1
    starts = np.arange(0, x.size, x.shape[1])[:, None] if many else 0
    x = x if many else x[0]
    node, scale = (first_node[:, None], top) if many else (first_node[0], top[0, 0])
    all_x = x.ravel()
    magnitude = np.empty(x.shape)
    found = [(node, scale)]
    for previous, column in pairwise(columns if many else columns[:, 0]):
        np.subtract(x, node, out=column)
        column *= previous
        pivots = np.abs(column, out=magnitude).argmax(-1, keepdims=many) + starts
        node, scale = all_x[pivots], column.ravel()[pivots]
        column *= 1 / (scale + (scale == 0) if many else scale or 1)
        found.append((node, scale))
    nodes, scales = np.array(found).reshape(size + 1, 2, batch).transpose(1, 2, 0)
    unused = scales == 0
    return Basis(
        columns=columns.swapaxes(0, 1),
        nodes=nodes[:, :size],
        scales=(scales + unused)[:, :size],
        distinct=size + 1 - unused.sum(1),
    )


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
