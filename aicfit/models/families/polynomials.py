"""Polynomials in one x: which degrees are candidates, which fit exactly, and which wins."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.fold.passes import Held, Passes
from aicfit.models.comparison import CurveComparison, Family, Label
from aicfit.models.criteria import Scores, Scoring
from aicfit.models.families.degree_range import degree_notices, degree_range, group_notices, why_not
from aicfit.models.families.degree_summaries import DegreeSummaries, SharedSummary
from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.families.polynomial_reducer import Gathered, PolynomialReducer
from aicfit.models.fit import Curve
from aicfit.models.noise import Noise
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.transform import PLAIN, Scales
from aicfit.options import MAX_DEGREE, USUAL_MAX_DEGREE, Options
from aicfit.wording import listed, plural

_POWERS = ("x", *(f"x**{power}" for power in range(2, MAX_DEGREE + 1)))
LABELS = [Label(degree, _POWERS[:degree]) for degree in range(MAX_DEGREE + 1)]


class Polynomials(Family[Gathered, Summary]):
    def __init__(self, options: Options, *, reach: int = 0, summary_degree: int = 0, scales: Scales = PLAIN) -> None:
        """The default maximum degree rises to `reach`, and the summary covers at least `summary_degree`."""
        self.options = options._replace(scheduler=None, progress=None)  # results keep their family, and must pickle
        self.reach = reach
        self._asked_degree = summary_degree
        self.scales = scales
        usual = max(USUAL_MAX_DEGREE, options.min_degree, reach)
        highest = usual if options.max_degree is None else options.max_degree
        if not options.textbook:  # the noise is judged at the usual maximum, and a swing by the next degree
            highest = max(highest + 1, USUAL_MAX_DEGREE)
        self.summary_degree = max(highest, summary_degree)
        self._least_degree = max(options.min_degree, options.max_degree or 2, reach, summary_degree - 1) + 1

    def reducer(self, noise: Noise, rows: Passes | None = None) -> PolynomialReducer:
        """Rows that are held show how small the groups are. A million small ones then take a fraction of the room."""
        if not isinstance(rows, Held):
            return PolynomialReducer(noise, self.summary_degree, is_streamed=True)
        useful = max(self._least_degree, *(batch.width - 3 for batch in rows.batches))
        return PolynomialReducer(noise, min(self.summary_degree, useful))

    def compare(self, summary: Summary, noise: Noise) -> "Degrees":
        return Degrees(self, SharedSummary(summary, self.options.intercept), noise)

    def with_options(self, **changes: object) -> "Polynomials":
        options = self.options._replace(**changes)  # type: ignore[arg-type]
        return Polynomials(options, reach=self.reach, scales=self.scales)

    def on_scales(self, scales: Scales) -> "Polynomials":
        """For rows that are already on them."""
        return Polynomials(self.options, reach=self.reach, summary_degree=self._asked_degree, scales=scales)


class Degrees(CurveComparison):
    """The polynomials of every degree. A matrix is (group, degree), so a candidate's index is its degree."""

    identity = "degree"
    is_nested = True

    def __init__(self, family: Polynomials, summaries: DegreeSummaries, noise: Noise) -> None:
        options, data = family.options, summaries.data
        scoring = Scoring.of(noise, options)
        self.family = family
        self.summaries = summaries
        self.rss = summaries.rss
        self.within_rounding = polynomial.within_rounding(data, summaries.constrained.rss)
        self.exact = scoring.exact(self.within_rounding)
        self.range = degree_range(summaries, self.exact, options, family.reach)

        degrees = np.arange(self.rss.shape[1])
        tried = (degrees >= options.min_degree) & (degrees <= self.range.top[:, None])
        scores = scoring.rank(
            rss=np.where(tried, self.rss, np.nan),
            exact=self.exact,
            coefficients=degrees + 1 if options.intercept else degrees,
            n=data.n,
            log_weight=summaries.log_weight,
            criterion=scoring.deciding(data.n, self.range.top + options.intercept),
        )
        super().__init__(scoring, scores, data.n, options.intercept)

    @cached_property
    def best(self) -> PolynomialFit:
        return self.fit(self.scores.best, wanted=self.fitted)

    @cached_property
    def highest_won(self) -> Flags:
        top = self.range.top
        won: Flags = self.fitted & (self.scores.best == top) & (top > self.family.options.min_degree)
        return won & ~self.best.exact

    @property
    def kept_degrees(self) -> Integers:
        """The highest degree that a saved summary speaks for: those that were compared, and those that usually are."""
        usual = np.minimum(np.minimum(self.n - 4, USUAL_MAX_DEGREE), self.summaries.highest)
        return np.maximum(self.range.top + self.range.left_out, usual).clip(0)

    def fit(self, candidates: Integers, wanted: Flags | None = None) -> PolynomialFit:
        at = np.arange(len(candidates)), candidates
        summary, data = self.summaries.at(candidates), self.summaries.data
        n = np.maximum(self.n, 1)
        # Correlation lowers the weight of the mean, but the equation needs its digits for single rows.
        mean_weight = np.maximum(data.root_total_weight**2 / n, np.exp(data.log_weight / n))
        return PolynomialFit(
            summary,
            candidates,
            self.noise,
            scales=self.family.scales,
            wanted=np.ones(len(candidates), bool) if wanted is None else wanted,
            mean_weight=mean_weight,
            rss=self.rss[at],
            null_rss=np.where(self.exact[:, 0], 0, summary.rss[:, 0]),
            exact=self.exact[at],
            residual_df=self.n - candidates - self.intercept,
        )

    def only(self, groups: Index) -> Self:
        some = type(self)(self.family, self.summaries.only(groups), self.noise.of(groups))
        return some.with_scores(take(self.scores, groups))

    def chosen_curves(self) -> tuple[list[Curve], Integers, Integers]:
        return [self.best], np.zeros(len(self.n), np.intp), np.arange(len(self.n))

    def rival_curves(self) -> dict[int, tuple[Curve, int]]:
        degrees = [degree for degree in np.flatnonzero(self.scores.tried[0]).tolist() if degree != self.scores.best[0]]
        return {degree: (self.fit(np.full(len(self.n), degree)), 0) for degree in degrees}

    def candidate_curves(self) -> Iterator[tuple[int, Curve, Integers]]:
        each = np.arange(len(self.n))
        for degree in np.flatnonzero(self.scores.tried.any(0)).tolist():
            yield degree, self.fit(np.full(len(each), degree), wanted=self.scores.tried[:, degree]), each

    def with_jacobian(self, log_jacobian: Floats) -> "Degrees":
        """With ln L for y as it was before a change of scale."""
        return self.with_scores(self.scores.shifted(log_jacobian)) if log_jacobian.any() else self

    def ruling_out(self, degrees: Flags, reason: int) -> "Degrees":
        return self.with_scores(self.scores.ruling_out(degrees, reason)) if degrees.any() else self

    def with_scores(self, scores: Scores) -> Self:
        changed = copy(self)
        changed.scores = scores
        for cached in ("best", "highest_won"):
            vars(changed).pop(cached, None)
        return changed

    def label(self, group: int, candidate: int) -> Label:
        return LABELS[candidate]

    def choices(self) -> list[int | str | None]:
        return list(self.chosen_degrees())

    def chosen_degrees(self) -> list[int | None]:
        choices = zip(self.scores.best.tolist(), self.fitted.tolist(), strict=True)
        return [degree if fitted else None for degree, fitted in choices]

    def why_not(self, group: int, degree: int, dropped: int) -> AicfitError:
        """Why a group's rows cannot carry this degree."""
        return why_not(take(self.range, group), degree, self.family.options, dropped)

    def why_unfitted(self, group: int, dropped: int) -> AicfitError:
        return self.why_not(group, self.family.options.min_degree, dropped)

    def notices(self, group: int) -> list[Notice]:
        return degree_notices(take(self.range, group), self.family.options, self.highest_won[group])

    def group_notices(self, cured: Sequence[int] = ()) -> list[Notice]:
        highest_won = self.highest_won.copy()
        highest_won[list(cured)] = False
        return group_notices(self.range, self.family.options, self.fitted, highest_won)

    def title(self, label: Label) -> str:
        return f"Degree {label.degree}"

    def name_rivals(self, labels: Sequence[Label]) -> str:
        degrees = [len(label.terms) for label in labels]
        if len(degrees) > 3 and degrees[-1] - degrees[0] == len(degrees) - 1:
            return f"degrees {degrees[0]} to {degrees[-1]}"
        return f"{plural('degree', len(degrees))} {listed(degrees)}"
