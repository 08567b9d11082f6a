"""The first line of a report, and its notices as JSON."""

from collections.abc import Iterable

from aicfit.errors import Notice
from aicfit.models.comparison import Comparison
from aicfit.models.model import Model
from aicfit.report.document import Line
from aicfit.report.views.findings import omitted_words
from aicfit.wording import counted


def heading(model: Model[Comparison], group: int | None, dropped: int | None = None) -> Line:
    """For one group, or for all. `dropped` overrides the groups' own count."""
    subject, comparison = model.subject, model.comparison
    groups = slice(None) if group is None else [group]
    dropped = int(subject.dropped[groups].sum()) if dropped is None else dropped
    facts = [
        counted(int(comparison.n[groups].sum()), "row") + _left_out(model, group, dropped),
        subject.x_origin and f"x in days since {subject.x_origin.removesuffix('T00:00:00')}",
        comparison.describe(),
        comparison.noise.of(groups).describe(),
        "" if comparison.intercept else "through the origin",
    ]
    return Line(", ".join(filter(None, facts)), lead=f"{subject_words(model, subject.by if group is None else None)}:")


def _left_out(model: Model[Comparison], group: int | None, dropped: int) -> str:
    omitted = [point for at, points in model.findings.omitted.items() if group in (None, at) for point in points]
    words = [f"{dropped:,} dropped" if dropped else "", omitted_words(omitted, model.subject)]
    return f" ({', '.join(filter(None, words))})" if any(words) else ""


def subject_words(model: Model[Comparison], by: str | None) -> str:
    subject = model.subject
    against = (
        subject.scales.x.text(subject.x)
        if model.comparison.has_one_x
        else counted(len(subject.predictors), "predictor")
    )
    return f"{subject.scales.y.text(subject.y)} against {against}" + (f", by {by}" if by else "")


def notices_document(notices: Iterable[Notice]) -> list[dict[str, str]]:
    return [notice._asdict() for notice in notices]
