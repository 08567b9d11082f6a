"""The first line of a report, and its notices as JSON."""

from collections.abc import Iterable

from aicfit.errors import Notice
from aicfit.models.comparison import Comparison
from aicfit.models.model import Model
from aicfit.report.document import Line
from aicfit.wording import counted


def heading(model: Model[Comparison], n: int, dropped: int, by: str | None = None) -> Line:
    comparison, x_origin = model.comparison, model.subject.x_origin
    facts = [
        counted(n, "row") + (f" ({dropped:,} dropped)" if dropped else ""),
        x_origin and f"x in days since {x_origin.removesuffix('T00:00:00')}",
        comparison.noise.describe(),
        "" if comparison.intercept else "through the origin",
    ]
    return Line(", ".join(filter(None, facts)), lead=f"{subject_of(model, by)}:")


def subject_of(model: Model[Comparison], by: str | None) -> str:
    subject = model.subject
    against = subject.x if model.comparison.has_one_x else counted(len(subject.predictors), "predictor")
    return f"{subject.y} against {against}" + (f", by {by}" if by else "")


def notices_document(notices: Iterable[Notice]) -> list[dict[str, str]]:
    return [notice._asdict() for notice in notices]
