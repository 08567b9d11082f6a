"""Which x gave this y?"""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from aicfit.api.answers import Answer, Answering, dates_of
from aicfit.api.keywords import Data, InvertKeywords
from aicfit.api.listing import Listing
from aicfit.api.new_rows import NewBatch, NewRows
from aicfit.api.saved import Saved, curve_of
from aicfit.api.validation import options_from
from aicfit.errors import require
from aicfit.models.calibration import Calibration
from aicfit.models.model import NO_GROUP
from aicfit.report.views.listing import Block
from aicfit.wording import option

if TYPE_CHECKING:
    import pandas as pd


def invert(model: Saved, at: Data, **keywords: Unpack[InvertKeywords]) -> "pd.DataFrame":
    """Every x in the data's range at which the curve equals each y, with the interval from the prediction band.

    `at` is a value, an array, or a path or data frame whose other columns are kept. The keywords are the options of
    `aicfit invert`: `level`, `group`, `sigma` or `weights`, and the number of `replicates` that each y is the mean of.
    With `known_y`, the interval is for where the curve itself crosses y.
    """
    return _Inverting(model, at, keywords).to_frame()


def solutions(model: Saved, at: Data, **keywords: Unpack[InvertKeywords]) -> Listing:
    """The rows of `invert`, a block at a time."""
    return _Inverting(model, at, keywords).listing()


class _Inverting(Answering):
    name = "solutions"

    def __init__(self, model: Saved, at: Data, keywords: InvertKeywords) -> None:
        self.curves = curve_of(model)
        super().__init__(NewRows(self.curves, "y", at, options_from(keywords, InvertKeywords), keywords))
        for name in ("replicates", "sigma", "weights") if self.options.known_y else ():
            require(
                keywords.get(name) is None,
                f"With {option('known_y', True)}, y has no noise.",
                f"Leave out {option(name)}.",
            )
        self.calibration = Calibration(self.curves.comparison, self.options.level)

    def subject(self) -> str:
        return f"{self.model.subject.x} read back from {self.model.subject.y}"

    def answer(self, batch: NewBatch) -> Answer:
        comparison = self.model.comparison
        found = self.calibration.solve(
            batch.groups, batch.values, batch.given, np.inf if self.options.known_y else self.options.replicates
        )
        roots = np.bincount(found.reading, minlength=len(batch.values))
        y = batch.values[found.reading]
        groups = batch.groups[found.reading]
        positions = {"x": found.x, "x_low": found.low, "x_high": found.high}
        columns: Block = {
            "y": y,
            **positions,
            **dates_of(self.curves, positions),
            "extrapolated": found.extrapolated,
            "ambiguous": roots[found.reading] > 1,
        }
        is_unknown = bool(comparison.noise.column) if batch.given is None else np.isnan(batch.given)
        is_unknown &= not self.options.known_y
        return Answer(
            columns,
            rows=found.reading,
            ambiguous=int((roots > 1).sum()),
            unknown_noise=int((is_unknown & ~np.isnan(batch.values)).sum()),
            unsolved=int((np.isnan(found.x) & ~np.isnan(y) & (groups != NO_GROUP)).sum()),
        )
