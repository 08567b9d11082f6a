"""A sheet of a workbook, written out as text so that it goes through the one reader. Row n becomes line n."""

import csv
import io
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from aicfit.data.layout import Expected
from aicfit.data.text import TextTable
from aicfit.errors import AicfitError, listed, quoted
from aicfit.options import Reading


def open_workbook(file: BinaryIO, name: str, reading: Reading, expected: Expected) -> TextTable:
    """The sheet asked for, or else the first visible one that holds a table."""
    reading = {**reading, "delimiter": "\t"}
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = _candidates(book, name, reading.get("sheet"))
        for sheet in sheets:
            text = _as_text(book, sheet)
            try:
                table = TextTable(iter([text]), f"{name} (sheet {quoted(sheet)})", reading, expected)
            except AicfitError:
                if len(sheets) == 1 or text.count(b"\n") > 20:  # too long to be a cover sheet
                    raise
                continue
            if len(table.layout.shape.kinds) >= expected.columns or len(sheets) == 1:
                if others := [quoted(other) for other in sheets if other != sheet]:
                    table.note("other_sheets", f"did not read {listed(others)}; --sheet chooses another.")
                return table
    except CalamineError as error:
        raise AicfitError(f"The workbook cannot be read ({error}).", "Open it and save it again.", name) from None
    raise AicfitError("No sheet holds a table of numbers.", "Name one with --sheet to see why.", name)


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


def _as_text(book: CalamineWorkbook, sheet: str) -> bytes:
    text = io.StringIO()
    rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False, preserve_errors=True)
    csv.writer(text, delimiter="\t").writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value.value if isinstance(value, CellError) else " ".join(str(value).splitlines())
