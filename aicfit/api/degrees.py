"""The rules for degrees as `select` and `check` take them, and what there is to say about the outcome."""

from aicfit.errors import AicfitError, Notice, counted
from aicfit.options import MAX_DEGREE, Criterion, require, require_choice
from aicfit.stats.criteria import Scoring
from aicfit.stats.degrees import Fits, Rules


def scoring_of(criterion: Criterion, known_noise: bool, count_variance: bool) -> Scoring:
    require_choice("--criterion", criterion, Criterion)
    return Scoring(criterion, known_noise, count_variance)


def require_degree(option: str, degree: int | None) -> None:
    if degree is not None and not 0 <= degree <= MAX_DEGREE:
        raise AicfitError(f"{option} must be from 0 to the limit of {MAX_DEGREE}, not {degree}.")


def rules_of(min_degree: int | None, max_degree: int | None, intercept: bool, scoring: Scoring) -> Rules:
    require_degree("--min-degree", min_degree)
    require_degree("--max-degree", max_degree)
    lowest = 1 if min_degree is None else min_degree
    hint = "Raise the maximum, or lower --min-degree (1 by default)."
    require(max_degree is None or lowest <= max_degree, f"--max-degree {max_degree} is below --min-degree.", hint)
    return Rules(lowest, max_degree, intercept, scoring)


def why_unfit(fits: Fits, entry: int, degree: int, dropped: int) -> AicfitError:
    """Why the data cannot carry this degree."""
    n, distinct = int(fits.data.n[entry]), int(fits.data.distinct[entry])
    fewer = "Add data, or ask for a lower degree." if degree > 1 else ""
    if n < degree + 2:
        after = f" after dropping {dropped:,} with missing values" if dropped else ""
        return AicfitError(
            f"Degree {degree} needs {degree + 2} rows, and there are {n:,}{after}.", fewer or "Add data."
        )
    if distinct <= degree:
        message = f"x has {counted(distinct, 'distinct value')}, and degree {degree} needs {degree + 1}."
        return AicfitError(message, fewer or "Check that the right column is x.")
    if fits.top[entry] < degree and fits.left_out[entry]:
        return AicfitError(f"Degree {degree} would merely pass through every distinct x.", fewer)
    if fits.top[entry] < degree:
        return AicfitError(f"Degree {degree} is above the maximum.", f"Give --max-degree {degree} or more.")
    return AicfitError(f"AICc is undefined on {counted(n, 'row')}.", "Add data, or give --criterion aic.")


def degree_notices(fits: Fits, entry: int) -> list[Notice]:
    rules, top, degree = fits.rules, int(fits.top[entry]), int(fits.degree[entry])
    n, distinct, left_out = int(fits.data.n[entry]), int(fits.data.distinct[entry]), bool(fits.left_out[entry])
    carried, notices = min(n - 2, distinct - 1), []
    limit = counted(n, "row") if carried == n - 2 else f"{distinct} distinct x values"
    if rules.max_degree is not None and carried < rules.max_degree:
        message = f"The maximum degree was lowered from {rules.max_degree} to {carried}: {limit} carry no more."
        notices.append(Notice("max_degree_lowered", message))
    if left_out:
        message = f"Degree {top + 1} was left out: it is exact only because it passes through every distinct x."
        notices.append(Notice("interpolating_degree", message))
    if degree == top > rules.min_degree and not fits.exact[entry, degree]:
        advice = "Try a larger --max-degree, or a curve that is not a polynomial."
        advice = f"{limit.capitalize()} cannot test a higher one." if top + left_out >= carried else advice
        notices.append(Notice("highest_degree_won", f"The highest degree tried, {top}, won. {advice}"))
    return notices
