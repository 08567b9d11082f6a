"""Cuts a stream of rows into the batches that reducers take."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.numerics.batches import Packing, pack_groups
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows, join_rows

LEAST_ROWS = 4_096
WAITING_CELLS = 2_500_000


def gathered(blocks: Iterable[Rows], dataset: Dataset) -> Iterator[Rows]:
    """Joins blocks until they are worth summarising. It gives at least one, even if that is empty."""
    waiting: list[Rows] = []
    count = 0
    for rows in blocks:
        waiting.append(rows)
        count += rows.size
        if count >= _rows_worth_summarising(groups=len(dataset.census.codes), width=len(rows.predictors) + 1):
            count = 0
            yield drained(waiting)
    if waiting:
        yield drained(waiting)


def batch_makers(rows: Rows) -> Iterator[Callable[[], Batch]]:
    """Jobs that each gather one batch, and may run on any thread. No rows make one batch of no groups."""
    if not rows.size:
        yield partial(_no_groups, rows)
    elif rows.group is None:
        yield lambda: Batch(np.zeros(1, np.intp), rows.take(None))
    else:
        yield from (partial(_gather, rows._replace(group=None), packing) for packing in pack_groups(rows.group))


def _rows_worth_summarising(groups: int, width: int) -> int:
    """Each group of each summary costs a merge, which must be cheap beside reading its rows.

    With very many groups, the rows wait only until they take about as much room as the summaries do.
    """
    room = max(WAITING_CELLS // width, 50 * groups)
    return min(max(LEAST_ROWS, 500 * groups, 4 * width), room)


def drained(waiting: list[Rows]) -> Rows:
    """The blocks as one. The list is emptied, so that the rows are not in memory twice."""
    rows = join_rows(waiting)
    waiting.clear()
    return rows


def _gather(rows: Rows, packing: Packing) -> Batch:
    return Batch(packing.groups, rows.take(packing.rows), packing.real)


def _no_groups(rows: Rows) -> Batch:
    return Batch(np.zeros(0, np.intp), rows._replace(group=None).take(np.zeros((0, 1), np.intp)))
