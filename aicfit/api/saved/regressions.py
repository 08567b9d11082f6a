"""The result of `variables` as a file, and back. Each group keeps its factor, and the subsets that were listed."""

import numpy as np
from msgspec.structs import asdict

from aicfit.api.saved.parts import expect, transform_of
from aicfit.api.saved.schema import (
    AnyGroup,
    AnyModel,
    SavedFactor,
    SavedRegressions,
    SavedSubsets,
    SavedTerm,
    SavedTermsGroup,
)
from aicfit.errors import AicfitError
from aicfit.models.criteria import Scoring
from aicfit.models.families.regression.comparison import PredictorSets, Regressors, Searched
from aicfit.models.families.regression.reducer import Ranges
from aicfit.models.families.regression.search import Ranking
from aicfit.models.families.regression.terms import Term, slots_of
from aicfit.models.model import Subject
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Numbers
from aicfit.numerics.batches import take
from aicfit.numerics.regression import Factor
from aicfit.options import Options


def saved_regressions(comparison: PredictorSets, head: AnyModel, common: list[AnyGroup]) -> SavedRegressions:
    regressors = comparison.regressors
    groups = [
        SavedTermsGroup(
            **asdict(own),
            subsets=_saved_subsets(comparison.searched[group].ranking) if comparison.fitted[group] else None,
            error=None if comparison.fitted[group] else str(comparison.why_unfitted(group, 0)),
            factor=_saved_factor(take(regressors.factor, group), take(regressors.ranges, group)),
        )
        for group, own in enumerate(common)
    ]
    terms = [SavedTerm(it.column, it.transform.text("x"), list(it.levels), it.is_kept) for it in regressors.terms]
    return SavedRegressions(**asdict(head), terms=terms, average=comparison.is_averaged, groups=groups)


def terms_of(saved: SavedRegressions) -> list[Term]:
    expect(all(len(set(it.levels)) == len(it.levels) for it in saved.terms), "levels")
    return [Term(it.column, transform_of(it.scale, "x"), tuple(it.levels), it.kept) for it in saved.terms]


def regressions_of(saved: SavedRegressions, noise: Noise, subject: Subject) -> PredictorSets:
    def each(key: str) -> Numbers:
        return np.array([getattr(group.factor, key) for group in saved.groups])

    terms = terms_of(saved)
    width = len(slots_of(terms)) + 2
    upper = np.zeros((len(saved.groups), width, width))
    upper[:, *np.triu_indices(width)] = each("upper")
    expect(each("shift").shape[1] == width - 1, "factor")
    expect(each("low").shape[1] == each("high").shape[1] == len(terms), "factor")
    regressors = Regressors(
        terms,
        factor=Factor(each("n"), each("log_weight"), each("shift"), upper),
        ranges=Ranges(each("low"), each("high"), np.full(len(saved.groups), np.nan)),
        scoring=Scoring(noise, saved.criterion, saved.count_variance),
        intercept=saved.intercept,
        y_scale=subject.scales.y,
        log_jacobian=subject.log_jacobian,
    )
    outcomes = [_outcome(group, at, regressors) for at, group in enumerate(saved.groups)]
    is_nested = any(group.subsets and group.subsets.search == "nested" for group in saved.groups)
    options = Options(search="nested" if is_nested else None, average=saved.average)
    comparison = PredictorSets(regressors, outcomes, options)
    expect(saved.by or comparison.fitted[0], "subsets")
    return comparison


def _outcome(saved: SavedTermsGroup, group: int, regressors: Regressors) -> Searched | AicfitError:
    if saved.subsets is None:
        return AicfitError(saved.error or "")
    return Searched(regressors.problem(group), _ranking(saved.subsets, len(regressors.terms)))


def _saved_factor(factor: Factor, ranges: Ranges) -> SavedFactor:
    return SavedFactor(
        n=int(factor.n),
        log_weight=float(factor.log_weight),
        low=ranges.low.tolist(),
        high=ranges.high.tolist(),
        shift=factor.shift.tolist(),
        upper=factor.upper[np.triu_indices(len(factor.upper))].tolist(),
    )


def _saved_subsets(ranking: Ranking) -> SavedSubsets:
    return SavedSubsets(
        search=ranking.method,
        terms=[np.flatnonzero(members).tolist() for members in ranking.members],
        rss=ranking.rss.tolist(),
        size=ranking.size.tolist(),
        exact=ranking.exact.tolist(),
        weight=ranking.weight,
        bic_terms=None if ranking.by_bic is None else np.flatnonzero(ranking.by_bic).tolist(),
    )


def _ranking(saved: SavedSubsets, terms: int) -> Ranking:
    def members(some: list[int]) -> Flags:
        flags = np.zeros(terms, bool)
        flags[some] = True
        return flags

    expect(len(saved.terms) == len(saved.rss) == len(saved.size) == len(saved.exact), "subsets")
    return Ranking(
        method=saved.search,
        members=np.array([members(some) for some in saved.terms]),
        rss=np.array(saved.rss, float),
        size=np.array(saved.size),
        exact=np.array(saved.exact),
        weight=saved.weight,
        by_bic=None if saved.bic_terms is None else members(saved.bic_terms),
    )
