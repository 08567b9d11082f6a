"""Each check, decided for all groups at once and put into words."""

from collections.abc import Callable

import numpy as np

from aicfit.api.dataset import Dataset
from aicfit.api.degrees import why_unfit
from aicfit.errors import AicfitError, counted
from aicfit.records import Check, Model
from aicfit.stats.batches import take
from aicfit.stats.curves import quality_at
from aicfit.stats.degrees import Fits, fit_degrees
from aicfit.stats.linear import Flags, Floats

ADVICE = ". If the noise is uneven or correlated, or the gap harmless, see --weights and --tolerance"


class Judge:
    def __init__(self, fits: Fits, found: Dataset, alpha: float, tolerance: float | None) -> None:
        self.fits, self.found, self.alpha, self.tolerance = fits, found, alpha, tolerance
        self.groups = len(found.keys)
        self.degree, self.whose = fits.degree, "chosen"  # the degree that the limits on the fit apply to
        self.results: list[list[Check]] = []
        self.untestable: AicfitError | None = None  # a check that no group could be put to

    def checks(self) -> list[Check]:
        return [check for of_group in zip(*self.results, strict=True) for check in of_group]

    def at_most(self, degree: int) -> None:
        from aicfit.stats.gates import against_higher, largest_gap

        fits, test = self.fits, against_higher(self.fits, degree)
        self.degree, self.whose = np.full(self.groups, degree), "asserted"
        limit, testable = test.limit(self.alpha / self.groups), test.tests > 0
        rejected, gap = test.p < limit, np.zeros(self.groups)
        suspects = take(fits.fitted, rejected)
        gap[rejected] = largest_gap(suspects, self.degree[rejected], suspects, test.best[rejected])

        def say(at: int) -> str:
            expected, evidence = f"expected degree at most {degree}", _evidence(test.p[at], limit[at])
            if not rejected[at]:
                return f"{expected}; no higher degree up to {fits.top[at]} fits clearly better ({evidence})"
            return f"{expected}; degree {test.against[at]} fits better ({evidence}){self._gap(gap[at])}"

        self._add("at-most", ~rejected | self._tolerated(gap), say, testable, lambda at: self._why(at, degree + 1))

    def at_least(self, degree: int) -> None:
        from aicfit.stats.gates import against_higher

        test = against_higher(self.fits, degree - 1)
        limit = test.limit(self.alpha)
        rejected = test.p < limit

        def say(at: int) -> str:
            found = f"degree {test.against[at]} fits better than" if rejected[at] else "not enough evidence against"
            return (
                f"expected degree at least {degree}; {found} degree {degree - 1} ({_evidence(test.p[at], limit[at])})"
            )

        self._add("at-least", rejected, say, test.tests > 0, lambda at: self._why(at, degree))

    def baseline(self, old: Model) -> None:
        from aicfit.stats.gates import drift_test, largest_gap

        entries = old.entries_of(self.found.keys)
        self.degree, self.whose = np.where(entries < 0, -1, old.fits.degree[entries]), "baseline"
        testable = (self.degree >= 0) & (self.fits.data.n > 0)
        p, limit, gap = np.ones((3, self.groups))
        if testable.any():
            before = fit_degrees(take(old.fits.data, entries[testable]), old.fits.rules)
            after, degree = fit_degrees(take(self.fits.data, testable), self.fits.rules), self.degree[testable]
            p[testable], limit[testable] = drift_test(before, after, degree, self.alpha / self.groups)
            gap[testable] = largest_gap(before.fitted, degree, after.fitted, degree)

        def say(at: int) -> str:
            expected = f"expected the baseline's curve of degree {self.degree[at]}"
            evidence = _evidence(p[at], limit[at])
            if p[at] >= limit[at]:
                return f"{expected}; no clear drift ({evidence}), and the curves differ by up to {gap[at]:.3g}"
            return f"{expected}; it has drifted ({evidence}){self._gap(gap[at])}"

        def why(at: int) -> AicfitError:
            if self.degree[at] < 0:
                return AicfitError("The baseline has no model for this group.", "Save a baseline that includes it.")
            return AicfitError("There are no usable rows.")

        # A key that the baseline lacks is a failure of its group, even if no key is known.
        self._add("baseline", (p >= limit) | self._tolerated(gap), say, testable, why, vital=max(self.degree) >= 0)

    def limits(self, rows: int | None, dropped: int | None, rmse: float | None, r_squared: float | None) -> None:
        n, lost, degree = self.fits.data.n, self.found.dropped, self.degree
        if rows is not None:
            self._add("min-rows", n >= rows, lambda at: _limit(f"at least {counted(rows, 'row')}", n[at], rows, ",d"))
        if dropped is not None:
            expected = f"at most {counted(dropped, 'row')} dropped"
            self._add("max-dropped", lost <= dropped, lambda at: _limit(expected, lost[at], dropped, ",d"))
        testable = (degree >= 0) & (degree <= np.minimum(n - 2, self.fits.data.distinct - 1))
        testable &= degree < self.fits.rss.shape[1]
        fit = quality_at(self.fits, np.where(testable, degree, 0))

        def on_fit(name: str, expected: str, found: Floats, limit: float, holds: Flags) -> None:
            def say(at: int) -> str:
                return _limit(f"{expected} {limit:g} at the {self.whose} degree {degree[at]}", found[at], limit, ".6g")

            def why(at: int) -> AicfitError:
                if testable[at]:
                    return AicfitError("y is constant, so R² is undefined.", "Check the data.")
                return self._why(at, max(degree[at], self.fits.rules.min_degree))

            self._add(name, holds, say, testable & ~np.isnan(found), why)

        if rmse is not None:
            on_fit("max-rmse", "RMSE at most", fit.rmse, rmse, fit.rmse <= rmse)
        if r_squared is not None:
            on_fit("min-r2", "R² at least", fit.r_squared, r_squared, fit.r_squared >= r_squared)

    def _add(
        self,
        name: str,
        passed: Flags,
        say: Callable[[int], str],
        testable: Flags | None = None,
        why: Callable[[int], AicfitError] = lambda _: AicfitError(""),
        vital: bool = True,
    ) -> None:
        """A group that is not testable fails. If none is, a vital check makes the whole call an error."""
        testable = np.ones(self.groups, bool) if testable is None else testable
        if vital and not testable.any() and not self.untestable:
            self.untestable = AicfitError(f"--{name} cannot be tested. {why(0).message}", why(0).hint)
        keys = self.found.keys if self.found.by else [None]
        outcomes = enumerate(zip(keys, (passed & testable).tolist(), testable.tolist(), strict=True))
        self.results.append(
            [
                Check(name, ok, say(at) if able else f"cannot be tested. {why(at)}", key)
                for at, (key, ok, able) in outcomes
            ]
        )

    def _why(self, entry: int, degree: int) -> AicfitError:
        return why_unfit(self.fits, entry, degree, self.found.dropped[entry])

    def _tolerated(self, gap: Floats) -> Flags:
        return gap <= (-1 if self.tolerance is None else self.tolerance)

    def _gap(self, gap: float) -> str:
        differ = f", and the curves differ by up to {gap:.3g}"
        if self.tolerance is None:
            return differ + ADVICE
        if gap <= self.tolerance:
            return f"{differ}, within the tolerance of {self.tolerance:g}"
        return f"{differ}, beyond the tolerance of {self.tolerance:g}{ADVICE}"


def _evidence(p: float, limit: float) -> str:
    return f"p {'< 1e-300' if p < 1e-300 else f'= {p:.2g}'}, limit {limit:.2g}"


def _limit(expected: str, found: float, limit: float, style: str) -> str:
    margin = f" ({abs(found - limit):{style.replace('6', '3')}} {'over' if found > limit else 'under'})"
    return f"expected {expected}; found {found:{style}}{margin if found != limit else ''}"
