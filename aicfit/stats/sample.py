"""A bounded, mergeable sample of rows to draw, which keeps the extremes of x."""

from typing import NamedTuple

import numpy as np

from aicfit.stats.batches import joined, take
from aicfit.stats.linear import Floats, Integers

DRAWN_ROWS = 3_000  # about this many of each group
DRAWN_GROUPS = 24
_GOLDEN = (5**0.5 - 1) / 2


class Sample(NamedTuple):
    group: Integers
    x: Floats
    y: Floats
    root_weight: Floats
    rank: Floats  # spread evenly over [0, 1); thinning keeps the lowest, and the extremes of x have rank 0


def sample_of(group: Integers | None, x: Floats, y: Floats, root_weight: Floats | None) -> Sample:
    """`group` is None where there is only one."""
    # Multiples of the golden ratio fall in step with no period in the data, and need no random generator.
    rank = np.arange(1.0, len(x) + 1) * _GOLDEN
    rank -= np.floor(rank)
    if group is None and len(x) <= DRAWN_ROWS:
        return Sample(
            np.zeros(len(x), np.intp), x.copy(), y.copy(), np.ones(len(x)) if root_weight is None else root_weight, rank
        )
    kept = np.zeros(len(x), bool)
    for code in [0] if group is None else range(DRAWN_GROUPS):
        rows = slice(None) if group is None else np.flatnonzero(group == code)
        own_x, own_rank = x[rows], rank[rows]
        if len(own_x):
            own_rank[own_x.argmin()] = own_rank[own_x.argmax()] = 0
            rank[rows], kept[rows] = own_rank, own_rank < DRAWN_ROWS / len(own_x)
    at = np.flatnonzero(kept)
    return Sample(
        np.zeros(len(at), np.intp) if group is None else group[at],
        x[at],
        y[at],
        np.ones(len(at)) if root_weight is None else root_weight[at],
        rank[at],
    )


def join_samples(first: Sample, second: Sample, n: Integers, low: Floats, high: Floats) -> Sample:
    """n, low and high describe each group's rows so far."""
    both = joined(first, second)
    both = take(both, both.group < DRAWN_GROUPS)
    keep = (both.rank > 0) & (both.rank * n[both.group] < DRAWN_ROWS) | (n[both.group] <= DRAWN_ROWS)
    for end in (low, high):
        at = np.flatnonzero(both.x == end[both.group])
        keep[at[np.unique(both.group[at], return_index=True)[1]]] = True
    return take(both, keep)
