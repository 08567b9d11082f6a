"""The rules for degrees as `select` and `check` take them, and what there is to say about the outcome."""

from aicfit.errors import AicfitError, Notice, counted
from aicfit.options import MAX_DEGREE, Criterion, require_choice
from aicfit.stats.criteria import Scoring
from aicfit.stats.degrees import Fits, Rules


def scoring_of(criterion: Criterion, known_noise: bool, count_variance: bool) -> Scoring:
    require_choice("--criterion", criterion, Criterion)
    return Scoring(criterion, known_noise, bool(count_variance))


def require_degree(option: str, degree: int | None) -> None:
    if degree is not None and degree not in range(MAX_DEGREE + 1):
        raise AicfitError(f"{option} must be from 0 to the limit of {MAX_DEGREE}, not {degree}.")


def rules_of(min_degree: int, max_degree: int | None, intercept: bool, scoring: Scoring) -> Rules:
    require_degree("--min-degree", min_degree)
    require_degree("--max-degree", max_degree)
    if max_degree is not None and max_degree < min_degree:
        raise AicfitError(f"--max-degree {max_degree} is below the lowest degree, {min_degree}.", "Raise it.")
    return Rules(int(min_degree), None if max_degree is None else int(max_degree), bool(intercept), scoring)


def why_unfit(fits: Fits, entry: int, degree: int, dropped: int) -> AicfitError:
    """Why the data cannot carry this degree."""
    n, distinct = int(fits.data.n[entry]), int(fits.data.distinct[entry])
    fewer = "Add data, or ask for a lower degree." if degree > 1 else ""
    if n < degree + 2:
        after = f" after dropping {dropped:,} with missing values" if dropped else ""
        return AicfitError(
            f"Degree {degree} needs {degree + 2} rows, and there are {n:,}{after}.", fewer or "Add data."
        )
    if fits.rules.max_degree is not None and fits.rules.max_degree < degree <= MAX_DEGREE:
        return AicfitError(f"Degree {degree} is above the maximum.", f"Give --max-degree {degree} or more.")
    if distinct <= degree:
        message = f"x has {counted(distinct, 'distinct value')}, and degree {degree} needs {degree + 1}."
        return AicfitError(message, fewer or "Check that the right column is x.")
    if fits.top[entry] < degree:
        reason = "would merely pass through every distinct x" if fits.left_out[entry] else "is above the limit"
        return AicfitError(f"Degree {degree} {reason}.", fewer)
    return undefined_aicc(n)


def undefined_aicc(n: int) -> AicfitError:
    return AicfitError(f"AICc is undefined on {counted(n, 'row')}.", "Add data, or give --criterion aic.")


def group_notices(fits: Fits) -> list[Notice]:
    """The notices of all the groups, as counts."""
    fitted = fits.degree >= 0
    topped = (fits.degree == fits.top) & (fits.top > fits.rules.min_degree) & (fits.rss_at(fits.degree) > 0)
    lowered = fitted & (fits.top + fits.left_out < (fits.rules.max_degree or 0))
    found = (
        ("unfitted_groups", ~fitted, "{} could not be fitted."),
        ("max_degree_lowered", lowered, "The maximum degree was lowered in {} with too few rows or distinct x."),
        ("interpolating_degree", fits.left_out, "In {}, a degree that passes through every distinct x was left out."),
        ("highest_degree_won", topped, "The highest degree tried won in {}."),
    )
    return [Notice(code, text.format(counted(int(some.sum()), "group"))) for code, some, text in found if some.any()]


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
