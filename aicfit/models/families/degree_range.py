"""The degrees that each group's rows can carry, and what there is to say when that limits the choice."""

from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.models.comparison import undefined_aicc
from aicfit.models.families.degree_summaries import DegreeSummaries
from aicfit.numerics.arrays import Flags, Integers
from aicfit.options import MAX_DEGREE, USUAL_MAX_DEGREE, Options
from aicfit.wording import command, counted, option


class DegreeRange(NamedTuple):
    n: Integers
    distinct: Integers
    top: Integers  # the highest degree that is tried
    left_out: Flags  # whether the one above was left out, for passing through every distinct x

    @property
    def carried(self) -> Integers:
        """The highest degree that leaves a residual."""
        return np.minimum(self.distinct - 1, self.n - 2)


def degree_range(summaries: DegreeSummaries, exact: Flags, options: Options, reach: int) -> DegreeRange:
    """`exact` is (group, degree)."""
    summary = summaries.data
    usual = np.maximum(np.minimum(summary.n - 4, USUAL_MAX_DEGREE), max(2, options.min_degree, reach))
    asked = usual if options.max_degree is None else options.max_degree
    top = np.minimum(np.minimum(asked, summaries.highest), np.minimum(summary.distinct - 1, summary.n - 2))
    lowest_exact = (~exact).sum(1)
    left_out = (lowest_exact == top) & (top == summaries.constrained.distinct - 1) & (top > 1)
    return DegreeRange(n=summary.n, distinct=summary.distinct, top=top - left_out, left_out=left_out)


def degree_notices(one: DegreeRange, options: Options, highest_won: bool) -> list[Notice]:
    """For one group."""
    top, carried = int(one.top), int(one.carried)
    limit = counted(int(one.n), "row") if carried == one.n - 2 else f"{one.distinct} distinct x values"
    notices = []
    if options.max_degree is not None and carried < options.max_degree:
        message = f"The maximum degree was lowered from {options.max_degree} to {carried}: {limit} carry no more."
        notices.append(Notice("max_degree_lowered", message))
    if one.left_out:
        message = f"Degree {top + 1} was left out: it is exact only because it passes through every distinct x."
        notices.append(Notice("interpolating_degree", message))
    if highest_won:
        advice = f"Other kinds of curve may fit better: try {command('curves')}."
        if options.max_degree is not None:
            advice = ""
        if top + one.left_out >= carried:
            advice = f"{limit.capitalize()} cannot test a higher one."
        notices.append(Notice("highest_degree_won", f"The highest degree tried, {top}, won. {advice}".rstrip()))
    return notices


def group_notices(every: DegreeRange, options: Options, fitted: Flags, highest_won: Flags) -> list[Notice]:
    """The notices of all the groups, as counts."""
    lowered = fitted & (every.top + every.left_out < (options.max_degree or 0))
    found = (
        ("unfitted_groups", ~fitted, "{} could not be fitted."),
        ("max_degree_lowered", lowered, "The maximum degree was lowered in {} with too few rows or distinct x."),
        ("interpolating_degree", every.left_out, "In {}, a degree that passes through every distinct x was left out."),
        ("highest_degree_won", highest_won, "The highest degree tried won in {}."),
    )
    return [Notice(code, text.format(counted(int(some.sum()), "group"))) for code, some, text in found if some.any()]


def why_not(one: DegreeRange, degree: int, options: Options, dropped: int) -> AicfitError:
    """Why one group's rows cannot carry this degree."""
    n, distinct = int(one.n), int(one.distinct)
    lower = "Add data, or ask for a lower degree." if degree > 1 else ""
    if n < degree + 2:
        after = f" after dropping {dropped:,} with missing values" if dropped else ""
        return AicfitError(
            f"Degree {degree} needs {degree + 2} rows, and there are {n:,}{after}.", lower or "Add data."
        )
    if options.max_degree is not None and options.max_degree < degree <= MAX_DEGREE:
        return AicfitError(f"Degree {degree} is above the maximum.", f"Give {option('max_degree', degree)} or more.")
    if distinct <= degree:
        message = f"x has {counted(distinct, 'distinct value')}, and degree {degree} needs {degree + 1}."
        return AicfitError(message, lower or "Check that the right column is x.")
    if one.top < degree:
        reason = "would merely pass through every distinct x" if one.left_out else "is above the limit"
        return AicfitError(f"Degree {degree} {reason}.", lower)
    return undefined_aicc(n)
