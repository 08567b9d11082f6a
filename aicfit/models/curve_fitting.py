"""From a dataset to the comparison of kinds of curve."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.fold.passes import Held
from aicfit.models.choice import Choice, Survey
from aicfit.models.criteria import CHANCE, NOT_APPLICABLE, NOT_RULED_OUT, TOO_FEW_ROWS, Scores, Scoring, aicc
from aicfit.models.describing import omitted_points
from aicfit.models.families.chance import lucky_polynomials
from aicfit.models.families.few_rows import unproven_kinds
from aicfit.models.families.kinds import CurveKinds, Member
from aicfit.models.families.named_fit import NamedFit
from aicfit.models.families.named_fitting import Prepared, fit_named, prepared
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.families.scaled import SCALES, Extent, can_take, extent_of, on_scales
from aicfit.models.findings import NO_DEGREE, Point, no_findings, points_by_group
from aicfit.models.fitting import surveyed, with_rows
from aicfit.models.model import Model
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.mixed import mixed
from aicfit.models.noise.robust import Robust
from aicfit.models.outliers import Outliers, find_outliers, outliers_of_named
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.numerics.named_curves import KINDS, Kind
from aicfit.numerics.transform import PLAIN, Scales
from aicfit.options import MAX_CURVE_ROWS
from aicfit.read.dataset import Dataset
from aicfit.wording import listed, option, quoted

CROWDED_ROWS = 480  # forty for each parameter of the largest model: on fewer, `auto` takes AICc
DECISIVE = 4  # in AICc: by which the named curves must be better under the polynomials' noise to take it
ALIASES = {"4pl": "hill+c"}
NAMES = (*SCALES, *KINDS)
USUAL = tuple(name for name in NAMES if name != "rise+c")  # which is exponential+c in other words


class _Entrant(NamedTuple):
    """A member, with its figures for each group."""

    member: Member
    degree: Integers
    k: Integers
    rss: Floats
    log_likelihood: Floats
    exact: Flags
    ruled_out: Integers
    outliers: Callable[[Flags], Outliers | None] = lambda wins: None  # of these groups, on the member's scales


class _Rows(NamedTuple):
    held: Held
    survey: Survey
    extent: Extent
    family: Polynomials
    dated: bool


def known_names(asked: tuple[str, ...]) -> tuple[str, ...]:
    names = [ALIASES.get(name.lower(), name.lower()) for name in asked]
    for name in set(names) - set(NAMES):
        shapes = [each for each in NAMES if not each.endswith("+c")]
        hint = f"The names are {listed([*shapes, *ALIASES])}. After a named curve, +c adds a baseline."
        raise AicfitError(f"{option('model')} cannot be {quoted(name)}.", hint)
    return tuple(dict.fromkeys(names)) or USUAL


def fit_curves(dataset: Dataset, noise: Noise) -> Model[CurveKinds]:
    options = dataset.options
    names = known_names(options.model)
    # The first pass only counts the rows and their distinct x, as far as the named curves need.
    counting = Polynomials(options._replace(textbook=True, min_degree=0, max_degree=4))
    with surveyed(dataset, counting, noise, held_rows=MAX_CURVE_ROWS) as (subject, survey):
        if not isinstance(survey.rows, Held):
            hint = f"Fit a part of them with {option('x_range')}, or use select, which takes any number."
            raise AicfitError(f"Curves take up to {MAX_CURVE_ROWS:,} rows.", hint, dataset.name)
        family = Polynomials(options).on_scales(subject.scales)
        rows = _Rows(survey.rows, survey, extent_of(survey.rows), family, dataset.roles.dated)
        on_scale = cache(partial(_polynomials, rows))
        named = _named_entrants([KINDS[name] for name in names if name in KINDS], rows, on_scale)
        entrants = [named.get(name) or _scale(name, rows, on_scale) for name in names]
        comparison = _compared(entrants, rows, subject.log_jacobian)
        findings = no_findings(rows.held.count)._replace(
            outliers=_outliers(entrants, comparison, dataset), omitted=omitted_points(dataset, subject)
        )
    return with_rows(Model(subject, comparison, findings), rows.held, dataset)


def _polynomials(rows: _Rows, scales: Scales) -> Choice:
    applies = can_take(scales, rows.extent, rows.dated, rows.family.options.intercept)
    return on_scales(scales, rows.family, rows.held, rows.survey.noise, applies, rows.dated)


def _named_entrants(kinds: list[Kind], rows: _Rows, on_scale: Callable[[Scales], Choice]) -> dict[str, _Entrant]:
    """They share the polynomials' noise, unless that was only misfit, which a named curve does not have."""

    def under(noise: Noise, wanted: Flags) -> dict[str, _Entrant]:
        parts = prepared(rows.held, noise)
        return {kind.name: _named(kind, rows, noise, parts, wanted) for kind in kinds}

    if not kinds:
        return {}
    noise, count = _shared_noise(rows, on_scale), rows.held.count
    entrants = under(noise, np.ones(count, bool))
    is_doubted = np.broadcast_to(noise.parameters, count) > 0
    if rows.family.options.noise != "auto" or not is_doubted.any():
        return entrants
    plain = under(Equal(), is_doubted)
    is_misfit = is_doubted & (_least_aicc(plain, rows) < _least_aicc(entrants, rows) + DECISIVE)
    if is_misfit.all() or not is_misfit.any():
        return plain if is_misfit.all() else entrants
    return under(mixed([*noise.parts(count), (np.flatnonzero(is_misfit), Equal())], count), np.ones(count, bool))


