"""Do these data still have the shape I expect?"""

from dataclasses import dataclass, field
from typing import Unpack

from aicfit.api.data import Columns, are_names, dataset_of, given_noise
from aicfit.api.keywords import CheckKeywords, Data, Path, Values
from aicfit.api.outputs import write_whole
from aicfit.api.results import Result
from aicfit.api.saved import Saved, model_of
from aicfit.api.validation import options_from
from aicfit.errors import AicfitError, Notice, require
from aicfit.models.checks import Check, outcomes
from aicfit.models.choice import resurvey
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.findings import no_findings
from aicfit.models.fitting import omitted_points, surveyed
from aicfit.models.model import Model
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import Estimated
from aicfit.models.noise.mixed import Mixed
from aicfit.options import MAX_DEGREE, Options
from aicfit.read.dataset import Dataset
from aicfit.read.roles import KEY_JOINER, Wanted
from aicfit.read.values.notation import mixed_zones
from aicfit.report.document import Report
from aicfit.report.views.checks import checks_report
from aicfit.report.views.heading import subject_of
from aicfit.wording import listed, option, quoted

_CHECKS = ("degree", "at_most", "at_least", "baseline", "min_rows", "max_dropped", "max_rmse", "min_r2")


@dataclass(frozen=True, repr=False, kw_only=True)
class CheckResult(Result):
    """True when every check passed, so that `assert aicfit.check(...)` does what it says."""

    x: str
    y: str
    by: str | None
    n: int
    dropped: int
    checks: tuple[Check, ...]
    notices: tuple[Notice, ...]
    _model: Model[Degrees] = field(compare=False)
    _sources: tuple[str, ...] = field(compare=False)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def save_junit(self, path: Path) -> None:
        from aicfit.report.junit import junit

        write_whole(path, junit(subject_of(self._model, self.by), self.checks), self._sources)

    def _report(self, level: float | None) -> Report:
        return checks_report(self._model, self.dropped, self.checks, self.notices)


def check(
    data: Data = None,
    y: Values = None,
    *,
    by: Values = None,
    baseline: Saved | None = None,
    **keywords: Unpack[CheckKeywords],
) -> CheckResult:
    """Test the data against what is expected of them.

    The data are given as to `select`. The keywords are the options of `aicfit check`, such as `at_most`, `degree`,
    `alpha`, `tolerance` and `max_rmse`. `baseline` is a result of `select`, or a saved model's path.
    """
    options = _checkable(options_from(keywords, CheckKeywords), has_baseline=baseline is not None)
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"))
    old = None if baseline is None else model_of(baseline)
    wanted = Wanted("check")
    if old:
        by = _saved_by(old, has_several_y=are_names(y) and len(y) > 1) if by is None else by
        wanted = wanted._replace(usual=(old.subject.x, old.subject.y))
        _require_comparable(
            old, noise.model, options.intercept, grouped=by is not None or (are_names(y) and len(y) > 1)
        )
    x = keywords.get("x")
    dataset = dataset_of(data, Columns([] if x is None else [x], y, noise, by), wanted, options)
    model = _fit(dataset, noise.model, old)
    return CheckResult(
        x=model.subject.x,
        y=model.subject.y,
        by=model.subject.by,
        n=int(model.comparison.n.sum()),
        dropped=int(model.subject.dropped.sum()) + dataset.census.keyless,
        checks=_checks(dataset, model, old),
        notices=(*dataset.notices, *_notices(model, old, options)),
        _model=model,
        _sources=dataset.paths + (old.subject.sources if old else ()),
    )


def _saved_by(old: Model[Degrees], has_several_y: bool) -> str | None:
    by = old.subject.by
    return (by.rpartition(KEY_JOINER)[0] or None) if by and has_several_y else by


