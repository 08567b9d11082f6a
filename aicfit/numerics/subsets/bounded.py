"""The exact best subsets of a regression, by branch-and-bound on its triangular factor.

A node has decided some terms (kept or dropped) and leaves the rest free. Nodes of one depth have equally many free
columns, so they are bounded and split a batch at a time. The bound lets each column go on its own, which can only
lower it, so it holds for terms of several columns too.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import joined, slices, take
from aicfit.numerics.linear import invert_upper

BATCH_NODES = 64
BOUND_STEPS, DAMPING = 5, 0.6
POWER = 8  # the norm of so high a power of a matrix bounds its largest eigenvalue closely
TIE = 1e-7  # costs so close differ by rounding

Cost: TypeAlias = Callable[[Floats, Integers], Floats]
"""Of subsets with this RSS and size. It must rise with the RSS."""


class Nodes(NamedTuple):
    rss: Floats  # with every free column still in
    size: Integers  # how many columns are kept
    kept: Integers  # which terms, as bits
    free: Integers  # (node, free column): the bit of its term
    rows: Floats  # (node, free column, :): its row of the inverse factor, given what is dropped


class Subsets(NamedTuple):
    cost: Floats
    rss: Floats
    size: Integers
    kept: Integers  # as bits


class Goal(NamedTuple):
    top: int
    cost: Cost
    judged: Callable[[Subsets], Subsets]  # with their true figures, where `cost` gives only a floor


def best_subsets(upper: Floats, widths: Sequence[int], goal: Goal, report: Callable[[int, int], None]) -> Subsets:
    """Those of least cost. `upper` factors the terms' columns and y, and the widest terms come first.

    `report` is told of each batch: how many nodes it has, and how many free columns.
    """
    p = len(upper) - 1
    effects = upper[:p, p]
    none = np.zeros(1, np.intp)
    bits = np.repeat(1 << np.arange(len(widths)), widths)[None]
    stack = [Nodes(rss=upper[p:, p] ** 2, size=none, kept=none, free=bits, rows=invert_upper(upper[None, :p, :p]))]
    width_at = {sum(widths[term:]): width for term, width in enumerate(widths)}  # by the number of free columns
    best = _Best(goal.top)
    while stack:
        nodes = stack.pop()
        report(*nodes.free.shape)
        if not nodes.free.size:
            leaves = Subsets(goal.cost(nodes.rss, nodes.size), nodes.rss, nodes.size, nodes.kept)
            best.add(goal.judged(take(leaves, leaves.cost < best.to_beat)))
            continue
        losses, bounds = _bound(nodes, effects, goal.cost)
        # Best first, so that the first descent already finds subsets that are hard to beat.
        alive = np.argsort(bounds)[: np.count_nonzero(bounds < best.to_beat)]
        width = width_at[nodes.free.shape[1]]
        for some in reversed(list(slices(len(alive), BATCH_NODES // 2))):
            parents = take(nodes, alive[some])
            if width == 1:
                parents = _strongest_first(parents, losses[alive[some]])
            stack.append(_split(parents, width, effects))
    return best.subsets()


class _Best:
    """The cheapest so far. They are sorted only now and then, since there may be thousands."""

    def __init__(self, top: int) -> None:
        self.to_beat = np.inf
        self._top = top
        self._parts = [Subsets(np.zeros(0), np.zeros(0), np.zeros(0, np.intp), np.zeros(0, np.intp))]
        self._unsorted = 0

    def add(self, subsets: Subsets) -> None:
        self._parts.append(subsets)
        self._unsorted += len(subsets.cost)
        if self._unsorted > self._top // 20:
            self.subsets()

    def subsets(self) -> Subsets:
        every = joined(*self._parts)
        best = take(every, cheapest(every.cost, every.size, every.kept, self._top))
        self._parts, self._unsorted = [best], 0
        self.to_beat = best.cost[-1] + TIE if len(best.cost) == self._top else np.inf
        return best


def cheapest(cost: Floats, size: Integers, kept: Integers, top: int) -> Integers:
    """The places of the best, in order. Of equals, the one with fewer and then with earlier terms comes first."""
    limit = np.partition(cost, top - 1)[top - 1] + TIE if top < len(cost) else np.inf
    places = np.flatnonzero((cost <= limit) & (cost < np.inf))
    places = places[np.argsort(cost[places])]
    standing = np.cumsum(np.diff(cost[places], prepend=-np.inf) > TIE)
    return places[np.lexsort((kept[places], np.bitwise_count(kept[places]), size[places], standing))[:top]]


def _bound(nodes: Nodes, effects: Floats, cost: Cost) -> tuple[Floats, Floats]:
    """The RSS added by dropping each free column alone, and a floor on the cost of any subset under each node.

    With C the correlations of the coefficients and t their standardised values, dropping a set S adds the maximum of
    2a·t − a·Ca over the vectors a that are zero outside S. Write C = λI − A, with λ at least C's largest eigenvalue.
    For any w, a·Aa ≥ 2a·Aw − w·Aw, so S adds at least Σ (t + Aw)²/λ − w·Aw, summed over S: and sorting finds the
    least of that for each size of S. Every w gives a true floor; a few steps towards the best a give a tight one.
    """
    unit = nodes.rows / np.sqrt(np.vecdot(nodes.rows, nodes.rows))[..., None]
    t = unit @ effects
    correlations = unit @ unit.mT
    ceiling = abs(np.linalg.matrix_power(correlations, POWER)).sum(2).max(1, keepdims=True) ** (1 / POWER)
    sizes = nodes.size[:, None] + np.arange(t.shape[1], -1, -1)
    w = np.zeros(t.shape)
    added = np.zeros(sizes.shape)
    added[:, 1:] = np.sort(t**2)  # dropping several adds at least what the worst of them adds alone
    for step in range(BOUND_STEPS):
        pull = ceiling * w - (correlations @ w[..., None])[..., 0]
        shares = (t + pull) ** 2 / ceiling
        ascending = np.sort(shares)
        added[:, 1:] = np.maximum(added[:, 1:], ascending.cumsum(1) - np.vecdot(w, pull)[:, None])
        costs = cost(nodes.rss[:, None] + added, sizes)
        count = costs.argmin(1, keepdims=True)
        dropped = (count > 0) & (shares <= np.take_along_axis(ascending, count - 1, 1))
        w += (dropped * (t + pull) / ceiling - w) * (DAMPING if step else 1)
    return t**2, costs.min(1)


def _strongest_first(nodes: Nodes, losses: Floats) -> Nodes:
    strongest = np.arange(len(losses)), losses.argmax(1)
    for field in (nodes.free, nodes.rows):
        field[strongest], field[:, 0] = field[:, 0].copy(), field[strongest]
    return nodes


def _split(nodes: Nodes, width: int, effects: Floats) -> Nodes:
    """Decide each node's first free term: one child keeps it and the other drops it."""
    rss, rows = nodes.rss, nodes.rows
    for _ in range(width):
        unit = rows[:, :1] / np.linalg.norm(rows[:, :1], axis=2, keepdims=True)
        rss = rss + (unit[:, 0] @ effects) ** 2
        rows = rows[:, 1:] - (rows[:, 1:] @ unit.mT) * unit
    free = nodes.free[:, width:]
    kept = nodes.kept | nodes.free[:, 0]
    keeping = Nodes(rss=nodes.rss, size=nodes.size + width, kept=kept, free=free, rows=nodes.rows[:, width:])
    return joined(keeping, Nodes(rss=rss, size=nodes.size, kept=nodes.kept, free=free, rows=rows))
