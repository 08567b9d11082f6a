"""The default choice of degree: the noise that the rows show, and then the rules for swings and for few rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.errors import Notice
from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held, Passes
from aicfit.models.criteria import SWINGS, TOO_FEW_ROWS
from aicfit.models.families.degree_summaries import SharedSummary
from aicfit.models.families.few_rows import unproven
from aicfit.models.families.polynomial_reducer import Disorder, PolynomialReducer, repeated_x
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.families.reweighting import reweighted
from aicfit.models.families.swings import swinging
from aicfit.models.noise import ESTIMATED, Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.mixed import mixed
from aicfit.models.noise.robust import Robust
from aicfit.models.noise.unequal import Unequal
from aicfit.models.noise_choice import choose_noise, estimate_noise, loses_the_curve
from aicfit.numerics.arrays import Flags, Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.polynomial import Summary
from aicfit.read.rows import RowError, Rows, join_rows
from aicfit.wording import counted, option


class Survey(NamedTuple):
    """The rows, and what a pass over them under one noise has gathered."""

    rows: Passes
    noise: Noise
    summary: Summary
    suspects: Rows | None = None  # where the rows are too many to hold: those that could be outliers
    notices: tuple[Notice, ...] = ()

    @property
    def watched(self) -> Held:
        """Rows among which are all the outliers."""
        return self.rows.sample if self.suspects is None else self.rows.sample.adding(self.suspects)


class Choice(NamedTuple):
    comparison: Degrees
    textbook: Degrees
    survey: Survey


def choose(family: Polynomials, survey: Survey, dated: bool) -> Choice:
    """The survey is under the noise that the user gave, which is equal by default."""
    comparison = textbook = family.compare(survey.summary, survey.noise)
    options = family.options
    if options.textbook:
        return Choice(comparison, textbook, survey)
    if options.noise == Robust.kind:
        own = reweighted(survey.rows, SharedSummary(survey.summary, options.intercept), textbook.range.top)
        comparison = Degrees(family, own, Robust())
    elif not isinstance(noise := _noise_of(survey, options.noise, dated), Equal):
        choice = _under(noise, family, survey, textbook)
        if options.noise == "auto" and len(lost := _groups_that_lose_the_curve(choice, survey)):
            count = survey.rows.count
            return _under(mixed([*noise.parts(count), (lost, Equal())], count), family, survey, textbook)
        return choice
    return Choice(with_rules(comparison, survey.rows.sample), textbook, survey)


def _under(noise: Noise, family: Polynomials, survey: Survey, textbook: Degrees) -> Choice:
    survey = resurvey(survey, noise, must_hold=family.options.noise != "auto")
    return Choice(with_rules(family.compare(survey.summary, survey.noise), survey.rows.sample), textbook, survey)


def _groups_that_lose_the_curve(choice: Choice, equal: Survey) -> Integers:
    def in_batch(groups: Integers, batch: Batch) -> Flags:
        own = groups[batch.groups]
        degree = choice.comparison.scores.best[own]
        return loses_the_curve(take(equal.summary, own), take(choice.survey.summary, own), degree, batch)

    lost = np.zeros(equal.rows.count, bool)
    for groups, noise in choice.survey.noise.parts(equal.rows.count):
        if isinstance(noise, Unequal):
            for some, found in equal.rows.sample.only(groups).map(partial(in_batch, groups)):
                lost[groups[some]] = found
    return np.flatnonzero(lost)


def resurvey(survey: Survey, noise: Noise, must_hold: bool) -> Survey:
    """Under another noise, in place of equal noise. Unless it `must_hold`, a group that is no series stays equal."""
    count, parts = survey.rows.count, noise.parts(survey.rows.count)
    summary = Summary._make(field.copy() for field in survey.summary)
    suspects, is_unordered = [survey.suspects], np.zeros(count, bool)
    for groups, own in (part for part in parts if not isinstance(part[1], Equal)):
        whitened, own_suspects, is_sound = _whiten(survey, groups, own, must_hold)
        put(summary, groups[is_sound], take(whitened, is_sound))
        is_unordered[groups] = ~is_sound
        suspects.append(own_suspects)
    if is_unordered.any():
        noise = mixed([*parts, (np.flatnonzero(is_unordered), Equal())], count)
    kept = list(filter(None, suspects))
    return Survey(survey.rows, noise, summary, join_rows(kept) if kept else None, _unordered_notices(is_unordered))


def _whiten(survey: Survey, groups: Integers, noise: Noise, must_hold: bool) -> tuple[Summary, Rows | None, Flags]:
    """These groups' summary under this noise, their suspects, and whether the noise can apply to each."""
    degree = survey.summary.nodes.shape[1] - 1
    reducer = PolynomialReducer(noise, degree, is_streamed=not isinstance(survey.rows, Held))
    state = survey.rows.only(groups).fold(reducer)
    summary, disorders = reducer.finish(state, len(groups))
    is_sound = np.ones(len(groups), bool)
    for disorder in disorders:
        if must_hold:
            raise _not_a_series(disorder)
        is_sound[disorder.rows.groups] = False
    suspects = state.suspect_rows()
    return summary, suspects and suspects.renumbered(groups), is_sound


def _noise_of(survey: Survey, asked: str, dated: bool) -> Noise:
    """Equal where there is nothing to estimate."""
    if not isinstance(survey.noise, Equal) or asked == Equal.kind:
        return Equal()
    if asked == "auto":
        return choose_noise(survey.rows.sample, survey.summary, dated)
    kind = next(kind for kind in ESTIMATED if kind.kind == asked)
    if kind.needs_order:
        for _, repeats in survey.rows.sample.map(lambda batch: repeated_x(batch.by_x())):
            for rows in repeats:
                raise _not_a_series(Disorder(rows, is_repeat=True))
    return estimate_noise(kind, survey.rows.sample, survey.summary)


def with_rules(comparison: Degrees, rows: Held) -> Degrees:
    swings = np.zeros(comparison.rss.shape, bool)
    for groups, found in rows.map(partial(swinging, comparison)):
        swings[groups] = found
    comparison = comparison.ruling_out(swings, SWINGS)
    return comparison.ruling_out(unproven(comparison), TOO_FEW_ROWS)


def _not_a_series(disorder: Disorder) -> RowError:
    place = int(disorder.rows.place[0])
    correlated = option("noise", "correlated")
    if disorder.is_repeat:
        apart = f", or fit each series on its own with {option('by')}" if disorder.rows.group is None else ""
        hint = f"Average the rows of each x{apart}."
        return RowError(f"This x is repeated, and {correlated} needs one row for each.", hint, place)
    return RowError(f"These rows are too many to sort, and {correlated} needs them in order.", "Sort them by x.", place)


def _unordered_notices(is_unordered: Flags) -> tuple[Notice, ...]:
    if not is_unordered.any():
        return ()
    where = f" in {counted(int(is_unordered.sum()), 'group')}" if len(is_unordered) > 1 else ""
    message = (
        f"The noise looks correlated{where}, but is taken as equal: x repeats, or the rows are too many to sort "
        "and are not in order of x. Sort them, with one row for each x."
    )
    return (Notice("unordered_series", message),)
