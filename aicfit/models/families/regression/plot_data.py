"""What the plots of a regression show of its rows."""

from typing import NamedTuple

import numpy as np

from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats


class FittedRows(NamedTuple):
    """On the scale that y was fitted on. A model that was loaded has no rows."""

    y: Floats
    fitted: Floats
    residuals: Floats
    residual_name: str


def fitted_rows(model: Model[PredictorSets]) -> FittedRows:
    """Of a model with one group."""
    rows, noise = model.sample, model.comparison.noise
    name = noise.residual_name if noise.is_weighted else "residual"
    if rows is None:
        return FittedRows(np.zeros(0), np.zeros(0), np.zeros(0), name)
    fitted, _ = model.comparison.plane(0).at(rows.predictors)
    root_weights = noise.root_weights(fitted, rows.given) if noise.is_weighted else None
    return FittedRows(rows.y, fitted, (rows.y - fitted) * (1 if root_weights is None else root_weights), name)
