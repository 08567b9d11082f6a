"""The linear map of rows that makes their noise independent and equal."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Index


class Whitening(NamedTuple):
    """Row i becomes root_weight[i] · (row i − carry[i] · row i−1). The arrays are (batch, rows).

    A row of weight zero is padding, and must repeat a real row.
    """

    root_weight: Floats | None = None
    carry: Floats | None = None

    def apply(self, values: Floats) -> Floats:
        """`values` is (batch, any, rows), and is overwritten."""
        if self.carry is not None:
            for row in values.swapaxes(0, 1):  # one at a time, which keeps the temporary in the cache
                row[:, 1:] -= self.carry[:, 1:] * row[:, :-1]
        if self.root_weight is not None:
            values *= self.root_weight[:, None]
        return values

    def times_precision(self, values: Floats) -> Floats:
        """By the inverse of the noise's covariance: the map, and then its transpose. `values` is overwritten."""
        values = self.apply(values)
        if self.root_weight is not None:
            values *= self.root_weight[:, None]
        if self.carry is not None:
            values[..., :-1] -= self.carry[:, None, 1:] * values[..., 1:]
        return values

    def precision_diagonal(self) -> Floats | float:
        if self.root_weight is None:
            return 1.0
        weight = self.root_weight**2
        if self.carry is not None:
            weight[:, :-1] += (weight * self.carry**2)[:, 1:]
        return weight

    def precision_of_steps(self, shape: tuple[int, ...]) -> Floats:
        """At each row, the sum of the whitened squares of a column that is 1 from that row on."""
        weight = np.ones(shape) if self.root_weight is None else self.root_weight**2
        following = weight if self.carry is None else weight * (1 - self.carry) ** 2
        return following[:, ::-1].cumsum(1)[:, ::-1] - following + weight

    def of(self, entry: int) -> "Whitening":
        return Whitening(*(None if values is None else values[entry, None] for values in self))

    def columns(self, part: Index) -> "Whitening":
        return Whitening(*(None if values is None else values[:, part] for values in self))

    def restarting(self, starts: Flags) -> "Whitening":
        """These rows are taken as they stand, as if nothing came before them. The arrays are overwritten."""
        assert self.root_weight is not None and self.carry is not None
        self.root_weight[starts] = 1
        self.carry[starts] = 0
        return self

    def leading_in(self) -> "Whitening":
        """The same map, but that the first row only serves the second as the one before it."""
        assert self.root_weight is not None
        root_weight = self.root_weight.copy()
        root_weight[:, 0] = 0
        return self._replace(root_weight=root_weight)


UNWEIGHTED = Whitening()


def neighbour_weights(correlation: Floats) -> Floats:
    """The root weight of a row, once this share of its neighbour is taken off."""
    return 1 / np.sqrt((1 - correlation) * (1 + correlation))
