"""The first pass over a dataset, which also makes further ones possible."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from aicfit.errors import AicfitError
from aicfit.fold.batching import drained, gathered
from aicfit.fold.passes import Held, Passes, Streamed
from aicfit.fold.reducer import Both, Reducer, State
from aicfit.fold.run import fold, fold_rows, read_rows
from aicfit.fold.sample import FEWEST_ROWS, RUN, SAMPLED_ROWS, Everything, Sample
from aicfit.read.dataset import Dataset
from aicfit.read.rows import Rows

if TYPE_CHECKING:
    from aicfit.fold.spool import Spool

HELD_ROWS = 1_000_000


@contextmanager
def first_pass(
    dataset: Dataset, reducer_for: Callable[[Held | None], Reducer[State]], held_rows: int | None = None
) -> Iterator[tuple[State, Passes]]:
    """`reducer_for` is given the rows, if they are held."""
    with ExitStack() as stack:
        stack.enter_context(dataset.explaining())
        # A later pass connects to the cluster anew, and has nobody to tell of its progress.
        stack.callback(setattr, dataset, "options", dataset.options._replace(progress=None))
        if dataset.options.scheduler is None:
            yield _here(dataset, reducer_for, held_rows or HELD_ROWS)
        else:
            yield _on_cluster(dataset, reducer_for(None), stack)


def judged_by_sample(rows: Held) -> Passes:
    """Rows that are held though they are many, to be treated as if they had been streamed."""
    if sum(int(batch.counts.sum()) for batch in rows.batches) <= max(HELD_ROWS, FEWEST_ROWS * rows.count):
        return rows
    sampler = Sample(SAMPLED_ROWS, RUN)
    return Streamed(rows.fold, Held.of(sampler.rows_of(rows.fold(sampler)), rows.count))


def _here(
    dataset: Dataset, reducer_for: Callable[[Held | None], Reducer[State]], held_rows: int
) -> tuple[State, Passes]:
    blocks = read_rows(dataset)
    first, is_all = _read_while_holdable(blocks, dataset, held_rows)
    if is_all:
        held = Held.of(drained(first), len(dataset.census.codes))
        return held.fold(reducer_for(held)), held

    freed_as_used = (first.pop(0) for _ in range(len(first)))
    every = gathered(chain(freed_as_used, blocks), dataset)
    again = partial(_fold_again, dataset)
    read = partial(_read_again, dataset)
    if not dataset.can_be_read_again:
        from aicfit.fold.spool import Spool

        spool = Spool()
        every = spool.recording(every)
        again = partial(_fold_spooled, spool)
        read = partial(spool.replay)
    sampler = Sample(SAMPLED_ROWS, RUN)
    state, draws = fold_rows(every, Both(reducer_for(None), sampler))
    return state, Streamed(again, Held.of(sampler.rows_of(draws), len(dataset.census.codes)), read)


def _read_while_holdable(blocks: Iterator[Rows], dataset: Dataset, held_rows: int) -> tuple[list[Rows], bool]:
    """The first blocks, and whether they are all."""
    first = []
    for rows in blocks:
        first.append(rows)
        if not _can_be_held(dataset, held_rows):
            return first, False
    return first, True


def _on_cluster(dataset: Dataset, reducer: Reducer[State], stack: ExitStack) -> tuple[State, Passes]:
    from aicfit.fold.cluster import connected

    dataset.options = dataset.options._replace(scheduler=stack.enter_context(connected(dataset.options.scheduler)))
    sampler = Sample(SAMPLED_ROWS, RUN)
    state, draws = fold(dataset, Both(reducer, sampler))
    rows = sampler.rows_of(draws)
    count = len(dataset.census.codes)
    if not _can_be_held(dataset, HELD_ROWS):
        return state, Streamed(partial(_fold_again, dataset), Held.of(rows, count), partial(_read_again, dataset))
    if rows.size < dataset.census.used:
        rows = drained(_fold_again(dataset, Everything()))
    return state, Held.of(rows, count)


def _can_be_held(dataset: Dataset, held_rows: int) -> bool:
    """Very many small groups take little more room as rows than as summaries."""
    return dataset.census.used <= max(held_rows, FEWEST_ROWS * len(dataset.census.codes))


def _fold_again(dataset: Dataset, reducer: Reducer[State]) -> State:
    again = copy(dataset)  # the first pass's census stays as it is
    try:
        state = fold(again, reducer)
    except IndexError:
        if len(again.census.codes) > len(dataset.census.codes):
            raise _changed(dataset) from None
        raise
    if again.census.used != dataset.census.used:
        raise _changed(dataset)
    return state


def _read_again(dataset: Dataset) -> Iterator[Rows]:
    again = copy(dataset)
    with again.explaining():
        yield from read_rows(again)
    if (again.census.used, again.census.keys) != (dataset.census.used, dataset.census.keys):
        raise _changed(dataset)


def _changed(dataset: Dataset) -> AicfitError:
    return AicfitError("The data changed while they were being read.", "Fit a copy of them.", dataset.name)


def _fold_spooled(spool: "Spool", reducer: Reducer[State]) -> State:
    return fold_rows(spool.replay(), reducer)
