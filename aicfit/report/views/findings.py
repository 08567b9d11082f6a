"""Outliers, omitted rows and the textbook's choice, in words and as JSON."""

from collections.abc import Sequence

from aicfit.models.comparison import Comparison
from aicfit.models.criteria import CRITERIA
from aicfit.models.findings import Point
from aicfit.models.model import Model, Subject
from aicfit.read.values.dates import DAY, iso
from aicfit.report.document import Line
from aicfit.wording import counted, listed, names_flags, option, options

NAMED_ROWS = 3
WARNING = "bold yellow"


def textbook_lines(model: Model[Comparison], group: int) -> list[Line]:
    if (degree := model.findings.textbook_choice(group)) is None:
        return []
    return [Line(f"The textbook rule ({option('textbook', True)}) would choose degree {degree}.")]


def scale_lines(model: Model[Comparison], group: int) -> list[Line]:
    if not (better := model.findings.better_scale.get(group)):
        return []
    axes = {"log-x": "x", "log-y": "y", "log-log": "xy"}[better.name]
    typed = options(*((f"log_{axis}", True) for axis in axes))
    criterion = CRITERIA[model.comparison.criterion_of(group)]
    if better.gain is None:
        standing = "fits far better"
    else:
        standing = "fits exactly" if better.gain > 1e100 else f"is better by {better.gain:,.0f} in {criterion}"
    best = "the best model" if better.degree is None else f"degree {better.degree}"
    return [Line(f"with {typed}, {best} {standing}.", lead="Try another scale:", style=WARNING)]


def outlier_lines(model: Model[Comparison], group: int) -> list[Line]:
    subject, findings = model.subject, model.findings
    if not (outliers := findings.outliers.get(group, ())):
        return []
    is_one = len(outliers) == 1
    text = f"{worst_words(outliers, subject)}."
    without = findings.degree_without_outliers.get(group)
    if without not in (None, model.comparison.chosen(group).degree):
        text += f" Without {'it' if is_one else 'them'}, degree {without} wins."
    if omitting := omitting_words(outliers, subject):
        text += f" To leave {'it' if is_one else 'them'} out, give {omitting}."
    lead = "Outlier, kept:" if is_one else f"{len(outliers):,} outliers, kept:"
    return [Line(text, lead=lead, style=WARNING)]


def worst_words(outliers: Sequence[Point], subject: Subject) -> str:
    worst = "; ".join(_describe(point, subject) for point in outliers[:NAMED_ROWS])
    return f"the worst are {worst}" if len(outliers) > NAMED_ROWS else worst


def omitted_words(points: Sequence[Point], subject: Subject) -> str:
    if len(points) > NAMED_ROWS:
        return f"{counted(len(points), 'row')} omitted"
    return f"{listed([_place(point, subject) for point in points])} omitted" if points else ""


def findings_document(model: Model[Comparison], group: int) -> dict[str, object]:
    findings = model.findings
    document: dict[str, object] = {}
    if model.comparison.has_one_x:
        document["textbook_degree"] = findings.textbook_choice(group)
        document["outliers"] = [_point_document(point) for point in findings.outliers.get(group, ())]
        document["degree_without_outliers"] = findings.degree_without_outliers.get(group)
    if within := findings.within.get(group):
        document["within_error"] = within.is_met
    if better := findings.better_scale.get(group):
        document["better_scale"] = better._asdict()
    if omitted := findings.omitted.get(group):
        document["omitted"] = [_point_document(point) for point in omitted]
    return document


def _point_document(point: Point) -> dict[str, object]:
    return {key: value for key, value in point._asdict().items() if value is not None or key == "file"}


def step_words(first_after: Point, subject: Subject) -> str:
    way = "rises" if (first_after.sigmas or 0) > 0 else "falls"
    return f"y {way} by {_distance(first_after, 'much')} at {_located(first_after, subject)}"


def _describe(point: Point, subject: Subject) -> str:
    return f"{_located(point, subject)} is {_distance(point, 'far')} {'high' if (point.sigmas or 0) > 0 else 'low'}"


def _located(point: Point, subject: Subject) -> str:
    x = f"{point.x:.10g}" if subject.origin is None else iso(subject.origin + point.x * DAY).removesuffix("T00:00:00")
    return f"{_place(point, subject)} ({x}, {point.y:.10g})"


def _distance(point: Point, beyond_counting: str) -> str:
    size = abs(point.sigmas or 0)
    return beyond_counting if size > 1e4 else f"{size:,.{1 if size < 10 else 0}f}σ"


def _place(point: Point, subject: Subject) -> str:
    place = f"row {point.row}" if point.line is None else f"line {point.line}"
    return f"{place} of {point.file}" if subject.has_several_files else place


def omitting_words(points: Sequence[Point], subject: Subject) -> str:
    """The options that leave them out; empty if they are too many."""
    if len(points) > NAMED_ROWS:
        return ""
    numbers = [point.line or point.row for point in points]
    lines = (
        [f"{it.file}:{number}" for it, number in zip(points, numbers, strict=True)]
        if subject.has_several_files
        else numbers
    )
    return options(*(("omit_line", line) for line in lines)) if names_flags() else option("omit_line", lines)
