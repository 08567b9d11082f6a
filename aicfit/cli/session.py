"""A command's dealings with the terminal: its input, progress, notices and output."""

import io
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TextIO

from aicfit.errors import Notice, printable
from aicfit.options import Format, Progress, require

if TYPE_CHECKING:
    from aicfit.records import Listing
    from aicfit.report.document import Report

PATIENCE_SECONDS = 0.4


def inputs(files: list[str] | None, hint: str = "Name a FILE, or pipe data in.") -> list[str]:
    piped = sys.stdin is not None and not sys.stdin.isatty()
    require(bool(files) or piped, "There is no input.", f"{hint} See --help for examples.")
    return files or ["-"]


def values_or_file(values: list[str] | None, file: str | None) -> list[str] | PurePath:
    require(not (values and file), "--at and a FILE exclude each other.", "Give one of them.")
    return values or PurePath(inputs([file] if file else None, "Give --at VALUE or a FILE.")[0])


def check_destinations(sources: Iterable[str], *files: str | None, plot: str | None = None) -> None:
    if plot is not None:
        from aicfit.api.figures import plot_format

        plot_format(plot)
    if any(path is not None for path in (*files, plot)):
        from aicfit.data.outputs import check_outputs

        check_outputs([*files, plot], sources)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on a terminal's stderr, which appears only once the work has proved slow."""
    started, bar = time.monotonic(), list[Any]()

    def update(doing: str, share: float | None) -> None:
        if not bar and time.monotonic() - started > PATIENCE_SECONDS:
            from rich import console, progress

            columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
            shown = progress.Progress(
                *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            bar.extend([stack.enter_context(shown), shown.add_task(doing, total=None)])
        if bar:
            bar[0].tasks[0].total = None if share is None else 1
            bar[0].update(bar[1], description=doing, completed=share or 0)

    with ExitStack() as stack:
        yield update if sys.stderr.isatty() else None


def tell(notices: Iterable[Notice]) -> None:
    sys.stdout.flush()
    for notice in notices:
        print(f"note: {printable(notice.message)}", file=sys.stderr, flush=True)


def show(report: "Report", format: Format) -> None:
    from aicfit.report.formats import write

    write(report, format, _stdout(format))


def stream(listing: "Listing", format: Format) -> int:
    """Writes rows as they come, and returns the exit code."""
    from aicfit.report.formats import write_listing

    write_listing(listing, format, _stdout(format))
    tell(listing.notices)
    return int(any(notice.code == "unmatched_groups" for notice in listing.notices))


def print_for_programs(lines: Iterable[str]) -> None:
    _stdout("csv").write("".join(f"{line}\n" for line in lines))


def _stdout(format: Format) -> TextIO:
    if format != "table" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # machine formats do not depend on the locale
    return sys.stdout
