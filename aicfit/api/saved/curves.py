"""The result of `curves` as a file, and back. Each group keeps its table, and the curve that won."""

from typing import NamedTuple

import numpy as np

from aicfit.api.saved.parts import expect, saved_summaries, summary_of
from aicfit.api.saved.schema import SavedCandidate, SavedCurve, SavedCurves, SavedShape
from aicfit.models.criteria import CRITERION_KEYS, REASONS, Scores, Scoring
from aicfit.models.families.kinds import CurveKinds, Member
from aicfit.models.families.named_fit import NamedFit
from aicfit.models.families.named_fitting import blank_fits
from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.families.scaled import SCALES
from aicfit.models.findings import NO_DEGREE
from aicfit.models.fit import Curve
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.numerics.batches import joined, take
from aicfit.numerics.named_curves import KINDS, Kind, NamedCurves
from aicfit.numerics.polynomial import truncate, widen
from aicfit.numerics.transform import Scales


def saved_candidates(comparison: CurveKinds, group: int) -> list[SavedCandidate]:
    scores = comparison.scores
    columns = comparison.degrees, scores.k, scores.rss, scores.log_likelihood, scores.ruled_out
    return [
        SavedCandidate(
            degree=None if degree == NO_DEGREE else degree,
            k=k,
            rss=rss,
            log_likelihood=log_likelihood,
            exact=log_likelihood == np.inf,
            ruled_out=REASONS[reason],
        )
        for degree, k, rss, log_likelihood, reason in zip(*(it[group].tolist() for it in columns), strict=True)
    ]


def saved_curve(curve: Curve, entry: int) -> SavedCurve:
    figures = float(curve.rss[entry]), float(curve.null_rss[entry]), float(curve.low[entry]), float(curve.high[entry])
    if isinstance(curve, PolynomialFit):
        [summary] = saved_summaries(truncate(take(curve.summary, [entry]), curve.degree[entry]))
        return SavedCurve(*figures, weight=float(curve.mean_weight[entry]), summary=summary)
    assert isinstance(curve, NamedFit)
    _, *fields = take(curve.curves, entry)
    return SavedCurve(
        *figures, weight=float(curve.figures.log_weight[entry]), shape=SavedShape(*(it.tolist() for it in fields))
    )


def kinds_of(saved: SavedCurves, given: Noise, noise: Noise, scales: Scales) -> CurveKinds:
    """`noise` is that of each group's winner."""
    expect(all(len(group.candidates) == len(saved.names) == len(saved.needs) for group in saved.groups), "candidates")
    scoring = Scoring(given, saved.criterion, saved.count_variance)
    n = np.array([it.n for it in saved.groups])
    scores = _scores(saved, scoring, n)
    degrees = np.nan_to_num(_matrix(saved, "degree", float), nan=NO_DEGREE).astype(np.intp)
    winners = {group.name for group in saved.groups}
    members = [
        Member(name, needs, _fit(saved, at, noise, scales, degrees[:, at]) if name in winners else None)
        for at, (name, needs) in enumerate(zip(saved.names, saved.needs, strict=True))
    ]
    return CurveKinds(members, scoring, scores, degrees, n=n, intercept=saved.intercept)


def _matrix(saved: SavedCurves, key: str, kind: type) -> Numbers:
    """(group, candidate)."""
    return np.array([[getattr(it, key) for it in group.candidates] for group in saved.groups], kind)


def _scores(saved: SavedCurves, scoring: Scoring, n: Integers) -> Scores:
    exact = _matrix(saved, "exact", bool)
    scores = scoring.rank_unlike(
        k=_matrix(saved, "k", np.intp),
        rss=_matrix(saved, "rss", float),
        exact=exact,
        log_likelihood=np.where(exact, np.inf, _matrix(saved, "log_likelihood", float)),
        ruled_out=np.vectorize(REASONS.index)(_matrix(saved, "ruled_out", object)),
        n=n,
        criterion=np.array([CRITERION_KEYS.index(group.criterion) for group in saved.groups]),
    )
    chosen = [saved.names[at] if has else None for at, has in zip(scores.best.tolist(), scores.has_best, strict=True)]
    expect(chosen == [group.name for group in saved.groups] and (saved.by or chosen[0]), "name")
    return scores


class _Won(NamedTuple):
    """One kind's curves. A group in which it did not win has a copy of one in which it did, with no RSS."""

    curves: list[SavedCurve]
    n: Integers
    rss: Floats
    exact: Flags

    def each(self, key: str) -> Floats:
        return np.array([getattr(curve, key) for curve in self.curves])


def _fit(saved: SavedCurves, candidate: int, noise: Noise, scales: Scales, degrees: Integers) -> Curve:
    name = saved.names[candidate]
    wins = np.array([group.name == name for group in saved.groups])
    sources = np.where(wins, np.arange(len(wins)), wins.argmax())
    groups = [saved.groups[at] for at in sources]
    curves = [group.curve for group in groups if group.curve]
    rss = np.where(wins, [curve.rss for curve in curves], np.nan)
    won = _Won(curves, np.array([group.n for group in groups]), rss, _matrix(saved, "exact", bool)[:, candidate])
    if name in SCALES:
        on_scales = noise.on_x_scale(SCALES[name].x), scales.then(SCALES[name])
        return _polynomial(won, degrees[sources], saved.intercept, *on_scales)
    return _named(won, KINDS[name], noise, scales)


def _polynomial(won: _Won, degree: Integers, intercept: bool, noise: Noise, scales: Scales) -> PolynomialFit:
    summaries = [summary_of([curve.summary], intercept) for curve in won.curves if curve.summary]
    expect([summary.nodes.shape[1] - 1 for summary in summaries] == degree.tolist(), "summary")
    return PolynomialFit(
        joined(*(widen(summary, int(degree.max())) for summary in summaries)),
        degree,
        noise,
        scales=scales,
        wanted=~np.isnan(won.rss),
        mean_weight=won.each("weight"),
        rss=won.rss,
        null_rss=won.each("null_rss"),
        exact=won.exact,
        residual_df=won.n - degree - intercept,
    )


def _named(won: _Won, kind: Kind, noise: Noise, scales: Scales) -> NamedFit:
    blank = blank_fits(kind, len(won.n))
    shapes = [curve.shape for curve in won.curves if curve.shape]
    fields = {key: np.array([getattr(shape, key) for shape in shapes]) for key in SavedShape.__struct_fields__}
    expect(all(values.shape == getattr(blank.curves, key).shape for key, values in fields.items()), "shape")
    figures = blank.figures._replace(
        rss=won.rss, null_rss=won.each("null_rss"), log_weight=won.each("weight"), exact=won.exact
    )
    fits = blank._replace(curves=NamedCurves._make([kind, *fields.values()]), figures=figures)
    return NamedFit(fits, noise, n=won.n, ends=(won.each("low"), won.each("high")), scales=scales)
