"""Refuses a workbook that would fill memory: a sheet is loaded as a full grid, however few of its cells are used."""

import re
import zlib
from typing import IO, BinaryIO
from zipfile import BadZipFile, ZipFile, is_zipfile

from aicfit.errors import AicfitError
from aicfit.options import MAX_SHEET_CELLS

CHUNK_BYTES = 4 << 20
_ADDRESS = re.compile(rb' r="([A-Z]+)\d')
_ROW = re.compile(rb'row r="(\d+)"')


def refuse_huge_sheets(file: BinaryIO, name: str) -> None:
    """The size that a sheet declares may be wrong, so its cells' addresses are read. That also checks its checksum."""
    try:
        if is_zipfile(file):
            with ZipFile(file) as archive:
                parts = [part for part in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part)]
                for part in parts:
                    with archive.open(part) as sheet:
                        _refuse_huge(sheet, name)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise AicfitError(f"The workbook is damaged ({error}).", "Copy it again, or save it again.", name) from None
    file.seek(0)


def _refuse_huge(sheet: IO[bytes], name: str) -> None:
    rows, last_column, tail = 0, b"A", b""
    while chunk := sheet.read(CHUNK_BYTES):
        text, tail = tail + chunk, chunk[-40:]
        filled = re.sub(rb"<(?:c|row) [^>]*/>", b"", text)  # cells that hold only a style are not loaded
        last_column = max({last_column, *_ADDRESS.findall(filled)}, key=lambda letters: (len(letters), letters))
        rows = max([rows, *map(int, _ROW.findall(filled))])
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last_column)))
    if rows * columns > MAX_SHEET_CELLS:
        message = (
            f"A sheet reaches cell {last_column.decode()}{rows}, which is over the limit of {MAX_SHEET_CELLS:,} cells."
        )
        raise AicfitError(message, "Delete any stray cell far from the table, or save the sheet as CSV.", name)
