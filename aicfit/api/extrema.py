"""Where does the curve peak?"""

import numpy as np

from aicfit.api.answers import dates_of
from aicfit.api.listing import Listing
from aicfit.api.saved import Saved, curve_of, group_of
from aicfit.api.validation import probability
from aicfit.errors import Notice
from aicfit.models.calibration import Calibration
from aicfit.models.comparison import CurveComparison
from aicfit.models.model import Model
from aicfit.models.slopes import Extremum
from aicfit.options import DEFAULT
from aicfit.report.views.listing import Block


def extrema(model: Saved, *, level: float = DEFAULT.level, group: str | None = None) -> Listing:
    """The minima and maxima within the data, each with the stretch of x in which the slope could be zero."""
    fitted, level = curve_of(model), probability("level", level)
    subject, comparison = fitted.subject, fitted.comparison
    groups = np.flatnonzero(comparison.fitted).tolist() if group is None else [group_of(fitted, group)]
    calibration = Calibration(comparison, level)
    found = [(subject.keys[at], extremum) for at in groups for extremum in calibration.extrema(at)]
    notices = [] if found else [Notice("no_extremum", "The curve has no minimum or maximum within the data.")]
    heading = f"Extrema of {subject.y} against {subject.x}, with {100 * level:g}% intervals"
    titles = {"y": subject.y} | ({} if subject.origin else {"x": subject.x, "x_low": "low", "x_high": "high"})
    return Listing("extrema", heading, iter([_block(fitted, found)]), notices, titles)


def _block(model: Model[CurveComparison], found: list[tuple[str, Extremum]]) -> Block:
    figures = {key: np.array([getattr(it, key) for _, it in found], float) for key in Extremum._fields[1:]}
    block: Block = {"group": [key for key, _ in found]} if model.subject.by else {}
    block |= {"kind": [it.kind for _, it in found], **figures}
    return block | dates_of(model, {key: days for key, days in figures.items() if key != "y"})
