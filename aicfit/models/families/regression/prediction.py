"""Each group's regression at new rows, in the file's own units."""

from typing import NamedTuple

import numpy as np

from aicfit.models.calibration import Prediction, gathered_prediction, interval_ends, sigma_stretch
from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.families.regression.plane import Plane
from aicfit.models.model import NO_GROUP
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import rows_by_group


class Predicted(NamedTuple):
    prediction: Prediction
    is_unseen: Flags  # (row, term): a level that the row's group never had
    is_missing: Flags


class _Prepared(NamedTuple):
    predictors: list[Floats]  # for every term, on its fitted scale
    is_answerable: Flags
    is_outside: Flags  # of the range of some predictor
    is_unseen: Flags


class Predictions:
    def __init__(self, comparison: PredictorSets, level: float, average: bool) -> None:
        self._comparison = comparison
        self._level = level
        self._planes = {group: comparison.plane(group, average) for group in np.flatnonzero(comparison.fitted).tolist()}
        self.terms = sorted({term for it in self._planes.values() for term in np.flatnonzero(it.members).tolist()})

    def at(self, groups: Integers, values: Floats, given: Floats | None) -> Predicted:
        """`values` has a column for each of `terms`: those that some group needs."""
        parts = []
        is_unseen = np.zeros(values.shape, bool)
        is_missing = np.zeros(len(values), bool)
        for group, rows in rows_by_group(groups):
            if group != NO_GROUP:
                prepared = self._prepared(group, values[rows])
                parts.append(
                    (rows, self._predicted(self._planes[group], prepared, None if given is None else given[rows]))
                )
                is_unseen[rows] = prepared.is_unseen
                is_missing[rows] = np.isnan(values[rows]).any(1) & ~prepared.is_answerable
        return Predicted(gathered_prediction(parts, len(values)), is_unseen, is_missing)

    def _predicted(self, plane: Plane, rows: _Prepared, given: Floats | None) -> Prediction:
        noise, y_scale = self._comparison.noise, self._comparison.regressors.y_scale
        mean, variance = plane.at(rows.predictors)
        mean[~rows.is_answerable] = np.nan
        y = y_scale.inverse(mean)
        reading = noise.reading_variance(mean, noise.new_given(given, y)) * sigma_stretch(noise, y_scale, y)
        reach = noise.multiplier(self._level, np.asarray(plane.residual_df))
        return Prediction(
            y,
            *interval_ends(y_scale.inverse, mean, reach * np.sqrt(variance)),
            *interval_ends(y_scale.inverse, mean, reach * np.sqrt(variance + plane.noise_variance * reading)),
            extrapolated=rows.is_outside & rows.is_answerable,
            lacks_noise=np.isnan(reading) & ~np.isnan(y),
        )

    def _prepared(self, group: int, values: Floats) -> _Prepared:
        plane, (low, high, _) = self._planes[group], self._comparison.regressors.ranges
        terms = plane.problem.terms
        predictors: list[Floats] = [np.zeros(len(values))] * len(terms)
        is_answerable = np.ones(len(values), bool)
        is_outside = np.zeros(len(values), bool)
        is_unseen = np.zeros(values.shape, bool)
        for at, term in enumerate(self.terms):
            if not plane.members[term]:
                continue
            x = predictors[term] = terms[term].transform(values[:, at])
            if terms[term].levels:
                is_unseen[:, at] = ~plane.knows(term, x) & ~np.isnan(x)
            else:
                is_outside |= (x < low[group, term]) | (x > high[group, term])
            is_answerable &= np.isfinite(x) & ~is_unseen[:, at]
        return _Prepared(predictors, is_answerable, is_outside, is_unseen)