def _checkable(options: Options, has_baseline: bool) -> Options:
    """With `degree` as the two checks that it stands for."""
    at_most, at_least = option("at_most"), option("at_least")
    asked = has_baseline or any(getattr(options, name, None) is not None for name in _CHECKS)
    require(asked, "There is nothing to check.", f"Give at least one of {listed([option(name) for name in _CHECKS])}.")
    require(options.at_least != 0, f"{option('at_least', 0)} cannot fail.", "Give 1 or more.")
    if options.degree is not None:
        is_alone = options.at_most is None and options.at_least is None
        require(is_alone, f"{option('degree')} stands for {at_least} and {at_most}.", "Give it alone.")
        options = options._replace(at_most=options.degree, at_least=options.degree or None)
    if options.at_most is not None:
        require((options.at_least or 0) <= options.at_most, f"{at_least} is above {at_most}, so no data could pass.")
    elif not has_baseline:
        needed = f"{at_most}, {option('degree')} or {option('baseline')}"
        require(options.tolerance is None, f"{option('tolerance')} needs {needed}.")
    return options._replace(textbook=True)


def _require_comparable(old: Model[Degrees], noise: Noise, intercept: bool, grouped: bool) -> None:
    saved, hint = old.comparison, "Give the options that it was saved with, or save a new baseline."
    fitted_with = saved.noise.describe() or "equal weights"
    is_fitted = isinstance(saved.noise, Estimated | Mixed)
    same_noise = (
        isinstance(noise, Equal)
        if is_fitted
        else noise.with_column(saved.noise.column).describe() == saved.noise.describe()
    )
    require(same_noise, f"The baseline has another noise model: it was fitted with {fitted_with}.", hint)
    had = "an intercept" if saved.intercept else option("intercept", False)
    require(saved.intercept == intercept, f"The baseline was fitted with {had}.", hint)
    has_curve = intercept or saved.scores.best[saved.fitted].all()
    require(has_curve, "The baseline's curve is zero, and has nothing to drift.", hint)
    require(grouped == bool(old.subject.by), f"The baseline was saved without {option('by')}.", hint)


def _fit(dataset: Dataset, noise: Noise, old: Model[Degrees] | None) -> Model[Degrees]:
    options = dataset.options
    family = Polynomials(
        options,
        reach=min(max(options.at_most or 0, options.at_least or 0) + 1, MAX_DEGREE),
        summary_degree=int(old.comparison.scores.best.max()) if old else 0,
    )
    with surveyed(dataset, family, noise, origin=old.subject.origin if old else None) as (subject, survey):
        if old and dataset.roles.dated != (old.subject.origin is not None):
            message = "x holds dates in only one of the baseline and the data."
            raise AicfitError(message, f"Check {option('x')}.", dataset.name)
        if old and {old.subject.zoned, subject.zoned} == {True, False}:
            raise mixed_zones(dataset.name)
        if old and isinstance(old.comparison.noise, Estimated | Mixed):
            survey = resurvey(survey, old.comparison.noise.of(old.subject.groups_of(subject.keys)), must_hold=True)
    findings = no_findings(len(subject.keys))._replace(omitted=omitted_points(dataset, subject))
    return Model(subject, family.compare(survey.summary, survey.noise), findings)


def _checks(dataset: Dataset, model: Model[Degrees], old: Model[Degrees] | None) -> tuple[Check, ...]:
    found = outcomes(model, old, dataset.options)
    for error in filter(None, (outcome.error() for outcome in found)):
        raise error.at(dataset.name)
    keys = model.subject.keys if model.subject.by else [None]
    checks = [outcome.of_group(group, key) for group, key in enumerate(keys) for outcome in found]
    keyless, most = dataset.census.keyless, dataset.options.max_dropped
    if keyless and most is not None:
        message = f"expected at most {most:,} rows dropped; found {keyless:,} with no group key"
        checks.append(Check("max-dropped", keyless <= most, message))
    return tuple(checks)


def _notices(model: Model[Degrees], old: Model[Degrees] | None, options: Options) -> list[Notice]:
    notices = []
    if options.at_most is not None or options.at_least is not None:
        about_degrees = model.comparison.group_notices() if model.subject.by else model.comparison.notices(0)
        notices += [it for it in about_degrees if it.code in ("max_degree_lowered", "interpolating_degree")]
    if old and (absent := sorted(set(old.subject.keys) - set(model.subject.keys))):
        names = listed([quoted(key) for key in absent])
        notices.append(Notice("absent_groups", f"The baseline has groups that the data lack: {names}."))
    return notices
