"""The exact best subsets of a regression, by branch-and-bound on its triangular factor.

A node has decided some predictors (kept or dropped) and leaves the rest free. Nodes of one depth have equally many
free predictors, so they are bounded and split a batch at a time.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.stats.batches import joined, take
from aicfit.stats.linear import Floats, Integers, invert_upper

BATCH_NODES = 64
BOUND_STEPS = 5


class Nodes(NamedTuple):
    rss: Floats  # with every free predictor still in
    size: Integers  # how many are kept
    kept: Integers  # which, as bits
    free: Integers  # (node, free predictor): its bit
    rows: Floats  # (node, free predictor, :): its row of the inverse factor, given what is dropped


def best_subsets(
    upper: Floats, cost: Callable[[Floats, Integers], Floats], top: int, report: Callable[[int], None]
) -> list[list[int]]:
    """The `top` subsets of least `cost(rss, size)`, which must rise with the RSS. `upper` factors [X, y]."""
    p = len(upper) - 1
    effects, none = upper[:p, p], np.zeros(1, np.intp)
    stack = [Nodes(upper[p:, p] ** 2, none, none, 1 << np.arange(p)[None], invert_upper(upper[None, :p, :p]))]
    costs, sizes, found, examined = np.zeros(0), none[:0], none[:0], 0
    while stack:
        nodes = stack.pop()
        examined += len(nodes.rss)
        report(examined)
        if not nodes.free.size:
            costs = np.concatenate([costs, cost(nodes.rss, nodes.size)])
            sizes, found = np.concatenate([sizes, nodes.size]), np.concatenate([found, nodes.kept])
            best = np.lexsort((found, sizes, costs))[: min(top, int((costs < np.inf).sum()))]
            costs, sizes, found = costs[best], sizes[best], found[best]
            continue
        losses, bounds = _bound(nodes, effects, cost)
        # Best first, so that the first descent already finds subsets that are hard to beat.
        alive = np.argsort(bounds)[: int((bounds < (costs[-1] if len(costs) == top else np.inf)).sum())]
        for start in reversed(range(0, len(alive), BATCH_NODES // 2)):
            batch = alive[start : start + BATCH_NODES // 2]
            stack.append(_split(take(nodes, batch), losses[batch]))
    return [[j for j in range(p) if bits >> j & 1] for bits in found.tolist()]


def _bound(nodes: Nodes, effects: Floats, cost: Callable[[Floats, Integers], Floats]) -> tuple[Floats, Floats]:
    """The RSS added by dropping each free predictor alone, and a floor on the cost of any subset under each node.

    With C the correlations of the coefficients and t their standardised values, dropping a set S adds the maximum of
    2a·t − a·Ca over the vectors a that are zero outside S. Write C = λI − A, with λ at least C's largest eigenvalue.
    For any w, a·Aa ≥ 2a·Aw − w·Aw, so S adds at least Σ (t + Aw)²/λ − w·Aw, summed over S: and sorting finds the
    least of that for each size of S. Every w gives a true floor; a few steps towards the best a give a tight one.
    """
    unit = nodes.rows / np.sqrt(np.vecdot(nodes.rows, nodes.rows))[..., None]
    t, correlations = unit @ effects, unit @ unit.mT
    ceiling = abs(np.linalg.matrix_power(correlations, 8)).sum(2).max(1, keepdims=True) ** (1 / 8)
    sizes = nodes.size[:, None] + np.arange(t.shape[1], -1, -1)
    added, w = np.zeros(sizes.shape), np.zeros(t.shape)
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
    keep = nodes.rss, nodes.size + 1, nodes.kept | bit, free, rows
    drop = nodes.rss + losses[strongest], nodes.size, nodes.kept, free, without
    return joined(Nodes(*keep), Nodes(*drop))
