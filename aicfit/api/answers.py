"""The answers of `predict` and `invert`, joined to the rows that they answer."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from aicfit.api.listing import Listing
from aicfit.api.new_rows import NewBatch, NewRows
from aicfit.errors import Notice
from aicfit.fold.threads import ordered_map
from aicfit.models.comparison import CurveComparison
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats, Integers
from aicfit.read.sources.frames import as_pandas
from aicfit.read.values.dates import DAY
from aicfit.report.views.listing import Block
from aicfit.wording import counted, listed, option, quoted

if TYPE_CHECKING:
    import pandas as pd


class Answer(NamedTuple):
    columns: Block
    unknown_noise: int  # how many rows lack an interval for want of their weight or sigma
    rows: Integers | None = None  # the batch's row that each answer is for, unless it is one for one
    unsolved: int = 0
    undefined: int = 0
    ambiguous: int = 0
    missing: int = 0  # of a regression's rows, how many lack a predictor


class Answering(ABC):
    """A question that a model answers for each new row."""

    name: ClassVar[str]  # the key of the answers in JSON
    threads: ClassVar[int] = 1

    def __init__(self, new_rows: NewRows) -> None:
        self.new_rows = new_rows
        self.model = new_rows.model
        self.options = new_rows.options
        self._titles: dict[str, str | None] = {}

    @abstractmethod
    def subject(self) -> str:
        """The start of the heading."""

    @abstractmethod
    def answer(self, batch: NewBatch) -> Answer: ...

    def listing(self, answered: list[Integers] | None = None) -> Listing:
        """`answered` collects the row of the input that each answer is for."""
        heading = f"{self.subject()}, with {100 * self.options.level:g}% intervals"
        return Listing(self.name, heading, self._blocks(answered), self.new_rows.notices, self._titles)

    def to_frame(self) -> "pd.DataFrame":
        """`attrs["notices"]` holds the notices. A frame that was asked about keeps its columns and its index."""
        import pandas as pd

        answered: list[Integers] = []
        frame, asked = self.listing(answered).to_frame(), self.new_rows.at
        if (table := as_pandas(asked)) is not None:
            kept = table.iloc[np.concatenate(answered)].drop(columns=self.new_rows.repeated, errors="ignore")
            kept.columns = pd.Index(_free_names(kept.columns, taken=frame.columns))
            frame = pd.concat([kept.reset_index(drop=True), frame], axis=1).set_axis(kept.index)
        elif isinstance(asked, pd.Series):
            frame.index = asked.index[np.concatenate(answered) % max(len(asked), 1)]  # each group repeats the values
        frame.attrs["notices"] = tuple(self.new_rows.notices)
        return frame

    def _blocks(self, answered: list[Integers] | None) -> Iterator[Block]:
        counts = Counter[str]()
        for batch, answer in ordered_map(lambda it: (it, self.answer(it)), self.new_rows.batches(), self.threads):
            self._titles |= self._titles_beside(batch)
            if answered is not None:
                answered.append(counts["rows"] + (np.arange(len(batch.values)) if answer.rows is None else answer.rows))
            yield _with_kept_columns(batch, answer)
            missing = answer.missing if batch.values.ndim > 1 else int(np.isnan(batch.values).sum())
            counts.update(rows=len(batch.values), missing=missing, unknown=answer.unknown_noise)
            counts.update(unsolved=answer.unsolved, undefined=answer.undefined, ambiguous=answer.ambiguous)
        self.new_rows.notices += self._notices(counts)

    def _titles_beside(self, batch: NewBatch) -> dict[str, str | None]:
        """People see the columns' own names, and the values that they gave only once."""
        subject, axis, kept = self.model.subject, self.new_rows.axis, dict(batch.kept)
        has_plain_x = subject.origin is None and self.model.comparison.has_one_x
        names = {"y": subject.y} | ({"x": subject.x} if has_plain_x else {})
        titles: dict[str, str | None] = {key: f"fitted {name}" if name in kept else name for key, name in names.items()}
        if has_plain_x:
            titles |= {"x_low": "low", "x_high": "high"}
        return titles | ({axis: None} if axis in names and self.new_rows.column in kept else {})

    def _notices(self, counts: Counter[str]) -> Iterator[Notice]:
        if unsolved := counts["unsolved"]:
            message = f"{counted(unsolved, 'reading')} had no single x: the curve never has that y, or it is flat."
            yield Notice("no_solution", message)
        if ambiguous := counts["ambiguous"]:
            yield Notice(
                "ambiguous",
                f"The curve has several x for {counted(ambiguous, 'reading')}. Each x has a row, marked ambiguous.",
            )
        if undefined := counts["undefined"]:
            yield Notice("outside_domain", f"The model is not defined at the x of {counted(undefined, 'row')}.")
        if missing := counts["missing"]:
            lacking = self.new_rows.axis if self.model.comparison.has_one_x else "value for some predictor"
            yield Notice("missing_values", f"{counted(missing, 'row')} had no {lacking}, and so no answer.")
        if unknown := counts["unknown"]:
            message = f"The noise of a new reading is unknown in {counted(unknown, 'row')}, so its interval is empty."
            yield Notice("unknown_weight", f"{message} Give it with {option(self.model.comparison.noise.keyword)}.")
        if keys := self.new_rows.unmatched:
            yield Notice("unmatched_groups", f"There is no saved model for {listed([quoted(key) for key in keys])}.")


def dates_of(model: Model[CurveComparison], columns: Mapping[str, Floats]) -> Block:
    """Days as ISO dates, if x is a date. Fractions of a second are kept where the data span under a day."""
    if (origin := model.subject.origin) is None:
        return {}
    last_day = max((curve.high.max() for curve in model.comparison.chosen_curves()[0]), default=1)
    unit, step = ("s", 1e6) if last_day >= 1 else ("ms", 1e3)

    def as_text(days: Floats) -> list[str]:
        microseconds = origin + days * DAY
        is_date = abs(microseconds) < 2.6e17
        moments = np.where(is_date, np.round(microseconds / step), 0).astype(f"datetime64[{unit}]")
        return list(np.where(is_date, moments.astype(str), "").tolist())

    return {f"{name}_date": as_text(days) for name, days in columns.items()}


def _with_kept_columns(batch: NewBatch, answer: Answer) -> Block:
    names = _free_names([name for name, _ in batch.kept], taken=answer.columns)
    kept = (cells if answer.rows is None else [cells[row] for row in answer.rows.tolist()] for _, cells in batch.kept)
    return dict(zip(map(str, names), kept, strict=True)) | answer.columns


def _free_names(names: Iterable[Hashable], taken: Iterable[Hashable]) -> list[Hashable]:
    """The input's column names, changed only where the answer or an earlier column has the name."""
    seen, free = set(taken), []
    for name in names:
        while name in seen:
            name = f"{name}_input"
        seen.add(name)
        free.append(name)
    return free