def _least_aicc(entrants: dict[str, _Entrant], rows: _Rows) -> Floats:
    """Infinite for a group in which none has an answer."""
    n = rows.survey.summary.n
    values = [
        np.where(it.ruled_out == NOT_RULED_OUT, aicc(it.log_likelihood, it.k, n), np.nan) for it in entrants.values()
    ]
    return np.fmin.reduce(values, initial=np.inf)


def _shared_noise(rows: _Rows, on_scale: Callable[[Scales], Choice]) -> Noise:
    """That of the polynomials on the same scale."""
    options = rows.family.options
    if options.noise == Robust.kind:
        return Robust()
    is_settled = options.textbook or options.noise == Equal.kind or not isinstance(rows.survey.noise, Equal)
    return rows.survey.noise if is_settled else on_scale(PLAIN).comparison.noise


def _scale(name: str, rows: _Rows, on_scale: Callable[[Scales], Choice]) -> _Entrant:
    scales, intercept = SCALES[name], rows.family.options.intercept
    applies = can_take(scales, rows.extent, rows.dated, intercept)
    positive = listed([axis for axis, transform in zip("xy", scales, strict=True) if transform])
    needs = _needs(rows, f"positive {positive}", has_zero=bool(scales.x), passes_origin=not scales)
    if not applies.any():
        return _absent(Member(name, needs, None), np.full(len(applies), NOT_APPLICABLE))
    choice = on_scale(scales)
    fits, scores = choice.comparison, choice.comparison.scores
    at = np.arange(len(applies)), scores.best
    is_fitted = applies & fits.fitted

    def outliers(wins: Flags) -> Outliers | None:
        found = find_outliers(fits.only(wins), choice.survey.watched.only(np.flatnonzero(wins)))
        return found and found._replace(rows=found.rows.renumbered(np.flatnonzero(wins)))

    return _Entrant(
        Member(name, needs, fits.best),
        degree=np.where(is_fitted, scores.best, NO_DEGREE),
        k=scores.k[at],
        rss=np.where(is_fitted, scores.rss[at], np.nan),
        log_likelihood=np.where(is_fitted, scores.log_likelihood[at], np.nan),
        exact=is_fitted & scores.exact[at],
        ruled_out=np.select([~applies, ~fits.fitted], [NOT_APPLICABLE, TOO_FEW_ROWS], NOT_RULED_OUT),
        outliers=outliers,
    )


