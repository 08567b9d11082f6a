"""What `predict` and `invert` are asked about: values, a file or a frame, in batches that are matched to a model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from aicfit.api.data import is_name
from aicfit.api.keywords import Data, Values
from aicfit.errors import AicfitError, Notice, require
from aicfit.models.comparison import Comparison
from aicfit.models.model import NO_GROUP, Model
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import slices
from aicfit.options import MAX_VALUE, Options
from aicfit.read.asked import Asked, AskedRows, Predictor, read_asked
from aicfit.read.sources import Source, files_in
from aicfit.read.sources.frames import named_columns
from aicfit.read.values.arguments import as_number, asked_value, asked_values
from aicfit.wording import listed, option, quoted

BATCH_ROWS = 32_768
BATCH_VALUES = 131_072  # with no text beside them
MOST_UNMATCHED = 10_000


class NewBatch(NamedTuple):
    values: Floats  # of x for `predict`, and of y for `invert`; for a regression, (row, predictor)
    groups: Integers  # in the model; NO_GROUP for a key that has no fit there
    given: Floats | None = None  # each new reading's weight or sigma; None where the model's own rule holds
    observed: Floats | None = None  # y, to take residuals from
    kept: tuple[tuple[str, list[str]], ...] = ()  # the input's other columns
    levels: Mapping[str, Mapping[float, str]] = {}  # by category, the name of each code


class NewRows:
    def __init__(
        self,
        model: Model[Comparison],
        axis: Literal["x", "y"],
        at: Data,
        options: Options,
        keywords: Mapping[str, Values],
        predictors: Sequence[Predictor] | None = None,
        offered: Sequence[str] = (),
    ) -> None:
        """`axis` says which of x and y is given. `keywords` may name the columns, and give the new readings' noise."""
        require(
            options.group is None or model.subject.by,
            f"{option('group')} needs a model that was saved with {option('by')}.",
        )
        self.model = model
        self.axis = axis
        self.at = at
        self.options = options
        self.notices: list[Notice] = []
        self.unmatched: dict[str, None] = {}  # an ordered set of the keys that have no fit
        self.repeated = ""  # a column of the input that the answer has too, under the same name
        self.column = ""  # the input's column of values
        self._keywords = keywords
        self._predictors = predictors
        self._offered = offered
        self._origin = model.subject.origin if axis == "x" else None
        self._noise = _noise_argument(model, keywords)
        self._constant_noise = as_number(self._noise)

    def batches(self) -> Iterator[NewBatch]:
        """At least one, even if it is empty."""
        frame = named_columns(self.at)
        if frame is not None:
            return self._of_table(frame)
        if isinstance(self.at, os.PathLike) or (isinstance(self.at, str) and not self._is_value(self.at)):
            files = files_in(self.at)
            require(len(files) == 1, f"{self.at} matches {len(files):,} files.", "Name one.")
            return self._of_table(files[0])
        return self._of_values() if self._predictors is None else self._of_table(self._matrix_as_columns())

    def _matrix_as_columns(self) -> Source:
        """It has each column that the regression was offered, in order."""
        names = self._offered
        if not isinstance(self.at, np.ndarray) or self.at.shape[1:] != (len(names),):
            needed = listed([quoted(it.column) for it in self._predictors or ()])
            hint = f"Give a file or a frame with the columns {needed}, or a matrix of {listed(names)} alone."
            raise AicfitError("A model from variables needs a table.", hint)
        return list(zip(names, self.at.T, strict=True))

    def _is_value(self, text: str) -> bool:
        try:
            asked_value(text, self._origin, self.options.date_format)
        except AicfitError:
            return False
        return True

    def _of_values(self) -> Iterator[NewBatch]:
        """Each value for each group."""
        subject = self.model.subject
        takes_number = f"With values and no table, {option(self.model.comparison.noise.keyword)} takes a number."
        require(self._noise is None or self._constant_noise, takes_number)
        values = asked_values(self.at, self._origin, self.options.date_format)
        keys = list(subject.keys) if self.options.group is None else [self.options.group]
        groups = self._groups(keys)
        count = max(len(values), 1)
        for some, part in product(slices(len(keys), max(BATCH_ROWS // count, 1)), slices(count, BATCH_VALUES)):
            asked = np.tile(values[part], len(keys[some]))
            kept = (("group", [key for key in keys[some] for _ in values[part]]),) if subject.by else ()
            yield NewBatch(asked, groups[some].repeat(len(values[part])), self._given(asked, None), kept=kept)

    def _of_table(self, source: Source) -> Iterator[NewBatch]:
        for rows in read_asked(source, self._asked(), self.options, self.notices):
            self.repeated, self.column = rows.repeated, rows.column
            groups = self._groups_of_rows(rows)
            for part in slices(max(len(groups), 1), BATCH_ROWS):
                yield NewBatch(
                    values=rows.values[part],
                    groups=groups[part],
                    given=self._given(rows.values[part], None if rows.given is None else rows.given[part]),
                    observed=None if rows.observed is None else rows.observed[part],
                    kept=tuple((name, cells[part]) for name, cells in rows.kept),
                    levels=rows.levels,
                )

    def _asked(self) -> Asked:
        subject = self.model.subject
        names = {role: self._keywords.get(role) for role in "xy"}
        for role, name in names.items():
            require(name is None or is_name(name), f"{option(role)} takes a column's name or number.")
        named = {role: str(name) for role, name in names.items() if name is not None}
        if not self._constant_noise and self._noise is not None:
            named["noise"] = str(self._noise)
        needs_key = bool(subject.by) and self.options.group is None
        return Asked(
            axis=self.axis,
            named=named,
            saved=self._saved_names(),
            origin=self._origin,
            zoned=subject.zoned,
            unit=subject.units.get(self.axis, ""),
            needs_key=needs_key,
            predictors=self._predictors,
        )

    def _saved_names(self) -> dict[str, str]:
        subject = self.model.subject
        noise = None if self._constant_noise else self.model.comparison.noise.column
        names = {"x": subject.x, "y": subject.y, "noise": noise, "by": subject.by}
        return {role: name for role, name in names.items() if name}

    def _groups_of_rows(self, rows: AskedRows) -> Integers:
        if rows.keys:
            return self._groups(rows.keys.names)[rows.keys.codes]
        return self._groups([self.options.group or self.model.subject.keys[0]]).repeat(len(rows.values))

    def _groups(self, keys: list[str]) -> Integers:
        groups = self.model.subject.groups_of(keys)
        has_no_fit = (groups == NO_GROUP) | ~self.model.comparison.fitted[groups]
        if len(self.unmatched) < MOST_UNMATCHED:
            self.unmatched |= dict.fromkeys(keys[at] for at in np.flatnonzero(has_no_fit).tolist())
        return np.where(has_no_fit, NO_GROUP, groups)

    def _given(self, values: Floats, column: Floats | None) -> Floats | None:
        if self._constant_noise is not None:
            return np.full(len(values), self._constant_noise)
        return column if column is None or self._noise else self.model.comparison.noise.from_column(column)


def _noise_argument(model: Model[Comparison], keywords: Mapping[str, Values]) -> Values:
    """The new readings' weight or sigma, whichever suits the model: a number, a column's name or None."""
    noise = model.comparison.noise
    unsuited = "weights" if noise.keyword == "sigma" else "sigma"
    message = f"{option(unsuited)} does not suit a model that was fitted with {noise.describe() or 'equal weights'}."
    require(keywords.get(unsuited) is None, message, f"Give {option(noise.keyword)}.")
    argument = keywords.get(noise.keyword)
    value = as_number(argument)
    is_usable = argument is None or is_name(argument) if value is None else 0 < value < MAX_VALUE
    require(is_usable, f"{option(noise.keyword)} takes a positive number or a column.")
    return argument
