"""What is y at this x?"""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from aicfit.api.answers import Answer, Answering
from aicfit.api.keywords import Data, PredictKeywords
from aicfit.api.listing import Listing
from aicfit.api.new_rows import NewBatch, NewRows
from aicfit.api.saved import Saved, model_of
from aicfit.api.validation import options_from
from aicfit.models.intervals import averaged_bands, bands_of, is_extrapolated
from aicfit.models.model import NO_GROUP
from aicfit.report.views.listing import Block

if TYPE_CHECKING:
    import pandas as pd


def predict(model: Saved, at: Data, **keywords: Unpack[PredictKeywords]) -> "pd.DataFrame":
    """The curve at each x, with confidence and prediction intervals.

    `at` is a value, an array, or a path or data frame whose other columns are kept. The keywords are the options of
    `aicfit predict`: `level`, `average`, `group`, and `sigma` or `weights` for the noise of the new readings.
    """
    return _Predicting(model, at, keywords).to_frame()


def predictions(model: Saved, at: Data, **keywords: Unpack[PredictKeywords]) -> Listing:
    """The rows of `predict`, a block at a time."""
    return _Predicting(model, at, keywords).listing()


class _Predicting(Answering):
    name = "predictions"

    def __init__(self, model: Saved, at: Data, keywords: PredictKeywords) -> None:
        super().__init__(NewRows(model_of(model), "x", at, options_from(keywords, PredictKeywords), keywords))
        comparison, level = self.model.comparison, self.options.level
        self.bands = averaged_bands(comparison, level) if self.options.average else bands_of(comparison.best, level)

    def subject(self) -> str:
        how = ", by the average of all degrees" if self.options.average else ""
        return f"{self.model.subject.y} predicted from {self.model.subject.x}{how}"

    def answer(self, batch: NewBatch) -> Answer:
        comparison = self.model.comparison
        x = np.where(batch.groups == NO_GROUP, np.nan, batch.values)
        # One curve takes all the points at once; several take one point each.
        groups, shape = (batch.groups, (len(x), 1)) if self.model.subject.by else (np.zeros(1, np.intp), (1, len(x)))
        points = x.reshape(shape)
        variance = comparison.noise.of(groups).reading_variance(
            points, None if batch.given is None else batch.given.reshape(shape)
        )
        y, confidence, prediction = (values.ravel() for values in self.bands.at(groups, points, variance))
        columns: Block = {
            "x": batch.values,
            **self.dates({"x": batch.values}),
            "y": y,
            "conf_low": y - confidence,
            "conf_high": y + confidence,
            "pred_low": y - prediction,
            "pred_high": y + prediction,
            "extrapolated": is_extrapolated(comparison.best, groups, x),
        }
        if batch.observed is not None:
            columns["residual"] = batch.observed - y
        return Answer(columns, unknown_noise=int((np.isnan(variance) & ~np.isnan(points)).sum()))
