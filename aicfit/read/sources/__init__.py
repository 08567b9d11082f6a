"""Opens a path, standard input or columns in memory as a table. Each kind loads only the libraries that it needs."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import BinaryIO, NamedTuple, TypeAlias

from aicfit.errors import AicfitError, require
from aicfit.options import Options
from aicfit.read.sources.frames import FrameTable, NamedColumns
from aicfit.read.table import Expected, Table

STDIN = "-"
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class File(NamedTuple):
    path: str
    name: str  # as the user gave it
    row_group: int | None = None

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.path)[1].lower()


Source: TypeAlias = File | NamedColumns


def files_in(data: object) -> list[File]:
    """The files that `data` names; none if it is not a path or a list of them."""
    paths: Sequence[object] = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return []
    names = [name for path in paths for name in _expanded(os.fsdecode(path))]  # type: ignore[arg-type]
    require(names.count(STDIN) < 2, "Standard input can be read only once.", "Give - once.")
    return [File(os.path.expanduser(name), "standard input" if name == STDIN else name) for name in names]


@contextmanager
def open_table(source: Source, options: Options, expected: Expected, previous: Table | None = None) -> Iterator[Table]:
    """A text file that starts as the `previous` one did takes over its layout."""
    if not isinstance(source, File):
        yield FrameTable(source, options)
        return
    with _open(source) as file:
        if source.suffix in PARQUET:
            from aicfit.read.sources.parquet import ParquetTable

            yield ParquetTable(file, source.name, options, source.row_group)
        elif source.suffix in WORKBOOKS:
            from aicfit.read.sources.workbook import open_workbook

            yield open_workbook(file, source.name, options, expected)
        else:
            from aicfit.read.sources.stream import TextStream
            from aicfit.read.sources.text import TextTable

            stream = TextStream(file, source.name, source.suffix, options.encoding)
            yield TextTable(stream.chunks(), source.name, options, expected, stream.share_read, previous)


def split_file(file: File, options: Options) -> list[File]:
    """The parts of a file that other machines can read on their own."""
    file = file._replace(path=os.path.abspath(file.path))
    if file.suffix not in PARQUET:
        return [file]
    from aicfit.read.sources.parquet import ParquetTable

    with _open(file) as opened:
        row_groups = ParquetTable(opened, file.name, options).row_groups
    return [file._replace(row_group=group) for group in range(row_groups)] or [file]


def _expanded(name: str) -> list[str]:
    """The files that a pattern such as *.csv matches, because shells on Windows leave that to the program."""
    if not set(name) & set("*?") or os.path.lexists(name):
        return [name]
    import glob

    return sorted(glob.glob(os.path.expanduser(name))) or [name]


def _open(file: File) -> AbstractContextManager[BinaryIO]:
    if file.path == STDIN:
        require(sys.stdin is not None, "Standard input is closed.", "Name a file.")
        return nullcontext(sys.stdin.buffer)
    try:
        return open(file.path, "rb")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise AicfitError(f"The file cannot be opened: {cause}.", "Check the path.", file.name) from None
