"""A different noise for each group."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from aicfit.models.noise.base import Doubt, Noise
from aicfit.models.noise.equal import Equal
from aicfit.numerics.arrays import Floats, Index, Integers
from aicfit.wording import listed


class Mixed(Noise):
    """It is used for what follows a fit. Rows are whitened by each of its `parts`."""

    kind = "mixed"
    is_shaped = True

    def __init__(self, noises: list[Noise], which: Integers, position: Integers) -> None:
        """A group's noise is `noises[which]`, in which it is entry number `position`."""
        self._noises = noises
        self._which = which
        self._position = position

    @property
    def parameters(self) -> Integers:
        counts = np.zeros(len(self._which), np.intp)
        for groups, noise in self.parts(len(counts)):
            counts[groups] = noise.parameters
        return counts

    def of(self, groups: Index) -> Noise:
        some = Mixed(self._noises, self._which[groups], self._position[groups])
        is_uniform = len(some._which) and (some._which == some._which[0]).all()
        return self._noises[some._which[0]].of(some._position) if is_uniform else some

    def parts(self, count: int) -> list[tuple[Integers, Noise]]:
        members = (np.flatnonzero(self._which == at) for at in range(len(self._noises)))
        return [(groups, self.of(groups)) for groups in members if len(groups)]

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        return self._gathered(x, lambda noise, groups: noise.root_weights(x[groups], None), default=1)

    def correlation(self, gaps: Floats) -> Floats:
        return self._gathered(gaps, lambda noise, groups: noise.correlation(gaps[groups]), default=0)

    def doubt(self, x: Floats, residual_df: Floats) -> Doubt:
        def field(name: str) -> Floats:
            return self._gathered(
                x, lambda noise, at: getattr(noise.doubt(x[at], residual_df[at]), name, None), default=0
            )

        return Doubt(curve=field("curve"), reading=field("reading"))

    def describe(self) -> str:
        counts = Counter[str]()
        for groups, noise in self.parts(len(self._which)):
            counts[noise.kind] += len(groups)
        return "noise " + listed([f"{kind} in {count:,}" for kind, count in counts.items()])

    def _gathered(self, x: Floats, values_of: Callable[[Noise, Integers], Floats | None], default: float) -> Floats:
        values = np.full(x.shape, float(default))
        for groups, noise in self.parts(len(x)):
            if (own := values_of(noise, groups)) is not None:
                values[groups] = own
        return values


def mixed(parts: list[tuple[Integers, Noise]], count: int) -> Noise:
    """The noise of all the groups, from that of some at a time. A later part overrides an earlier one."""
    parts = [(groups[some], own) for groups, noise in parts for some, own in noise.parts(len(groups))]
    which, position = np.zeros((2, count), np.intp)
    first_equal = next((at for at, (_, noise) in enumerate(parts) if noise.kind == Equal.kind), 0)
    for at, (groups, noise) in enumerate(parts):
        which[groups] = first_equal if noise.kind == Equal.kind else at
        position[groups] = np.arange(len(groups))
    return Mixed([noise for _, noise in parts], which, position).of(slice(None))
