"""The result of `curves` as a file, and back. Each group keeps its table, and the curve that won."""

import numpy as np

from aicfit.api.saved.parts import expect, saved_summaries, summary_of
from aicfit.api.saved.schema import SavedCandidate, SavedCurve, SavedCurves, SavedKindsGroup, SavedShape
from aicfit.models.criteria import CRITERION_KEYS, REASONS, Scoring
from aicfit.models.families.kinds import CurveKinds, Member
from aicfit.models.families.named_fit import NamedFit
from aicfit.models.families.named_fitting import blank_fits
from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.families.scaled import SCALES
from aicfit.models.findings import NO_DEGREE
from aicfit.models.fit import Curve
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Integers, Numbers
from aicfit.numerics.batches import joined, take
from aicfit.numerics.named_curves import KINDS, NamedCurves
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

    def matrix(key: str, kind: type) -> Numbers:
        return np.array([[getattr(it, key) for it in group.candidates] for group in saved.groups], kind)

    expect(all(len(group.candidates) == len(saved.names) == len(saved.needs) for group in saved.groups), "candidates")
    scoring, n = Scoring(given, saved.criterion, saved.count_variance), np.array([it.n for it in saved.groups])
    exact = matrix("exact", bool)
    scores = scoring.rank_unlike(
        k=matrix("k", np.intp),
        rss=matrix("rss", float),
        exact=exact,
        log_likelihood=np.where(exact, np.inf, matrix("log_likelihood", float)),
        ruled_out=np.vectorize(REASONS.index)(matrix("ruled_out", object)),
        n=n,
        criterion=np.array([CRITERION_KEYS.index(group.criterion) for group in saved.groups]),
    )
    chosen = [saved.names[at] if has else None for at, has in zip(scores.best.tolist(), scores.has_best, strict=True)]
    expect(chosen == [group.name for group in saved.groups] and (saved.by or chosen[0]), "name")
    degrees = np.nan_to_num(matrix("degree", float), nan=NO_DEGREE).astype(np.intp)
    members = [
        Member(name, needs, _fit(name, saved, noise, scales, exact[:, at], degrees[:, at]) if name in chosen else None)
        for at, (name, needs) in enumerate(zip(saved.names, saved.needs, strict=True))
    ]
    return CurveKinds(members, scoring, scores, degrees, n=n, intercept=saved.intercept)


def _fit(name: str, saved: SavedCurves, noise: Noise, scales: Scales, exact: Numbers, degrees: Integers) -> Curve:
    """A group in which it did not win gets a copy of one in which it did, with no RSS."""
    wins = np.array([group.name == name for group in saved.groups])
    groups: list[SavedKindsGroup] = [saved.groups[at] for at in np.where(wins, np.arange(len(wins)), wins.argmax())]
    curves = [group.curve for group in groups if group.curve]
    rss, null_rss, low, high, weight = np.array([(it.rss, it.null_rss, it.low, it.high, it.weight) for it in curves]).T
    n, rss = np.array([group.n for group in groups]), np.where(wins, rss, np.nan)
    if name in SCALES:
        degree = np.where(wins, degrees, degrees[wins.argmax()])
        summaries = [summary_of([it.summary], saved.intercept) for it in curves if it.summary]
        expect([it.nodes.shape[1] - 1 for it in summaries] == degree.tolist(), "summary")
        return PolynomialFit(
            joined(*(widen(summary, int(degree.max())) for summary in summaries)),
            degree,
            noise.on_x_scale(SCALES[name].x),
            scales=scales.then(SCALES[name]),
            wanted=wins,
            mean_weight=weight,
            rss=rss,
            null_rss=null_rss,
            exact=exact,
            residual_df=n - degree - saved.intercept,
        )
    blank = blank_fits(KINDS[name], len(wins))
    shapes = [it.shape for it in curves if it.shape]
    fields = {key: np.array([getattr(shape, key) for shape in shapes]) for key in SavedShape.__struct_fields__}
    expect(all(values.shape == getattr(blank.curves, key).shape for key, values in fields.items()), "shape")
    figures = blank.figures._replace(rss=rss, null_rss=null_rss, log_weight=weight, exact=exact)
    fits = blank._replace(curves=NamedCurves._make([KINDS[name], *fields.values()]), figures=figures)
    return NamedFit(fits, noise, n=n, ends=(low, high), scales=scales)
