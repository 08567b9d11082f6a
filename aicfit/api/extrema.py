"""Where does the curve peak?"""

import numpy as np

from aicfit.api.answers import dates_of
from aicfit.api.listing import Listing
from aicfit.api.saved import Saved, curve_of, group_of
from aicfit.api.validation import probability
from aicfit.errors import Notice
from aicfit.models.calibration import Calibration
from aicfit.options import DEFAULT
from aicfit.report.views.listing import Block


def extrema(model: Saved, *, level: float = DEFAULT.level, group: str | None = None) -> Listing:
    """The minima and maxima within the data, each with the stretch of x in which the slope could be zero."""
    fitted, level = curve_of(model), probability("level", level)
    subject, comparison = fitted.subject, fitted.comparison
    groups = np.flatnonzero(comparison.fitted) if group is None else np.array([group_of(fitted, group)])
    found = Calibration(comparison, level).extrema(groups)
    block: Block = {"group": [subject.keys[at] for at in groups[found.curve].tolist()]} if subject.by else {}
    positions = {"x": found.x, "x_low": found.x_low, "x_high": found.x_high}
    block |= {"kind": np.where(found.is_maximum, "maximum", "minimum").tolist(), "x": found.x, "y": found.y}
    block |= {**positions, **dates_of(fitted, positions)}
    notices = [] if len(found.x) else [Notice("no_extremum", "The curve has no minimum or maximum within the data.")]
    heading = f"Extrema of {subject.y} against {subject.x}, with {100 * level:g}% intervals"
    titles = {"y": subject.y} | ({} if subject.origin else {"x": subject.x, "x_low": "low", "x_high": "high"})
    return Listing("extrema", heading, iter([block]), notices, titles)
