"""The degree that each group would get if its outliers were omitted."""

import numpy as np

from aicfit.fold.passes import Held
from aicfit.models.choice import Choice, Survey, choose, with_rules
from aicfit.models.families.polynomials import Degrees
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.polynomial import less_rows
from aicfit.read.rows import Rows

LONG = 50_000  # rows, in which a few have no bearing on the estimate of the noise


def degrees_without(outliers: Rows, choice: Choice, survey: Survey, dated: bool) -> dict[int, int]:
    """By group. The survey is under the noise that is given."""
    groups = np.flatnonzero(np.bincount(outliers.groups))
    comparison = _taken_off(outliers, groups, choice)
    if comparison is None:
        family = choice.comparison.family
        rows = survey.rows.only(groups, omitting=outliers.place)
        summary = rows.fold(family.reducer(survey.noise, rows)).summaries.of_all(rows.count)
        comparison = choose(family, Survey(rows, survey.noise, summary), dated).comparison
    degrees = zip(groups.tolist(), comparison.chosen_degrees(), strict=True)
    return {group: degree for group, degree in degrees if degree is not None}


def _taken_off(outliers: Rows, groups: Integers, choice: Choice) -> Degrees | None:
    """Long groups keep their noise, and the outliers come off their summary, which spares reading them again."""
    survey, family = choice.survey, choice.comparison.family
    noise = choice.comparison.noise.of(groups)
    summary = take(survey.summary, groups)
    is_one_kind = len(noise.parts(len(groups))) == 1
    if summary.n.min() < LONG or not (is_one_kind and noise.is_gaussian) or noise.needs_order:
        return None
    for batch in Held.of(outliers, survey.rows.count).only(groups).batches:
        rest = less_rows(take(summary, batch.groups), batch.x, batch.y, noise.of(batch.groups).whitening(batch))
        if rest is None:
            return None
        put(summary, batch.groups, rest)
    comparison = family.compare(summary, noise)
    if family.options.textbook:
        return comparison
    return with_rules(comparison, survey.rows.sample.only(groups, omitting=outliers.place))
