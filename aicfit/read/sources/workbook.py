"""A sheet of a workbook, written out as text so that it goes through the one reader. Row n becomes line n."""

import csv
import io
import re
from datetime import timedelta
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from aicfit.errors import AicfitError
from aicfit.options import Options
from aicfit.read.sources.sheet_size import refuse_huge_sheets
from aicfit.read.sources.text import TextTable
from aicfit.read.table import Expected
from aicfit.read.values.cells import VALUE_KINDS, Vocabulary, vocabulary_of
from aicfit.wording import listed, option, quoted


def open_workbook(file: BinaryIO, name: str, suffix: str, options: Options, expected: Expected) -> TextTable:
    """The sheet asked for, or else the first visible one that holds a table."""
    options = options._replace(delimiter=",")
    refuse_huge_sheets(file, name)
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = _candidates(book, name, options.sheet)
        for sheet in sheets:
            cells = _cells(book, sheet, options.decimal or ".", has_merges=suffix != ".ods")
            if len(sheets) == 1 or _holds_table(cells, vocabulary_of(options), expected.columns):
                table = TextTable(iter([_as_text(cells)]), f"{name} (sheet {quoted(sheet)})", options, expected)
                _note_others(table, [other for other in sheets if other != sheet])
                return table
    except CalamineError as error:
        raise AicfitError(f"The workbook cannot be read ({error}).", "Open it and save it again.", name) from None
    raise AicfitError("No sheet holds a table of numbers.", f"Name one with {option('sheet')}.", name)


def _candidates(book: CalamineWorkbook, name: str, wanted: str | int | None) -> list[str]:
    if wanted is None:
        usual = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
        return [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == usual]
    names = book.sheet_names
    known = {str(at): it for at, it in enumerate(names, 1)} | {it.strip().lower(): it for it in names}
    if sheet := known.get(str(wanted).strip().lower()):
        return [sheet]
    hint = f"The sheets are {listed([quoted(each) for each in names])}."
    raise AicfitError(f"There is no sheet {quoted(str(wanted))}.", hint, name)


def _note_others(table: TextTable, others: list[str]) -> None:
    if others:
        names = listed([quoted(other) for other in others])
        table.note("other_sheets", f"did not read {names}; {option('sheet')} chooses another.")


def _cells(book: CalamineWorkbook, name: str, decimal: str, has_merges: bool) -> list[list[str]]:
    """A merged cell fills its rows. It does not fill its columns, since that is how titles are made."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_cell(value, decimal) if value != "" else "" for value in row] for row in rows]
    for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or []:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = cells[top][left]
    return cells


def _holds_table(cells: list[list[str]], vocabulary: Vocabulary, columns: int) -> bool:
    values = (sum(vocabulary.kind_of(cell) in VALUE_KINDS for cell in row) for row in cells[:1000])
    return sum(count >= columns for count in values) >= 3


def _as_text(cells: list[list[str]]) -> bytes:
    text = io.StringIO()
    plain = csv.writer(text)
    all_quoted = csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in cells:  # in quotes, a label such as "# 1" beside other cells starts no comment
        (all_quoted if row and row[0].startswith("#") and any(row[1:]) else plain).writerow(row)
    return text.getvalue().encode()


def _cell(value: object, decimal: str) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        could_be_thousands = text[-4:-3] == "." and re.fullmatch(r"-?[1-9]\d?\d?\.\d{3}", text)
        return (f"{text}0" if could_be_thousands else text).replace(".", decimal)
    if isinstance(value, timedelta):
        return f"{'-' * (value.days < 0)}{abs(value)}"
    return value.value if isinstance(value, CellError) else " ".join(str(value).splitlines())
