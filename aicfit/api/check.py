"""Do these data still have the shape I expect?"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from aicfit.api.dataset import Data, Path, Values, in_days, request_for, summarise
from aicfit.api.degrees import degree_notices, group_notices, require_degree, rules_of, scoring_of
from aicfit.api.questions import Saved, model_of
from aicfit.api.results import Shown
from aicfit.api.verdicts import Judge
from aicfit.data.outputs import write_whole
from aicfit.errors import AicfitError, Notice, listed, quoted
from aicfit.options import MAX_DEGREE, Criterion, Progress, Reading, require
from aicfit.records import Check, Gate, Model, Noise
from aicfit.stats.degrees import fit_degrees

if TYPE_CHECKING:
    from aicfit.report.document import Report


@dataclass(frozen=True, repr=False)
class CheckResult(Gate, Shown):
    """True when every check passed, so that `assert aicfit.check(...)` does what it says."""

    sources: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.passed

    def report(self) -> "Report":
        from aicfit.report.checks import gate_report

        return gate_report(self)

    def save_junit(self, path: Path) -> None:
        from aicfit.report.checks import junit

        write_whole(path, junit(self), self.sources)


def check(
    data: Data = None,
    y: Values = None,
    *,
    x: Values = None,
    by: Values = None,
    degree: int | None = None,
    at_most: int | None = None,
    at_least: int | None = None,
    baseline: Saved | None = None,
    alpha: float = 0.005,
    tolerance: float | None = None,
    min_rows: int | None = None,
    max_dropped: int | None = None,
    max_rmse: float | None = None,
    min_r2: float | None = None,
    min_degree: int = 1,
    max_degree: int | None = None,
    criterion: Criterion = "auto",
    count_variance: bool = True,
    sigma: Values = None,
    weights: Values = None,
    x_range: tuple[Any, Any] | None = None,
    intercept: bool = True,
    scheduler: Any = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> CheckResult:
    """Test the data against what is expected of them. The arguments are those of `select` and of `aicfit check`."""
    for option, value in (("--degree", degree), ("--at-most", at_most), ("--at-least", at_least)):
        require_degree(option, value)
    require(at_least != 0, "--at-least 0 cannot fail.", "Give 1 or more.")
    if degree is not None:
        require(at_most is None and at_least is None, "--degree stands for --at-least and --at-most.", "Give it alone.")
        at_most, at_least = degree, degree or None
    limits = {"--min-rows": min_rows, "--max-dropped": max_dropped, "--max-rmse": max_rmse, "--min-r2": min_r2}
    _require_sense(at_most, at_least, baseline is not None, alpha, tolerance, limits)
    old = None if baseline is None else model_of(baseline)
    by = old.by if old and by is None else by
    request = request_for("check", data, [] if x is None else [x], y, sigma, weights, by, reading)
    if old:
        _require_comparable(old, request.noise, intercept, by is not None)
        request = request._replace(wanted=request.wanted._replace(usual=(old.x, old.y)))
    rules = rules_of(min_degree, max_degree, intercept, scoring_of(criterion, request.noise.known, count_variance))
    rules = rules._replace(reach=min(max(at_most or 0, at_least or 0) + 1, MAX_DEGREE))
    highest = max(rules.highest_degree, int(old.fits.degree.max()) if old else 0)
    found = summarise(request, highest, x_range, intercept, False, scheduler, progress)
    if old and found.dated != (old.origin is not None):
        raise AicfitError("x holds dates in only one of the baseline and the data.", "Check -x.", request.place)
    judge = Judge(fit_degrees(in_days(found, old.origin if old else None)[0], rules), found, alpha, tolerance)
    # The limits on the fit apply to the asserted degree, else to the baseline's, else to the chosen one.
    if at_least is not None:
        judge.at_least(at_least)
    if old:
        judge.baseline(old)
    if at_most is not None:
        judge.at_most(at_most)
    judge.limits(min_rows, max_dropped, max_rmse, min_r2)
    if untestable := judge.untestable:
        raise AicfitError(untestable.message, untestable.hint, request.place)
    checks = judge.checks()
    if at_most is not None or at_least is not None:
        about_degrees = group_notices(judge.fits) if found.by else degree_notices(judge.fits, 0)
        found.notices.extend(it for it in about_degrees if it.code in ("max_degree_lowered", "interpolating_degree"))
    if found.keyless and max_dropped is not None:
        message = f"expected at most {max_dropped:,} rows dropped; found {found.keyless:,} with no group key"
        checks.append(Check("max-dropped", found.keyless <= max_dropped, message))
    if old and (absent := sorted(set(old.keys) - set(found.keys))):
        names = listed([quoted(key) for key in absent])
        found.notices.append(Notice("absent_groups", f"The baseline has groups that the data lack: {names}."))
    n, dropped = int(found.summary.n.sum()), int(found.dropped.sum()) + found.keyless
    sources = request.paths + (old.sources if old else ())
    return CheckResult(found.x[0], found.y, n, dropped, found.by, tuple(checks), tuple(found.notices), sources)


def _require_sense(
    at_most: int | None,
    at_least: int | None,
    baseline: bool,
    alpha: float,
    tolerance: float | None,
    limits: dict[str, float | None],
) -> None:
    asked = baseline or any(value is not None for value in (at_most, at_least, *limits.values()))
    hint = f"Give at least one of {listed(['--degree', '--at-most', '--at-least', '--baseline', *limits])}."
    require(asked, "There is nothing to check.", hint)
    require(at_most is None or (at_least or 0) <= at_most, "--at-least is above --at-most, so no data could pass.")
    require(0 < alpha < 1, "--alpha must lie between 0 and 1.")
    require(
        tolerance is None or baseline or at_most is not None, "--tolerance needs --at-most, --degree or --baseline."
    )
    for option, value in {**limits, "--tolerance": tolerance}.items():
        require(value is None or 0 <= value < math.inf, f"{option} must be a number that is not negative.")
    require((limits["--min-r2"] or 0) <= 1, "--min-r2 cannot be above 1.", "For 99% give 0.99.")


def _require_comparable(old: Model, noise: Noise, intercept: bool, grouped: bool) -> None:
    hint = "Give the options that it was saved with, or save a new baseline."
    if (old.noise.kind, old.noise.sigma) != (noise.kind, noise.sigma):
        raise AicfitError(f"The baseline has another noise model: it was fitted with {old.noise.option}.", hint)
    had = "with an intercept" if old.fits.rules.intercept else "with --no-intercept"
    require(old.fits.rules.intercept == intercept, f"The baseline was fitted {had}.", hint)
    require(intercept or bool(old.fits.degree.all()), "The baseline's curve is zero, and has nothing to drift.", hint)
    require(grouped == bool(old.by), "The baseline was saved without --by.", hint)
