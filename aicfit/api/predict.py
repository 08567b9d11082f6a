"""What is y at this x?"""

from typing import TYPE_CHECKING, Unpack, cast

import numpy as np

from aicfit.api.answers import Answer, Answering, dates_of
from aicfit.api.keywords import Data, PredictKeywords
from aicfit.api.listing import Listing
from aicfit.api.new_rows import NewBatch, NewRows
from aicfit.api.saved import Saved, model_of
from aicfit.api.validation import options_from
from aicfit.errors import exclusive
from aicfit.fold.threads import THREADS
from aicfit.models.calibration import Calibration
from aicfit.models.comparison import CurveComparison
from aicfit.models.model import NO_GROUP, Model
from aicfit.wording import option

if TYPE_CHECKING:
    import pandas as pd

    from aicfit.models.families.regression.comparison import PredictorSets


def predict(model: Saved, at: Data, **keywords: Unpack[PredictKeywords]) -> "pd.DataFrame":
    """The model at each x, or each row of predictors, with confidence and prediction intervals.

    `at` is a value, an array, or a path or data frame whose other columns are kept. The keywords are the options of
    `aicfit predict`: `level`, `average`, `slope`, `group`, and `sigma` or `weights` for the noise of the new readings.
    """
    return _predicting(model, at, keywords).to_frame()


def predictions(model: Saved, at: Data, **keywords: Unpack[PredictKeywords]) -> Listing:
    """The rows of `predict`, a block at a time."""
    return _predicting(model, at, keywords).listing()


def _predicting(saved: Saved, at: Data, keywords: PredictKeywords) -> Answering:
    model = model_of(saved)
    if model.comparison.has_one_x:
        return _Predicting(cast(Model[CurveComparison], model), at, keywords)
    from aicfit.api.predict_terms import PredictingFromTerms

    return PredictingFromTerms(cast("Model[PredictorSets]", model), at, keywords)


class _Predicting(Answering):
    name = "predictions"
    threads = THREADS

    def __init__(self, model: Model[CurveComparison], at: Data, keywords: PredictKeywords) -> None:
        self.curves = model
        super().__init__(NewRows(model, "x", at, options_from(keywords, PredictKeywords), keywords))
        if self.options.slope and self.options.average:
            raise exclusive(option("slope", True), option("average", True))
        self.calibration = Calibration(model.comparison, self.options.level, self.options.average)

    def subject(self) -> str:
        how = ", by the average of all degrees" if self.options.average else ""
        return f"{self.model.subject.y} predicted from {self.model.subject.x}{how}"

    def answer(self, batch: NewBatch) -> Answer:
        found = self.calibration.predict(batch.groups, batch.values, batch.given)
        columns = found.columns(batch.observed)
        if self.options.slope:
            columns |= self.calibration.slope(batch.groups, batch.values)._asdict()
        is_undefined = np.isnan(found.y) & ~np.isnan(batch.values) & (batch.groups != NO_GROUP)
        return Answer(
            {"x": batch.values, **dates_of(self.curves, {"x": batch.values}), **columns},
            unknown_noise=int(found.lacks_noise.sum()),
            undefined=int(is_undefined.sum()),
        )
