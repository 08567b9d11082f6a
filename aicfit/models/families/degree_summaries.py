"""Where each degree's least squares are read from: one summary for all, or a summary of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Floats, Index, Integers
from aicfit.numerics.batches import joined, take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.newton import evaluate_basis
from aicfit.numerics.polynomial import Summary


class DegreeSummaries(ABC):
    """Matrices are (group, degree)."""

    data: Summary  # of the whitened rows, with no constraint
    constrained: Summary  # through the origin, if that is asked for
    rss: Floats
    log_weight: Floats
    highest: Integers  # the highest degree that each group has a fit of

    def __init__(self, data: Summary, intercept: bool) -> None:
        self.data = data
        self.intercept = intercept
        self.constrained = self._constrain(data)

    @abstractmethod
    def at(self, degree: Integers) -> Summary:
        """The summary that gives each group's fit of this degree."""

    @abstractmethod
    def all_curves(self, groups: Integers) -> Callable[[Index, Floats], Floats]:
        """A function of some of these groups and a matrix of x, which gives (group, degree, point)."""

    @abstractmethod
    def only(self, groups: Index) -> "DegreeSummaries": ...

    def _constrain(self, summary: Summary) -> Summary:
        return summary if self.intercept else polynomial.through_origin(summary)


class SharedSummary(DegreeSummaries):
    def __init__(self, data: Summary, intercept: bool) -> None:
        super().__init__(data, intercept)
        self.rss = self.constrained.rss
        self.log_weight = data.log_weight[:, None]
        self.highest = np.minimum(self.constrained.distinct, self.rss.shape[1]) - 1

    def at(self, degree: Integers) -> Summary:
        return self.constrained

    def all_curves(self, groups: Integers) -> Callable[[Index, Floats], Floats]:
        summary = take(self.constrained, groups)
        curves = curves_of(summary, self.highest[groups])
        effects = summary.effects[:, None, : curves.nodes.shape[1]]
        newton = (curves.inverse * effects).cumsum(2).mT  # (group, degree, polynomial)

        def values(some: Index, x: Floats) -> Floats:
            basis = evaluate_basis(curves.nodes[some], curves.scales[some], x)
            return newton[some] @ basis + curves.shift[some, None, None]

        return values

    def only(self, groups: Index) -> "SharedSummary":
        return SharedSummary(take(self.data, groups), self.intercept)


class OwnSummaries(DegreeSummaries):
    def __init__(self, data: Summary, intercept: bool, own: list[Summary], highest: Integers) -> None:
        """`own[d]` is the summary of degree d under its own weights. `data` is that of equal weights."""
        super().__init__(data, intercept)
        self.own = own
        self.highest = highest
        self._constrained = [self._constrain(summary) for summary in own]
        unfitted = np.full((len(highest), data.nodes.shape[1] - len(own)), np.nan)
        self.rss = np.column_stack([*(summary.leftover for summary in self._constrained), unfitted])
        self.log_weight = np.column_stack([*(summary.log_weight for summary in own), unfitted])

    def at(self, degree: Integers) -> Summary:
        return _each_at(self._constrained, degree)

    def unconstrained_at(self, degree: Integers) -> Summary:
        return _each_at(self.own, degree)

    def all_curves(self, groups: Integers) -> Callable[[Index, Floats], Floats]:
        curves = [curves_of(take(it, groups), np.full(len(groups), d)) for d, it in enumerate(self._constrained)]
        return lambda some, x: np.stack([take(curve, some).at(x) for curve in curves], 1)

    def only(self, groups: Index) -> "OwnSummaries":
        own = [take(summary, groups) for summary in self.own]
        return OwnSummaries(take(self.data, groups), self.intercept, own, self.highest[groups])


def _each_at(by_degree: list[Summary], degree: Integers) -> Summary:
    widest = len(by_degree) - 1
    every = joined(*(polynomial.widen(summary, widest) for summary in by_degree))
    return take(every, np.minimum(degree, widest) * len(degree) + np.arange(len(degree)))
