"""The exact best subsets of a regression, by branch-and-bound on its triangular factor.

A node has decided some predictors (kept or dropped) and leaves the rest free. Nodes of one depth have equally many
free predictors, so they are bounded and split a batch at a time.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import joined, slices, take
from aicfit.numerics.linear import invert_upper

BATCH_NODES = 64
BOUND_STEPS = 5

Cost: TypeAlias = Callable[[Floats, Integers], Floats]
"""Of subsets with this RSS and size. It must rise with the RSS."""


class Nodes(NamedTuple):
    rss: Floats  # with every free predictor still in
    size: Integers  # how many are kept
    kept: Integers  # which, as bits
    free: Integers  # (node, free predictor): its bit
    rows: Floats  # (node, free predictor, :): its row of the inverse factor, given what is dropped


class Subsets(NamedTuple):
    cost: Floats
    size: Integers
    kept: Integers  # as bits


def best_subsets(upper: Floats, cost: Cost, top: int, report: Callable[[int], None]) -> list[list[int]]:
    """The `top` subsets of least cost. `upper` factors [X, y], and `report` is told how many nodes were examined."""
    p = len(upper) - 1
    effects = upper[:p, p]
    none = np.zeros(1, np.intp)
    inverse = invert_upper(upper[None, :p, :p])
    stack = [Nodes(rss=upper[p:, p] ** 2, size=none, kept=none, free=1 << np.arange(p)[None], rows=inverse)]
    best = Subsets(np.zeros(0), none[:0], none[:0])
    examined = 0
    while stack:
        nodes = stack.pop()
        examined += len(nodes.rss)
        report(examined)
        if not nodes.free.size:
            best = _cheapest(joined(best, Subsets(cost(nodes.rss, nodes.size), nodes.size, nodes.kept)), top)
            continue
        losses, bounds = _bound(nodes, effects, cost)
        to_beat = best.cost[-1] if len(best.cost) == top else np.inf
        # Best first, so that the first descent already finds subsets that are hard to beat.
        alive = np.argsort(bounds)[: np.count_nonzero(bounds < to_beat)]
        for some in reversed(list(slices(len(alive), BATCH_NODES // 2))):
            stack.append(_split(take(nodes, alive[some]), losses[alive[some]]))
    return [[j for j in range(p) if bits >> j & 1] for bits in best.kept.tolist()]


def _cheapest(subsets: Subsets, top: int) -> Subsets:
    order = np.lexsort((subsets.kept, subsets.size, subsets.cost))
    return take(subsets, order[: min(top, np.count_nonzero(subsets.cost < np.inf))])


def _bound(nodes: Nodes, effects: Floats, cost: Cost) -> tuple[Floats, Floats]:
    """The RSS added by dropping each free predictor alone, and a floor on the cost of any subset under each node.

    With C the correlations of the coefficients and t their standardised values, dropping a set S adds the maximum of
    2a·t − a·Ca over the vectors a that are zero outside S. Write C = λI − A, with λ at least C's largest eigenvalue.
    For any w, a·Aa ≥ 2a·Aw − w·Aw, so S adds at least Σ (t + Aw)²/λ − w·Aw, summed over S: and sorting finds the
    least of that for each size of S. Every w gives a true floor; a few steps towards the best a give a tight one.
    """
    unit = nodes.rows / np.sqrt(np.vecdot(nodes.rows, nodes.rows))[..., None]
    t = unit @ effects
    correlations = unit @ unit.mT
    ceiling = abs(np.linalg.matrix_power(correlations, 8)).sum(2).max(1, keepdims=True) ** (1 / 8)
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
        w += (dropped * (t + pull) / ceiling - w) * (0.6 if step else 1)
    return t**2, costs.min(1)


def _split(nodes: Nodes, losses: Floats) -> Nodes:
    """Decide each node's strongest free predictor: one child keeps it and the other drops it."""
    strongest = np.arange(len(losses)), losses.argmax(1)
    bit, row = nodes.free[strongest], nodes.rows[strongest][:, None]
    nodes.free[strongest], nodes.rows[strongest] = nodes.free[:, -1], nodes.rows[:, -1]
    free, rows = nodes.free[:, :-1], nodes.rows[:, :-1]
    without = rows - (rows @ row.mT / (row @ row.mT)) * row
    keeping = Nodes(rss=nodes.rss, size=nodes.size + 1, kept=nodes.kept | bit, free=free, rows=rows)
    dropping = Nodes(rss=nodes.rss + losses[strongest], size=nodes.size, kept=nodes.kept, free=free, rows=without)
    return joined(keeping, dropping)
