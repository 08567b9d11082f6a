"""A family of models, and the comparison of its candidates on each group's rows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple

from aicfit.errors import AicfitError, Notice
from aicfit.fold.groups import PerGroup
from aicfit.models.criteria import CRITERION_KEYS, Scores, Scoring
from aicfit.models.fit import Fit
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import Batched
from aicfit.wording import counted, option


class Label(NamedTuple):
    """Which model a candidate is."""

    degree: int
    terms: tuple[str, ...]


class Candidate(NamedTuple):
    """One model that was compared. A figure that is undefined or unbounded is None."""

    degree: int
    terms: tuple[str, ...]
    k: int
    rss: float
    log_likelihood: float | None
    aic: float | None
    aicc: float | None
    bic: float | None
    delta: float | None
    weight: float | None


@dataclass(frozen=True)
class Chosen:
    """The model that the criterion chose. Its coefficients are worked out when first asked for."""

    degree: int
    terms: tuple[str, ...]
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
    def equation(self) -> str:
        """A Python expression that gives the fitted values."""
        return self._fit.equation(self._group)

    def _own(self, values: Floats) -> tuple[float, ...]:
        return tuple(values[self._group, : len(self.terms) + 1].tolist())


class Comparison(ABC):
    """Candidates fitted to the same rows, and the choice among them, for each group."""

    identity: ClassVar[str]  # the field of a label that names a candidate in machine formats
    has_one_x: ClassVar[bool]
    is_nested: bool  # whether each candidate holds the one before it

    def __init__(self, labels: Sequence[Label], scoring: Scoring, scores: Scores, n: Integers, intercept: bool) -> None:
        self.labels = labels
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

    def remarks(self, group: int) -> list[str]:
        """Further lines of the verdict."""
        return []

    def further_results(self, group: int) -> dict[str, object]:
        """Further keys of the JSON."""
        return {}

    def criterion_of(self, group: int) -> str:
        return CRITERION_KEYS[int(self.scores.criterion[group])]

    def chosen(self, group: int) -> Chosen:
        label = self.labels[self.scores.best[group]]
        return Chosen(
            degree=label.degree,
            terms=label.terms,
            exact=bool(self.best.exact[group]),
            rmse=float(self.best.rmse[group]),
            r_squared=float(self.best.r_squared[group]),
            residual_df=int(self.best.residual_df[group]),
            _fit=self.best,
            _group=group,
        )

    def candidates(self, group: int) -> tuple[Candidate, ...]:
        scores = self.scores
        columns = (
            scores.k,
            scores.rss,
            scores.log_likelihood,
            scores.aic,
            scores.aicc,
            scores.bic,
            scores.delta,
            scores.weight,
        )
        rows = zip(self.labels, *(column[group].tolist() for column in columns), strict=False)
        return tuple(
            Candidate._make((*label, k, rss, *_defined(figures)))
            for label, k, rss, *figures in rows
            if not math.isnan(rss)
        )


class Family(ABC, Generic[Batched]):
    """`Batched` is the summary that it keeps of each group's rows."""

    @abstractmethod
    def reducer(self, noise: Noise) -> PerGroup[Batched]: ...

    @abstractmethod
    def compare(self, summary: Batched, noise: Noise) -> Comparison: ...


def undefined_aicc(n: int) -> AicfitError:
    return AicfitError(f"AICc is undefined on {counted(n, 'row')}.", f"Add data, or give {option('criterion', 'aic')}.")


def _defined(figures: list[float]) -> Sequence[float | None]:
    if math.isfinite(sum(figures)):
        return figures
    return [figure if math.isfinite(figure) else None for figure in figures]
