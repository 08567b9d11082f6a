"""One group's regression, as a search sees it: the columns of each term, and what a set of terms costs."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from aicfit.models.criteria import Scoring
from aicfit.models.families.regression.terms import INTERCEPT, Slot, Term, slots_of
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.design import DEPENDENT, Design, Regression, independent, regress
from aicfit.numerics.linear import triangle

ABSENT = 1e-20  # a level with less of the rows' weight has only rounding in its column


class Problem:
    """A subset is a row of flags, one for each term."""

    def __init__(self, design: Design, terms: Sequence[Term], scoring: Scoring) -> None:
        """The design has a column for each slot of the terms, and then y."""
        self.design = design
        self.terms = terms
        self.scoring = scoring
        self.slots = slots_of(terms)
        self.is_present = self._present_slots()
        self.columns = [self._own_columns(term) for term in range(len(terms))]

        usable = [at for at, columns in enumerate(self.columns) if columns]
        self.kept_terms = [at for at in usable if terms[at].is_kept]
        self.free_terms = [at for at in usable if not terms[at].is_kept]
        self.free_terms.sort(key=lambda at: -len(self.columns[at]))  # the searches want the widest first
        self.widths = [len(self.columns[at]) for at in self.free_terms]
        self.kept_columns = independent(design, self.columns_of(self.kept_terms))
        self.searched_columns = [*self.kept_columns, *self.columns_of(self.free_terms)]

        every = self.columns_of([*self.kept_terms, *self.free_terms])
        spanning = independent(design, every)
        self.rank = min(len(spanning), design.rank_limit)
        self.dependent = sorted(set(every) - set(spanning))
        self.has_full_rank = self.rank == len(every)
        self.is_saturated = self.rank == design.rank_limit  # whether all the terms together fit any y

        carried = max(design.n - 4, 2, len(self.kept_columns))  # as with degrees, so that AICc is defined
        self.most_columns = min(carried, design.rank_limit - 1, self.rank)  # in one model
        most_coefficients = np.array([self.most_columns + design.intercept])
        self.criterion = int(scoring.deciding(np.array([design.n]), most_coefficients)[0])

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
        others = [it for it in self.columns_of(range(len(self.terms))) if it not in self.dependent]
        unit = design.columns / np.where(design.spreads > 0, design.spreads, 1)
        shares = np.linalg.lstsq(unit[:, others], unit[:, self.columns_of(dependent)])[0]
        return sorted({self.slots[others[at]].term for at in np.flatnonzero(abs(shares).max(1, initial=0) > 1e-6)})

    def cost(self, rss: Floats, size: Integers, criterion: int) -> Floats:
        """The criterion, less a constant, of models with so many columns. It is infinite for one that is too large."""
        scoring, n = self.scoring, np.asarray(self.design.n)
        log_likelihood = scoring.noise.log_likelihood(np.maximum(rss, self.rss_floor), n, 0)
        return -2 * log_likelihood + self._penalties[criterion][size]

    def factor(self) -> Floats:
        """The triangular factor of the searched columns, and then y."""
        return triangle(self.design.columns[:, [*self.searched_columns, -1]])

    def columns_of(self, terms: Iterable[int]) -> list[int]:
        return [column for term in terms for column in self.columns[term]]

    def with_kept_terms(self, free: Flags) -> Flags:
        """From a flag for each of the free terms, in their order."""
        members = np.zeros((len(free), len(self.terms)), bool)
        members[:, self.kept_terms] = True
        members[:, self.free_terms] = free
        return members

    def coefficient_names(self, columns: Iterable[int]) -> tuple[str, ...]:
        return (INTERCEPT, *(self.slots[column].name(self.terms) for column in columns))

    def spanning(self, members: Flags) -> list[int]:
        """The columns of a subset, less any that are a combination of its earlier ones."""
        columns = self.columns_of(np.flatnonzero(members))
        return columns if self.has_full_rank else independent(self.design, columns)

    def fit(self, members: Flags) -> tuple[list[int], Regression]:
        columns = self.spanning(members)[: self.design.rank_limit]
        return columns, regress(self.design, columns)

    def idle_terms(self, members: Flags) -> list[int]:
        """Those that add nothing to the others. With one of them, a subset is only another subset over again."""
        if not self.dependent:
            return []
        rank = len(self.spanning(members))
        if rank == len(self.columns_of(np.flatnonzero(members))):
            return []
        held = [at for at in sorted(self.free_terms) if members[at]]
        return [at for at in held if len(self.spanning(without(members, at))) == rank]

    @cached_property
    def _penalties(self) -> Floats:
        """(criterion, size)."""
        sizes = np.arange(len(self.slots) + 1)
        k = self.scoring.parameters(sizes + self.design.intercept)
        penalties = np.array(self.scoring.criteria(np.zeros(len(k)), k, np.asarray(self.design.n)))
        return np.where((sizes <= self.most_columns) & ~np.isnan(penalties), penalties, np.inf)

    def _present_slots(self) -> Flags:
        design = self.design
        share = (design.spreads**2 / design.total_weight + design.means**2)[:-1]
        return (share > ABSENT) | [slot.level is None for slot in self.slots]

    def _own_columns(self, term: int) -> list[int]:
        """None for a constant. Without an intercept, the reference level comes last, in case it adds anything."""
        levels = self.terms[term].levels
        first = self.slots.index(Slot(term, levels[0] if levels else None))
        if not levels:
            return [first] if self._varies[first] else []
        reference, *others = (at for at in range(first, first + len(levels)) if self.is_present[at])
        return others if self.design.intercept else [*others, reference]

    @cached_property
    def _varies(self) -> Flags:
        return self.design.spreads > self.design.floors


def without(members: Flags, term: int) -> Flags:
    return members & (np.arange(len(members)) != term)
