"""A bounded sample of each group's rows, which keeps the extremes of x."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.reducer import Batch, Reducer
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.read.rows import Rows, join_rows

ALL_GROUPS_ROWS = 1_000_000
FEWEST_ROWS = 200  # of a group, however many groups there are
UNTHINNED_ROWS = 100_000


class Draw(NamedTuple):
    rows: Rows
    rank: Floats  # of each row, spread evenly over [0, 1). Thinning keeps the lowest
    groups: Integers
    counts: Integers  # how many rows each of those groups had


class Sample(Reducer[list[Draw]]):
    def __init__(self, rows: int) -> None:
        """About this many `rows` are kept of each group, or fewer where there are very many groups."""
        self.quota = rows

    def summarise(self, batch: Batch) -> list[Draw]:
        rank = _rank(batch.rows.place)
        counts = batch.counts
        keep = rank * counts[:, None] < self.quota
        each = np.arange(len(counts))
        keep[each, batch.rows.x.argmin(1)] = keep[each, batch.rows.x.argmax(1)] = True
        if batch.real is not None:
            keep &= batch.real
        rows = batch.rows.take(keep)._replace(group=batch.groups.repeat(keep.sum(1)))
        return [Draw(rows, rank[keep], batch.groups, counts)]

    def merge(self, earlier: list[Draw], later: list[Draw]) -> list[Draw]:
        draws = earlier + later
        sizes = [draw.rows.size for draw in draws]
        has_doubled = sum(sizes) > 2 * sizes[0] + UNTHINNED_ROWS
        return [self._thinned(draws)] if has_doubled else draws

    def renumber(self, state: list[Draw], codes: Integers) -> list[Draw]:
        draw = self._thinned(state)
        return [draw._replace(rows=draw.rows._replace(group=codes[draw.rows.groups]), groups=codes[draw.groups])]

    def rows_of(self, state: list[Draw]) -> Rows:
        return state[0].rows if len(state) == 1 else self._thinned(state).rows

    def _thinned(self, draws: list[Draw]) -> Draw:
        rows = join_rows([draw.rows for draw in draws])
        rank = np.concatenate([draw.rank for draw in draws])
        seen = np.concatenate([draw.groups for draw in draws])
        counts = np.bincount(seen, np.concatenate([draw.counts for draw in draws])).astype(np.intp)
        groups = np.flatnonzero(counts)
        quota = min(self.quota, max(ALL_GROUPS_ROWS // max(len(groups), 1), FEWEST_ROWS))
        if counts.max(initial=0) > quota:
            keep = (rank * counts[rows.groups] < quota) | _extremes(rows, len(counts))
            rows, rank = rows.take(keep), rank[keep]
        return Draw(rows, rank, groups, counts[groups])


def _rank(place: Integers) -> Floats:
    """A hash of each row's place, so that the sample needs no seed and falls in step with no period in the data."""
    mixed = place.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(11)) / 2.0**53


def _extremes(rows: Rows, groups: int) -> Flags:
    """The first row at each end of each group's range of x."""
    extreme = np.zeros(rows.size, bool)
    for x in (rows.x, -rows.x):
        lowest = np.full(groups, np.inf)
        np.minimum.at(lowest, rows.groups, x)
        at_end = np.flatnonzero(x == lowest[rows.groups])
        extreme[at_end[np.unique(rows.groups[at_end], return_index=True)[1]]] = True
    return extreme
