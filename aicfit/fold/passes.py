"""Rows that can be folded again and again: held in memory where they are few, and otherwise read anew."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import reduce
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.batching import batch_makers
from aicfit.fold.reducer import Both, Reducer, State
from aicfit.fold.sample import RUN, SAMPLED_ROWS, Sample
from aicfit.fold.threads import ordered_map
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import slices
from aicfit.read.rows import Rows, join_rows
from aicfit.read.values.dates import DAY

Result = TypeVar("Result")
Numbering: TypeAlias = Callable[[Rows], Integers]
"""Gives each row a group, or -1 to leave it out."""

THREAD_ROWS = 250_000  # a longer group is folded in parts, on several threads


class View(NamedTuple):
    """A change to the rows as they are read."""

    origin: float | None = None  # dates become days since this
    codes: Integers | None = None  # each group's new number, or -1 to leave it out
    omitted: Integers | None = None  # the places of rows to leave out

    def apply(self, batch: Batch) -> Batch:
        if self.codes is not None:
            groups = self.codes[batch.groups]
            batch = batch._replace(groups=groups)
            batch = batch if (groups >= 0).all() else batch.of(groups >= 0)
        if self.omitted is not None:
            batch = batch.without(np.isin(batch.rows.place, self.omitted))
        return batch._replace(rows=self.in_days(batch.rows))

    def in_days(self, rows: Rows) -> Rows:
        return rows if self.origin is None else rows.with_x((rows.x - self.origin) / DAY)


class Passes(ABC):
    count: int  # of groups

    @property
    @abstractmethod
    def sample(self) -> "Held":
        """All the rows if they are held, and otherwise runs of neighbours from all over each group."""

    @abstractmethod
    def fold(self, reducer: Reducer[State]) -> State: ...

    @abstractmethod
    def blocks(self) -> Iterator[Rows]:
        """In the order of the sources."""

    @abstractmethod
    def viewed(self, view: View, count: int) -> Self:
        """`count` is the number of groups in the view."""

    @abstractmethod
    def regrouped(self, numbers: Numbering, count: int, reducer: Reducer[State]) -> "tuple[State, Passes]":
        """The same rows in `count` other groups, and a first pass over them."""

    def in_days(self, origin: float) -> Self:
        return self.viewed(View(origin=origin), self.count)

    def only(self, groups: Integers, omitting: Integers | None = None) -> Self:
        """These groups, which are in ascending order, numbered from 0. `omitting` holds the places of rows."""
        if len(groups) == self.count and omitting is None:
            return self
        codes = np.full(self.count, -1)
        codes[groups] = np.arange(len(groups))
        return self.viewed(View(codes=codes, omitted=omitting), len(groups))


class Held(Passes):
    """Each group is whole in one batch."""

    def __init__(self, batches: list[Batch], count: int) -> None:
        self.batches = batches
        self.count = count

    @classmethod
    def of(cls, rows: Rows, count: int) -> Self:
        makers = batch_makers(rows._replace(group=None) if count == 1 else rows)
        return cls(list(ordered_map(lambda make: make(), makers)), count)

    @property
    def sample(self) -> Self:
        return self

    def map(self, function: Callable[[Batch], Result]) -> Iterator[tuple[Integers, Result]]:
        """Each batch's groups, with what the function makes of it."""
        batches = [batch for batch in self.batches if len(batch.groups)]
        return zip([batch.groups for batch in batches], ordered_map(function, batches), strict=True)

    def fold(self, reducer: Reducer[State]) -> State:
        # Once the last group is in, the merged state has its full size, and is never copied to grow.
        batches = sorted(self.batches, key=lambda batch: self.count - 1 not in batch.groups)
        parts = (batch.columns(part) for batch in batches for part in slices(batch.width, THREAD_ROWS))
        return reduce(reducer.merge, ordered_map(reducer.summarise, parts))

    def blocks(self) -> Iterator[Rows]:
        rows = join_rows([batch.flat() for batch in self.batches])
        yield rows._replace(group=None) if self.count == 1 else rows.take(np.argsort(rows.place, kind="stable"))

    def copied(self) -> Self:
        return type(self)(deepcopy(self.batches), self.count)

    def viewed(self, view: View, count: int) -> Self:
        batches = [view.apply(batch) for batch in self.batches]
        if view.codes is None or len(batches) == 1:
            return type(self)(batches, count)
        return self.of(join_rows([batch.flat() for batch in batches]), count)  # what is left fits in fewer batches

    def regrouped(self, numbers: Numbering, count: int, reducer: Reducer[State]) -> tuple[State, Passes]:
        held = Held.of(_renumbered(join_rows([batch.flat() for batch in self.batches]), numbers), count)
        return held.fold(reducer), held

    def adding(self, rows: Rows) -> Self:
        """With those of these rows that it lacks."""
        both = join_rows([*(batch.flat() for batch in self.batches), rows])
        return self.of(both.take(np.unique(both.place, return_index=True)[1]), self.count)


class Streamed(Passes):
    def __init__(
        self,
        fold: Callable[[Reducer[State]], State],
        sample: Held,
        read: Callable[[], Iterator[Rows]] | None = None,
        views: tuple[View, ...] = (),
    ) -> None:
        """`fold` makes a pass over the rows as they are in the sources, and `read` gives them on this machine."""
        self._read = read
        self._fold = fold
        self._sample = sample
        self._views = views
        self.count = sample.count

    @property
    def sample(self) -> Held:
        return self._sample

    def fold(self, reducer: Reducer[State]) -> State:
        return self._fold(_Viewing(reducer, self._views))  # type: ignore[arg-type, return-value]

    def viewed(self, view: View, count: int) -> Self:
        return type(self)(self._fold, self._sample.viewed(view, count), self._read, (*self._views, view))

    def blocks(self) -> Iterator[Rows]:
        """Of all the groups: no view may have left any out."""
        assert self._read
        for rows in self._read():
            yield reduce(lambda rows, view: view.in_days(rows), self._views, rows)

    def regrouped(self, numbers: Numbering, count: int, reducer: Reducer[State]) -> tuple[State, Passes]:
        def fold(reducer: Reducer[Result]) -> Result:
            return self.fold(_Regrouping(reducer, numbers))

        sampler = Sample(SAMPLED_ROWS, RUN)
        state, draws = fold(Both(reducer, sampler))
        return state, Streamed(fold, Held.of(sampler.rows_of(draws), count))


class _Wrapping(Reducer[State]):
    def __init__(self, reducer: Reducer[State]) -> None:
        self.reducer = reducer

    def merge(self, earlier: State, later: State) -> State:
        return self.reducer.merge(earlier, later)

    def renumber(self, state: State, codes: Integers) -> State:
        return state  # after the first pass, every worker knows the groups' numbers


class _Viewing(_Wrapping[State]):
    def __init__(self, reducer: Reducer[State], views: tuple[View, ...]) -> None:
        super().__init__(reducer)
        self.views = views

    def summarise(self, batch: Batch) -> State:
        for view in self.views:
            batch = view.apply(batch)
        return self.reducer.summarise(batch)


class _Regrouping(_Wrapping[State]):
    def __init__(self, reducer: Reducer[State], numbers: Numbering) -> None:
        super().__init__(reducer)
        self.numbers = numbers

    def summarise(self, batch: Batch) -> State:
        makers = batch_makers(_renumbered(batch.flat(), self.numbers))
        return reduce(self.merge, (self.reducer.summarise(make()) for make in makers))


def _renumbered(rows: Rows, numbers: Numbering) -> Rows:
    rows = rows._replace(group=numbers(rows))
    return rows.take(rows.groups >= 0)