def _named(kind: Kind, rows: _Rows, noise: Noise, parts: list[Prepared], wanted: Flags) -> _Entrant:
    summary, options = rows.survey.summary, rows.family.options
    count = len(kind.parameters)
    has_zero = kind.shape.axis != "centred"
    passes_origin = kind.shape.passes_origin and not kind.has_baseline
    needs = _needs(rows, f"{rows.family.scales.x.text('x')} of 0 or more", has_zero, passes_origin)
    applies = ((rows.extent.low_x >= 0) & (not rows.dated)) | (not has_zero)
    applies &= options.intercept or passes_origin
    has_rows = (summary.n > count) & (summary.distinct >= count) & wanted
    unfitted = np.where(applies | (summary.n == 0), TOO_FEW_ROWS, NOT_APPLICABLE)
    if not (applies & has_rows).any():
        return _absent(Member(kind.name, needs, None), unfitted)
    fits = fit_named(kind, parts, applies & has_rows)
    fit = NamedFit(fits, noise, n=summary.n, ends=(summary.low, summary.high), scales=rows.family.scales)
    rss, _, log_weight, exact, ruled_out = fits.figures
    with np.errstate(divide="ignore", invalid="ignore"):
        log_likelihood = np.where(exact, np.inf, noise.log_likelihood(rss, summary.n, log_weight))
    return _Entrant(
        Member(kind.name, needs, fit),
        degree=np.full(len(rss), NO_DEGREE),
        k=Scoring.of(noise, options).parameters(np.full(len(rss), count) + noise.parameters),
        rss=rss,
        log_likelihood=log_likelihood,
        exact=exact,
        ruled_out=np.where(applies & has_rows, ruled_out, unfitted),
        outliers=partial(outliers_of_named, fit, rows.held),
    )


def _needs(rows: _Rows, of_values: str, has_zero: bool, passes_origin: bool) -> str:
    if not (rows.family.options.intercept or passes_origin):
        return "an intercept"
    return "an x that is no date" if has_zero and rows.dated else of_values


def _absent(member: Member, ruled_out: Integers) -> _Entrant:
    count = len(ruled_out)
    return _Entrant(
        member,
        degree=np.full(count, NO_DEGREE),
        k=np.zeros(count, np.intp),
        rss=np.full(count, np.nan),
        log_likelihood=np.full(count, np.nan),
        exact=np.zeros(count, bool),
        ruled_out=ruled_out,
    )


def _compared(entrants: list[_Entrant], rows: _Rows, log_jacobian: Floats) -> CurveKinds:
    def matrix(field: str) -> Numbers:
        return np.column_stack([getattr(entrant, field) for entrant in entrants])

    options, n = rows.family.options, rows.survey.summary.n
    scoring = Scoring.of(Robust() if options.noise == Robust.kind else rows.survey.noise, options)
    scores: Scores = scoring.rank_unlike(
        k=matrix("k"),
        rss=matrix("rss"),
        exact=matrix("exact"),
        log_likelihood=matrix("log_likelihood") + log_jacobian[:, None],
        ruled_out=matrix("ruled_out"),
        n=n,
        criterion=scoring.deciding(n, most_coefficients=np.full(len(n), CROWDED_ROWS // 3)),
    )
    if not options.textbook and scoring.noise.scale_is_estimated:
        scores = scores.ruling_out(unproven_kinds(scores, n, options.count_variance), TOO_FEW_ROWS)
    if not options.textbook:
        scores = scores.ruling_out(lucky_polynomials(scores, matrix("degree") != NO_DEGREE, n), CHANCE)
    members = [entrant.member for entrant in entrants]
    return CurveKinds(members, scoring, scores, matrix("degree"), n=n, intercept=options.intercept)


def _outliers(entrants: list[_Entrant], comparison: CurveKinds, dataset: Dataset) -> dict[int, tuple[Point, ...]]:
    points: dict[int, tuple[Point, ...]] = {}
    for at, entrant in enumerate(entrants):
        wins = comparison.fitted & (comparison.scores.best == at)
        if entrant.member.fit and wins.any() and (found := entrant.outliers(wins)):
            points |= points_by_group(found.rows, dataset, found.sigmas, entrant.member.fit.scales)
    return points
