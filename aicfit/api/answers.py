"""The answers of `predict` and `invert`, joined to the rows that they answer: as a stream or as a frame."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aicfit.api.questions import Batch, Questions, variance_by_rule
from aicfit.errors import Notice, counted, listed, quoted
from aicfit.records import DAY, Columns, Listing, Model
from aicfit.stats.linear import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd


class Answers(NamedTuple):
    questions: Questions
    # The columns to add and, unless it is one for one, the row of the batch that each of their rows belongs to.
    answer: Callable[[Batch], tuple[Integers | None, Columns]]
    name: str
    heading: str

    def listing(self) -> Listing:
        return Listing(self.name, self.heading, (columns for _, columns in self._blocks()), self.questions.notices)

    def to_frame(self) -> "pd.DataFrame":
        """`attrs["notices"]` holds the notices. A pandas frame that was asked about keeps its index and columns."""
        import pandas as pd

        rows, blocks = zip(*self._blocks(), strict=True)
        columns = zip(*blocks, strict=True)
        frame = pd.DataFrame({parts[0][0]: _joined([part[1] for part in parts]) for parts in columns}, copy=False)
        if isinstance(asked := self.questions.at, pd.DataFrame):
            kept = asked.iloc[np.concatenate(rows)].drop(columns=self.questions.repeated, errors="ignore")
            kept.columns = pd.Index(_free_names(list(kept), list(frame)))
            frame = pd.concat([kept.reset_index(drop=True), frame], axis=1).set_axis(kept.index)
        elif isinstance(asked, pd.Series):
            frame.index = asked.index[np.concatenate(rows) % max(len(asked), 1)]
        frame.attrs["notices"] = tuple(self.questions.notices)
        return frame

    def _blocks(self) -> Iterator[tuple[Integers, Columns]]:
        questions, done, missing, unweighted, unsolved = self.questions, 0, 0, 0, 0
        for batch in questions.batches():
            rows, added = self.answer(batch)
            names = _free_names([name for name, _ in batch.kept], [name for name, _ in added])
            kept = (cells if rows is None else [cells[at] for at in rows.tolist()] for _, cells in batch.kept)
            yield (
                done + (np.arange(len(batch.given)) if rows is None else rows),
                [*zip(names, kept, strict=True), *added],
            )
            x = batch.given if questions.axis == "x" else np.ones(1)
            variance = variance_by_rule(questions.model, x) if batch.variance is None else batch.variance
            blank = np.isnan(batch.given)
            done, missing = done + len(blank), missing + int(blank.sum())
            unweighted += int((np.isnan(variance) & ~blank).sum())
            if rows is not None:
                unsolved += int((np.isnan(dict(added)["x"]) & ~blank[rows] & (batch.entries[rows] >= 0)).sum())
        if unsolved:
            message = f"{counted(unsolved, 'reading')} had no single x: the curve never has that y, or it is flat."
            questions.notices.append(Notice("no_solution", message))
        if missing:
            message = f"{counted(missing, 'row')} had no {questions.axis}, and so no answer."
            questions.notices.append(Notice("missing_values", message))
        if unweighted:
            message = (
                f"The noise of a new reading is unknown in {counted(unweighted, 'row')}, so its interval is empty."
            )
            questions.notices.append(Notice("unknown_weight", f"{message} Give it with {questions.noise_option}."))
        if questions.unmatched:
            keys = listed([quoted(key) for key in questions.unmatched])
            questions.notices.append(Notice("unmatched_groups", f"There is no saved model for {keys}."))


def dates_of(model: Model, days: Floats) -> list[str]:
    """In ISO form; empty where there is none. Fractions of a second are kept only for data that span under a day."""
    unit, step = ("s", 1e6) if model.fits.data.high.max() >= 1 else ("ms", 1e3)
    microseconds = (model.origin or 0) + days * DAY
    valid = abs(microseconds) < 2e17
    moments = np.where(valid, np.round(microseconds / step), 0).astype(f"datetime64[{unit}]").astype(str)
    return list(np.where(valid, moments, "").tolist())


def _joined(parts: list[Any]) -> Any:
    """Text stays in lists: an array would pad every cell to the longest."""
    return list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts)


def _free_names(names: list[Any], taken: list[Any]) -> list[Any]:
    """The input's column names, changed only where the answer or an earlier column has the name."""
    seen, free = set(taken), []
    for name in names:
        while name in seen:
            name = f"{name}_input"
        seen.add(name)
        free.append(name)
    return free
