"""The results of `select` and `curves`, for one data set and for groups."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack, cast

from aicfit.api.fitted import FittedModel, Grouped
from aicfit.api.keywords import Data, InvertKeywords, Path
from aicfit.api.results import Additions, ComparisonResult
from aicfit.errors import Notice
from aicfit.models.comparison import CurveComparison
from aicfit.models.findings import BetterScale, Point
from aicfit.models.model import Model, one_group
from aicfit.options import DEFAULT, Language, PlotStyle
from aicfit.report.document import Report
from aicfit.report.views.details import Extras

if TYPE_CHECKING:
    import pandas as pd

    from aicfit.api.listing import Listing
    from aicfit.models.diagnostics.standards import Standards
    from aicfit.report.plots.figure import Labels, Plot


class FittedCurves(FittedModel):
    """What can be done with fitted curves."""

    @property
    @abstractmethod
    def model(self) -> Model[CurveComparison]: ...

    def invert(self, at: Data, **keywords: Unpack[InvertKeywords]) -> "pd.DataFrame":
        """The x that gave these y, with intervals. The keywords are those of `aicfit.invert`."""
        from aicfit.api.invert import invert

        return invert(self, at, **keywords)

    def extrema(self, level: float = DEFAULT.level) -> "pd.DataFrame":
        """The minima and maxima within the data, with intervals for their x."""
        from aicfit.api.extrema import extrema

        return extrema(self, level=level).to_frame()

    def export(self, language: Language = "python", *, group: str | None = None) -> str:
        """The curve as code to paste: python, c, excel or latex."""
        from aicfit.api.export import export

        return export(self, language, group=group)

    @property
    def residuals(self) -> "pd.DataFrame":
        """Each row with its fitted value, residual, sigma, studentised residual and leverage."""
        return self._residuals().to_frame()

    def save_residuals(self, path: Path) -> None:
        """The same as CSV, in constant memory."""
        self._residuals().save(path, self.model.subject.sources)

    @abstractmethod
    def _residuals(self) -> "Listing": ...

    def _figure(self, style: PlotStyle, labels: "Labels") -> "Plot":
        from aicfit.report.plots.fit import fit_figure
        from aicfit.report.plots.paper import paper_figure

        return (paper_figure if style == "paper" else fit_figure)(self.model, labels)


@dataclass(frozen=True, repr=False)
class Selection(ComparisonResult[CurveComparison], FittedCurves):
    """The degrees, or kinds of curve, that were compared on one data set or group, and the chosen one."""

    @cached_property
    def model(self) -> Model[CurveComparison]:
        return one_group(self._model, self._group)

    @property
    def outliers(self) -> tuple[Point, ...]:
        """The worst first. They are in the fit."""
        return self._model.findings.outliers.get(self._group, ())

    @property
    def degree_without_outliers(self) -> int | None:
        return self._model.findings.degree_without_outliers.get(self._group)

    @property
    def textbook_degree(self) -> int | None:
        """What `textbook=True` would choose, if that is another degree."""
        return self._model.findings.textbook_choice(self._group)

    @property
    def better_scale(self) -> BetterScale | None:
        """A logarithmic scale that fits far better, if there is one."""
        return self._model.findings.better_scale.get(self._group)

    @property
    def omitted(self) -> tuple[Point, ...]:
        return self._model.findings.omitted.get(self._group, ())

    @property
    def within_error(self) -> bool | None:
        """Whether the chosen degree meets `max_error`, if that was given."""
        within = self._model.findings.within.get(self._group)
        return within.is_met if within else None

    def standards(self) -> "Standards":
        """Each level of x read back through the curve, and the limits of decision, detection and quantification."""
        return cast("Standards", self._extras(Additions(standards=True)).standards)

    def _residuals(self) -> "Listing":
        from aicfit.api.diagnostics import residuals_of

        return residuals_of(self._model, self._group if self._model.subject.by else None)

    def _extras(self, additions: Additions) -> Extras:
        return _extras(self._model, additions, self._group)

    def _report(self, additions: Additions) -> Report:
        return self._with_figure(super()._report(additions))


class GroupSelections(Grouped[CurveComparison, Selection], FittedCurves):
    """A selection for each group that could be fitted, by key. `errors` says why the others could not."""

    @property
    def degrees(self) -> dict[str, int | None]:
        """The chosen degree of every group; None for one that could not be fitted."""
        comparison, keys = self._model.comparison, self._model.subject.keys
        chosen = enumerate(zip(keys, comparison.scores.best.tolist(), comparison.fitted.tolist(), strict=True))
        return {key: comparison.label(group, best).degree if fitted else None for group, (key, best, fitted) in chosen}

    def _member(self, group: int) -> Selection:
        return Selection._of(self._model, group, [])

    def _extras_of(self, additions: Additions, group: int) -> Extras:
        return _extras(self._model, additions, group)

    def _residuals(self) -> "Listing":
        from aicfit.api.diagnostics import residuals_of

        return residuals_of(self._model, None)


def _extras(model: Model[CurveComparison], additions: Additions, group: int) -> Extras:
    if additions == Additions():
        return Extras()
    from aicfit.api.diagnostics import extras_of

    return extras_of(model, additions, group)


def selection_of(model: Model[CurveComparison], notices: list[Notice]) -> Selection | GroupSelections:
    return GroupSelections(model, notices) if model.subject.by else Selection._of(model, 0, notices)
