"""CSV, with numbers at full precision, in which no cell is a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import TextIO, cast

from aicfit.report.document import Report
from aicfit.report.formats.json import is_text, number_cells
from aicfit.wording import printable

# What a spreadsheet would run: anything that starts with = or @, or with a sign and is more than a number.
_FORMULA = re.compile(r"\s*+(?:[=@]|[-+](?![\d.,]*+(?:[eE][-+]?\d+)?\s*\Z))")


def write(report: Report, out: TextIO) -> None:
    for at, columns in enumerate(report.rows.for_machines()):
        if not at:
            out.write(_lines([_inert([key for key, _ in columns])]))
        cells = [_inert(cast(list[str], it)) if is_text(it) else number_cells(it, "") for _, it in columns]
        out.write(_lines(zip(*cells, strict=True)))


def _lines(rows: Iterable[Sequence[str]]) -> str:
    # The writer quotes only the line breaks that its own line end holds, so that has both kinds until it is cut off.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n").writerows(rows)
    return "".join([f"{line[:-2]}\n" for line in lines])


def _inert(texts: list[str]) -> list[str]:
    """A formula gets a leading apostrophe, and control characters other than tabs and line breaks are spelled out."""
    if not "".join(texts).isprintable():
        texts = [re.sub(r"[^\t\r\n]+", lambda found: printable(found[0]), text) for text in texts]
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]
