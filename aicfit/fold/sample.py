"""A bounded sample of each group's rows, which keeps the extremes of x and y."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.reducer import Reducer
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.read.rows import Rows, join_rows

SAMPLED_ROWS, RUN = 50_000, 16  # of a group, for judging its noise
PLOTTED_ROWS = 3_000
ALL_GROUPS_ROWS = 1_000_000
FEWEST_ROWS = 256  # of a group, however many groups there are
UNTHINNED_ROWS = 20_000


class Draw(NamedTuple):
    rows: Rows
    rank: Floats  # of each row, spread evenly over [0, 1). Thinning keeps the lowest
    groups: Integers
    counts: Integers  # how many rows each of those groups had


class Sample(Reducer[list[Draw]]):
    def __init__(self, rows: int, run: int = 1) -> None:
        """About this many `rows` are kept of each group, or fewer where there are very many groups.

        They are kept in runs of so many neighbours.
        """
        self.quota = rows
        self.run = run
        self._met = np.zeros(0, np.intp)  # rows of each group so far. It only spares copying what would be thinned

    def summarise(self, batch: Batch) -> list[Draw]:
        counts = batch.counts
        rank = _rank(batch.rows.place[:, :: self.run])
        met = self._met
        least = counts + met[batch.groups] if batch.groups.max(initial=0) < len(met) else counts
        keep = (rank * least[:, None] < self.quota).repeat(self.run, 1)[:, : batch.width]
        if not keep.all():
            for values in (batch.x, batch.y):
                np.put_along_axis(keep, np.stack([values.argmin(1), values.argmax(1)], 1), True, axis=1)
        entry, position = batch.positions(keep)
        return [Draw(batch.rows_at(entry, position), rank[entry, position // self.run], batch.groups, counts)]

    def merge(self, earlier: list[Draw], later: list[Draw]) -> list[Draw]:
        draws = earlier + later
        sizes = [draw.rows.size for draw in draws]
        has_doubled = sum(sizes) > 2 * sizes[0] + UNTHINNED_ROWS
        if not has_doubled:
            return draws
        draw = self._thinned(draws)
        self._met = np.bincount(draw.groups, draw.counts).astype(np.intp)
        return [draw]

    def renumber(self, state: list[Draw], codes: Integers) -> list[Draw]:
        draw = self._thinned(state)
        return [draw._replace(rows=draw.rows.renumbered(codes), groups=codes[draw.groups])]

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


class Everything(Reducer[list[Rows]]):
    def summarise(self, batch: Batch) -> list[Rows]:
        return [batch.flat()]

    def merge(self, earlier: list[Rows], later: list[Rows]) -> list[Rows]:
        return earlier + later

    def renumber(self, state: list[Rows], codes: Integers) -> list[Rows]:
        return [rows.renumbered(codes) for rows in state]


def _rank(place: Integers) -> Floats:
    """A hash of each row's place, so that the sample needs no seed and falls in step with no period in the data."""
    mixed = place.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(11)) / 2.0**53


def _extremes(rows: Rows, groups: int) -> Flags:
    """The first row at each end of each group's range of x and of y."""
    extreme = np.zeros(rows.size, bool)
    for values in (rows.x, -rows.x, rows.y, -rows.y):
        if groups == 1:
            extreme[values.argmin()] = True
            continue
        lowest = np.full(groups, np.inf)
        np.minimum.at(lowest, rows.groups, values)
        at_end = np.flatnonzero(values == lowest[rows.groups])
        extreme[at_end[np.unique(rows.groups[at_end], return_index=True)[1]]] = True
    return extreme
