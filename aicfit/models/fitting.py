"""From a dataset to a model: the passes over the rows that each family needs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from aicfit.errors import AicfitError, Notice, require
from aicfit.fold.first_pass import first_pass
from aicfit.fold.passes import Held, Passes
from aicfit.fold.run import fold
from aicfit.fold.sample import Sample
from aicfit.models.better_scale import better_scales
from aicfit.models.choice import Choice, Survey, choose
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.families.regressions import PredictorSets, Regressions
from aicfit.models.findings import NO_DEGREE, Findings, Point, no_findings, points_by_group
from aicfit.models.kept import Kept
from aicfit.models.model import Compared, Model, Subject
from aicfit.models.noise import Noise
from aicfit.models.noise.weighted import Role, WeightRule
from aicfit.models.outliers import Outliers, find_outliers
from aicfit.numerics.arrays import Floats
from aicfit.numerics.polynomial import rescale_x
from aicfit.read.dataset import Dataset
from aicfit.read.roles import KEY_JOINER
from aicfit.read.rows import Rows, join_rows
from aicfit.read.values.dates import DAY
from aicfit.wording import option, quoted

PLOTTED_ROWS = 3_000


def fit_polynomials(dataset: Dataset, family: Polynomials, noise: Noise) -> tuple[Model[Degrees], tuple[Notice, ...]]:
    options = dataset.options
    with surveyed(dataset, family, noise) as (subject, survey):
        choice = choose(family.on_scales(subject.scales), survey, dataset.roles.dated)
        comparison = choice.comparison.with_jacobian(subject.log_jacobian)
        if options.max_error is None:
            model = Model(subject, comparison, _findings(dataset, subject, survey, choice))
        else:
            from aicfit.models.within import lowest_within

            findings = no_findings(len(subject.keys))._replace(omitted=omitted_points(dataset, subject))
            model = lowest_within(Model(subject, comparison, findings), survey.rows, options.max_error)
    return with_rows(model, survey.rows, dataset), choice.survey.notices


def with_rows(model: Model[Compared], rows: Passes, dataset: Dataset) -> Model[Compared]:
    return (
        replace(model, sample=plotted(rows.sample), kept=Kept(rows, dataset)) if dataset.options.keep_sample else model
    )


def fit_regressions(dataset: Dataset, noise: Noise) -> Model[PredictorSets]:
    family = Regressions(dataset)
    factor = fold(dataset, family.reducer(noise)).of_all(1)
    dataset.require_sound()
    for at, field in enumerate([*dataset.roles.x, dataset.roles.y], 1):
        _refuse_extreme_scale(factor.upper[..., at], field.column.label)
    return Model(_subject(dataset, None), family.compare(factor, _named(noise, dataset)), no_findings(1))


@contextmanager
def surveyed(
    dataset: Dataset, family: Polynomials, noise: Noise, origin: float | None = None, held_rows: int | None = None
) -> Iterator[tuple[Subject, Survey]]:
    """The first pass. Dates become days since the `origin`, which is by default the earliest of them."""
    with first_pass(dataset, lambda is_held: family.reducer(noise, is_streamed=not is_held), held_rows) as (
        state,
        rows,
    ):
        dataset.require_sound()
        summary, suspects = state.summaries.of_all(rows.count), state.suspect_rows()
        _refuse_extreme_scale(summary.effects, dataset.roles.y.column.label)
        if not dataset.roles.dated:
            origin = None
        else:
            origin = float(min(summary.low[summary.n > 0], default=0)) if origin is None else origin
            summary, rows = rescale_x(summary, origin, DAY), rows.in_days(origin)
        yield _subject(dataset, origin), Survey(rows, _named(noise, dataset), summary, _in_days(suspects, origin))


def omitted_points(dataset: Dataset, subject: Subject) -> dict[int, tuple[Point, ...]]:
    rows = _in_days(join_rows(dataset.census.omitted), subject.origin) if dataset.census.omitted else None
    return points_by_group(rows, dataset) if rows else {}


def _findings(dataset: Dataset, subject: Subject, survey: Survey, choice: Choice) -> Findings:
    chosen, textbook = choice.comparison, choice.textbook
    differs = chosen.fitted & textbook.fitted & (chosen.scores.best != textbook.scores.best)
    outliers = find_outliers(chosen, choice.survey.watched)
    return Findings(
        textbook_degree=np.where(differs, textbook.scores.best, NO_DEGREE),
        outliers=points_by_group(outliers.rows, dataset, outliers.sigmas, subject.scales) if outliers else {},
        degree_without_outliers=_degrees_without(outliers, chosen.family, survey, dataset.roles.dated)
        if outliers
        else {},
        omitted=omitted_points(dataset, subject),
        better_scale=better_scales(chosen, survey, dataset.roles.dated),
    )


def _degrees_without(outliers: Outliers, family: Polynomials, survey: Survey, dated: bool) -> dict[int, int]:
    """The whole choice is made again, as it would be if the user omitted them."""
    groups = np.flatnonzero(np.bincount(outliers.rows.groups))
    rows = survey.rows.only(groups, omitting=outliers.rows.place)
    summary = rows.fold(family.reducer(survey.noise)).summaries.of_all(rows.count)
    degrees = choose(family, Survey(rows, survey.noise, summary), dated).comparison.chosen_degrees()
    return {group: degree for group, degree in zip(groups.tolist(), degrees, strict=True) if degree is not None}


def plotted(rows: Held) -> Rows:
    sampler = Sample(PLOTTED_ROWS)
    return sampler.rows_of(rows.fold(sampler))


def _in_days(rows: Rows | None, origin: float | None) -> Rows | None:
    return rows if rows is None or origin is None else rows.with_x((rows.x - origin) / DAY)


def _subject(dataset: Dataset, origin: float | None) -> Subject:
    roles, census = dataset.roles, dataset.census
    by = KEY_JOINER.join(filter(None, ["file" * dataset.options.by_file, roles.grouping])) or None
    hint = f"Check that {option('by')} names the right one."
    require(census.codes, f"Column {quoted(by or '')} has no group keys.", hint)
    return Subject(
        predictors=tuple(field.column.label for field in roles.x),
        y=", ".join(roles.y_labels),
        by=by,
        origin=origin,
        zoned=census.zoned,
        units={
            axis: unit
            for axis, it in (("x", roles.x[0]), ("y", roles.y))
            if (unit := census.units.get(it.column.label))
        },
        keys=census.keys,
        dropped=census.dropped,
        log_jacobian=census.log_jacobian,
        scales=roles.scales,
        several_y=tuple(roles.y_labels) if roles.more_y else (),
        sources=dataset.paths,
        by_file=dataset.options.by_file,
        has_several_files=len(dataset.sources) > 1,
    )


def _named(noise: Noise, dataset: Dataset) -> Noise:
    roles, given = dataset.roles, dataset.roles.given
    if not (given and given.transform and noise.scale_is_estimated):
        return noise.with_column(given and given.label)
    role: Role = "y" if given.column == roles.y.column else "x" if given.column == roles.x[0].column else "column"
    return WeightRule(given.transform, role, given.column.label, roles.scales.x)


def _refuse_extreme_scale(coordinates: Floats, name: str) -> None:
    size = float(abs(coordinates).max(initial=0))
    if not math.isfinite(size) or size > 1e140 or 0 < size < 1e-140:
        raise AicfitError(f"The squares of {quoted(name)} are beyond floating point.", "Rescale it, or the weights.")
