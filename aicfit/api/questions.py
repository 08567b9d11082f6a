"""What `predict` and `invert` are asked: values, a file or a frame, read in batches and matched to a model."""

import os
from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple, TypeAlias, Unpack

import numpy as np

from aicfit.api.dataset import Data, Path, Values, as_number, is_name
from aicfit.api.selection import Fitted
from aicfit.data.columns import Name, column_named, describe_columns, find_column, holding_values
from aicfit.data.memory import named_columns
from aicfit.data.model_file import read_model
from aicfit.data.rows import finite_values, moment, number, refuse_any, root_weights
from aicfit.data.sources import Source, checked_reading, open_table, paths_in
from aicfit.data.table import Column, Expected, Field, Table
from aicfit.errors import AicfitError, Notice, quoted
from aicfit.options import MAX_VALUE, Reading, require
from aicfit.records import DAY, Model, Noise
from aicfit.stats.linear import Floats, Integers

Saved: TypeAlias = Path | Fitted | Model
"""A saved model's path, or a result of `select`."""

BATCH_ROWS = 16_384


class Batch(NamedTuple):
    given: Floats
    observed: Floats | None  # y, to take residuals from
    entries: Integers  # in the model; -1 for a key that has no fit there
    variance: Floats | None  # of each new reading, relative to a row of weight 1; None where the model's rule holds
    kept: list[tuple[str, list[str]]]


def model_of(saved: Saved) -> Model:
    return saved if isinstance(saved, Model) else saved.model if isinstance(saved, Fitted) else read_model(saved)


def variance_by_rule(model: Model, x: Floats) -> Floats | float:
    """A new reading's relative variance at x. NaN where it came from a column, so that only the user knows it."""
    weights = root_weights(model.noise, x * np.nan if model.noise.column else x)
    return 1.0 if weights is None else weights**-2


