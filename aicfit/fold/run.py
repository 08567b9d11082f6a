"""One pass over a dataset: every batch of rows is summarised, and the summaries are merged in order."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import call

from aicfit.fold.batching import batch_makers, gathered
from aicfit.fold.reducer import Reducer, State
from aicfit.fold.threads import THREADS, ordered_map
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows


def fold(dataset: Dataset, reducer: Reducer[State]) -> State:
    if dataset.options.scheduler is None:
        return fold_here(dataset, reducer, THREADS)
    from aicfit.fold.cluster import fold_on_cluster

    return fold_on_cluster(dataset, reducer, fold_here)


def fold_here(dataset: Dataset, reducer: Reducer[State], threads: int) -> State:
    with dataset.explaining():
        return fold_rows(gathered(read_rows(dataset, threads), dataset), reducer, threads)


def fold_rows(blocks: Iterable[Rows], reducer: Reducer[State], threads: int = THREADS) -> State:
    makers = (make for rows in blocks for make in batch_makers(rows))
    return reduce(reducer.merge, ordered_map(lambda make: reducer.summarise(make()), makers, threads))


def read_rows(dataset: Dataset, threads: int = THREADS) -> Iterator[Rows]:
    """The usable rows, a block at a time."""
    return (dataset.census.admit(block) for block in ordered_map(call, dataset.readers(), threads))
