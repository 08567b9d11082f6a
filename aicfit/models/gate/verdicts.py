"""From a dataset to the outcome of every check that is asked for: for the groups, and for each file's part of them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError, require
from aicfit.models.choice import Survey, choose
from aicfit.models.describing import omitted_points
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.findings import NO_DEGREE, Point, no_findings, points_by_group
from aicfit.models.fitting import plotted, surveyed
from aicfit.models.gate import limits
from aicfit.models.gate.baseline import Baseline
from aicfit.models.gate.bends import WhyNot, at_least, at_most
from aicfit.models.gate.evidence import Evidence, evidence_of
from aicfit.models.gate.files import Parts, parts_of, with_correlation_of_parts, with_noise_of_parts
from aicfit.models.gate.inspection import Inspection, inspect
from aicfit.models.gate.outcome import Outcome
from aicfit.models.gate.plausible import Question
from aicfit.models.model import NO_GROUP, Model, Subject
from aicfit.models.noise import Noise
from aicfit.models.noise.weighted import WeightRule
from aicfit.models.outliers import Outliers
from aicfit.numerics.arrays import Integers
from aicfit.options import MAX_DEGREE, Options
from aicfit.read.dataset import Dataset
from aicfit.read.roles import KEY_JOINER
from aicfit.read.values.notation import mixed_zones, other_unit
from aicfit.wording import option


class Verdicts(NamedTuple):
    model: Model[Degrees]  # under the noise that is given. Its outliers are the wild rows
    absent: list[str]  # the baseline's groups that the data lack
    parts: Parts | None
    outcomes: Sequence[Outcome] = ()
    outcomes_of_parts: Sequence[Outcome] = ()
    steps: Mapping[int, tuple[Point, ...]] = {}  # by group


class _Expected(NamedTuple):
    options: Options
    old: Degrees | None
    saved_groups: Integers  # the baseline's group for each of these
    alpha: float  # for each group, or part of one

    def of(self, groups: Integers) -> "_Expected":
        return self._replace(saved_groups=self.saved_groups[groups])

    def baseline(self, evidence: Evidence) -> Baseline:
        assert self.old
        return Baseline(evidence, self.old, self.saved_groups, self.alpha)

    @property
    def saved_degree(self) -> Integers:
        old, groups = self.old, self.saved_groups
        if old is None:
            return np.full(len(groups), NO_DEGREE)
        return np.where((groups != NO_GROUP) & old.fitted[groups], old.scores.best[groups], NO_DEGREE)

    @property
    def degree(self) -> Integers:
        return np.maximum(self.saved_degree, max(self.options.at_most or 0, self.options.at_least or 0))


def verdicts_on(dataset: Dataset, noise: Noise, baseline: Model[Degrees] | None) -> Verdicts:
    options = dataset.options
    old, origin = (baseline.comparison, baseline.subject.origin) if baseline else (None, None)
    family = _family(options, old)
    with surveyed(dataset, family, noise, origin) as (subject, survey):
        family = family.on_scales(subject.scales)
        parts = parts_of(dataset, survey, family) if old or options.at_most is not None else None
        alpha = options.alpha / (len(subject.keys) + (len(parts.groups) if parts else 0))
        expected = _Expected(options, old, _saved_groups(dataset, subject, baseline), alpha)
        _require_same_rule(survey.noise, old)
        findings = no_findings(len(subject.keys))._replace(omitted=omitted_points(dataset, subject))
        sample = plotted(survey.rows.sample) if options.keep_sample else None
        model = Model(subject, family.compare(survey.summary, survey.noise), findings, sample)
        verdicts = _tested(Verdicts(model, _absent(baseline, expected.saved_groups), parts), survey, expected, dataset)
        limited = _limits(model, expected, lambda: choose(family, survey, dataset.roles.dated).comparison)
    return verdicts._replace(outcomes=[*verdicts.outcomes, *limited])


def _require_same_rule(noise: Noise, old: Degrees | None) -> None:
    if old and (isinstance(noise, WeightRule) or isinstance(old.noise, WeightRule)):
        message = f"The baseline has another noise model: it was fitted with {old.noise.describe()}."
        require(getattr(noise, "rule", None) == getattr(old.noise, "rule", None), message, "Give those.")


def _family(options: Options, old: Degrees | None) -> Polynomials:
    reach = min(max(options.at_most or 0, options.at_least or 0) + 1, MAX_DEGREE)
    return Polynomials(options, reach=reach, summary_degree=int(old.kept_degrees.max()) if old else 0)


@np.errstate(divide="ignore", invalid="ignore")  # a group that cannot be tested still goes through the arithmetic
def _tested(verdicts: Verdicts, survey: Survey, expected: _Expected, dataset: Dataset) -> Verdicts:
    """With the outcomes of the hypothesis tests."""
    model, parts, options = verdicts.model, verdicts.parts, expected.options
    if (expected.old, options.at_most, options.at_least) == (None, None, None):
        return verdicts

    def why_not(group: int, degree: int) -> AicfitError:
        return model.comparison.why_not(group, degree, model.subject.dropped[group])

    evidence = _evidence(survey, model.comparison.family, expected, dataset)
    if parts:
        own = _evidence(parts.survey, model.comparison.family, expected.of(parts.groups), dataset)
        verdicts = verdicts._replace(outcomes_of_parts=_tests_of_shape(own, expected.of(parts.groups), why_not)[0])
        evidence = with_correlation_of_parts(evidence, own, parts)
    least = [] if options.at_least is None else [at_least(evidence, options.at_least, options.alpha, why_not)]
    outcomes, steps = _tests_of_shape(evidence, expected, why_not)
    if parts and expected.old:
        outcomes[1] = with_noise_of_parts(outcomes[1], verdicts.outcomes_of_parts[1], parts)
    if not outcomes:
        return verdicts._replace(outcomes=least)
    model = model.with_outliers(_points(evidence.wild, dataset))
    return verdicts._replace(model=model, outcomes=least + outcomes, steps=_points(steps, dataset))


def _evidence(survey: Survey, family: Polynomials, expected: _Expected, dataset: Dataset) -> Evidence:
    asked = expected.options.noise
    if asked == "auto" and expected.old and not expected.old.noise.is_gaussian:
        asked = "robust"
    question = Question(survey.noise, asked, expected.degree, expected.alpha, dataset.roles.dated)
    plain = Inspection([(np.arange(survey.rows.count), survey.noise)], None, None)
    found = plain if expected.options.textbook else inspect(survey.watched, question)
    evidence = evidence_of(survey, family, found)
    if asked == "robust":
        return evidence._replace(wild=None)
    if not (found.wild and expected.old) or expected.options.at_most is not None:
        return evidence
    # Where the baseline's own scatter is nearer to that with the wild rows than without, it had their like.
    without, with_them = (expected.baseline(it).misfit_ratio for it in (evidence, evidence_of(survey, family, plain)))
    is_new = ~(without + with_them <= 2)[found.wild.rows.groups]
    return evidence if is_new.all() else evidence_of(survey, family, found._replace(wild=found.wild.among(is_new)))


def _tests_of_shape(evidence: Evidence, expected: _Expected, why_not: WhyNot) -> tuple[list[Outcome], Outliers | None]:
    """And the steps that count: one that the baseline may have had too does not."""
    options, outcomes, steps = expected.options, [], evidence.steps
    if expected.old:
        baseline = expected.baseline(evidence)
        outcomes += [baseline.same_curve(options.tolerance), baseline.same_noise()]
        if steps and options.at_most is None:
            steps = steps.among(baseline.fits_worse[steps.rows.groups])
    if options.at_most is not None:
        outcomes.append(at_most(evidence, options.at_most, expected.alpha, options.tolerance, why_not))
    return outcomes, steps


def _limits(model: Model[Degrees], expected: _Expected, default_choice: Callable[[], Degrees]) -> list[Outcome]:
    options, outcomes = expected.options, []
    if options.min_rows is not None:
        outcomes.append(limits.min_rows(model, options.min_rows))
    if options.max_dropped is not None:
        outcomes.append(limits.max_dropped(model, options.max_dropped))
    if options.max_rmse is None and options.min_r2 is None:
        return outcomes
    limited = _limited(expected, default_choice)
    if options.max_rmse is not None:
        outcomes.append(limits.max_rmse(model, limited, options.max_rmse))
    if options.min_r2 is not None:
        outcomes.append(limits.min_r2(model, limited, options.min_r2))
    return outcomes


def _limited(expected: _Expected, default_choice: Callable[[], Degrees]) -> limits.Limited:
    if expected.options.at_most is not None:
        return limits.Limited(np.full(len(expected.saved_groups), expected.options.at_most), "asserted")
    if expected.old:
        return limits.Limited(expected.saved_degree, "baseline")
    chosen = default_choice()
    return limits.Limited(np.where(chosen.fitted, chosen.scores.best, NO_DEGREE), "chosen")


def _points(found: Outliers | None, dataset: Dataset) -> dict[int, tuple[Point, ...]]:
    return points_by_group(found.rows, dataset, found.sigmas, dataset.roles.scales) if found else {}


def _saved_groups(dataset: Dataset, subject: Subject, baseline: Model[Degrees] | None) -> Integers:
    """Where only the new data are split by file, each file meets the same baseline."""
    if baseline is None:
        return np.full(len(subject.keys), NO_GROUP)
    old, keys = baseline.subject, subject.keys
    if dataset.roles.dated != (old.origin is not None):
        message = "x holds dates in only one of the baseline and the data."
        raise AicfitError(message, f"Check {option('x')}.", dataset.name)
    if {old.zoned, subject.zoned} == {True, False}:
        raise mixed_zones(dataset.name)
    for axis, unit in subject.units.items():
        if old.units.get(axis, unit) != unit:
            raise other_unit(unit, old.units[axis], dataset.name)
    saved = f"{old.scales.y.text(old.y)} against {old.scales.x.text(old.x)}"
    require(subject.scales == old.scales, f"The baseline was fitted to {saved}.", "Name the columns alone.")
    require(baseline.comparison.fitted.any(), "The baseline has no fitted group.", "Save one from more rows.")
    if subject.by_file and not old.by_file:
        keys = tuple(key.partition(KEY_JOINER)[2] for key in keys)
    return old.groups_of(keys)


def _absent(baseline: Model[Degrees] | None, saved_groups: Integers) -> list[str]:
    if baseline is None:
        return []
    groups = np.setdiff1d(np.arange(len(baseline.subject.keys)), saved_groups)
    return [baseline.subject.keys[group] for group in groups.tolist()]
