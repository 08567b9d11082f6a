"""The report of rows that are worked out a block at a time: predictions, solutions and simulated data."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from aicfit.errors import Notice
from aicfit.numerics.arrays import Numbers
from aicfit.report.document import BLANK, Column, Line, Report, Table

Block: TypeAlias = dict[str, Numbers | list[str]]


def listing_report(name: str, heading: str, blocks: Iterator[Block], notices: Sequence[Notice]) -> Report:
    """The first block is worked out now, so that a refusal leaves the output empty. `notices` may still grow."""
    columns = ([_column(key, block) for key in block] for block in blocks)
    table = Table(next(columns), more=columns)
    return Report(
        parts=[Line("", lead=heading), BLANK, table],
        rows=table,
        document=lambda: {name: table, "notices": (notice._asdict() for notice in notices)},
    )


def _column(key: str, block: Block) -> Column:
    values = block[key]
    if not (isinstance(values, np.ndarray) and values.dtype.kind == "f"):
        return Column(key, key, values)
    is_x = key.startswith("x")
    largest = abs(values[np.isfinite(values)]).max(initial=0)
    style = ".6g" if largest < 1e4 or largest >= 1e15 else ".13g" if is_x else ".8g"
    if key.startswith("conf_"):
        return Column(key, key, values, style, optional="conf_low and conf_high", spared=True)
    return Column(key, key, values, style, optional="x in days" if is_x and "x_date" in block else "")
