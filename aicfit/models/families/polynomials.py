"""Polynomials in one x: which degrees are candidates, which fit exactly, and which wins."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.fold.groups import PerGroup
from aicfit.fold.reducer import Batch
from aicfit.models.comparison import Comparison, Family, Label
from aicfit.models.criteria import Scoring
from aicfit.models.families.degree_range import DegreeRange, degree_notices, degree_range, group_notices, why_not
from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.noise import Noise
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Index, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.polynomial import Summary
from aicfit.options import MAX_DEGREE, USUAL_MAX_DEGREE, Options
from aicfit.wording import listed, plural

_POWERS = ("x", *(f"x**{power}" for power in range(2, MAX_DEGREE + 1)))
LABELS = [Label(degree, _POWERS[:degree]) for degree in range(MAX_DEGREE + 1)]


class Polynomials(Family[Summary]):
    def __init__(self, options: Options, *, reach: int = 0, summary_degree: int = 0) -> None:
        """The default maximum degree rises to `reach`, and the summary covers at least `summary_degree`."""
        self.options = options._replace(scheduler=None, progress=None)  # results keep their family, and must pickle
        self.reach = reach
        usual = max(USUAL_MAX_DEGREE, options.min_degree, reach)
        self.summary_degree = max(usual if options.max_degree is None else options.max_degree, summary_degree)

    def reducer(self, noise: Noise) -> PerGroup[Summary]:
        return PerGroup(partial(_summarise, noise, self.summary_degree), polynomial.merge)

    def compare(self, summary: Summary, noise: Noise) -> "Degrees":
        return Degrees(self, summary, noise)

    def with_options(self, **changes: object) -> "Polynomials":
        options = self.options._replace(**changes)  # type: ignore[arg-type]
        return Polynomials(options, reach=self.reach)


class Degrees(Comparison):
    """The polynomials of every degree. A matrix is (group, degree), so a candidate's index is its degree."""

    identity = "degree"
    has_one_x = True
    is_nested = True

    def __init__(self, family: Polynomials, summary: Summary, noise: Noise) -> None:
        options = family.options
        scoring = Scoring(noise, options.criterion, options.count_variance)
        self.family = family
        self.summary = summary
        self.constrained = summary if options.intercept else polynomial.through_origin(summary)
        self.rss = self.constrained.rss
        self.exact = scoring.exact(polynomial.within_rounding(summary, self.rss))
        self.range: DegreeRange = degree_range(summary, self.constrained, self.exact, options, family.reach)

        degrees = np.arange(self.rss.shape[1])
        coefficients = degrees + 1 if options.intercept else degrees
        tried = (degrees >= options.min_degree) & (degrees <= self.range.top[:, None])
        scores = scoring.rank(
            rss=np.where(tried, self.rss, np.nan),
            exact=self.exact,
            coefficients=coefficients,
            n=summary.n,
            log_weight=summary.log_weight,
            criterion=scoring.deciding(summary.n, self.range.top + options.intercept),
        )
        super().__init__(LABELS, scoring, scores, summary.n, options.intercept)

    @cached_property
    def best(self) -> PolynomialFit:
        return self.fit(self.scores.best, wanted=self.fitted)

    def fit(self, candidates: Integers, wanted: Flags | None = None) -> PolynomialFit:
        at = np.arange(len(candidates)), candidates
        return PolynomialFit(
            self.constrained,
            candidates,
            self.noise,
            wanted=np.ones(len(candidates), bool) if wanted is None else wanted,
            mean_weight=self.summary.root_total_weight**2 / np.maximum(self.n, 1),
            rss=self.rss[at],
            null_rss=np.where(self.exact[:, 0], 0, self.rss[:, 0]),
            exact=self.exact[at],
            residual_df=self.n - candidates - self.intercept,
        )

    def only(self, groups: Index) -> "Degrees":
        some = Degrees(self.family, take(self.summary, groups), self.noise)
        return some.choosing(self.scores.best[groups])

    def choosing(self, degree: Integers) -> "Degrees":
        """With the choice that a saved model holds, whatever today's rules would make it."""
        self.scores = self.scores._replace(best=degree)
        return self

    def chosen_degrees(self) -> list[int | None]:
        return [
            degree if fitted else None for degree, fitted in zip(self.scores.best.tolist(), self.fitted, strict=True)
        ]

    def why_not(self, group: int, degree: int, dropped: int) -> AicfitError:
        """Why a group's rows cannot carry this degree."""
        return why_not(take(self.range, group), degree, self.family.options, dropped)

    def why_unfitted(self, group: int, dropped: int) -> AicfitError:
        return self.why_not(group, self.family.options.min_degree, dropped)

    def group_notices(self) -> list[Notice]:
        return group_notices(self.range, self.family.options, self.fitted, self.highest_won)

    def title(self, label: Label) -> str:
        return f"Degree {label.degree}"

    def name_rivals(self, labels: Sequence[Label]) -> str:
        return f"{plural('degree', len(labels))} {listed([label.degree for label in labels])}"

    def notices(self, group: int) -> list[Notice]:
        return degree_notices(take(self.range, group), self.family.options, self.highest_won[group])

    @cached_property
    def highest_won(self) -> Flags:
        top = self.range.top
        won: Flags = self.fitted & (self.scores.best == top)
        return won & (top > self.family.options.min_degree) & ~self.best.exact


def _summarise(noise: Noise, degree: int, batch: Batch) -> Summary:
    return polynomial.summarise(batch.rows.x, batch.rows.y, noise.root_weights_of(batch), degree)
