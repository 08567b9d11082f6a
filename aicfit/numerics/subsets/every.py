"""The RSS of every subset of the terms, and the weighted average of all their fits.

A node of the tree has decided the first terms, and holds the triangular factor of the other columns and y, given the
terms that it took. Taking a column costs nothing: its row is left behind. Leaving one out folds its row into the rest.
A factor is (column, column, node), so that each step works on all the nodes of one depth at once.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers, Numbers
from aicfit.numerics.subsets.mixture import Mixture, mixed, of_no_column, with_column

CACHED_CELLS = 120_000  # more nodes than fit in these are halved
SIZE = np.int16


class Tree(NamedTuple):
    upper: Floats  # of the columns of the fixed terms, then of the others, and then y
    fixed: int  # how many columns every subset has
    widths: Sequence[int]  # of the other terms
    floors: Floats  # for each column: with no more than this left of it, it is a combination of those taken


def work_of(widths: Sequence[int]) -> float:
    """About how many multiplications the tree takes."""
    remaining = sum(widths) - np.cumsum(widths) + 1.0
    return float((2.0 ** np.arange(len(widths)) * widths * remaining**2).sum())


def by_term(values: Numbers, term: int) -> Numbers:
    """A view of one value for each subset: first those without the term, and then the same subsets with it."""
    return np.moveaxis(values.reshape(-1, 2, 1 << term), 1, 0)


def every_subset(tree: Tree, report: Callable[[int], None]) -> tuple[Floats, Integers]:
    """Each one's RSS and rank. Bit t of its index says whether it has term t. `report` is told of those done."""

    def below(upper: Floats, widths: Sequence[int]) -> tuple[Floats, Integers]:
        """(subset of these terms, node)."""
        count = upper.shape[2]
        if not widths:
            report(count)
            return upper[0] ** 2, np.zeros((1, count), SIZE)
        if upper.size > CACHED_CELLS and count > 1:
            halves = [below(half, widths) for half in np.array_split(upper, 2, axis=2)]
            return np.hstack([rss for rss, _ in halves]), np.hstack([rank for _, rank in halves])
        children, rows = _children(upper, widths[0], tree.floors)
        rss, rank = below(children, widths[1:])
        rank[:, count:] += _rank(rows)
        return rss.reshape(-1, count), rank.reshape(-1, count)

    root, rows = _taking(tree.upper[..., None], tree.fixed, tree.floors)
    rss, rank = below(root, tree.widths)
    return rss.ravel(), rank.ravel() + _rank(rows)


def average(tree: Tree, weight: Floats, noise_variance: Floats) -> Mixture:
    """Of the subsets' coefficients, as one node. The arguments are in the order of `every_subset`."""

    def below(upper: Floats, widths: Sequence[int], weight: Floats, noise: Floats) -> Mixture:
        count = upper.shape[2]
        if not widths:
            return of_no_column(weight[0], noise[0])
        if upper.size > CACHED_CELLS and count > 1:
            halves = zip(*(np.array_split(it, 2, axis=-1) for it in (upper, weight, noise)), strict=True)
            parts = [below(half, widths, own_weight, own_noise) for half, own_weight, own_noise in halves]
            return Mixture._make(np.concatenate(fields, axis=-1) for fields in zip(*parts, strict=True))
        children, rows = _children(upper, widths[0], tree.floors)
        both = below(children, widths[1:], weight.reshape(-1, 2 * count), noise.reshape(-1, 2 * count))
        both = _with_columns(both, [np.hstack([np.zeros(row.shape), row]) for row in rows])
        return mixed(*(Mixture._make(it[..., half] for it in both) for half in (slice(count), slice(count, None))))

    root, rows = _taking(tree.upper[..., None], tree.fixed, tree.floors)
    return _with_columns(below(root, tree.widths, weight[:, None], noise_variance[:, None]), rows)


def _children(upper: Floats, width: int, floors: Floats) -> tuple[Floats, list[Floats]]:
    """The nodes without the next term, followed by those with it; and the rows that the latter leave behind."""
    taking, rows = _taking(upper, width, floors)
    return np.concatenate([_leaving(upper, width), taking], axis=2), rows


def _taking(upper: Floats, width: int, floors: Floats) -> tuple[Floats, list[Floats]]:
    """A column that is a combination of those taken is left out after all, and its row is zero."""
    rows = []
    for _ in range(width):
        row, rest = upper[0], upper[1:, 1:]
        if (is_dependent := abs(row[0]) <= floors[-len(upper)]).any():
            row = np.where(is_dependent, 0, row)
            rest = np.where(is_dependent, _leaving(upper, 1), rest)
        rows.append(row)
        upper = rest
    return upper, rows


def _leaving(upper: Floats, width: int) -> Floats:
    """Householder reflections fold the rows of the first columns into the triangle of the others."""
    loose = upper[:width, width:].copy()
    rest = upper[width:, width:].copy()
    for j in range(len(rest)):
        pivot, column = rest[j, j], loose[:, j]
        length = np.copysign(np.sqrt(pivot**2 + np.einsum("rn,rn->n", column, column)), pivot)
        if j + 1 < len(rest):
            head = pivot + length
            along = head * rest[j, j + 1 :] + np.einsum("rn,rcn->cn", column, loose[:, j + 1 :])
            along /= length * head + (length == 0)
            rest[j, j + 1 :] -= head * along
            loose[:, j + 1 :] -= column[:, None] * along
        rest[j, j] = -length
    return rest


def _rank(rows: list[Floats]) -> Integers | int:
    return sum((row[0] != 0).astype(SIZE) for row in rows)


def _with_columns(mixture: Mixture, rows: list[Floats]) -> Mixture:
    for row in reversed(rows):
        mixture = with_column(mixture, row)
    return mixture
