"""One group's regression, as a search sees it: the columns of each term, and what a set of terms costs."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from aicfit.models.criteria import Scoring
from aicfit.models.families.regression.terms import Slot, Term, slots_of
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.design import DEPENDENT, Design, Regression, independent, regress

ABSENT = 1e-20  # a level with less of the rows' weight has only rounding in its column


class Problem:
    """A subset is a row of flags, one for each term."""

    def __init__(self, design: Design, terms: Sequence[Term], scoring: Scoring) -> None:
        """The design has a column for each slot of the terms, and then y."""
        self.design = design
        self.terms = terms
        self.scoring = scoring
        self.slots = slots_of(terms)
        self.present = self._present_slots()
        self.columns = [self._columns_of(term) for term in range(len(terms))]
        self.kept = [at for at, term in enumerate(terms) if term.is_kept and self.columns[at]]
        free = [at for at, term in enumerate(terms) if not term.is_kept and self.columns[at]]
        self.free = sorted(free, key=lambda at: -len(self.columns[at]))  # the searches want the widest first
        self.widths = [len(self.columns[at]) for at in self.free]
        self.fixed = independent(design, self.of_terms(self.kept))
        every = self.of_terms([*self.kept, *self.free])
        spanning = independent(design, every)
        self.rank = min(len(spanning), design.rank_limit)
        self.dependent = sorted(set(every) - set(spanning))
        self.has_full_rank = self.rank == len(every)
        self.is_saturated = self.rank == design.rank_limit  # whether all the terms together fit any y
        n = design.n
        self.most = min(max(n - 4, 2, len(self.fixed)), design.rank_limit - 1, self.rank)  # columns in one model
        self.criterion = int(scoring.deciding(np.array([n]), np.array([self.most + design.intercept]))[0])

    @cached_property
    def rss_floor(self) -> float:
        """Exact fits differ only by rounding: under this they tie, and the penalty picks the smallest."""
        return float((self.design.rounding[-1] + DEPENDENT * self.design.spreads[-1]) ** 2) or 1e-300

    @property
    def dependent_terms(self) -> list[int]:
        """Those that are wholly a combination of others."""
        return [at for at, columns in enumerate(self.columns) if columns and set(columns) <= set(self.dependent)]

    def sources_of_dependent(self) -> list[int]:
        """The other terms that those are a combination of."""
        design, dependent = self.design, self.dependent_terms
        others = [it for it in self.of_terms(range(len(self.terms))) if it not in self.dependent]
        unit = design.columns / np.where(design.spreads > 0, design.spreads, 1)
        shares = np.linalg.lstsq(unit[:, others], unit[:, self.of_terms(dependent)])[0]
        return sorted({self.slots[others[at]].term for at in np.flatnonzero(abs(shares).max(1, initial=0) > 1e-6)})

    def cost(self, rss: Floats, size: Integers, criterion: int) -> Floats:
        """The criterion, less a constant, of models with so many columns. It is infinite for one that is too large."""
        scoring, n = self.scoring, np.asarray(self.design.n)
        log_likelihood = scoring.noise.log_likelihood(np.maximum(rss, self.rss_floor), n, 0)
        return -2 * log_likelihood + self._penalties[criterion][size]

    def of_terms(self, terms: Iterable[int]) -> list[int]:
        return [column for term in terms for column in self.columns[term]]

    def subsets(self, free: Flags) -> Flags:
        """From a flag for each of the free terms, in their order."""
        members = np.zeros((len(free), len(self.terms)), bool)
        members[:, self.kept], members[:, self.free] = True, free
        return members

    def spanning(self, members: Flags) -> list[int]:
        """The columns of a subset, less any that are a combination of its earlier ones."""
        columns = self.of_terms(np.flatnonzero(members))
        return columns if self.has_full_rank else independent(self.design, columns)

    def fit(self, members: Flags) -> tuple[list[int], Regression]:
        columns = self.spanning(members)[: self.design.rank_limit]
        return columns, regress(self.design, columns)

    def idle_terms(self, members: Flags) -> list[int]:
        """Those that add nothing to the others. With one of them, a subset is only another subset over again."""
        if not self.dependent:
            return []
        rank, places = len(self.spanning(members)), np.arange(len(members))
        if rank == len(self.of_terms(np.flatnonzero(members))):
            return []
        return [at for at in sorted(self.free) if members[at] and len(self.spanning(members & (places != at))) == rank]

    @cached_property
    def _penalties(self) -> Floats:
        """(criterion, size)."""
        sizes = np.arange(len(self.slots) + 1)
        k = self.scoring.parameters(sizes + self.design.intercept)
        penalties = np.array(self.scoring.criteria(np.zeros(len(k)), k, np.asarray(self.design.n)))
        return np.where((sizes <= self.most) & ~np.isnan(penalties), penalties, np.inf)

    def _present_slots(self) -> Flags:
        design = self.design
        share = (design.spreads**2 / design.total_weight + design.means**2)[:-1]
        return (share > ABSENT) | [slot.level is None for slot in self.slots]

    def _columns_of(self, term: int) -> list[int]:
        """None for a constant. Without an intercept, the reference level comes last, in case it adds anything."""
        first = self.slots.index(Slot(term, next(iter(self.terms[term].levels), None)))
        if not self.terms[term].levels:
            return [first] if self._varies[first] else []
        reference, *others = (first + np.flatnonzero(self.present[first:][: self.terms[term].width])).tolist()
        return others if self.design.intercept else [*others, reference]

    @cached_property
    def _varies(self) -> Flags:
        return self.design.spreads > self.design.floors
