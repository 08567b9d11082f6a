"""Where a table ends: what follows it is remarks, or rows of totals."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

from aicfit.read.layout.dialect import Row
from aicfit.read.layout.shape import Shape

_TOTALS = (
    r"(?:grand |sub)?total[est]?|totaal|sums?|suma|summe|somme|(?:ins)?gesamt(?:summe|ergebnis)?|合[計计]|総計|итого"
)
_MEANS = r"overall|means?|averages?|avg|median|variance|mittelwert|moyenne|平均|(?:st|std|standard)\.? ?(?:dev|err)\w*"
# Alone, these are as likely to be names.
_SHORT = r"min(?:imum)?|max(?:imum)?|count|n|sd|sem?|std|cv|%? ?rsd|slope|intercept|r[2²]"
SUMMARY_ROWS = 10


def footer_start(rows: Sequence[Row], shape: Shape) -> int:
    """The index of the first of these last rows that is no longer part of the table."""
    valued = len(rows)
    while valued and not shape.belongs(rows[valued - 1].cells, adjacent=False):
        valued -= 1
    end = valued
    while 0 < end < len(rows) and rows[end - 1].line + 1 == rows[end].line:
        cells = rows[end].cells
        # With one column of values, a row has no second value to show that its word is a fault.
        if not (shape.belongs(cells, adjacent=True) or (len(shape.kinds) == 1 and len(cells) == shape.width)):
            break
        valued, end = end + 1 if any(shape.contents(cells)) else valued, end + 1
    table, last_rows = [row.cells for row in rows[:valued]], range(max(valued - SUMMARY_ROWS, 1), valued)
    start = next(
        (at for at in last_rows if _starts_totals(table, at, rows[at - 1].line + 1 < rows[at].line, shape)), end
    )
    if start < end and _is(_MEANS, _label(table[start])):
        while start > 1 and _is(_SHORT, _label(table[start - 1])):
            start -= 1
    return start


def _starts_totals(table: Sequence[list[str]], at: int, apart: bool, shape: Shape) -> bool:
    cells, label = table[at], _label(table[at])
    known = [_is(f"{_TOTALS}|{_MEANS}|{_SHORT}", _label(row)) for row in table[at:]]
    if shape.contents(cells).words and known[0]:  # in a column of values a label is no name, unless data follow
        return all(shape.contents(row).words for row in table[at:])
    if apart and len(known) > 1 and all(known):
        says_total = True
    elif at == len(table) - 1:
        last = _label(cells[::-1])
        label = last if _is(_TOTALS, last) else label
        says_total = _is(rf".*\b(?:{_TOTALS})\b.*", label) or _is(_MEANS, label) or _adds_up(table, shape)
    else:
        says_total = _is(f"{_TOTALS}|{_MEANS}", label) and 2 * sum(known) > len(known)
    # A label that other rows have too is a category.
    is_category = shape.vocabulary.kind_of(label) == "text" and sum(label in row for row in table) > 1
    return says_total and not is_category


def _adds_up(table: Sequence[list[str]], shape: Shape) -> bool:
    """Whether the last row sums the others. With room for a label, that is a total in any language."""
    if len(table) < 5 or len(shape.kinds) < 2 or shape.kinds[0][0] == 0:
        return False
    with suppress(ValueError, IndexError):
        columns = ([float(row[at].replace(",", ".")) for row in table] for at, _ in shape.kinds)
        return all(total and math.isclose(sum(values), total, rel_tol=1e-4) for *values, total in columns)
    return False


def _label(cells: Sequence[str]) -> str:
    return next((cell for cell in cells if cell.strip()), "")


def _is(words: str, cell: str) -> bool:
    return bool(re.fullmatch(rf"(?i)[\s*]*(?:{words})[\s:.*]*(?:\(.*\):?\s*)?", cell[:99]))
