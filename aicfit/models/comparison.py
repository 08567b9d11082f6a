"""A family of models, and the comparison of its candidates on each group's rows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.fold.reducer import Reducer, State
from aicfit.models.criteria import CRITERION_KEYS, REASONS, Scores, Scoring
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
    ruled_out: str | None = None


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
        reasons = [REASONS[reason] for reason in scores.ruled_out[group].tolist()]
        rows = zip(self.labels, reasons, *(column[group].tolist() for column in columns), strict=False)
        return tuple(
            Candidate._make((*label, k, rss, *_defined(figures), reason))
            for label, reason, k, rss, *figures in rows
            if not math.isnan(rss)
        )


class Family(ABC, Generic[State, Batched]):
    """Its reducer gathers a `State`, in which `Batched` is the summary of each group's rows."""

    @abstractmethod
    def reducer(self, noise: Noise) -> Reducer[State]: ...

    @abstractmethod
    def compare(self, summary: Batched, noise: Noise) -> Comparison: ...


def undefined_aicc(n: int) -> AicfitError:
    return AicfitError(f"AICc is undefined on {counted(n, 'row')}.", f"Add data, or give {option('criterion', 'aic')}.")


def _defined(figures: list[float]) -> Sequence[float | None]:
    if math.isfinite(sum(figures)):
        return figures
    return [figure if math.isfinite(figure) else None for figure in figures]
