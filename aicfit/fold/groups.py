"""Reducers that keep one record of fixed size for each group."""

from collections.abc import Callable
from typing import Generic, NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.reducer import Reducer
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import Batched, blank_like, put, slices, take

MERGE_BATCH = 1_024
UNSEEN = -1


class ByGroup(NamedTuple, Generic[Batched]):
    groups: Integers  # whose each record is
    records: Batched
    in_place: bool = False  # whether group g's record is at position g, with UNSEEN in the positions between

    def spread(self, count: int) -> "ByGroup[Batched]":
        """In place, with room for this many groups. Room grows by half at a time, so that copying stays rare."""
        if self.in_place and len(self.groups) >= count:
            return self
        seen = self.seen()
        room = max(count, seen.groups.max(initial=0) + 1, len(self.groups) * 3 // 2 if self.in_place else 0)
        spread = ByGroup(np.full(room, UNSEEN), blank_like(self.records, room), in_place=True)
        spread.groups[seen.groups] = seen.groups
        put(spread.records, seen.groups, seen.records)
        return spread

    def seen(self) -> "ByGroup[Batched]":
        if not self.in_place:
            return self
        groups = self.groups[self.groups != UNSEEN]
        is_unbroken = len(groups) and groups[-1] == len(groups) - 1
        return ByGroup(groups, take(self.records, slice(len(groups)) if is_unbroken else groups))

    def of_all(self, count: int) -> Batched:
        """The records of groups 0 to count - 1. That of a group with no rows is all zeros."""
        if count == 1 and self.groups.tolist() == [0]:
            return self.records
        return take(self.spread(count).records, slice(count))


class PerGroup(Reducer[ByGroup[Batched]]):
    """A reducer made of two functions on batched records."""

    def __init__(self, summarise: Callable[[Batch], Batched], merge: Callable[[Batched, Batched], Batched]) -> None:
        self._summarise = summarise
        self._merge = merge

    def summarise(self, batch: Batch) -> ByGroup[Batched]:
        return ByGroup(batch.groups, self._summarise(batch))

    def merge(self, earlier: ByGroup[Batched], later: ByGroup[Batched]) -> ByGroup[Batched]:
        return merge_groups(earlier, later, self._merge)

    def renumber(self, state: ByGroup[Batched], codes: Integers) -> ByGroup[Batched]:
        return renumber_groups(state, codes)


def merge_groups(
    earlier: ByGroup[Batched], later: ByGroup[Batched], merge: Callable[[Batched, Batched], Batched]
) -> ByGroup[Batched]:
    groups, records, _ = later.seen()
    total = earlier.spread(groups.max(initial=0) + 1)
    is_new = total.groups[groups] == UNSEEN
    put(total.records, groups[is_new], records if is_new.all() else take(records, is_new))
    total.groups[groups] = groups
    known = np.flatnonzero(~is_new)
    for some in (known[part] for part in slices(len(known), MERGE_BATCH)):
        put(total.records, groups[some], merge(take(total.records, groups[some]), take(records, some)))
    return total


def renumber_groups(state: ByGroup[Batched], codes: Integers) -> ByGroup[Batched]:
    seen = state.seen()
    return ByGroup(codes[seen.groups], seen.records)
