"""The results of `select` and `curves`, for one data set and for groups."""

import sys
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, TextIO, Unpack, cast

import numpy as np

from aicfit.api.keywords import Data, InvertKeywords, Path, PredictKeywords
from aicfit.api.results import Asked, ComparisonResult, Result
from aicfit.api.saved import HasModel
from aicfit.api.validation import choice
from aicfit.errors import Notice
from aicfit.models.comparison import CurveComparison
from aicfit.models.findings import BetterScale, Point
from aicfit.models.model import NO_GROUP, Model, one_group
from aicfit.options import DEFAULT, Language, PlotStyle
from aicfit.report.document import Report
from aicfit.report.views.details import Extras

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from aicfit.api.listing import Listing
    from aicfit.models.diagnostics.standards import Standards
    from aicfit.report.plots.figure import Plot


class FittedCurves(HasModel):
    """What can be done with fitted curves. Each part is imported when used, so that a plain run starts quickly."""

    def predict(self, at: Data, **keywords: Unpack[PredictKeywords]) -> "pd.DataFrame":
        """y at these x, with intervals. The keywords are those of `aicfit.predict`."""
        from aicfit.api.predict import predict

        return predict(self, at, **keywords)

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

    def plot(
        self,
        path: Path | None = None,
        *,
        style: PlotStyle = "full",
        x_label: str | None = None,
        y_label: str | None = None,
    ) -> "Figure":
        """The data, curves, criterion and residuals, or a figure for a paper. With a path: also PNG, SVG or PDF."""
        from aicfit.api.outputs import saved_figure

        return saved_figure(self._figure(style, x_label, y_label), path, self.model.subject.sources)

    def _figure(self, style: PlotStyle = "full", x_label: str | None = None, y_label: str | None = None) -> "Plot":
        from aicfit.report.plots.figure import Labels
        from aicfit.report.plots.fit import fit_figure
        from aicfit.report.plots.paper import paper_figure

        draw = paper_figure if choice("plot_style", style, PlotStyle) == "paper" else fit_figure
        return draw(self.model, Labels(x_label, y_label))

    def _with_figure(self, report: Report) -> Report:
        return report._replace(figure=lambda: self._figure().rendered("png"))

    def plot_text(self, out: TextIO | None = None) -> None:
        """Draws the plot with characters, by default on standard output."""
        from aicfit.report.plots.text import draw_in_terminal

        draw_in_terminal(self.model, out or sys.stdout)

    def save(self, path: Path) -> None:
        """Writes the model as JSON, for `load`, `predict`, `invert` and the baseline of `check`."""
        from aicfit.api.outputs import write_whole
        from aicfit.api.saved.writing import encode_model

        write_whole(path, encode_model(self.model), self.model.subject.sources)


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
        return cast("Standards", self._extras(Asked(standards=True)).standards)

    def _residuals(self) -> "Listing":
        from aicfit.api.diagnostics import residuals_of

        return residuals_of(self._model, self._group if self._model.subject.by else None)

    def _extras(self, asked: Asked) -> Extras:
        return _extras(self._model, asked, self._group)

    def _report(self, asked: Asked) -> Report:
        return self._with_figure(super()._report(asked))


class GroupSelections(Result, FittedCurves, Mapping[str, Selection]):
    """A selection for each group that could be fitted, by key. `errors` says why the others could not."""

    def __init__(self, model: Model[CurveComparison], notices: list[Notice]) -> None:
        subject, comparison = model.subject, model.comparison
        self._model = model
        self._notices = (*notices, *model.group_notices())
        self._errors = {
            subject.keys[group]: str(model.why_unfitted(group)) for group in np.flatnonzero(~comparison.fitted).tolist()
        }

    @property
    def model(self) -> Model[CurveComparison]:
        return self._model

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._notices

    @property
    def errors(self) -> dict[str, str]:
        return dict(self._errors)

    @property
    def degrees(self) -> dict[str, int | None]:
        """The chosen degree of every group; None for one that could not be fitted."""
        comparison, keys = self._model.comparison, self._model.subject.keys
        chosen = enumerate(zip(keys, comparison.scores.best.tolist(), comparison.fitted.tolist(), strict=True))
        return {key: comparison.label(group, best).degree if fitted else None for group, (key, best, fitted) in chosen}

    @property
    def choices(self) -> dict[str, int | str | None]:
        """The same for `select`; for `curves`, the name of each group's curve."""
        return dict(zip(self._model.subject.keys, self._model.comparison.choices(), strict=True))

    def __getitem__(self, key: str) -> Selection:
        group = int(self._model.subject.groups_of([key])[0])
        if group == NO_GROUP or key in self._errors:
            raise KeyError(f"group {key!r}: {self._errors.get(key, 'there is none with this key (keys are text).')}")
        return Selection._of(self._model, group, [])

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._model.subject.keys if key not in self._errors)

    def __len__(self) -> int:
        return len(self._model.subject.keys) - len(self._errors)

    def _residuals(self) -> "Listing":
        from aicfit.api.diagnostics import residuals_of

        return residuals_of(self._model, None)

    def _report(self, asked: Asked) -> Report:
        from aicfit.report.views.groups import groups_report

        extras = None if asked == Asked() else partial(_extras, self._model, asked)
        return self._with_figure(groups_report(self._model, self._errors, self._notices, extras))


def _extras(model: Model[CurveComparison], asked: Asked, group: int) -> Extras:
    if asked == Asked():
        return Extras()
    from aicfit.api.diagnostics import extras_of

    return extras_of(model, asked, group)


def selection_of(model: Model[CurveComparison], notices: list[Notice]) -> Selection | GroupSelections:
    return GroupSelections(model, notices) if model.subject.by else Selection._of(model, 0, notices)
