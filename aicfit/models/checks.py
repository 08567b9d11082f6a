"""The checks of `check`. Each is a pure function that decides for all groups at once, and puts that into words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import NO_DEGREE
from aicfit.models.hypotheses import against_higher, drift_test, largest_gap
from aicfit.models.model import NO_GROUP, Model
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.options import Options
from aicfit.wording import counted, option


class Check(NamedTuple):
    name: str
    passed: bool
    message: str
    group: str | None = None

    @property
    def title(self) -> str:
        return self.name if self.group is None else f"{self.name} ({self.group})"


class Outcome(NamedTuple):
    """One check's result in every group."""

    name: str
    holds: Flags
    say: Callable[[int], str]
    testable: Flags | None = None  # a group that is not fails
    why_not: Callable[[int], AicfitError] | None = None
    is_vital: bool = True  # whether it is an error, and no mere failure, if no group is testable

    def of_group(self, group: int, key: str | None) -> Check:
        if self.why_not and self.testable is not None and not self.testable[group]:
            return Check(self.name, False, f"cannot be tested. {self.why_not(group)}", key)
        return Check(self.name, bool(self.holds[group]), self.say(group), key)

    def error(self) -> AicfitError | None:
        if not (self.is_vital and self.why_not) or self.testable is None or self.testable.any():
            return None
        why = self.why_not(0)
        return AicfitError(f"{option(self.name.replace('-', '_'))} cannot be tested. {why.message}", why.hint)


class Limited(NamedTuple):
    """The degree in each group that the limits on the fit apply to."""

    degree: Integers
    whose: str


def outcomes(model: Model[Degrees], baseline: Model[Degrees] | None, options: Options) -> list[Outcome]:
    limited = _limited(model, baseline, options.at_most)
    asked = (
        options.at_least is not None and at_least(model, options.at_least, options),
        baseline is not None and same_curve(model, baseline, options),
        options.at_most is not None and at_most(model, options.at_most, options),
        options.min_rows is not None and min_rows(model, options.min_rows),
        options.max_dropped is not None and max_dropped(model, options.max_dropped),
        options.max_rmse is not None and max_rmse(model, limited, options.max_rmse),
        options.min_r2 is not None and min_r2(model, limited, options.min_r2),
    )
    return [outcome for outcome in asked if outcome]


def at_most(model: Model[Degrees], degree: int, options: Options) -> Outcome:
    fits = model.comparison
    test = against_higher(fits, degree)
    limit = test.limit(options.alpha / len(fits.n))
    rejected = test.p < limit
    gap = np.zeros(len(fits.n))
    if rejected.any():
        asserted = fits.fit(np.full(len(fits.n), degree))
        gap[rejected] = largest_gap(asserted, fits.fit(test.best), np.flatnonzero(rejected))

    def say(group: int) -> str:
        expected = f"expected degree at most {degree}"
        evidence = _evidence(test.p[group], limit[group])
        if not rejected[group]:
            return f"{expected}; no higher degree up to {fits.range.top[group]} fits clearly better ({evidence})"
        return f"{expected}; degree {test.against[group]} fits better ({evidence}){_gap(gap[group], options.tolerance)}"

    holds = ~rejected | _tolerated(gap, options.tolerance)
    return Outcome("at-most", holds, say, test.tests > 0, lambda group: _why_not(model, group, degree + 1))


def at_least(model: Model[Degrees], degree: int, options: Options) -> Outcome:
    test = against_higher(model.comparison, degree - 1)
    limit = test.limit(options.alpha)
    rejected = test.p < limit

    def say(group: int) -> str:
        found = f"degree {test.against[group]} fits better than" if rejected[group] else "not enough evidence against"
        return (
            f"expected degree at least {degree}; {found} degree {degree - 1} ({_evidence(test.p[group], limit[group])})"
        )

    return Outcome("at-least", rejected, say, test.tests > 0, lambda group: _why_not(model, group, degree))


def same_curve(model: Model[Degrees], baseline: Model[Degrees], options: Options) -> Outcome:
    degree = _saved_degrees(model, baseline)
    testable = (degree != NO_DEGREE) & (model.comparison.n > 0)
    p, limit, gap = np.ones((3, len(degree)))
    if testable.any():
        old = baseline.comparison.only(baseline.subject.groups_of(model.subject.keys)[testable])
        new = model.comparison.only(testable)
        p[testable], limit[testable] = drift_test(old, new, options.alpha / len(degree))
        gap[testable] = largest_gap(old.best, new.fit(degree[testable]), np.arange(len(new.n)))

    def say(group: int) -> str:
        expected = f"expected the baseline's curve of degree {degree[group]}"
        evidence = _evidence(p[group], limit[group])
        if p[group] >= limit[group]:
            return f"{expected}; no clear drift ({evidence}), and the curves differ by up to {gap[group]:.3g}"
        return f"{expected}; it has drifted ({evidence}){_gap(gap[group], options.tolerance)}"

    def why(group: int) -> AicfitError:
        if degree[group] == NO_DEGREE:
            return AicfitError("The baseline has no model for this group.", "Save a baseline that includes it.")
        return AicfitError("There are no usable rows.")

    # A key that the baseline lacks is a failure of its group, even if no key is known.
    holds = (p >= limit) | _tolerated(gap, options.tolerance)
    return Outcome("baseline", holds, say, testable, why, is_vital=bool((degree != NO_DEGREE).any()))


