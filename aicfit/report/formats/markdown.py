"""GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from aicfit.report.document import BLANK, Code, Column, Part, Report, Table
from aicfit.wording import printable

# Punctuation with a meaning, an underscore at a word's edge, and a colon that could start a link or an emoji.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$#@!]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=\w|/)")


def write(report: Report, out: TextIO) -> None:
    for at, part in enumerate(part for part in report.parts if part is not BLANK):
        out.write("\n" if at else "")
        out.writelines(f"{line}\n" for line in _lines(part))


def _lines(part: Part) -> Iterable[str]:
    if isinstance(part, Table):
        return _table(part)
    if isinstance(part, Code):
        return ["```python", printable(part.text), "```"]
    return [f"{_bold(_escaped(part.lead))} {_escaped(part.text)}".strip()]


def _table(table: Table) -> Iterator[str]:
    for block, columns in enumerate(table.for_people()):
        if not block:
            yield from _head(columns)
        cells = (column.cells() if column.style else map(_escaped, column.cells()) for column in columns)
        for at, row in enumerate(zip(*cells, strict=True)):
            yield _row(map(_bold if at == table.marked else _struck if at in table.struck else str, row))


def _head(columns: list[Column]) -> Iterator[str]:
    yield _row(_escaped(column.title or "") for column in columns)
    yield _row("--:" if column.style else ":--" for column in columns)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _bold(text: str) -> str:
    return f"**{text}**" if text else ""


def _struck(text: str) -> str:
    return f"~~{text}~~" if text else ""


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))
