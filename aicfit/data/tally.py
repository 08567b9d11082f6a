"""Adds up the summaries of pieces, group by group, in memory that does not grow with the rows."""

from typing import Any, NamedTuple

import numpy as np

from aicfit.data.rows import Rows
from aicfit.data.threads import ordered_map
from aicfit.errors import AicfitError
from aicfit.options import MAX_GROUPS
from aicfit.stats import polynomial, regression
from aicfit.stats.batches import group_batches, put, resized, take
from aicfit.stats.linear import Flags, Floats, Integers
from aicfit.stats.sample import Sample, join_samples, sample_of

WAITING_CELLS = 2_500_000
MERGE_BATCH = 1_024


class Method(NamedTuple):
    """How rows are summarised: for polynomials up to `degree` or, if that is None, for a regression."""

    degree: int | None
    width: int = 2  # columns, with y
    sampled: bool = False

    def summarise(self, columns: list[Floats], root_weight: Floats | None) -> Any:
        if self.degree is None:
            return regression.summarise(columns, root_weight)
        return polynomial.summarise(columns[0], columns[1], root_weight, self.degree)

    def merge(self, first: Any, second: Any) -> Any:
        return regression.merge(first, second) if self.degree is None else polynomial.merge(first, second)


class Part(NamedTuple):
    """What a piece, or a whole file, adds. Rows that are too few to be worth a summary yet come without one."""

    keys: list[str]
    dropped: Integers
    outside: int
    comments: int
    summary: Any = None
    rows: Rows | None = None
    sample: Sample | None = None


def is_worth_summarising(rows: Rows, groups: int) -> bool:
    """Each group of each summary costs a merge later, which must be cheap beside reading its rows."""
    return len(rows.columns[0]) >= max(4_096, 500 * groups, 4 * len(rows.columns))


class Tally:
    def __init__(self, method: Method, threads: int = 1) -> None:
        self.method, self.threads = method, threads
        self.codes: dict[str, int] = {}
        self.dropped = np.zeros(0, np.intp)
        self.outside = self.comments = self.waiting_rows = 0
        self.waiting: list[Rows] = []
        self.summary: Any = None
        self.sample: Sample | None = None

    def add(self, part: Part) -> None:
        codes = self._codes_of(part.keys)
        if len(self.codes) > len(self.dropped):
            self.dropped = np.concatenate([self.dropped, np.zeros(len(self.codes) - len(self.dropped), np.intp)])
        self.dropped[codes] += part.dropped
        self.outside, self.comments = self.outside + part.outside, self.comments + part.comments
        rows = part.rows
        if rows and rows.codes is not None:
            rows = rows._replace(codes=codes[rows.codes])
        if part.summary is not None:
            self._absorb(codes, part.summary)
            self._draw(rows, part.sample and part.sample._replace(group=codes[part.sample.group]))
        elif rows and len(rows.columns[0]):
            self.waiting.append(rows)
            self.waiting_rows += len(rows.columns[0])
            # With many groups the rows wait until they take about as much room as the summaries do.
            if self.waiting_rows >= max(WAITING_CELLS // self.method.width, 50 * len(self.codes)):
                self._flush()

    def add_rows(self, rows: Rows) -> None:
        if rows.codes is None or len(self.codes) == 1:
            weights = None if rows.root_weight is None else rows.root_weight[None]
            self._absorb(np.zeros(1, np.intp), self.method.summarise([it[None] for it in rows.columns], weights))
            return

        def summarise(batch: tuple[Integers, Integers, Flags | None]) -> tuple[Integers, Any]:
            groups, at, real = batch
            weights = None if rows.root_weight is None else rows.root_weight[at]
            if real is not None:
                weights = real * (1.0 if weights is None else weights)
            return groups, self.method.summarise([column[at] for column in rows.columns], weights)

        for groups, summary in ordered_map(summarise, group_batches(rows.codes), self.threads):
            self._absorb(groups, summary)

    def total(self) -> Part:
        self._flush()
        if self.summary is None:
            self.summary = take(self.method.summarise([np.ones((1, 1))] * self.method.width, None), slice(0))
        self._make_room()
        summary = self.summary if len(self.summary.n) == len(self.codes) else take(self.summary, slice(len(self.codes)))
        return Part(list(self.codes), self.dropped, self.outside, self.comments, summary, None, self.sample)

    def _codes_of(self, keys: list[str]) -> Integers:
        known = self.codes
        codes = list(map(known.get, keys))
        if None in codes:
            codes = [
                known.setdefault(key, len(known)) if code is None else code
                for key, code in zip(keys, codes, strict=True)
            ]
        if len(known) - ("" in known) > MAX_GROUPS:
            raise AicfitError(f"There are more than {MAX_GROUPS:,} groups.", "Check that --by names the right column.")
        return np.array(codes, np.intp)

    def _flush(self) -> None:
        if not self.waiting:
            return
        rows = self.waiting[0]
        if len(self.waiting) > 1:
            columns, *others = zip(*self.waiting, strict=True)
            weights, codes = (None if arrays[0] is None else np.concatenate(arrays) for arrays in others)
            rows = Rows([np.concatenate(arrays) for arrays in zip(*columns, strict=True)], weights, codes)
            del columns, others
        self.waiting, self.waiting_rows = [], 0
        self.add_rows(rows)
        self._draw(rows, None)

    def _make_room(self) -> None:
        if len(self.summary.n) < len(self.codes):
            self.summary = resized(self.summary, max(len(self.codes), len(self.summary.n) * 3 // 2))

    def _absorb(self, codes: Integers, summary: Any) -> None:
        if self.summary is None:
            if len(self.codes) == 1:
                self.summary = summary
                return
            self.summary = take(summary, slice(0))
        self._make_room()
        fresh = self.summary.n[codes] == 0
        put(self.summary, codes[fresh], take(summary, fresh))
        shared = np.flatnonzero(~fresh & (summary.n > 0))
        for start in range(0, len(shared), MERGE_BATCH):
            at = shared[start : start + MERGE_BATCH]
            put(self.summary, codes[at], self.method.merge(take(self.summary, codes[at]), take(summary, at)))

    def _draw(self, rows: Rows | None, sample: Sample | None) -> None:
        if rows and self.method.sampled:
            sample = sample_of(rows.codes, rows.columns[0], rows.columns[1], rows.root_weight)
        if sample and self.sample:
            sample = join_samples(self.sample, sample, self.summary.n, self.summary.low, self.summary.high)
        self.sample = sample or self.sample
