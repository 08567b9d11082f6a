"""From a dataset to a model of its regressions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from aicfit.errors import AicfitError, Notice, require
from aicfit.fold.reducer import Both
from aicfit.fold.run import fold
from aicfit.fold.sample import PLOTTED_ROWS, Sample
from aicfit.models.comparison import Family
from aicfit.models.criteria import Scoring
from aicfit.models.describing import named_noise, omitted_points, refuse_extreme_scale, subject_of
from aicfit.models.families.regression.comparison import PredictorSets, Regressors, Searched
from aicfit.models.families.regression.doubts import doubts
from aicfit.models.families.regression.log_y import better_on_log_y
from aicfit.models.families.regression.reducer import LOG_Y, Gathered, Key, RegressionReducer, Y
from aicfit.models.families.regression.search import search
from aicfit.models.families.regression.terms import Term, in_order, slots_of
from aicfit.models.findings import no_findings
from aicfit.models.model import Model
from aicfit.models.noise import Noise
from aicfit.numerics.regression import Factor
from aicfit.options import Options
from aicfit.read.dataset import Dataset
from aicfit.read.levels import code_of
from aicfit.read.predictors import IDENTIFIER, TOO_MANY_LEVELS, left_out_words
from aicfit.read.rows import Rows
from aicfit.read.table import Field
from aicfit.wording import option, quoted

IDENTIFYING = 0.75  # levels for each row


class Regressions(Family[Gathered, Gathered]):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def reducer(self, noise: Noise) -> RegressionReducer:
        return RegressionReducer(noise)

    def compare(self, summary: Gathered, noise: Noise) -> PredictorSets:
        dataset, options = self.dataset, self.dataset.options
        used = _used(dataset, summary)
        count = len(dataset.census.keys)
        terms = [_term(dataset, at, summary) for at in used]
        ranges = summary.ranges.of_all(count)
        regressors = Regressors(
            terms,
            factor=_factor(summary, [*_keys(terms, used), Y], dataset),
            ranges=ranges._replace(low=ranges.low[:, used], high=ranges.high[:, used]),
            scoring=Scoring.of(noise, options),
            intercept=options.intercept,
            y_scale=dataset.roles.y.transform,
            log_jacobian=dataset.census.log_jacobian,
        )
        return PredictorSets(regressors, [_outcome(regressors, group, options) for group in range(count)], options)


def fit_regressions(dataset: Dataset, noise: Noise) -> Model[PredictorSets]:
    family = Regressions(dataset)
    gathered, sample = _surveyed(dataset, family.reducer(noise))
    subject = subject_of(dataset, origin=None)
    comparison = family.compare(gathered, named_noise(noise, dataset))
    terms, used = comparison.regressors.terms, _used(dataset, gathered)
    dataset.census.file_notices += doubts(dataset, terms)
    on_log_y = partial(_factor, gathered, [*_keys(terms, used), LOG_Y], dataset)
    return Model(
        replace(subject, predictors=tuple(term.name for term in terms)),
        comparison,
        no_findings(len(subject.keys))._replace(
            better_scale=better_on_log_y(comparison, on_log_y), omitted=omitted_points(dataset, subject)
        ),
        sample and sample._replace(predictors=tuple(sample.predictors[at] for at in used)),
    )


def _surveyed(dataset: Dataset, reducer: RegressionReducer) -> tuple[Gathered, Rows | None]:
    """One pass, unless a category turns out to be unusable after its blanks have cost rows."""
    gathered, sample = _one_pass(dataset, reducer)
    reasons = {dataset.roles.x[at].label: reason for at, reason in _unusable(dataset, gathered).items()}
    if not reasons:
        return gathered, sample
    left_out = Notice("columns_left_out", f"Left out {left_out_words(reasons)}.")
    require(len(reasons) < len(dataset.roles.x), "There is no column to predict from.", left_out.message)
    for field in (field for field in dataset.roles.x if field.label in reasons):
        _require_dispensable(field, reasons[field.label], dataset)
    if any(dataset.census.blanks[label] for label in reasons):
        earlier = [notice for notice in dataset.census.file_notices if notice.code == left_out.code]
        dataset.leave_out(reasons)
        gathered, sample = _one_pass(dataset, reducer)
        dataset.census.file_notices += earlier
    dataset.census.file_notices.append(left_out)
    return gathered, sample


def _one_pass(dataset: Dataset, reducer: RegressionReducer) -> tuple[Gathered, Rows | None]:
    if dataset.options.keep_sample:
        sampler = Sample(PLOTTED_ROWS)
        gathered, draws = fold(dataset, Both(reducer, sampler))
        sample = sampler.rows_of(draws)
    else:
        gathered, sample = fold(dataset, reducer), None
    dataset.require_sound()
    return gathered, sample


def _require_dispensable(field: Field, reason: str, dataset: Dataset) -> None:
    fault = f"{quoted(field.label)} cannot be a category ({reason})"
    require(not field.is_kept, f"{fault}.", f"Leave it out of {option('keep')}.")
    is_harmless = dataset.can_be_read_again or not dataset.census.blanks[field.label]
    message = f"{fault}, and its blanks have cost rows of a stream that cannot be read again."
    require(is_harmless, message, f"Give {option('omit', field.label)}.")


def _unusable(dataset: Dataset, gathered: Gathered) -> dict[int, str]:
    """The categories that cannot serve, by number, with the reason."""
    owners = [predictor for predictor, _ in gathered.keys]
    most = max(IDENTIFYING * dataset.census.used, 2)
    identifiers = [at for at in range(len(dataset.roles.x)) if owners.count(at) > most]
    return dict.fromkeys(identifiers, IDENTIFIER) | dict.fromkeys(sorted(gathered.crowded), TOO_MANY_LEVELS)


def _used(dataset: Dataset, gathered: Gathered) -> list[int]:
    return sorted(set(range(len(dataset.roles.x))) - set(_unusable(dataset, gathered)))


def _keys(terms: Sequence[Term], used: list[int]) -> list[Key]:
    return [(used[term], 0 if level is None else code_of(level)) for term, level in slots_of(terms)]


def _term(dataset: Dataset, at: int, gathered: Gathered) -> Term:
    field = dataset.roles.x[at]
    names = dataset.census.levels.get(field.label, {})
    levels = [names[code] for predictor, code in gathered.keys if predictor == at and field.kind == "category"]
    return Term(field.column.label, field.transform, in_order(levels, field.column.levels), field.is_kept)


def _factor(gathered: Gathered, keys: list[Key], dataset: Dataset) -> Factor:
    factor = gathered.with_keys(keys).factors.of_all(len(dataset.census.keys))
    fields = [*(dataset.roles.x[predictor] for predictor, _ in keys[:-1]), dataset.roles.y]
    for at, field in enumerate(fields, 1):
        if field.kind != "category":
            refuse_extreme_scale(factor.upper[..., at], field.column.label)
    return factor


def _outcome(regressors: Regressors, group: int, options: Options) -> Searched | AicfitError:
    count = len(regressors.factor.n)
    if options.progress and count > 1:
        options.progress("Searching", group / count)
    try:
        problem = regressors.problem(group)
        return Searched(problem, search(problem, options._replace(progress=None) if count > 1 else options))
    except AicfitError as error:
        return error
