"""The rows of a fit, for what is asked of it later. They are held if they are few, and otherwise read again."""

from typing import TYPE_CHECKING

from aicfit.fold.passes import Held, Passes
from aicfit.read.dataset import Dataset
from aicfit.read.table import Origin

if TYPE_CHECKING:
    from aicfit.models.diagnostics.standards import Standards
    from aicfit.models.diagnostics.survey import Diagnostics


class Kept:
    def __init__(self, rows: Passes, dataset: Dataset) -> None:
        # A caller may go on to change the arrays that it gave.
        self.rows: Passes | None = rows.copied() if isinstance(rows, Held) and not dataset.files else rows
        self.origins: dict[int, Origin] = dataset.census.origins
        self.diagnostics: Diagnostics | None = None  # once they have been worked out
        self.standards: list[Standards] | None = None

    def __getstate__(self) -> dict[str, object]:
        """Open files do not pickle."""
        return vars(self) | ({} if isinstance(self.rows, Held) else {"rows": None})
