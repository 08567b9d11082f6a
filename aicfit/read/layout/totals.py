"""Rows that are totals or statistics of the others, and so are no data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

import numpy as np

from aicfit.read.layout.lines import Line, Shape
from aicfit.read.values.words import MEANS, SHORT_STATISTICS, TOTAL_ENDINGS, TOTALS

CATEGORY_SHARE = 0.4  # of the rows: a label that has so many, or two in a row, is a category


def may_hold_totals(data: bytes) -> bool:
    """Whether some cell ends as a word for a total does."""
    if np.frombuffer(data, np.uint8).max(initial=0) < ord("A"):
        return False
    endings = (ending.encode() for ending in TOTAL_ENDINGS)
    return any(
        it[:1] in data and it[1:2] in data and re.search(it + rb'[ :*]*(?:["\t,;|(\r\n]| [-\d])', data)
        for it in endings
    )


def totals_among(rows: Sequence[Line], shape: Shape, is_end: bool) -> list[Line]:
    """`is_end` says that these are the table's last rows."""
    labels = [row.label for row in rows]
    totals = _subtotals(rows, labels, shape)
    if is_end and rows:
        parts = [row for at, row in enumerate(rows[:-1]) if at not in totals]
        is_labelled = labels[-1] and labels.count(labels[-1]) == 1
        if _is_noted_as_total(rows[-1], parts) or (is_labelled and _adds_up(parts, rows[-1], shape, least=4)):
            totals.add(len(rows) - 1)
        totals.update(_statistics(rows, labels) or _statistics_with_others(labels))
    return [rows[at] for at in sorted(totals)]


def _subtotals(rows: Sequence[Line], labels: Sequence[str], shape: Shape) -> set[int]:
    """Those labelled Total, and those like "North total" that hold the sums since the one before."""
    rare = set(labels) - categories_among(labels)
    worded = {label for label in rare if re.search(rf"(?i)\b(?:{TOTALS})\b", label)}
    totals, since = set(), 0
    for at, label in enumerate(labels):
        if label in worded and (says(TOTALS, label) or _adds_up(rows[since:at], rows[at], shape, least=2)):
            totals.add(at)
            since = at + 1
    return totals


def _is_noted_as_total(last: Line, others: Sequence[Line]) -> bool:
    note = last.cells[-1]
    return says(TOTALS, note) and all(row.cells[-1] != note for row in others)


def categories_among(labels: Sequence[str]) -> set[str]:
    common = {label for label, count in Counter(labels).items() if count > max(CATEGORY_SHARE * len(labels), 1)}
    return common | {label for label, following in pairwise(labels) if label == following}


def says(words: str, label: str) -> bool:
    """Whether the whole label is one of these words."""
    if not any(map(str.isalpha, label)):  # as in most files, which are then spared compiling the words
        return False
    return bool(re.fullmatch(rf"(?i)[\s*]*(?:{words})[\s:.*]*(?:\(.*\):?\s*)?", label[:99]))


def _statistics(rows: Sequence[Line], labels: Sequence[str]) -> range:
    """The last rows, if their labels are those of statistics. Names such as Max or N need company, or a gap."""
    end = len(list(dropwhile(lambda row: not row.shape.kinds, reversed(rows))))
    known = f"{TOTALS}|{MEANS}|{SHORT_STATISTICS}"
    last = list(takewhile(lambda label: says(known, label) and labels.count(label) == 1, reversed(labels[:end])))
    start = end - len(last)
    is_apart = 0 < start < end - 1 and not rows[start].follows(rows[start - 1])
    is_clear = any(says(f"{TOTALS}|{MEANS}", label) for label in last)
    is_among_values = any(rows[at].kinds[0] == "text" != rows[0].kinds[0] for at in range(start, end))
    return range(start, len(rows)) if start and (is_apart or is_clear or is_among_values) else range(0)


def _statistics_with_others(labels: Sequence[str]) -> range:
    """Below a Mean and an SD, a few rows with labels of their own, such as LOD, are statistics too."""
    for at in range(max(len(labels) - 6, 1), len(labels) - 2):
        is_pair = says(MEANS, labels[at]) and says(f"{MEANS}|{SHORT_STATISTICS}", labels[at + 1])
        if is_pair and all(label and labels.count(label) == 1 for label in labels[at:]):
            return range(at, len(labels))
    return range(0)


def _adds_up(parts: Sequence[Line], total: Line, shape: Shape, least: int) -> bool:
    columns = [at for at, kind in shape.kinds if kind == "number" and total.kinds[at : at + 1] == ("number",)]
    if len(parts) < least or len(columns) < 2:
        return False
    return any(all(_is_sum(total, parts, at, comma) for at in columns) for comma in (".", ""))


def _is_sum(total: Line, parts: Sequence[Line], column: int, comma: str) -> bool:
    """With a comma taken as a decimal point, or as nothing."""
    try:
        whole, *values = (float(row.cells[column].replace(",", comma)) for row in (total, *parts))
    except (ValueError, IndexError):
        return False
    return whole != 0 and math.isclose(whole, math.fsum(values), rel_tol=1e-12)
