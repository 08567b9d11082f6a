"""Do these data still have the shape I expect?"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Unpack, cast

from aicfit.api.data import Columns, GivenNoise, are_names, dataset_of, given_noise, is_x_plain, one_x
from aicfit.api.keywords import CheckKeywords, Data, Path, Values
from aicfit.api.outputs import saved_figure, write_whole
from aicfit.api.results import Additions, Result
from aicfit.api.saved import Saved, curve_of
from aicfit.api.validation import options_from
from aicfit.errors import Notice, require
from aicfit.models.comparison import CurveComparison
from aicfit.models.families.polynomials import Degrees
from aicfit.models.gate.outcome import Check
from aicfit.models.gate.verdicts import Verdicts, verdicts_on
from aicfit.models.model import Model
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.weighted import WeightColumn, WeightRule
from aicfit.options import Options
from aicfit.read.dataset import Dataset
from aicfit.read.roles import KEY_JOINER, Wanted
from aicfit.report.document import Report
from aicfit.report.views.checks import checks_of, checks_report
from aicfit.report.views.heading import subject_words
from aicfit.wording import listed, option, quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AS_SAVED = "Give the options that it was saved with, or save a new baseline."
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
    _verdicts: Verdicts = field(compare=False)
    _sources: tuple[str, ...] = field(compare=False)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def save_junit(self, path: Path) -> None:
        from aicfit.report.junit import junit

        write_whole(path, junit(subject_words(self._verdicts.model, self.by), self.checks), self._sources)

    def plot(self, path: Path | None = None) -> "Figure":
        """The rows that failed, against the expected curve; also written as PNG, SVG or PDF if a path is given."""
        from aicfit.report.plots.checks import checks_figure

        return saved_figure(checks_figure(self._verdicts, self.checks), path, self._sources)

    def _report(self, additions: Additions) -> Report:
        return checks_report(self._verdicts.model, self.dropped, self.checks, self.notices)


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
    old = None if baseline is None else _polynomials(curve_of(baseline))
    noise = _noise(keywords, old)
    dataset = _dataset(data, Columns(one_x(keywords), y, noise, by), options, old)
    verdicts = verdicts_on(dataset, noise.model, old)
    for error in filter(None, (outcome.error() for outcome in verdicts.outcomes)):
        raise error.at(dataset.name)
    subject = verdicts.model.subject
    return CheckResult(
        x=subject.x,
        y=subject.y,
        by=subject.by,
        n=int(verdicts.model.comparison.n.sum()),
        dropped=int(subject.dropped.sum()) + dataset.census.keyless,
        checks=checks_of(verdicts, old, options, keyless=dataset.census.keyless),
        notices=(*dataset.notices, *_notices(verdicts, options)),
        _verdicts=verdicts,
        _sources=dataset.paths + (old.subject.sources if old else ()),
    )


def _noise(keywords: CheckKeywords, old: Model[Degrees] | None) -> GivenNoise:
    plain_x = is_x_plain(keywords) and not (old and old.subject.scales.x)
    return given_noise(keywords.get("sigma"), keywords.get("weights"), plain_x)


def _dataset(data: Data, columns: Columns, options: Options, old: Model[Degrees] | None) -> Dataset:
    """What is not given is as the baseline had it."""
    if not old:
        return dataset_of(data, columns, Wanted("check"), options)
    subject = old.subject
    y = list(subject.several_y) or None if columns.y is None else columns.y
    by = _grouped_alike(old, columns.by, has_several_y=are_names(y) and len(y) > 1)
    _require_comparable(old.comparison, columns.noise.model, options.intercept)
    wanted = Wanted("check", usual=(subject.x, subject.y), usual_scales=subject.scales)
    options = options._replace(by_file=options.by_file or subject.by_file)
    return dataset_of(data, columns._replace(y=y, by=by), wanted, options)


def _polynomials(model: Model[CurveComparison]) -> Model[Degrees]:
    hint = "Save it with select, which can fit on other scales too."
    require(isinstance(model.comparison, Degrees), "A model from curves cannot be a baseline.", hint)
    return cast(Model[Degrees], model)


def _grouped_alike(old: Model[Degrees], by: Values, has_several_y: bool) -> Values:
    """By default, the column that the baseline was grouped by."""
    several = listed([quoted(name) for name in old.subject.several_y])
    require(has_several_y or not several, f"The baseline was saved with {several} as y.", f"Leave out {option('y')}.")
    parts = (old.subject.by or "").split(KEY_JOINER)
    saved = KEY_JOINER.join(parts[old.subject.by_file : len(parts) - has_several_y])
    require(by is None or saved, f"The baseline was saved without {option('by')}.", _AS_SAVED)
    require(old.subject.by or not has_several_y, "The baseline was saved with one y.", _AS_SAVED)
    return (saved or None) if by is None else by


def _checkable(options: Options, has_baseline: bool) -> Options:
    """With `degree` as the two checks that it stands for."""
    at_most, at_least = option("at_most"), option("at_least")
    if not has_baseline:
        _require_a_check(options)
    require(options.at_least != 0, f"{option('at_least', 0)} cannot fail.", "Give 1 or more.")
    waiver = option("allow_missing_groups", True)
    require(has_baseline or not options.allow_missing_groups, f"{waiver} needs {option('baseline')}.")
    if options.degree is not None:
        is_alone = options.at_most is None and options.at_least is None
        require(is_alone, f"{option('degree')} stands for {at_least} and {at_most}.", "Give it alone.")
        options = options._replace(at_most=options.degree, at_least=options.degree or None)
    if options.at_most is not None:
        require((options.at_least or 0) <= options.at_most, f"{at_least} is above {at_most}, so no data could pass.")
    elif not has_baseline:
        needed = f"{at_most}, {option('degree')} or {option('baseline')}"
        require(options.tolerance is None, f"{option('tolerance')} needs {needed}.")
    return options


def _require_a_check(options: Options) -> None:
    is_asked = any(getattr(options, name, None) is not None for name in _CHECKS)
    require(is_asked, "There is nothing to check.", f"Give at least one of {listed(list(map(option, _CHECKS)))}.")


def _require_comparable(saved: Degrees, noise: Noise, intercept: bool) -> None:
    was_given = saved.noise if saved.noise.is_gaussian and not saved.noise.is_shaped else Equal()
    is_rule = isinstance(was_given, WeightRule) and isinstance(noise, WeightColumn)  # compared once it is read
    same_noise = is_rule or noise.with_column(was_given.column).describe() == was_given.describe()
    fitted_with = saved.noise.describe() or "equal weights"
    require(same_noise, f"The baseline has another noise model: it was fitted with {fitted_with}.", _AS_SAVED)
    had = "an intercept" if saved.intercept else option("intercept", False)
    require(saved.intercept == intercept, f"The baseline was fitted with {had}.", _AS_SAVED)
    has_curve = intercept or saved.scores.best[saved.fitted].all()
    require(has_curve, "The baseline's curve is zero, and has nothing to drift.", _AS_SAVED)


def _notices(verdicts: Verdicts, options: Options) -> list[Notice]:
    model, notices = verdicts.model, []
    if options.at_most is not None or options.at_least is not None:
        about_degrees = model.comparison.group_notices() if model.subject.by else model.comparison.notices(0)
        notices += [it for it in about_degrees if it.code in ("max_degree_lowered", "interpolating_degree")]
    if verdicts.absent and options.allow_missing_groups:
        names = listed([quoted(key) for key in verdicts.absent])
        notices.append(Notice("absent_groups", f"The baseline has groups that the data lack: {names}."))
    return notices
