"""The report of rows that are worked out a block at a time: predictions, solutions, residuals and simulated data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from aicfit.errors import Notice
from aicfit.numerics.arrays import Floats, Numbers
from aicfit.report.document import BLANK, Column, Line, Report, Table

Block: TypeAlias = dict[str, Numbers | list[str]]
Titles: TypeAlias = Mapping[str, str | None]
"""What people see in place of some keys. None hides a column from them."""

# The columns of an interval, and the others whose digits its width decides.
_INTERVALS = {
    ("conf_low", "conf_high"): ("y", "pred_low", "pred_high", "residual"),
    ("x_low", "x_high"): ("x",),
    ("slope_low", "slope_high"): ("slope",),
}
_OPTIONAL = {"conf_low": "conf_low and conf_high", "conf_high": "conf_low and conf_high"}


def listing_report(
    name: str, heading: str, blocks: Iterator[Block], notices: Sequence[Notice], titles: Titles
) -> Report:
    """The first block is worked out now, so that a refusal leaves the output empty. `notices` may still grow."""
    columns = (_columns(block, titles) for block in blocks)
    table = Table(next(columns), more=columns)
    return Report(
        parts=[Line("", lead=heading), BLANK, table],
        rows=table,
        document=lambda: {name: table, "notices": (notice._asdict() for notice in notices)},
        notices=notices,
    )


def _columns(block: Block, titles: Titles) -> list[Column]:
    widths = {
        key: np.subtract(block[high], block[low])
        for (low, high), others in _INTERVALS.items()
        if low in block and isinstance(block[low], np.ndarray)
        for key in (low, high, *others)
    }
    return [_column(key, titles.get(key, key), block, widths.get(key)) for key in block]


def _column(key: str, title: str | None, block: Block, width: Floats | None) -> Column:
    values = block[key]
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "fi"):
        return Column(key, title, values)
    if values.dtype.kind == "i":
        return Column(key, title, values, "d")
    is_in_days = key.startswith("x") and "x_date" in block
    optional = "x in days" if is_in_days else _OPTIONAL.get(key, "")
    style = ".6g" if key == "y" and "kind" in block else ".10g"  # values that were given keep their digits
    return Column(key, title, values, style, optional, spared=key in _OPTIONAL, interval=width)
