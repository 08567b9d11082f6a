"""What a pass computes: a summary of any batch of rows, and a way to merge summaries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from aicfit.fold.batch import Batch
from aicfit.numerics.arrays import Integers

State = TypeVar("State")
Second = TypeVar("Second")


class Reducer(ABC, Generic[State]):
    """However the rows are cut into batches, merging their summaries in order gives the same state."""

    @abstractmethod
    def summarise(self, batch: Batch) -> State:
        """May run on any thread or machine."""

    @abstractmethod
    def merge(self, earlier: State, later: State) -> State:
        """May use up its arguments."""

    @abstractmethod
    def renumber(self, state: State, codes: Integers) -> State:
        """The state with group g called codes[g]. A worker numbers the groups in the order in which it met them."""


class Both(Reducer[tuple[State, Second]]):
    """Two reducers in one pass."""

    def __init__(self, first: Reducer[State], second: Reducer[Second]) -> None:
        self.first = first
        self.second = second

    def summarise(self, batch: Batch) -> tuple[State, Second]:
        return self.first.summarise(batch), self.second.summarise(batch)

    def merge(self, earlier: tuple[State, Second], later: tuple[State, Second]) -> tuple[State, Second]:
        return self.first.merge(earlier[0], later[0]), self.second.merge(earlier[1], later[1])

    def renumber(self, state: tuple[State, Second], codes: Integers) -> tuple[State, Second]:
        return self.first.renumber(state[0], codes), self.second.renumber(state[1], codes)


class Each(Reducer[list[State]]):
    """Any number of like reducers in one pass."""

    def __init__(self, reducers: Sequence[Reducer[State]]) -> None:
        self.reducers = reducers

    def summarise(self, batch: Batch) -> list[State]:
        return [reducer.summarise(batch) for reducer in self.reducers]

    def merge(self, earlier: list[State], later: list[State]) -> list[State]:
        return [reducer.merge(*pair) for reducer, *pair in zip(self.reducers, earlier, later, strict=True)]

    def renumber(self, state: list[State], codes: Integers) -> list[State]:
        return [reducer.renumber(own, codes) for reducer, own in zip(self.reducers, state, strict=True)]