class Questions:
    def __init__(
        self,
        model: Model,
        axis: Literal["x", "y"],
        at: Data,
        column: Name | None = None,
        observed: Name | None = None,
        group: str | None = None,
        sigma: Values = None,
        weights: Values = None,
        **reading: Unpack[Reading],
    ) -> None:
        """`axis` says which of x and y is given, and `column` where it is in a file or a frame."""
        self.model, self.axis, self.at, self.column, self.observed = model, axis, at, column, observed
        self.group, self.reading = None if group is None else str(group), checked_reading(reading)
        self.dated = axis == "x" and model.origin is not None
        require(group is None or bool(model.by), "--group needs a model that was saved with --by.")
        self.noise_option, other = ("--sigma", "--weights") if model.noise.known else ("--weights", "--sigma")
        self.noise, unsuited = (sigma, weights) if model.noise.known else (weights, sigma)
        message = f"{other} does not suit a model that was fitted with {model.noise.option}."
        require(unsuited is None, message, f"Give {self.noise_option}.")
        self.constant = as_number(self.noise)
        usable = self.noise is None or (is_name(self.noise) if self.constant is None else 0 < self.constant < MAX_VALUE)
        require(usable, f"{self.noise_option} takes a positive number or a column.")
        self.notices: list[Notice] = []
        self.unmatched: dict[str, None] = {}
        self.repeated = ""  # a column of the input that the answer has too, under the same name

    def batches(self) -> Iterator[Batch]:
        """At least one, even if it is empty."""
        if (named := named_columns(self.at, [self.column, self.model.x])) is not None:
            return self._of_table(named)
        if isinstance(self.at, os.PathLike) or (isinstance(self.at, str) and not self._is_value(self.at)):
            return self._of_table((paths_in(self.at) or [])[0])
        return self._of_values()

    def _is_value(self, text: str) -> bool:
        try:
            self._value(text)
        except AicfitError:
            return False
        return True

    def _value(self, value: object) -> float:
        """For a model of dates, a number is a count of days, unless it spells a date, like 20240131."""
        if value is None or value != value:  # NaN and NaT
            return np.nan
        if self.dated and (
            as_number(value) is None or (isinstance(value, str) and len(value) == 8 and value.isdigit())
        ):
            return (moment(value, "--at", self.reading.get("date_format")) - (self.model.origin or 0)) / DAY
        return number(value, "--at")

    def _entries(self, keys: list[str]) -> Integers:
        entries = self.model.entries_of(keys)
        lacking = (entries < 0) | (self.model.fits.degree[entries] < 0)
        if len(self.unmatched) < 10_000:
            self.unmatched |= dict.fromkeys(keys[at] for at in np.flatnonzero(lacking).tolist())
        return np.where(lacking, -1, entries)

    def _variance(self, rows: int, noise: Floats | None = None) -> Floats | None:
        noise = noise if self.constant is None else np.full(rows, self.constant)
        kind = Noise("sigma column" if self.model.noise.known else "weight column")
        weights = None if noise is None else root_weights(kind, noise)
        return None if weights is None else weights**-2

    def _of_values(self) -> Iterator[Batch]:
        """Each value for each group."""
        require(self.noise is None or self.constant is not None, f"With --at, {self.noise_option} takes a number.")
        given = np.ravel(np.where(self.at.mask, None, self.at.data) if hasattr(self.at, "filled") else self.at)
        given = given.astype("datetime64[us]").astype(object) if given.dtype.kind == "M" else given
        values = given.astype(float) if given.dtype.kind in "fiu" else np.array([*map(self._value, given.tolist())])
        unusable = ~(abs(values) < MAX_VALUE) if given.dtype.kind == "U" else abs(values) >= MAX_VALUE
        require(not unusable.any(), "--at takes finite numbers.")
        keys = list(self.model.keys) if self.group is None else [self.group]
        entries = self._entries(keys)
        groups = max(BATCH_ROWS // max(len(values), 1), 1)
        for first, start in product(range(0, len(keys), groups), range(0, max(len(values), 1), BATCH_ROWS)):
            some, asked = entries[first : first + groups], values[start : start + BATCH_ROWS]
            kept = [("group", [key for key in keys[first : first + groups] for _ in asked])] if self.model.by else []
            given = np.tile(asked, len(some))
            yield Batch(given, None, some.repeat(len(asked)), self._variance(len(given)), kept)

    def _of_table(self, source: Source) -> Iterator[Batch]:
        model = self.model
        expected = Expected(1, [str(self.column or getattr(model, self.axis)).strip().lower()])
        with open_table(source, self.reading, expected) as table:
            given, observed, noise = self._columns(table)
            self.repeated = self.axis if given.label == self.axis and not self.dated else ""
            fields = [Field(given, "date" if self.dated else "number")]
            fields += [Field(column, "number") for column in (observed, noise) if column]
            key = find_column(table, model.by) if model.by and self.group is None else None
            for read in table.pieces(fields, key, texts=True):
                piece = read()
                values, _ = finite_values(piece, fields, table.vocabulary)
                if self.reading.get("missing") == "error":
                    refuse_any(np.isnan(values[0]), piece, fields[0], "The value is missing.", "Fill it in.", values[0])
                if noise:
                    refuse_any(values[-1] <= 0, piece, fields[-1], "{:g} is not positive.", "Correct it.", values[-1])
                count = len(values[0])
                names, codes = piece.keys or ([self.group or model.keys[0]], np.zeros(count, np.intp))
                entries = self._entries(names)[codes]
                asked = (values[0] - (model.origin or 0)) / DAY if self.dated else values[0]
                kept = [
                    (column.label, cells)
                    for column, cells in zip(table.columns, piece.texts, strict=False)
                    if column.label != self.repeated and (column.name.strip() or column.kind != "empty")
                ]
                for start in range(0, max(count, 1), BATCH_ROWS):
                    rows = slice(start, start + BATCH_ROWS)
                    variance = self._variance(len(asked[rows]), values[-1][rows] if noise else None)
                    texts = [(name, cells[rows]) for name, cells in kept]
                    yield Batch(asked[rows], values[1][rows] if observed else None, entries[rows], variance, texts)
            self.notices += table.notices

    def _columns(self, table: Table) -> tuple[Column, Column | None, Column | None]:
        """The given values, the observed y and the noise: as the user names them, else as the model does."""
        model = self.model

        def column(name: Name | None, saved: str | None) -> Column | None:
            if name is not None or not saved:
                return None if name is None else find_column(table, name)
            return column_named(table, saved) or next((it for it in table.columns if it.label == saved), None)

        own, other = (model.x, model.y) if self.axis == "x" else (model.y, model.x)
        noise = None if self.constant else column(self.noise, model.noise.column)
        opposite = column(self.observed, other)
        given = column(self.column, own) or column_named(table, self.axis)
        rest = [it for it in holding_values(table, table.columns) if it not in (noise, column(None, model.by))]
        if not given and (len(rest) != 1 or (rest[0] == opposite and table.has_header)):
            hint = f"{describe_columns(table)} Choose one with -{self.axis}."
            raise AicfitError(f"There is no column {quoted(own)}, which the model was fitted on.", hint, table.name)
        if not given and len(table.columns) > 1:
            table.note("column_assumed", f"took {quoted(rest[0].label)}, the only column of values, for {quoted(own)}.")
        given = given or rest[0]
        return given, opposite if self.axis == "x" and opposite != given else None, noise
