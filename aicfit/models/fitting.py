"""From a dataset to a model: the passes over the rows that each family needs."""

import math

from aicfit.errors import AicfitError, require
from aicfit.fold.reducer import Both
from aicfit.fold.run import fold
from aicfit.fold.sample import Sample
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.families.regressions import PredictorSets, Regressions
from aicfit.models.model import Model, Subject
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats
from aicfit.numerics.polynomial import rescale_x
from aicfit.read.dataset import Dataset
from aicfit.read.values.dates import DAY
from aicfit.wording import option, quoted

PLOTTED_ROWS = 3_000


def fit_polynomials(dataset: Dataset, family: Polynomials, noise: Noise, origin: float | None = None) -> Model[Degrees]:
    """Dates become days since the `origin`, which is by default the earliest of them."""
    sample = None
    if dataset.options.keep_sample:
        sampler = Sample(PLOTTED_ROWS)
        summaries, draws = fold(dataset, Both(family.reducer(noise), sampler))
        sample = sampler.rows_of(draws)
    else:
        summaries = fold(dataset, family.reducer(noise))
    summary = summaries.of_all(len(dataset.census.codes))
    _refuse_extreme_scale(summary.effects, dataset.roles.y.column.label)
    if dataset.roles.dated:
        origin = float(min(summary.low[summary.n > 0], default=0)) if origin is None else origin
        summary = rescale_x(summary, origin, DAY)
        sample = sample and sample._replace(predictors=((sample.x - origin) / DAY,))
    subject = _subject(dataset, origin if dataset.roles.dated else None)
    return Model(subject, family.compare(summary, _named(noise, dataset)), sample)


def fit_regressions(dataset: Dataset, noise: Noise) -> Model[PredictorSets]:
    family = Regressions(dataset)
    factor = fold(dataset, family.reducer(noise)).of_all(1)
    for at, field in enumerate([*dataset.roles.x, dataset.roles.y], 1):
        _refuse_extreme_scale(factor.upper[..., at], field.column.label)
    return Model(_subject(dataset, None), family.compare(factor, _named(noise, dataset)))


def _subject(dataset: Dataset, origin: float | None) -> Subject:
    roles, census = dataset.roles, dataset.census
    by = roles.by and roles.by.label
    require(
        census.codes, f"Column {quoted(by or '')} has no group keys.", f"Check that {option('by')} names the right one."
    )
    return Subject(
        predictors=tuple(field.column.label for field in roles.x),
        y=roles.y.column.label,
        by=by,
        origin=origin,
        keys=census.keys,
        dropped=census.dropped,
        sources=dataset.paths,
    )


def _named(noise: Noise, dataset: Dataset) -> Noise:
    return noise.with_column(dataset.roles.given and dataset.roles.given.column.label)


def _refuse_extreme_scale(coordinates: Floats, name: str) -> None:
    size = float(abs(coordinates).max(initial=0))
    if not math.isfinite(size) or size > 1e140 or 0 < size < 1e-140:
        raise AicfitError(f"The squares of {quoted(name)} are beyond floating point.", "Rescale it, or the weights.")
