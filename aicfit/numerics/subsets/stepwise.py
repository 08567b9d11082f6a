"""A subset that no single step improves, by sweeping the columns' inner products.

Sweeping a column puts it into the regression, and sweeping it again takes it out. The last diagonal entry is the RSS.
"""

from collections.abc import Sequence

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.subsets.bounded import TIE, Cost

NEGLIGIBLE = 1e-11  # of a column's square: what sweeping can tell from nothing


class Walk:
    def __init__(self, upper: Floats, widths: Sequence[int], cost: Cost, start: Flags) -> None:
        """`upper` factors the terms' columns and y. `start` says which terms are in at first."""
        lengths = np.linalg.norm(upper, axis=0)
        unit = upper / np.where(lengths > 0, lengths, 1)
        self.members = start.copy()
        self._products = unit.T @ unit
        self._total = lengths[-1] ** 2
        self._cost = cost
        self._term_of = np.repeat(np.arange(len(widths)), np.array(widths, np.intp))
        self._first_columns = np.searchsorted(self._term_of, np.arange(len(widths)))
        self._wide = [term for term, width in enumerate(widths) if width > 1]
        self._swept = np.zeros(len(self._term_of), bool)
        self._follow_members()

    @property
    def cost(self) -> float:
        return float(self._cost_of(self._products[-1:, -1], self._swept.sum(keepdims=True))[0])

    @property
    def size(self) -> int:
        return int(self._swept.sum())

    def descend(self) -> None:
        while True:
            costs, now = self.costs_of_steps(), self.cost
            gains = now - costs - self._gains_needed()
            # Where the members' columns overlap, a term may cost less to drop than it seems.
            overlaps = (self.members[self._term_of] != self._swept).any()
            promising = (gains > 0) | (self.members & overlaps)
            if not any(self._tried(term, now) for term in np.argsort(-gains).tolist() if promising[term]):
                return

    def costs_of_steps(self) -> Floats:
        """For each term, the cost if it alone were dropped or added."""
        products, first = self._products, self._first_columns
        pivots = products.diagonal()[first]
        counts = self._swept[first] | (pivots > NEGLIGIBLE)
        fall = np.where(counts, products[first, -1] ** 2 / np.where(counts, pivots, 1), 0)
        ranks = counts.astype(np.intp)
        for term in self._wide:
            fall[term], ranks[term] = self._fall_of_wide(term)
        return self._cost_of(products[-1, -1] - fall, self._swept.sum() + np.where(self.members, -ranks, ranks))

    def _fall_of_wide(self, term: int) -> tuple[float, int]:
        columns = np.flatnonzero((self._term_of == term) & (self._swept == self.members[term]))
        values, vectors = np.linalg.eigh(self._products[np.ix_(columns, columns)])
        counts = abs(values) > NEGLIGIBLE
        along = self._products[columns, -1] @ vectors[:, counts]
        return float((along**2 / values[counts]).sum()), int(counts.sum())

    def _tried(self, term: int, now: float) -> bool:
        """Dropping a term may free columns that depended on it, so the step is judged by its outcome."""
        needed = self._gains_needed()[term]
        self._toggle(term)
        if self.cost <= now - needed:
            return True
        self._toggle(term)
        return False

    def _gains_needed(self) -> Floats:
        """A drop need gain nothing. An addition must gain more than a drop may lose, so the walk never circles."""
        return np.where(self.members, -TIE, 2 * TIE)

    def _toggle(self, term: int) -> None:
        self.members[term] = not self.members[term]
        self._follow_members()

    def _follow_members(self) -> None:
        wanted = self.members[self._term_of]
        for j in np.flatnonzero(self._swept & ~wanted).tolist():
            self._sweep(j)
        for j in np.flatnonzero(wanted & ~self._swept).tolist():
            if self._products[j, j] > NEGLIGIBLE:
                self._sweep(j)

    def _sweep(self, j: int) -> None:
        products = self._products
        pivot, column = products[j, j], products[j].copy()
        products -= np.outer(column, column / pivot)
        products[j] = products[:, j] = column / abs(pivot)
        products[j, j] = -1 / pivot
        self._swept[j] = not self._swept[j]

    def _cost_of(self, share: Floats, size: Integers) -> Floats:
        return self._cost(self._total * np.maximum(share, NEGLIGIBLE / 100), size)


def best_walk(upper: Floats, widths: Sequence[int], cost: Cost) -> Walk:
    """The better end of two walks: from no term, and from all if that model is allowed."""
    walks = [Walk(upper, widths, cost, start=np.full(len(widths), is_full)) for is_full in (False, True)]
    for walk in walks:
        if walk.cost < np.inf:
            walk.descend()
    return min(walks, key=lambda walk: walk.cost)
