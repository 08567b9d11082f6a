"""What a pass computes: a summary of any batch of rows, and a way to merge summaries."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.read.rows import Rows

State = TypeVar("State")
Second = TypeVar("Second")


class Batch(NamedTuple):
    """Some groups' rows as matrices of (group, position), in the order of the sources."""

    groups: Integers
    rows: Rows
    real: Flags | None = None  # the other positions are padding, and repeat a real row; None if there is none

    def padded(self, root_weight: Floats | None) -> Floats | None:
        """The weights, made zero at the padding."""
        if self.real is None:
            return root_weight
        return self.real.astype(float) if root_weight is None else self.real * root_weight

    @property
    def counts(self) -> Integers:
        return np.full(len(self.groups), self.rows.y.shape[1]) if self.real is None else self.real.sum(1)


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
