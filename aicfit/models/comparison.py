"""A family of models, and the comparison of its candidates on each group's rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Generic, Literal, NamedTuple, Self

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.fold.reducer import Reducer, State
from aicfit.models.criteria import CRITERION_KEYS, REASONS, Scores, Scoring
from aicfit.models.fit import Curve, Fit
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.batches import Batched
from aicfit.wording import counted, option


class Label(NamedTuple):
    """Which model a candidate is."""

    degree: int | None
    terms: tuple[str, ...]
    name: str | None = None  # of a kind of curve


class Candidate(NamedTuple):
    """One model that was compared. A figure that is undefined or unbounded is None."""

    degree: int | None
    terms: tuple[str, ...]
    k: int | None
    rss: float | None
    log_likelihood: float | None
    aic: float | None
    aicc: float | None
    bic: float | None
    delta: float | None
    weight: float | None
    ruled_out: str | None = None
    name: str | None = None  # of a kind of curve
    reason: str | None = None  # why a kind of curve is ruled out, in words


class Parameter(NamedTuple):
    name: str
    estimate: float
    std_error: float


class Step(NamedTuple):
    """The test of adding a term: F, or χ² where the noise is known."""

    term: str
    statistic: float
    residual_df: int
    p: float
    df: int  # of the term


@dataclass(frozen=True)
class Chosen:
    """The model that the criterion chose. Its coefficients are worked out when first asked for."""

    degree: int | None  # None for a named curve
    terms: tuple[str, ...]
    name: str | None  # of a kind of curve
    exact: bool
    rmse: float
    r_squared: float
    residual_df: int
    _fit: Fit = field(repr=False, compare=False)
    _group: int = field(repr=False, compare=False)

    @property
    def coefficients(self) -> tuple[float, ...]:
        """The intercept and then one for each term, so that in a polynomial entry j multiplies x**j."""
        return self._own(self._fit.estimates.coefficients)

    @property
    def std_errors(self) -> tuple[float, ...]:
        return self._own(self._fit.estimates.std_errors)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(map(Parameter, self._fit.parameter_names(self._group), self.coefficients, self.std_errors))

    @property
    def equation(self) -> str:
        """A Python expression that gives the fitted values."""
        return self._fit.equation(self._group)

    def _own(self, values: Floats) -> tuple[float, ...]:
        return tuple(values[self._group, : len(self._fit.parameter_names(self._group))].tolist())


class Comparison(ABC):
    """Candidates fitted to the same rows, and the choice among them, for each group."""

    identity: ClassVar[
        Literal["degree", "name", "terms"]
    ]  # the field of a label that names a candidate in machine formats
    has_one_x: ClassVar[bool]
    is_nested: bool  # whether each candidate holds the one before it
    is_averaged = False  # whether the user asked for the average of the candidates

    def __init__(self, scoring: Scoring, scores: Scores, n: Integers, intercept: bool) -> None:
        self.scoring = scoring
        self.scores = scores
        self.n = n
        self.intercept = intercept

    @property
    def noise(self) -> Noise:
        return self.scoring.noise

    @property
    def fitted(self) -> Flags:
        """Whether each group has a choice. The other groups' figures mean nothing."""
        return self.scores.has_best

    @cached_property
    def misfit(self) -> Floats:
        """What F tests take for each RSS: itself or, under robust noise, the RSS that has the same likelihood."""
        scores = self.scores
        if self.noise.is_gaussian:
            return np.where(scores.exact, 0, scores.rss)
        lowest = scores.log_likelihood[np.arange(len(self.n)), scores.tried.argmax(1), None]
        with np.errstate(invalid="ignore"):
            return np.where(scores.exact, 0, np.exp(2 * (lowest - scores.log_likelihood) / self.n[:, None]))

    @cached_property
    def best(self) -> Fit:
        return self.fit(self.scores.best)

    @abstractmethod
    def fit(self, candidates: Integers) -> Fit:
        """One candidate for each group."""

    @abstractmethod
    def title(self, label: Label) -> str:
        """The candidate as the subject of a sentence."""

    @abstractmethod
    def name_rivals(self, labels: Sequence[Label]) -> str:
        """The candidates that come close to the best, for the middle of a sentence."""

    @abstractmethod
    def notices(self, group: int) -> list[Notice]: ...

    def group_notices(self, cured: Sequence[int] = ()) -> list[Notice]:
        """`cured` has the groups whose high degree is put down to outliers or to their scale."""
        unfitted = int(np.count_nonzero(~self.fitted))
        return [Notice("unfitted_groups", f"{counted(unfitted, 'group')} could not be fitted.")] if unfitted else []

    @abstractmethod
    def why_unfitted(self, group: int, dropped: int) -> AicfitError: ...

    @abstractmethod
    def only(self, groups: Index) -> Self: ...

    def remarks(self, group: int) -> list[str]:
        """Further lines of the verdict."""
        return []

    def circumstances(self, group: int) -> dict[str, str]:
        """What machine formats must say for the figures to be read rightly."""
        return {}

    def further_results(self, group: int) -> dict[str, object]:
        """Further keys of the JSON."""
        return dict(self.circumstances(group))

    def criterion_of(self, group: int) -> str:
        return CRITERION_KEYS[int(self.scores.criterion[group])]

    @abstractmethod
    def label(self, group: int, candidate: int) -> Label: ...

    def labels_of(self, group: int) -> list[Label]:
        return [self.label(group, at) for at in range(self.scores.rss.shape[1])]

    def choices(self) -> list[int | str | None]:
        """Each group's degree, name or terms; None where it has no fit."""
        best = enumerate(zip(self.scores.best.tolist(), self.fitted.tolist(), strict=True))
        return [getattr(self.label(group, at), self.identity) if fitted else None for group, (at, fitted) in best]

    def describe(self) -> str:
        """For a heading."""
        return ""

    def is_alone(self, group: int) -> bool:
        """Whether only one model was tried."""
        return bool(self.scores.tried[group].sum() == 1 and not self.scores.ruled_out[group].any())

    def is_proven(self, group: int) -> bool:
        """Whether no model of the family can beat the chosen one."""
        return True

    def tests(self, group: int) -> tuple[Step, ...]:
        """Of each candidate against the one before, where they are nested."""
        if not self.is_nested:
            return ()
        scores = self.scores
        tried = np.flatnonzero(scores.tried[group])
        rss = self.misfit[group, tried]
        k = scores.k[group, tried]
        residual_df = self.best.residual_df[group] + scores.k[group, scores.best[group]] - k[1:]
        test = self.noise.nested_test(rss[:-1], rss[1:], np.diff(k), residual_df)
        terms = [self.label(group, at).terms for at in tried.tolist()]
        added = [next(term for term in later if term not in earlier) for earlier, later in pairwise(terms)]
        figures = test.statistic, residual_df, test.p, np.diff(k)
        return tuple(map(Step, added, *(figure.tolist() for figure in figures)))

    def chosen(self, group: int) -> Chosen:
        label = self.label(group, self.scores.best[group])
        return Chosen(
            degree=label.degree,
            name=label.name,
            terms=label.terms,
            exact=bool(self.best.exact[group]),
            rmse=float(self.best.rmse[group]),
            r_squared=float(self.best.r_squared[group]),
            residual_df=int(self.best.residual_df[group]),
            _fit=self.best,
            _group=group,
        )

    def candidates(self, group: int) -> tuple[Candidate, ...]:
        return tuple(candidate for candidate in self._all_candidates(group) if candidate.rss is not None)

    def _all_candidates(self, group: int) -> Iterator[Candidate]:
        scores = self.scores
        columns = scores.rss, scores.log_likelihood, scores.aic, scores.aicc, scores.bic, scores.delta, scores.weight
        figures = np.array([column[group] for column in columns])
        defined = figures.astype(object)
        defined[~np.isfinite(figures)] = None
        degrees, terms, names = zip(*self.labels_of(group), strict=True)
        reasons = map(REASONS.__getitem__, scores.ruled_out[group].tolist())
        return map(Candidate, degrees, terms, scores.k[group].tolist(), *defined.tolist(), reasons, names)


class CurveComparison(Comparison):
    """Of curves in one x, which can be drawn, saved and read both ways."""

    has_one_x = True

    @abstractmethod
    def chosen_curves(self) -> tuple[list[Curve], Integers, Integers]:
        """The curves that won, which of them each group has, and its entry there."""

    @abstractmethod
    def rival_curves(self) -> dict[int, tuple[Curve, int]]:
        """Those worth drawing for the first group, by candidate, each with that group's entry."""

    @abstractmethod
    def candidate_curves(self) -> Iterator[tuple[int, Curve, Integers]]:
        """Each candidate that is at hand, with its curve, and each group's entry there."""


class Family(ABC, Generic[State, Batched]):
    """Its reducer gathers a `State`, in which `Batched` is the summary of each group's rows."""

    @abstractmethod
    def reducer(self, noise: Noise) -> Reducer[State]: ...

    @abstractmethod
    def compare(self, summary: Batched, noise: Noise) -> Comparison: ...


def undefined_aicc(n: int) -> AicfitError:
    return AicfitError(f"AICc is undefined on {counted(n, 'row')}.", f"Add data, or give {option('criterion', 'aic')}.")
