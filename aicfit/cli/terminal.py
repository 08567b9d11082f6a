"""A command's dealings with its streams: its input, progress, notices and output."""

import io
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, TextIO

from aicfit.errors import Notice, exclusive, require
from aicfit.options import Format, Progress
from aicfit.wording import printable

if TYPE_CHECKING:
    import rich.progress

    from aicfit import Listing

PATIENCE_SECONDS = 0.4


def prepare_streams() -> None:
    """Makes a write to stdout succeed whole or raise an error, and one to a closed stderr do nothing."""
    if sys.stdout is None:  # closed: writing to a file that is open for reading fails as it should
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    elif isinstance(sys.stdout.buffer, io.FileIO):  # PYTHONUNBUFFERED, under which a short write goes unnoticed
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.buffer), sys.stdout.encoding)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115


def inputs(files: list[str] | None, hint: str = "Name a FILE, or pipe data in.") -> list[str]:
    piped = sys.stdin is not None and not sys.stdin.isatty()
    require(files or piped, "There is no input.", f"{hint} See --help for examples.")
    return files or ["-"]


def values_or_file(values: list[str] | None, file: str | None) -> list[str] | PurePath:
    if values and file:
        raise exclusive("--at", "a FILE")
    return values or PurePath(inputs([file] if file else None, "Give --at VALUE or a FILE.")[0])


def stdout(format: Format) -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Machine formats do not depend on the locale.
        sys.stdout.reconfigure(
            encoding=sys.stdout.encoding if format == "table" else "utf-8", errors="backslashreplace"
        )
    return sys.stdout


def print_for_programs(lines: Iterable[str]) -> None:
    stdout("csv").write("".join(f"{line}\n" for line in lines))


def print_listing(listing: "Listing", format: Format) -> int:
    """Writes rows as they come, and returns the exit code."""
    listing.write(stdout(format), format)
    tell(listing.notices)
    return 1 if any(notice.code in ("unmatched_groups", "unseen_levels") for notice in listing.notices) else 0


def tell(notices: Iterable[Notice]) -> None:
    sys.stdout.flush()
    for notice in notices:
        say(f"note: {printable(notice.message)}")


def say(line: str) -> None:
    """A stderr that cannot be written must not change the outcome."""
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on a terminal's stderr, which appears only once the work has proved slow."""
    started = time.monotonic()

    @cache
    def shown() -> "rich.progress.Progress":
        from rich import console, progress

        columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
        bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False)
        bar.add_task("")
        return stack.enter_context(bar)

    def update(doing: str, share: float | None) -> None:
        if time.monotonic() - started > PATIENCE_SECONDS:
            task = shown().tasks[0]
            task.total = None if share is None else 1
            shown().update(task.id, description=doing, completed=share or 0)

    with ExitStack() as stack:
        yield update if sys.stderr.isatty() else None
