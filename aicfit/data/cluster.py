"""The fold on a Dask cluster. Workers read whole files or Parquet row groups, and only their summaries travel."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from aicfit.data.fold import Folded, Job, Plan, fold, make_plan
from aicfit.data.parquet import ParquetTable
from aicfit.data.sources import PARQUET, STDIN, File, Source, open_table, suffix_of
from aicfit.data.tally import Tally
from aicfit.errors import AicfitError
from aicfit.options import Progress, require

CONNECT_SECONDS = 3
WORKER_SECONDS = 30


def fold_on_cluster(sources: Sequence[Source], job: Job, progress: Progress | None, scheduler: Any) -> Folded:
    files = [source for source in sources if isinstance(source, File) and source.path != STDIN]
    require(len(files) == len(sources), "--scheduler needs files that its workers can read.", "Give their paths.")
    with open_table(files[0], job.reading, job.wanted.expected) as table:
        table.notices.clear()  # a worker reads this file's layout again, but the columns are chosen only here
        plan, notices = make_plan(table, job), table.notices
    shares = [share for file in files for share in _shares(file, job)]
    tally = Tally(plan.method)
    with _client(scheduler) as client:
        futures = [client.submit(_fold_share, share, plan, pure=False) for share in shares][::-1]
        while futures:
            folded = _result(client, futures.pop())
            tally.add(folded.total)
            notices += folded.notices
            if progress:
                progress("Reading", 1 - len(futures) / len(shares))
    return Folded(plan, tally.total(), notices)


def _shares(file: File, job: Job) -> list[File]:
    file = file._replace(path=os.path.abspath(file.path))
    if suffix_of(file) not in PARQUET:
        return [file]
    with open_table(file, job.reading, job.wanted.expected) as table:
        assert isinstance(table, ParquetTable)
        return [file._replace(row_group=group) for group in range(table.row_groups)] or [file]


def _fold_share(file: File, plan: Plan) -> Folded | AicfitError:
    try:
        return fold([file], plan.job, None, plan, threads=1)
    except AicfitError as error:
        return error  # raised here, it would also be logged by the worker, with a traceback


def _result(client: Any, future: Any) -> Folded:
    while True:
        try:
            outcome: Folded | AicfitError = future.result(timeout=WORKER_SECONDS)
            break
        except TimeoutError:
            require(bool(client.nthreads()), "The cluster has no workers.", "Start some, or leave out --scheduler.")
        except Exception as error:  # whatever a remote machine can raise
            hint = "Its workers need this version of aicfit, and enough memory."
            raise AicfitError(f"The cluster failed ({type(error).__name__}: {error}).", hint) from error
    if isinstance(outcome, AicfitError):
        raise outcome
    return outcome


@contextmanager
def _client(scheduler: Any) -> Iterator[Any]:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        hint = "Install aicfit with its extra: pip install '.[cluster]' in the project's folder."
        raise AicfitError("--scheduler needs Dask, which is not installed.", hint) from None
    with ExitStack() as stack:
        if scheduler == "local":
            loopback = {
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "scheduler_kwargs": {"dashboard": False},
            }
            scheduler = stack.enter_context(LocalCluster(silence_logs=logging.CRITICAL, **loopback))
        if not isinstance(scheduler, Client):
            try:
                scheduler = stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError) as error:
                hint = "Check the address, such as tcp://HOST:8786, or give --scheduler local."
                raise AicfitError(f"The scheduler at {scheduler} cannot be reached.", hint) from error
        yield scheduler
