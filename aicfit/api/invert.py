"""Which x gave this y?"""

from functools import partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from aicfit.api.answers import Answers, dates_of
from aicfit.api.dataset import Data, Values
from aicfit.api.questions import Batch, Questions, Saved, model_of, variance_by_rule
from aicfit.data.columns import Name
from aicfit.options import Reading, require, require_level
from aicfit.records import Columns
from aicfit.stats.batches import joined, take
from aicfit.stats.intervals import Bands, Solutions, outside, solve
from aicfit.stats.linear import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd


def invert(
    model: Saved,
    at: Data,
    *,
    level: float = 0.95,
    replicates: int = 1,
    y: Name | None = None,
    group: str | None = None,
    sigma: Values = None,
    weights: Values = None,
    **reading: Unpack[Reading],
) -> "pd.DataFrame":
    """Every x in the data's range at which the curve equals each y, with the interval from the prediction band.

    `at` is a value, an array, or a path or data frame whose other columns are kept. `replicates` is the number of
    readings that each y is the mean of. The options are those of `aicfit invert`.
    """
    questions = Questions(model_of(model), "y", at, y, None, group, sigma, weights, **reading)
    return solutions(questions, level, replicates).to_frame()


def solutions(questions: Questions, level: float, replicates: int) -> Answers:
    model = questions.model
    require_level(level)
    require(replicates >= 1, "--replicates must be 1 or more.")
    bands, data = Bands(model.fits, level), model.fits.data

    def variance_at(given: float, x: Floats) -> Floats | float:
        # 1/x weights mirror at zero, so that the band around a blank has both its edges.
        return (variance_by_rule(model, abs(x) + 1e-90) if given < 0 else given) / replicates

    def answer(batch: Batch) -> tuple[Integers, Columns]:
        unknown = np.flatnonzero(batch.entries < 0)
        found = [Solutions(unknown, *np.full((3, len(unknown)), np.nan))]
        # Readings of one group and one variance share a band, and are solved together.
        variances = np.full(len(batch.given), -1.0) if batch.variance is None else batch.variance
        order = np.lexsort((variances, batch.entries))[len(unknown) :]
        changes = (np.diff(batch.entries[order]) != 0) | (np.diff(np.nan_to_num(variances[order])) != 0)
        for rows in np.split(order, np.flatnonzero(changes) + 1) if len(order) else []:
            some = solve(bands, batch.entries[rows[0]], batch.given[rows], partial(variance_at, variances[rows[0]]))
            found.append(some._replace(reading=rows[some.reading]))
        every = joined(*found)
        rows, x, low, high = take(every, np.argsort(every.reading, kind="stable"))
        entries, positions = batch.entries[rows], [("x", x), ("x_low", low), ("x_high", high)]
        dates = [] if model.origin is None else [(f"{name}_date", dates_of(model, days)) for name, days in positions]
        extrapolated = outside(x, data.low[entries], data.high[entries]) > 0
        return rows, [("y", batch.given[rows]), *positions, *dates, ("extrapolated", extrapolated)]

    heading = f"{model.x} read back from {model.y}, with {100 * level:g}% intervals"
    return Answers(questions, answer, "solutions", heading)
