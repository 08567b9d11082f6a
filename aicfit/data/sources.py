"""Opens a path, standard input or columns in memory as a table. Each kind loads only the libraries that it needs."""

import codecs
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple, TypeAlias

from aicfit.data.memory import MemoryTable, Named
from aicfit.data.table import Expected, Table
from aicfit.errors import AicfitError, quoted
from aicfit.options import Missing, Reading, require, require_choice

STDIN = "-"
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}


class File(NamedTuple):
    path: str
    name: str  # as the user gave it
    row_group: int | None = None


Source: TypeAlias = File | Named


def paths_in(data: object) -> list[File] | None:
    """The files that `data` names, or None if it is not a path or a list of them."""
    paths: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        return None
    names = [os.fspath(path) for path in paths]
    require(names.count(STDIN) < 2, "Standard input can be read only once.", "Give - once.")
    return [File(os.path.expanduser(name), "standard input" if name == STDIN else name) for name in names]


def checked_reading(reading: Reading) -> Reading:
    if not reading:
        return reading
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    require_choice("--missing", reading.get("missing", "drop"), Missing)
    require(reading.get("decimal") in (None, ".", ","), "--decimal must be a point or a comma.")
    require((reading.get("skip_rows") or 0) >= 0, "--skip-rows cannot be negative.")
    date_format = reading.get("date_format")
    require(date_format is None or "%" in date_format, "--date-format takes strptime codes.", "For example %d/%m/%Y.")
    if (delimiter := reading.get("delimiter")) is not None:
        delimiter = _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
        usable = len(delimiter) == 1 and delimiter.isascii() and not delimiter.isalnum() and delimiter not in '"\r\n\0'
        require(usable, f"--delimiter cannot be {quoted(delimiter)}.", "Give one punctuation mark, tab or space.")
    if encoding := reading.get("encoding"):
        try:
            "".encode(encoding)
        except LookupError:
            hint = "Usual ones are utf-8, utf-16, cp1252 and cp932."
            raise AicfitError(f"--encoding {quoted(encoding)} is not known.", hint) from None
        encoding = codecs.lookup(encoding).name
    return {**reading, "delimiter": delimiter, "encoding": encoding}


@contextmanager
def open_table(source: Source, reading: Reading, expected: Expected, previous: Table | None = None) -> Iterator[Table]:
    if not isinstance(source, File):
        yield MemoryTable(source, reading)
        return
    name, suffix = source.name, suffix_of(source)
    try:
        opened = nullcontext(sys.stdin.buffer) if source.path == STDIN else open(source.path, "rb")  # noqa: SIM115
    except OSError as error:
        raise AicfitError(f"The file cannot be opened: {error.strerror}.", "Check the path.", name) from None
    with opened as file:
        if suffix in PARQUET:
            from aicfit.data.parquet import ParquetTable

            yield ParquetTable(file, name, reading, source.row_group)
        elif suffix in WORKBOOKS:
            from aicfit.data.workbook import open_workbook

            yield open_workbook(file, name, reading, expected)
        else:
            from aicfit.data.stream import read_chunks
            from aicfit.data.text import TextTable

            size = 0 if source.path == STDIN else os.fstat(file.fileno()).st_size
            chunks = read_chunks(file, name, suffix, reading.get("encoding"))

            def share_read() -> float | None:
                return None if not size else 1 if file.closed else file.tell() / size

            yield TextTable(chunks, name, reading, expected, share_read, previous)


def suffix_of(file: File) -> str:
    return os.path.splitext(file.path)[1].lower()
