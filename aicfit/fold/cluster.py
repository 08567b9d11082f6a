"""The fold on a Dask cluster. Workers read whole files or Parquet row groups, and only their summaries travel."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import TYPE_CHECKING, TypeAlias

from aicfit import version
from aicfit.errors import AicfitError, require
from aicfit.fold.reducer import Reducer, State
from aicfit.read.census import Census
from aicfit.read.dataset import Dataset
from aicfit.wording import names_flags, naming_flags, option

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 3
WORKER_SECONDS = 30

LocalFold: TypeAlias = Callable[[Dataset, Reducer[State], int], State]


def fold_on_cluster(dataset: Dataset, reducer: Reducer[State], fold_here: LocalFold[State]) -> State:
    shares = dataset.shares()

    def states(client: "Client") -> Iterator[State]:
        common = reducer, fold_here, version.VERSION, names_flags()
        futures = [client.submit(_fold_share, share, *common, pure=False) for share in shares][::-1]
        while futures:
            census, state = _outcome(client, futures.pop())
            yield reducer.renumber(state, dataset.census.absorb(census))
            if dataset.options.progress:
                dataset.options.progress("Reading", 1 - len(futures) / len(shares))

    with connected(dataset.options.scheduler) as client:
        return reduce(reducer.merge, states(client))


def _fold_share(
    share: Dataset, reducer: Reducer[State], fold_here: LocalFold[State], expected_version: str, flags: bool
) -> tuple[Census, State] | AicfitError:
    """An error is returned, because one that is raised here is also logged by the worker, with a traceback."""
    if expected_version != version.VERSION:
        message = f"A worker has aicfit {version.VERSION}, and this is {expected_version}."
        return AicfitError(message, "Install the same version on every machine.")
    try:
        with naming_flags(flags):
            state = fold_here(share, reducer, 1)
    except AicfitError as error:
        return error
    return share.census, state


def _outcome(client: "Client", future: "Future[tuple[Census, State] | AicfitError]") -> tuple[Census, State]:
    while True:
        with _cluster_failures():
            try:
                outcome = future.result(timeout=WORKER_SECONDS)
            except TimeoutError:
                require(
                    client.nthreads(), "The cluster has no workers.", f"Start some, or leave out {option('scheduler')}."
                )
                continue
        if isinstance(outcome, AicfitError):
            raise outcome
        return outcome


@contextmanager
def _cluster_failures() -> Iterator[None]:
    try:
        yield
    except AicfitError:
        raise
    except Exception as error:  # whatever a remote machine, or the loss of one, can raise
        hint = "Its scheduler must stay up, and its workers need this version of aicfit and enough memory."
        raise AicfitError(f"The cluster failed ({type(error).__name__}: {error}).", hint) from error


@contextmanager
def connected(scheduler: object) -> Iterator["Client"]:
    """`scheduler` is an address, "local", or a client already."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        hint = "Install aicfit with its extra: pip install '.[cluster]' in the project's folder."
        raise AicfitError(f"{option('scheduler')} needs Dask, which is not installed.", hint) from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    with ExitStack() as stack:
        stack.enter_context(_quiet_logs())
        if scheduler == "local":
            # Workers as threads: processes would run the caller's script again, and each print on Ctrl-C.
            local = LocalCluster(
                processes=False,
                protocol="tcp://",
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            scheduler = stack.enter_context(local)
        try:
            client = stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError) as error:
            hint = f"Check the address, such as tcp://HOST:8786, or give {option('scheduler', 'local')}."
            raise AicfitError(f"The scheduler at {scheduler} cannot be reached.", hint) from error
        yield client


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
