"""From a dataset to a model: the passes over the rows that polynomials need."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from aicfit.errors import Notice
from aicfit.fold.first_pass import first_pass
from aicfit.fold.passes import Held, Passes
from aicfit.fold.sample import PLOTTED_ROWS, Sample
from aicfit.models.better_scale import better_scales
from aicfit.models.choice import Choice, Survey, choose
from aicfit.models.describing import in_days, named_noise, omitted_points, refuse_extreme_scale, subject_of
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.findings import NO_DEGREE, Findings, no_findings, points_by_group
from aicfit.models.kept import Kept
from aicfit.models.model import Compared, Model, Subject
from aicfit.models.noise import Noise
from aicfit.models.outliers import find_outliers
from aicfit.models.without_outliers import unmasked
from aicfit.numerics.polynomial import rescale_x
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows
from aicfit.read.values.dates import DAY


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


@contextmanager
def surveyed(
    dataset: Dataset, family: Polynomials, noise: Noise, origin: float | None = None, held_rows: int | None = None
) -> Iterator[tuple[Subject, Survey]]:
    """The first pass. Dates become days since the `origin`, which is by default the earliest of them."""
    with first_pass(dataset, partial(family.reducer, noise), held_rows) as (state, rows):
        dataset.require_sound()
        summary = state.summaries.of_all(rows.count)
        suspects = state.suspect_rows()
        refuse_extreme_scale(summary.effects, dataset.roles.y.column.label)
        if not dataset.roles.dated:
            origin = None
        else:
            origin = float(min(summary.low[summary.n > 0], default=0)) if origin is None else origin
            summary = rescale_x(summary, origin, DAY)
            rows = rows.in_days(origin)
        yield (
            subject_of(dataset, origin),
            Survey(rows, named_noise(noise, dataset), summary, in_days(suspects, origin)),
        )


def _findings(dataset: Dataset, subject: Subject, survey: Survey, choice: Choice) -> Findings:
    chosen, textbook, dated = choice.comparison, choice.textbook, dataset.roles.dated
    differs = chosen.fitted & textbook.fitted & (chosen.scores.best != textbook.scores.best)
    found = find_outliers(chosen, choice.survey.watched)
    outliers, degrees_without = unmasked(found, choice, survey, dated) if found else (None, {})
    return Findings(
        textbook_degree=np.where(differs, textbook.scores.best, NO_DEGREE),
        outliers=points_by_group(outliers.rows, dataset, outliers.sigmas, subject.scales) if outliers else {},
        degree_without_outliers=degrees_without,
        omitted=omitted_points(dataset, subject),
        better_scale=better_scales(choice, survey, dated),
    )


def plotted(rows: Held) -> Rows:
    sampler = Sample(PLOTTED_ROWS)
    return sampler.rows_of(rows.fold(sampler))
