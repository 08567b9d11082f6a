"""The default choice of degree: the noise that the rows show, and then the rules for swings and for few rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.errors import Notice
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
from aicfit.models.noise_choice import choose_noise, estimate_noise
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
        survey = resurvey(survey, noise, must_hold=options.noise != "auto")
        comparison = family.compare(survey.summary, survey.noise)
    return Choice(_with_rules(comparison, survey.rows.sample), textbook, survey)


def resurvey(survey: Survey, noise: Noise, must_hold: bool) -> Survey:
    """Under another noise, in place of equal noise. Unless it `must_hold`, a group that is no series stays equal."""
    rows = survey.rows
    summary = Summary._make(field.copy() for field in survey.summary)
    suspects, parts, unordered = [survey.suspects], noise.parts(rows.count), []
    for groups, own in (part for part in parts if not isinstance(part[1], Equal)):
        reducer = PolynomialReducer(own, summary.nodes.shape[1] - 1, keeps_suspects=not isinstance(rows, Held))
        state = rows.only(groups).fold(reducer)
        whitened, disorders = reducer.finish(state, len(groups))
        if disorders and must_hold:
            raise _not_a_series(disorders[0])
        is_sound = ~np.isin(np.arange(len(groups)), [at for it in disorders for at in it.rows.groups.tolist()])
        put(summary, groups[is_sound], take(whitened, is_sound))
        unordered += groups[~is_sound].tolist()
        suspects.append((found := state.suspect_rows()) and found.renumbered(groups))
    if unordered:
        noise = mixed([*parts, (np.array(unordered), Equal())], rows.count)
    kept = [some for some in suspects if some]
    return Survey(
        rows, noise, summary, join_rows(kept) if kept else None, _unordered_notices(len(unordered), rows.count)
    )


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


def _with_rules(comparison: Degrees, rows: Held) -> Degrees:
    swings = np.zeros(comparison.rss.shape, bool)
    for groups, found in rows.map(partial(swinging, comparison)):
        swings[groups] = found
    comparison = comparison.ruling_out(swings, SWINGS)
    return comparison.ruling_out(unproven(comparison), TOO_FEW_ROWS)


def _not_a_series(disorder: Disorder) -> RowError:
    place, correlated = int(disorder.rows.place[0]), option("noise", "correlated")
    if disorder.is_repeat:
        hint = f"Average the rows of each x, or fit each series on its own with {option('by')}."
        return RowError(f"This x is repeated, and {correlated} needs one row for each.", hint, place)
    return RowError(f"These rows are too many to sort, and {correlated} needs them in order.", "Sort them by x.", place)


def _unordered_notices(unordered: int, groups: int) -> tuple[Notice, ...]:
    if not unordered:
        return ()
    where = f" in {counted(unordered, 'group')}" if groups > 1 else ""
    message = (
        f"The noise looks correlated{where}, but is taken as equal: x repeats, or the rows are too many to sort "
        "and are not in order of x. Sort them, with one row for each x."
    )
    return (Notice("unordered_series", message),)
