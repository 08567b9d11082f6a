"""Opens a path, standard input or columns in memory as a table. Each kind loads only the libraries that it needs."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import chain
from typing import BinaryIO, NamedTuple, TypeAlias, cast

from aicfit.errors import AicfitError, NoRows, require
from aicfit.options import Options
from aicfit.read.sources.frames import FrameTable, NamedColumns
from aicfit.read.table import Expected, Table
from aicfit.wording import option

STDIN = "-"
PARQUET = (".parquet", ".pq")
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class File(NamedTuple):
    path: str
    name: str  # as the user gave it
    row_group: int | None = None
    partition: tuple[tuple[str, str], ...] = ()  # from the names of the folders that a Parquet file is in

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
    return [file for name in names for file in _files_named(name)]


@contextmanager
def open_table(source: Source, options: Options, expected: Expected, previous: Table | None = None) -> Iterator[Table]:
    """The `previous` file's table settles what this one leaves open."""
    with _open(source) if isinstance(source, File) else nullcontext() as file:
        if isinstance(source, File) and file:
            table = _table_in(file, source, options, expected, previous)
        else:
            table = FrameTable(cast(NamedColumns, source), options)
        table.notations = previous.notations if previous else {}
        yield table


def _table_in(file: BinaryIO, source: File, options: Options, expected: Expected, previous: Table | None) -> Table:
    if source.suffix in PARQUET:
        from aicfit.read.sources.parquet import ParquetTable

        return ParquetTable(file, source.name, options, source.row_group, source.partition)
    if source.suffix in WORKBOOKS:
        from aicfit.read.sources.workbook import open_workbook

        return open_workbook(file, source.name, source.suffix, options, expected)
    from aicfit.read.sources.blocks import next_chunk
    from aicfit.read.sources.stream import TextStream
    from aicfit.read.sources.text import TextTable

    stream = TextStream(file, source.name, source.suffix, options.encoding)
    rest = stream.chunks()
    first = next_chunk(rest, source.name, b"", 1) or b""
    chunks = chain([first], rest)
    if re.match(rb'\s*(?:\[\s*)?\{\s*"', first):
        from aicfit.read.sources.records import RecordTable

        return RecordTable(chunks, source.name, options, stream.share_read)
    return TextTable(chunks, source.name, options, expected, stream.share_read, previous)


def refuse_unusable_options(sources: Sequence[Source], options: Options) -> None:
    """An option for a kind of file that is not among the sources would be ignored."""
    suffixes = {source.suffix for source in sources if isinstance(source, File)}
    applies = {
        "by_file": suffixes,
        "sheet": suffixes & set(WORKBOOKS),
        **dict.fromkeys(("delimiter", "encoding"), suffixes - {*PARQUET, *WORKBOOKS}),
        **dict.fromkeys(("skip_rows", "last_line"), suffixes - set(PARQUET)),
    }
    for name, fitting in applies.items():
        require(fitting or not getattr(options, name), f"{option(name)} does not apply to these data.", "Leave it out.")


def split_file(file: File, options: Options) -> list[File]:
    """The parts of a file that other machines can read on their own."""
    file = file._replace(path=os.path.abspath(file.path))
    if file.suffix not in PARQUET:
        return [file]
    from aicfit.read.sources.parquet import ParquetTable

    with suppress(NoRows), _open(file) as opened:
        return [file._replace(row_group=group) for group in range(ParquetTable(opened, file.name, options).row_groups)]
    return [file]


def _files_named(name: str) -> list[File]:
    """A folder stands for the Parquet files in it."""
    path = os.path.expanduser(name)
    if name == STDIN or not os.path.isdir(path):
        return [File(path, "standard input" if name == STDIN else name)]
    from pathlib import Path

    found = sorted(each.relative_to(path) for each in Path(path).rglob("*") if each.suffix.lower() in PARQUET)
    files = [
        File(os.path.join(path, inner), os.path.join(name, inner), partition=_partition(inner.parts[:-1]))
        for inner in found
        if _is_part(inner.parts) and os.path.isfile(os.path.join(path, inner))
    ]
    if not files:
        hint = f"Name the files, as in {os.path.join(name, '*.csv')}."
        raise AicfitError("This folder holds no Parquet files.", hint, name)
    return files


def _is_part(path: Sequence[str]) -> bool:
    """Writers mark their own notes and drafts with _ or a dot."""
    return not any(name[0] in "_." for name in path)


def _partition(folders: Sequence[str]) -> tuple[tuple[str, str], ...]:
    from urllib.parse import unquote

    pairs = (unquote(folder.replace(NULL_PARTITION, "")).partition("=") for folder in folders)
    return tuple((column, value) for column, equals, value in pairs if equals)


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
