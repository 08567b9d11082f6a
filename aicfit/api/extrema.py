"""Where does the curve peak?"""

import numpy as np

from aicfit.api.answers import dates_of
from aicfit.api.listing import Listing
from aicfit.api.saved import Saved, model_of
from aicfit.api.validation import probability
from aicfit.errors import Notice, require
from aicfit.models.calibration import Calibration
from aicfit.models.model import NO_GROUP
from aicfit.models.slopes import Extremum
from aicfit.options import DEFAULT
from aicfit.report.views.listing import Block
from aicfit.wording import option, quoted


def extrema(model: Saved, *, level: float = DEFAULT.level, group: str | None = None) -> Listing:
    """The minima and maxima within the data, each with the stretch of x in which the slope could be zero."""
    fitted, level = model_of(model), probability("level", level)
    subject, comparison = fitted.subject, fitted.comparison
    require(subject.by or group is None, f"{option('group')} needs a model that was saved with {option('by')}.")
    groups = np.arange(len(subject.keys)) if group is None else subject.groups_of([str(group)])
    require(NO_GROUP not in groups, f"There is no saved model for {quoted(str(group))}.")
    calibration = Calibration(comparison, level)
    found = [
        (subject.keys[at], it) for at in groups[comparison.fitted[groups]].tolist() for it in calibration.extrema(at)
    ]
    figures = {key: np.array([getattr(it, key) for _, it in found], float) for key in Extremum._fields[1:]}
    block: Block = {"group": [key for key, _ in found]} if subject.by else {}
    block |= {"kind": [it.kind for _, it in found], **figures}
    block |= dates_of(fitted, {key: days for key, days in figures.items() if key != "y"})
    notices = [] if found else [Notice("no_extremum", "The curve has no minimum or maximum within the data.")]
    heading = f"Extrema of {subject.y} against {subject.x}, with {100 * level:g}% intervals"
    titles = {"y": subject.y} | ({} if subject.origin else {"x": subject.x, "x_low": "low", "x_high": "high"})
    return Listing("extrema", heading, iter([block]), notices, titles)
