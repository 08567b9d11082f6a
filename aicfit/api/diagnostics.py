"""What a result works out from its rows when it is asked: details, standards and residuals."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from aicfit.api.listing import Listing
from aicfit.api.results import Additions
from aicfit.errors import AicfitError
from aicfit.fold.passes import Passes
from aicfit.models.comparison import CurveComparison
from aicfit.models.details import details_of
from aicfit.models.diagnostics.residuals import Residuals, residual_blocks
from aicfit.models.diagnostics.survey import diagnose
from aicfit.models.kept import Kept
from aicfit.models.model import Model
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import take
from aicfit.read.rows import LINE_BITS
from aicfit.read.values.dates import DAY
from aicfit.report.views.details import Extras
from aicfit.report.views.listing import Block

if TYPE_CHECKING:
    from aicfit.models.diagnostics.standards import Standards


def extras_of(model: Model[CurveComparison], additions: Additions, group: int) -> Extras:
    """One pass serves all the groups."""
    kept, details = model.kept, None
    if additions.level is not None:
        if kept and kept.rows and not kept.diagnostics:
            kept.diagnostics = diagnose(model, kept.rows)
        details = details_of(model.comparison, group, additions.level, kept.diagnostics if kept else None)
    return Extras(details, _standards(model)[group] if additions.standards else None)


def residuals_of(model: Model[CurveComparison], group: int | None) -> Listing:
    """Of one group, or of all."""
    kept, rows = _kept(model)

    def blocks() -> Iterator[Block]:
        for found in residual_blocks(model, rows):
            yield _block(model, kept, found if group is None else take(found, found.group == group), group is None)

    return Listing("residuals", "Residuals", blocks(), [])


def _standards(model: Model[CurveComparison]) -> "list[Standards]":
    from aicfit.models.diagnostics.standards import standards_of

    kept, rows = _kept(model)
    kept.standards = kept.standards or standards_of(model, rows)
    return kept.standards


def _kept(model: Model[CurveComparison]) -> tuple[Kept, Passes]:
    if not (model.kept and model.kept.rows):
        hint = "Fit the data again, with keep_sample left on. `predict` gives residuals for any file."
        raise AicfitError("This result has no rows.", hint)
    return model.kept, model.kept.rows


def _places(places: Integers, kept: Kept, with_files: bool) -> Block:
    source, number = np.divmod(places, 1 << LINE_BITS)
    unit = "line" if any(origin.unit == "line" for origin in kept.origins.values()) else "row"
    if not with_files:
        return {unit: number}
    names = {at: origin.name.encode(errors="backslashreplace").decode() for at, origin in kept.origins.items()}
    return {"file": [names[at] for at in source.tolist()], unit: number}


def _block(model: Model[CurveComparison], kept: Kept, found: Residuals, with_groups: bool) -> Block:
    subject = model.subject
    where = _places(found.place, kept, subject.has_several_files)
    if subject.by and with_groups:
        where["group"] = [subject.keys[at] for at in found.group.tolist()]
    figures: Block = dict(list(found._asdict().items())[4:])
    y_name = "y" if subject.several_y else subject.y
    x_name, y_name = (f"{name}_input" if name in where or name in figures else name for name in (subject.x, y_name))
    if subject.origin is None:
        return where | {x_name: found.x, y_name: found.y} | figures
    dates = np.rint(subject.origin + found.x * DAY).astype("datetime64[us]")
    return where | {x_name: np.datetime_as_string(dates, "auto").tolist(), y_name: found.y} | figures
