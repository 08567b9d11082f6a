"""Sums over the rows that share a group and an x, as replicates and standards do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.reducer import Reducer
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import joined, take


class Levels(NamedTuple):
    """In order of group and then of x. The sums are weighted."""

    group: Integers
    x: Floats
    n: Floats
    weight: Floats
    total: Floats
    squares: Floats

    @property
    def scatter(self) -> Floats:
        """The sum of squares about each level's mean."""
        return np.maximum(self.squares - self.total**2 / self.weight, 0)


class ByLevel(Reducer[Levels]):
    def __init__(self, measure: Callable[[Batch], tuple[Floats, Floats]]) -> None:
        """`measure` gives each row a value and a weight. Values near zero lose the fewest digits."""
        self.measure = measure

    def summarise(self, batch: Batch) -> Levels:
        entry, position = batch.positions(np.ones(batch.y.shape, bool))
        value, weight = (np.broadcast_to(it, batch.y.shape)[entry, position] for it in self.measure(batch))
        rows = Levels(
            batch.groups[entry],
            batch.x[entry, position],
            np.ones(len(entry)),
            weight,
            weight * value,
            weight * value**2,
        )
        return _summed(rows)

    def merge(self, earlier: Levels, later: Levels) -> Levels:
        return _summed(joined(earlier, later))

    def renumber(self, state: Levels, codes: Integers) -> Levels:
        return _summed(state._replace(group=codes[state.group]))


def _summed(levels: Levels) -> Levels:
    levels = take(levels, np.lexsort((levels.x, levels.group)))
    starts = np.flatnonzero((np.diff(levels.group, prepend=-1) != 0) | (np.diff(levels.x, prepend=np.nan) != 0))
    sums = (np.add.reduceat(values, starts) if len(starts) else values for values in levels[2:])
    return Levels._make([levels.group[starts], levels.x[starts], *sums])
