"""The results of `select`, for one data set and for groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from aicfit.api.dataset import Data, Path
from aicfit.api.degrees import degree_notices, group_notices, why_unfit
from aicfit.api.results import Compared, Shown, candidates_of
from aicfit.errors import Notice
from aicfit.options import MAX_DEGREE
from aicfit.records import Chosen, Model
from aicfit.stats.criteria import CRITERIA

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from aicfit.report.document import Report

_POWERS = ("x", *(f"x**{power}" for power in range(2, MAX_DEGREE + 1)))
_MODELS = [(degree, _POWERS[:degree]) for degree in range(MAX_DEGREE + 1)]


class Fitted:
    """What can be done with fitted curves."""

    @property
    def model(self) -> Model:
        raise NotImplementedError

    def predict(self, at: Data, **options: Any) -> "pd.DataFrame":
        """y at these x, with intervals. The options are those of `aicfit.predict`."""
        from aicfit.api.predict import predict

        return predict(self.model, at, **options)

    def invert(self, at: Data, **options: Any) -> "pd.DataFrame":
        """The x that gave these y, with intervals. The options are those of `aicfit.invert`."""
        from aicfit.api.invert import invert

        return invert(self.model, at, **options)

    def plot(self, path: Path | None = None) -> "Figure":
        """The data, curves, criterion and residuals; also written as PNG, SVG or PDF if a path is given."""
        from aicfit.api.figures import saved
        from aicfit.report.fit_plot import fit_figure

        return saved(fit_figure(self.model), path, self.model.sources)

    def save(self, path: Path) -> None:
        """Write the model as JSON, for `load`, `predict`, `invert` and the baseline of `check`."""
        from aicfit.data.model_file import encode_model
        from aicfit.data.outputs import write_whole

        write_whole(path, encode_model(self.model), self.model.sources)


@dataclass(frozen=True, repr=False, kw_only=True)
class Selection(Compared, Fitted):
    """The degrees that were compared on one data set or group, and the chosen one."""

    _whole: Model = field(compare=False)
    _entry: int = field(compare=False)

    @cached_property
    def model(self) -> Model:
        return self._whole.only(self._entry) if self._whole.by else self._whole


class GroupSelections(Shown, Fitted, Mapping[str, Selection]):
    """A selection for each group that could be fitted, by key. `errors` says why the others could not."""

    def __init__(self, model: Model, notices: list[Notice]) -> None:
        fits = model.fits
        self._model = model
        self._errors = {
            model.keys[at]: str(why_unfit(fits, at, fits.rules.min_degree, model.dropped[at]))
            for at in np.flatnonzero(fits.degree < 0).tolist()
        }
        self._notices = (*notices, *group_notices(fits))

    @property
    def model(self) -> Model:
        return self._model

    @property
    def errors(self) -> dict[str, str]:
        return dict(self._errors)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._notices

    def __getitem__(self, key: str) -> Selection:
        entry = int(self._model.entries_of([key])[0])
        if entry < 0 or key in self._errors:
            raise KeyError(f"group {key!r}: {self._errors.get(key, 'there is none with this key (keys are text).')}")
        return _selection(self._model, entry, [])

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._model.keys if key not in self._errors)

    def __len__(self) -> int:
        return len(self._model.keys) - len(self._errors)

    def report(self, level: float | None = None) -> "Report":
        from aicfit.report.groups import groups_report

        details_of = None if level is None else lambda key: self[key].details(level)
        return groups_report(self._model, self._errors, self._notices, self, details_of)


def result_of(model: Model, notices: list[Notice]) -> Selection | GroupSelections:
    return GroupSelections(model, notices) if model.by else _selection(model, 0, notices)


def _selection(model: Model, entry: int, notices: list[Notice]) -> Selection:
    fits = model.fits
    n, degree = int(fits.data.n[entry]), int(fits.degree[entry])
    chosen = Chosen(
        *_MODELS[degree],
        exact=bool(fits.exact[entry, degree]),
        rmse=float(model.quality.rmse[entry]),
        r_squared=float(model.quality.r_squared[entry]),
        residual_df=n - degree - fits.rules.intercept,
        _estimates=partial(model.estimates_of, entry),
        _equation=partial(model.equation_of, entry),
    )
    return Selection(
        search="degree",
        x=model.x,
        y=model.y,
        n=n,
        dropped=int(model.dropped[entry]),
        noise=model.noise,
        intercept=fits.rules.intercept,
        criterion=CRITERIA[fits.criterion[entry]],
        chosen=chosen,
        candidates=candidates_of(fits.scores, entry, _MODELS),
        notices=(*notices, *degree_notices(fits, entry)),
        x_origin=model.x_origin,
        _whole=model,
        _entry=entry,
    )
