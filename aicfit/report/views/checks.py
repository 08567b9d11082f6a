"""The report of `check`."""

from collections import defaultdict
from collections.abc import Sequence

from aicfit.errors import Notice
from aicfit.models.comparison import Comparison
from aicfit.models.findings import Point
from aicfit.models.gate.outcome import Check
from aicfit.models.gate.verdicts import Verdicts
from aicfit.models.model import Model, Subject
from aicfit.options import Options
from aicfit.report.document import BLANK, Column, Line, Report, Table
from aicfit.report.views.findings import omitting_words, step_words, worst_words
from aicfit.report.views.heading import heading, notices_document
from aicfit.wording import counted, option

_FIGURES = ("p", "limit", "gap", "detectable", "value")


def checks_of(verdicts: Verdicts, old: Model[Comparison] | None, options: Options, keyless: int) -> tuple[Check, ...]:
    """Group by group. Wild rows, a step and a file that is tested alone, get a line only if they fail."""
    subject, checks = verdicts.model.subject, []
    of_files = _failed_files(verdicts)
    for group, key in enumerate(subject.keys if subject.by else [None]):
        checks += [outcome.of_group(group, key) for outcome in verdicts.outcomes if outcome.is_shown(group)]
        checks += of_files[group] + _wild_rows(verdicts.model, group, key)
        checks += [_step(point, subject, key) for point in verdicts.steps.get(group, ())]
    if old and old.subject.by and not options.allow_missing_groups:
        checks += _same_groups(len(old.subject.keys), verdicts.absent)
    return (*checks, *_keyless_rows(keyless, options.max_dropped))


def _keyless_rows(keyless: int, most: int | None) -> list[Check]:
    if not keyless or most is None:
        return []
    message = f"expected at most {most:,} rows dropped; found {keyless:,} with no group key"
    return [Check("max-dropped", keyless <= most, message, limit=most, value=keyless)]


def _failed_files(verdicts: Verdicts) -> dict[int, list[Check]]:
    subject, parts = verdicts.model.subject, verdicts.parts
    failed: dict[int, list[Check]] = defaultdict(list)
    if parts is None:
        return failed
    for part, group in enumerate(parts.groups.tolist()):
        key = subject.keys[group] if subject.by else None
        for outcome in verdicts.outcomes_of_parts:
            if outcome.is_testable(part) and outcome.is_shown(part) and not outcome.holds[part]:
                failed[group].append(outcome.of_group(part, key, parts.files[part]))
    return failed


def _wild_rows(model: Model[Comparison], group: int, key: str | None) -> list[Check]:
    if not (wild := model.findings.outliers.get(group)):
        return []
    cures = [omitting_words(wild, model.subject), f"{option('noise', 'robust')} if such rows are usual"]
    message = f"expected no wild row; {worst_words(wild, model.subject)}. Give {', or '.join(filter(None, cures))}"
    return [Check("wild-rows", False, message, key, value=len(wild))]


def _step(point: Point, subject: Subject, key: str | None) -> Check:
    return Check("step", False, f"expected no step; {step_words(point, subject)}", key, value=point.sigmas)


def _same_groups(saved: int, absent: list[str]) -> list[Check]:
    if not absent:
        return [Check("baseline-groups", True, f"expected the baseline's {counted(saved, 'group')}; none is missing")]
    message = (
        f"expected rows, as the baseline has; found none. To allow that, give {option('allow_missing_groups', True)}"
    )
    return [Check("baseline-groups", False, message, key) for key in absent]


def checks_report(model: Model[Comparison], dropped: int, checks: Sequence[Check], notices: Sequence[Notice]) -> Report:
    subject, n = model.subject, int(model.comparison.n.sum())
    keys = ["group", "name", "passed", "message"] if subject.by else ["name", "passed", "message"]
    rows = [check._replace(group=check.group or "", file=check.file or "") for check in checks]
    further = [*_FIGURES, "file"] if subject.has_several_files else _FIGURES
    table = Table([Column(key, None, [getattr(row, key) for row in rows]) for key in [*keys, *further]])
    parts = [heading(model, None, dropped), BLANK, *map(_line, checks), BLANK, _outcome(checks)]

    def document() -> dict[str, object]:
        return {
            "passed": all(check.passed for check in checks),
            "x": subject.x,
            "y": subject.y,
            "n": n,
            "dropped": dropped,
            **({"by": subject.by} if subject.by else {}),
            "checks": (_check_document(check, keys) for check in checks),
            "notices": notices_document(notices),
        }

    return Report(parts, table, document)


def _check_document(check: Check, keys: list[str]) -> dict[str, object]:
    applicable = {key: value for key, value in check._asdict().items() if value is not None}
    return {key: getattr(check, key) for key in keys} | applicable


def _line(check: Check) -> Line:
    lead, style = ("pass", "green") if check.passed else ("FAIL", "bold red")
    return Line(f"{check.title}: {check.message}", lead=lead, style=style, wrap=False)


def _outcome(checks: Sequence[Check]) -> Line:
    total = counted(len(checks), "check")
    if failed := sum(not check.passed for check in checks):
        return Line(f"{failed:,} of {total}.", lead="Failed:", style="bold red")
    return Line(f"{total}.", lead="Passed:", style="bold green")
