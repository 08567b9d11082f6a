"""CSV, with numbers at full precision, in which no cell is a formula."""

import csv
import re
from collections.abc import Iterable
from itertools import groupby
from types import SimpleNamespace
from typing import TextIO, cast

import numpy as np

from aicfit.report.document import Report, Values
from aicfit.report.formats.json import is_text, number_cells, number_rows
from aicfit.wording import printable

# What a spreadsheet would run: anything that starts with = or @, or with a sign and is more than a number.
_FORMULA = re.compile(r"\s*+(?:[=@]|[-+](?![\d.,]*+(?:[eE][-+]?\d+)?\s*\Z))")
_MAY_START_FORMULA = re.compile(r"\0(?:[\s=@]|[-+](?![\d.]*+\0))")


def write(report: Report, out: TextIO) -> None:
    for at, columns in enumerate(report.rows.for_machines()):
        if not at:
            out.write(",".join(_text_cells([key for key, _ in columns])) + "\n")
        runs = groupby((values for _, values in columns), key=_is_floats)
        cells = [part for are_floats, run in runs for part in (_float_cells(run) if are_floats else map(_cells, run))]
        out.write("\n".join([*map(",".join, zip(*cells, strict=True)), ""]))


def _is_floats(values: Values) -> bool:
    return isinstance(values, np.ndarray) and values.dtype == float and len(values) > 0


def _float_cells(columns: Iterable[Values]) -> list[list[str]]:
    """Neighbouring columns as one, which spares making a string of each cell."""
    return [number_rows(np.column_stack([np.asarray(values) for values in columns]))]


def _cells(values: Values) -> list[str]:
    return _text_cells(cast(list[str], values)) if is_text(values) else number_cells(values, "")


def _text_cells(texts: list[str]) -> list[str]:
    """A formula gets a leading apostrophe, and control characters other than tabs and line breaks are spelled out."""
    joined = "".join(texts)
    if not joined.isprintable():
        texts = [re.sub(r"[^\t\r\n]+", lambda found: printable(found[0]), text) for text in texts]
    if any(mark in joined for mark in "-+=@") and _MAY_START_FORMULA.search("\0" + "\0".join(texts) + "\0"):
        texts = [f"'{text}" if _FORMULA.match(text) else text for text in texts]
    return _quoted(texts) if any(mark in joined for mark in '",\r\n') else texts


def _quoted(texts: list[str]) -> list[str]:
    """By the csv module, a column at a time: numbers need no quotes, and are several times quicker without it."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows((text, "") for text in texts)
    return [line.removesuffix(",\r\n") for line in lines]
