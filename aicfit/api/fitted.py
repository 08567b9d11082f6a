"""What the results of `select`, `curves` and `variables` share: a model to use, and a result for each group."""

import sys
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Generic, TextIO, TypeVar, Unpack

import numpy as np

from aicfit.api.keywords import Data, Path, PredictKeywords
from aicfit.api.results import Additions, Result
from aicfit.api.saved import HasModel
from aicfit.api.validation import choice
from aicfit.errors import Notice
from aicfit.models.model import NO_GROUP, Compared, Model
from aicfit.options import PlotStyle
from aicfit.report.document import Report
from aicfit.report.views.details import Extras

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from aicfit.report.plots.figure import Labels, Plot

Member = TypeVar("Member")


class FittedModel(HasModel):
    """Each part is imported when it is used, so that a plain run starts quickly."""

    def predict(self, at: Data, **keywords: Unpack[PredictKeywords]) -> "pd.DataFrame":
        """y at these x, with intervals. The keywords are those of `aicfit.predict`."""
        from aicfit.api.predict import predict

        return predict(self, at, **keywords)

    def save(self, path: Path) -> None:
        """Writes the model as JSON, for `load` and the commands that take a model."""
        from aicfit.api.outputs import write_whole
        from aicfit.api.saved.writing import encode_model

        write_whole(path, encode_model(self.model), self.model.subject.sources)

    def plot(
        self,
        path: Path | None = None,
        *,
        style: PlotStyle = "full",
        x_label: str | None = None,
        y_label: str | None = None,
    ) -> "Figure":
        """The data, fit, criterion and residuals, or a figure for a paper. With a path: also PNG, SVG or PDF."""
        from aicfit.api.outputs import saved_figure
        from aicfit.report.plots.figure import Labels

        choice("plot_style", style, PlotStyle)
        return saved_figure(self._figure(style, Labels(x_label, y_label)), path, self.model.subject.sources)

    def plot_text(self, out: TextIO | None = None) -> None:
        """Draws the plot with characters, by default on standard output."""
        from aicfit.report.plots.text import draw_in_terminal

        draw_in_terminal(self.model, out or sys.stdout)

    @abstractmethod
    def _figure(self, style: PlotStyle, labels: "Labels") -> "Plot": ...

    def _with_figure(self, report: Report) -> Report:
        return report._replace(figure=self._png)

    def _png(self) -> bytes:
        from aicfit.report.plots.figure import Labels

        return self._figure("full", Labels()).rendered("png")


class Grouped(Result, FittedModel, Mapping[str, Member], Generic[Compared, Member]):
    """A result for each group that could be fitted, by key. `errors` says why the others could not."""

    def __init__(self, model: Model[Compared], notices: list[Notice]) -> None:
        subject, comparison = model.subject, model.comparison
        self._model = model
        self._notices = (*notices, *model.group_notices())
        self._errors = {
            subject.keys[group]: str(model.why_unfitted(group)) for group in np.flatnonzero(~comparison.fitted).tolist()
        }

    @property
    def model(self) -> Model[Compared]:
        return self._model

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._notices

    @property
    def errors(self) -> dict[str, str]:
        return dict(self._errors)

    @property
    def choices(self) -> dict[str, int | str | None]:
        """Each group's degree, kind of curve, or terms; None for one that could not be fitted."""
        return dict(zip(self._model.subject.keys, self._model.comparison.choices(), strict=True))

    def __getitem__(self, key: str) -> Member:
        group = int(self._model.subject.groups_of([key])[0])
        if group == NO_GROUP or key in self._errors:
            raise KeyError(f"group {key!r}: {self._errors.get(key, 'there is none with this key (keys are text).')}")
        return self._member(group)

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._model.subject.keys if key not in self._errors)

    def __len__(self) -> int:
        return len(self._model.subject.keys) - len(self._errors)

    @abstractmethod
    def _member(self, group: int) -> Member: ...

    @abstractmethod
    def _extras_of(self, additions: Additions, group: int) -> Extras: ...

    def _report(self, additions: Additions) -> Report:
        from aicfit.report.views.groups import groups_report

        is_long = additions != Additions() or self._model.comparison.is_averaged
        extras = partial(self._extras_of, additions) if is_long else None
        return self._with_figure(groups_report(self._model, self._errors, self._notices, extras))
