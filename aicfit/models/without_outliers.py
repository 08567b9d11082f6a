"""The degree that each group would get if its outliers were omitted, and the further outliers that then show."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.passes import Held
from aicfit.models.choice import Choice, Survey, choose, with_rules
from aicfit.models.families.polynomials import Degrees
from aicfit.models.outliers import Outliers, find_outliers
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.polynomial import without_rows
from aicfit.read.rows import Rows, join_rows

LONG = 50_000  # rows, in which a few have no bearing on the estimate of the noise
ROUNDS = 3
MASKING = 3  # a row whose square is so many times that of all the others doubles σ, and can hide further outliers


class Unmasked(NamedTuple):
    outliers: Outliers
    degrees: dict[int, int]  # without them, by group


def unmasked(outliers: Outliers, choice: Choice, survey: Survey, dated: bool) -> Unmasked:
    """With any outliers that these were hiding. The survey is under the noise that is given."""
    degrees: dict[int, int | None] = {}
    latest = outliers
    for rounds_left in reversed(range(ROUNDS)):
        groups = np.flatnonzero(np.bincount(latest.rows.groups))
        comparison = _without(outliers.rows, groups, choice, survey, dated)
        degrees |= zip(groups.tolist(), comparison.chosen_degrees(), strict=True)
        is_gross = latest.sigmas**2 > MASKING * survey.summary.n[latest.rows.groups]
        masked = np.flatnonzero(np.isin(groups, latest.rows.groups[is_gross]))
        if not (rounds_left and len(masked) and comparison.noise.is_gaussian):
            break
        rest = choice.survey.watched.only(groups[masked], omitting=outliers.rows.place)
        if not (found := find_outliers(comparison.only(masked), rest)):
            break
        latest = found._replace(rows=found.rows.renumbered(groups[masked]))
        outliers = Outliers(join_rows([outliers.rows, latest.rows]), np.append(outliers.sigmas, latest.sigmas))
    return Unmasked(outliers, {group: degree for group, degree in degrees.items() if degree is not None})


def _without(outliers: Rows, groups: Integers, choice: Choice, survey: Survey, dated: bool) -> Degrees:
    """The whole choice is made again, as it would be if the user omitted them."""
    if comparison := _taken_off(outliers, groups, choice):
        return comparison
    family = choice.comparison.family
    rows = survey.rows.only(groups, omitting=outliers.place)
    summary = rows.fold(family.reducer(survey.noise, rows)).summaries.of_all(rows.count)
    return choose(family, Survey(rows, survey.noise, summary), dated).comparison


def _taken_off(outliers: Rows, groups: Integers, choice: Choice) -> Degrees | None:
    """Long groups keep their noise, and the outliers come off their summary, which spares reading them again."""
    survey, family = choice.survey, choice.comparison.family
    noise = choice.comparison.noise.of(groups)
    summary = take(survey.summary, groups)
    is_one_kind = len(noise.parts(len(groups))) == 1
    if summary.n.min() < LONG or not (is_one_kind and noise.is_gaussian) or noise.needs_order:
        return None
    for batch in Held.of(outliers, survey.rows.count).only(groups).batches:
        rest = without_rows(take(summary, batch.groups), batch.x, batch.y, noise.of(batch.groups).whitening(batch))
        if rest is None:
            return None
        put(summary, batch.groups, rest)
    comparison = family.compare(summary, noise)
    if family.options.textbook:
        return comparison
    return with_rules(comparison, survey.rows.sample.only(groups, omitting=outliers.place))
