"""Some groups' rows as matrices, so that one call of numpy serves them all."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Index, Integers, Numbers
from aicfit.read.rows import Rows


class Batch(NamedTuple):
    """The matrices are (group, position). A group's rows come first, and then padding that repeats the last of them."""

    groups: Integers
    rows: Rows
    real: Flags | None = None  # which positions are not padding; None if all are

    @property
    def x(self) -> Floats:
        return self.rows.x

    @property
    def y(self) -> Floats:
        return self.rows.y

    @property
    def width(self) -> int:
        return int(self.y.shape[1])

    @property
    def counts(self) -> Integers:
        return np.full(len(self.groups), self.width) if self.real is None else self.real.sum(1)

    def padded(self, values: Floats | None) -> Floats | None:
        """Weights, made zero at the padding."""
        if self.real is None:
            return values
        return self.real.astype(float) if values is None else self.real * values

    def zero_padding(self, values: Numbers) -> Numbers:
        return values if self.real is None else self.real * values

    def positions(self, wanted: Flags) -> tuple[Integers, Integers]:
        """The entry and the position of each real row that is wanted."""
        return np.divmod(np.flatnonzero(wanted if self.real is None else wanted & self.real), self.width)

    def rows_at(self, entry: Integers, position: Integers) -> Rows:
        return self.rows.take((entry, position))._replace(group=self.groups[entry])

    def flat(self) -> Rows:
        return self.rows_at(*self.positions(np.ones(self.y.shape, bool)))

    def of(self, entries: Index) -> "Batch":
        return Batch(self.groups[entries], self.rows.take(entries), None if self.real is None else self.real[entries])

    def columns(self, part: Index) -> "Batch":
        index = slice(None), part
        return Batch(self.groups, self.rows.take(index), None if self.real is None else self.real[index])

    def without(self, unwanted: Flags) -> "Batch":
        """A group that has no row left is dropped."""
        if not unwanted.any():
            return self
        keep = ~unwanted if self.real is None else self.real & ~unwanted
        if len(keep) == 1 and keep.any():
            return Batch(self.groups, self.rows.take(keep).take(None))
        counts = keep.sum(1)
        return self._reordered(np.argsort(~keep, axis=1, kind="stable"), counts).of(counts > 0)

    def sorted_x(self) -> Floats:
        """Each group's x in ascending order, padded with the highest."""
        if self.real is None:
            return self.x if self._is_in_order() else np.sort(self.x)
        return np.sort(np.where(self.real, self.x, self.x.max(1, keepdims=True)))

    def by_x(self) -> "Batch":
        """With each group's rows in ascending order of x."""
        if self._is_in_order():
            return self
        keys = self.x if self.real is None else np.where(self.real, self.x, np.inf)
        return self._reordered(np.argsort(keys), self.counts)

    def _is_in_order(self) -> bool:
        return bool((self.x[:, 1:] >= self.x[:, :-1]).all())

    def _reordered(self, order: Integers, counts: Integers) -> "Batch":
        """Only the first `counts` of each group's positions in this order are real."""
        entries = np.arange(len(order))[:, None]
        positions = np.arange(self.width)
        real = positions < counts[:, None]
        if real.all():
            return Batch(self.groups, self.rows.take((entries, order)))
        return Batch(
            self.groups, self.rows.take((entries, order[entries, np.minimum(positions, counts[:, None] - 1)])), real
        )
