"""Strict JSON, with numbers at full precision."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
import orjson

from aicfit.numerics.arrays import Numbers
from aicfit.report.document import Report, Table, Values


def write(report: Report, out: TextIO) -> None:
    for at, (key, value) in enumerate(report.document().items()):
        out.write(f"{',' if at else '{'}\n  {_json(key)}: ")
        if isinstance(value, Table):
            out.writelines(_array(map(_rows, value.for_machines())))
        elif isinstance(value, Iterator):
            out.writelines(_array(map(_json, value)))
        else:
            out.write(_json(value, orjson.OPT_INDENT_2).replace("\n", "\n  "))
    out.write("\n}\n")


def is_text(values: Values) -> bool:
    return not len(values) or isinstance(values[0], str)


def number_cells(values: Values, null: str) -> list[str]:
    """orjson prints a whole array of numbers several times faster than `repr` does."""
    numbers = _json(np.ascontiguousarray(values) if isinstance(values, np.ndarray) else values)
    return numbers[1:-1].replace("null", null).split(",")


def number_rows(matrix: Numbers) -> list[str]:
    """Each with commas between its numbers, and nothing for NaN."""
    text = _json(matrix)[2:-2]
    return (text if np.isfinite(matrix).all() else text.replace("null", "")).split("],[")


def _json(value: object, style: int = 0) -> str:
    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | style).decode()
    # JSON allows these control characters, but a terminal would obey them.
    return text if text.isascii() else re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _array(items: Iterable[str]) -> Iterator[str]:
    opening = "["
    for item in filter(None, items):
        yield f"{opening}\n    {item}"
        opening = ","
    yield "[]" if opening == "[" else "\n  ]"


def _rows(columns: list[tuple[str, Values]]) -> str:
    template = "{" + ",".join(f"{_json(key).replace('%', '%%')}:%s" for key, _ in columns) + "}"
    cells = (map(_json, values) if is_text(values) else number_cells(values, "null") for _, values in columns)
    return ",\n    ".join(template % row for row in zip(*cells, strict=True))
