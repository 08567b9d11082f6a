"""What is y at this x?"""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from aicfit.api.answers import Answers, dates_of
from aicfit.api.dataset import Data, Values
from aicfit.api.questions import Batch, Questions, Saved, model_of, variance_by_rule
from aicfit.data.columns import Name
from aicfit.options import Reading, require_level
from aicfit.records import Columns
from aicfit.stats.intervals import Bands, outside

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Saved,
    at: Data,
    *,
    level: float = 0.95,
    average: bool = False,
    x: Name | None = None,
    y: Name | None = None,
    group: str | None = None,
    sigma: Values = None,
    weights: Values = None,
    **reading: Unpack[Reading],
) -> "pd.DataFrame":
    """The curve at each x, with confidence and prediction intervals.

    `at` is a value, an array, or a path or data frame whose other columns are kept. `sigma` or `weights` gives the
    noise of the new readings, as a number or a column. The options are those of `aicfit predict`.
    """
    questions = Questions(model_of(model), "x", at, x, y, group, sigma, weights, **reading)
    return predictions(questions, level, average).to_frame()


def predictions(questions: Questions, level: float, average: bool) -> Answers:
    require_level(level)
    model = questions.model
    bands, data = Bands(model.fits, level, average), model.fits.data

    def answer(batch: Batch) -> tuple[None, Columns]:
        x = np.where(batch.entries < 0, np.nan, batch.given)
        # One curve takes all the points at once; several take one point each.
        entries, shape = (batch.entries, (len(x), 1)) if model.by else (np.zeros(1, np.intp), (1, len(x)))
        points = x.reshape(shape)
        variance = variance_by_rule(model, points) if batch.variance is None else batch.variance.reshape(shape)
        y, confidence, prediction = (values.ravel() for values in bands.at(entries, points, variance))
        columns: Columns = [
            ("x", batch.given),
            *([] if model.origin is None else [("x_date", dates_of(model, batch.given))]),
            ("y", y),
            ("conf_low", y - confidence),
            ("conf_high", y + confidence),
            ("pred_low", y - prediction),
            ("pred_high", y + prediction),
            ("extrapolated", outside(x, data.low[entries], data.high[entries]) > 0),
        ]
        return None, columns if batch.observed is None else [*columns, ("residual", batch.observed - y)]

    subject = f"{model.y} predicted from {model.x}" + ", by the average of all degrees" * average
    return Answers(questions, answer, "predictions", f"{subject}, with {100 * level:g}% intervals")
