"""What all results share: the ways to show them, and the members of a comparison."""

import io
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TextIO

from aicfit.api.validation import choice, probability
from aicfit.errors import Notice
from aicfit.models.comparison import Candidate, Chosen
from aicfit.models.details import Details, details_of
from aicfit.models.model import Compared, Model
from aicfit.options import DEFAULT, FORMAT, Format
from aicfit.report import formats
from aicfit.report.document import Report, Table
from aicfit.report.views.comparison import comparison_report
from aicfit.report.views.details import Extras, details_parts
from aicfit.wording import printable

if TYPE_CHECKING:
    import pandas as pd


class Additions(NamedTuple):
    """What a report should have beyond the usual."""

    level: float | None = None  # of the details; None for no details
    standards: bool = False


class ReadableDetails(Details):
    """With the command's tables as its repr."""

    def __repr__(self) -> str:
        text = io.StringIO()
        formats.write(Report(details_parts(self)[1:], Table([]), dict), FORMAT, text)
        return text.getvalue().rstrip()


class Result(ABC):
    """A result that can be shown in every format."""

    @property
    def _notes(self) -> tuple[Notice, ...]:
        return getattr(self, "notices", ())

    @abstractmethod
    def _report(self, additions: Additions) -> Report: ...

    def write(
        self,
        out: TextIO,
        format: Format = FORMAT,
        *,
        details: bool = False,
        standards: bool = False,
        level: float = DEFAULT.level,
    ) -> None:
        """As the command prints it, less the notices."""
        choice("format", format, Format)
        level = probability("level", level)
        report = self._report(Additions(level if details else None, standards))
        formats.write(report._replace(notices=self._notes), format, out)

    def to_text(
        self, format: Format = FORMAT, *, details: bool = False, standards: bool = False, level: float = DEFAULT.level
    ) -> str:
        text = io.StringIO()
        self.write(text, format, details=details, standards=standards, level=level)
        return text.getvalue()

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON has it."""
        import orjson

        return dict(orjson.loads(self.to_text("json")))

    def to_frame(self) -> "pd.DataFrame":
        """As the command's CSV has it."""
        import pandas as pd

        blocks = [pd.DataFrame(dict(columns)) for columns in self._report(Additions()).rows.for_machines()]
        return blocks[0] if len(blocks) == 1 else pd.concat(blocks, ignore_index=True)

    def _repr_html_(self) -> str:
        from aicfit.report.formats.html import fragment

        return "".join(fragment(self._report(Additions())._replace(notices=self._notes)))

    def __repr__(self) -> str:
        return "\n".join([self.to_text().rstrip(), *(f"note: {printable(notice.message)}" for notice in self._notes)])


@dataclass(frozen=True, repr=False, kw_only=True)
class ComparisonResult(Result, Generic[Compared]):
    """Candidates fitted to the same rows, and the choice among them."""

    x: str | tuple[str, ...]
    y: str
    x_origin: str | None
    n: int
    dropped: int
    intercept: bool
    criterion: str
    chosen: Chosen
    candidates: tuple[Candidate, ...]
    notices: tuple[Notice, ...]
    _model: Model[Compared] = field(compare=False)
    _group: int = field(compare=False)

    @classmethod
    def _of(cls, model: Model[Compared], group: int, notices: list[Notice]) -> Self:
        subject, comparison = model.subject, model.comparison
        return cls(
            x=subject.x if comparison.has_one_x else subject.predictors,
            y=subject.y,
            x_origin=subject.x_origin,
            n=int(comparison.n[group]),
            dropped=int(subject.dropped[group]),
            intercept=comparison.intercept,
            criterion=comparison.criterion_of(group),
            chosen=comparison.chosen(group),
            candidates=comparison.candidates(group),
            notices=(*notices, *model.notices(group)),
            _model=model,
            _group=group,
        )

    @property
    def noise(self) -> SimpleNamespace:
        """With the members that the JSON has, such as `kind`."""
        return SimpleNamespace(**self._model.comparison.noise.of([self._group]).document())

    def details(self, level: float = DEFAULT.level) -> Details:
        """The coefficients' intervals and covariance, the tests, and each candidate's errors."""
        return ReadableDetails._make(self._extras(Additions(probability("level", level))).details or ())

    def _extras(self, additions: Additions) -> Extras:
        return Extras(
            None if additions.level is None else details_of(self._model.comparison, self._group, additions.level)
        )

    def _report(self, additions: Additions) -> Report:
        return comparison_report(self._model, self._group, self.notices, self._extras(additions))