def min_rows(model: Model[Degrees], rows: int) -> Outcome:
    n = model.comparison.n
    return Outcome("min-rows", n >= rows, lambda group: _count(f"at least {counted(rows, 'row')}", n[group], rows))


def max_dropped(model: Model[Degrees], rows: int) -> Outcome:
    dropped = model.subject.dropped
    expected = f"at most {counted(rows, 'row')} dropped"
    return Outcome("max-dropped", dropped <= rows, lambda group: _count(expected, dropped[group], rows))


def max_rmse(model: Model[Degrees], limited: Limited, limit: float) -> Outcome:
    rmse = model.comparison.fit(_within_summary(model, limited)).rmse
    return _limit_on_fit(model, limited, "max-rmse", "RMSE at most", found=rmse, limit=limit, holds=rmse <= limit)


def min_r2(model: Model[Degrees], limited: Limited, limit: float) -> Outcome:
    r_squared = model.comparison.fit(_within_summary(model, limited)).r_squared
    return _limit_on_fit(
        model, limited, "min-r2", "R² at least", found=r_squared, limit=limit, holds=r_squared >= limit
    )


def _limited(model: Model[Degrees], baseline: Model[Degrees] | None, at_most: int | None) -> Limited:
    fits = model.comparison
    if at_most is not None:
        return Limited(np.full(len(fits.n), at_most), "asserted")
    if baseline:
        return Limited(_saved_degrees(model, baseline), "baseline")
    return Limited(np.where(fits.fitted, fits.scores.best, NO_DEGREE), "chosen")


def _saved_degrees(model: Model[Degrees], baseline: Model[Degrees]) -> Integers:
    groups, old = baseline.subject.groups_of(model.subject.keys), baseline.comparison
    return np.where((groups != NO_GROUP) & old.fitted[groups], old.scores.best[groups], NO_DEGREE)


def _within_summary(model: Model[Degrees], limited: Limited) -> Integers:
    return np.clip(limited.degree, 0, model.comparison.rss.shape[1] - 1)


def _limit_on_fit(
    model: Model[Degrees], limited: Limited, name: str, expected: str, *, found: Floats, limit: float, holds: Flags
) -> Outcome:
    degree = limited.degree
    can_fit = (degree == _within_summary(model, limited)) & (degree <= model.comparison.range.carried)

    def say(group: int) -> str:
        margin = _margin(found[group], limit, ".3g")
        where = f"at the {limited.whose} degree {degree[group]}"
        return f"expected {expected} {limit:g} {where}; found {found[group]:.6g}{margin}"

    def why(group: int) -> AicfitError:
        if can_fit[group]:
            return AicfitError("y is constant, so R² is undefined.", "Check the data.")
        return _why_not(model, group, max(degree[group], model.comparison.family.options.min_degree))

    return Outcome(name, holds, say, can_fit & ~np.isnan(found), why)


def _why_not(model: Model[Degrees], group: int, degree: int) -> AicfitError:
    return model.comparison.why_not(group, degree, model.subject.dropped[group])


def _tolerated(gap: Floats, tolerance: float | None) -> Flags:
    return np.zeros(gap.shape, bool) if tolerance is None else gap <= tolerance


def _gap(gap: float, tolerance: float | None) -> str:
    differ = f", and the curves differ by up to {gap:.3g}"
    advice = (
        f"If the noise is uneven or correlated, or the gap harmless, see {option('weights')} and {option('tolerance')}"
    )
    if tolerance is None:
        return f"{differ}. {advice}"
    if gap <= tolerance:
        return f"{differ}, within the tolerance of {tolerance:g}"
    return f"{differ}, beyond the tolerance of {tolerance:g}. {advice}"


def _evidence(p: float, limit: float) -> str:
    return f"p {'< 1e-300' if p < 1e-300 else f'= {p:.2g}'}, limit {limit:.2g}"


def _count(expected: str, found: int, limit: int) -> str:
    return f"expected {expected}; found {found:,}{_margin(found, limit, ',d')}"


def _margin(found: float, limit: float, style: str) -> str:
    return "" if found == limit else f" ({abs(found - limit):{style}} {'over' if found > limit else 'under'})"
