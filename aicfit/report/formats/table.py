"""Reports for people. They fit 80 columns where they can, and never cut or wrap a number."""

import os
import re
import shutil
import textwrap
from typing import TextIO

from aicfit.report.document import Code, Column, Line, Report, Table
from aicfit.report.grid import Grid, width_of
from aicfit.wording import listed, printable

WIDTH = 80

# A space after an operator, or inside (x - 5), a comparison or a quoted name.
_UNBREAKABLE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\(\w+ [-+] [\d.e+]+\)| == |[-+*] """)
_OPTION_AND_VALUE = re.compile(r"(--[a-z-]+) (?=\S*\d)")


def write(report: Report, out: TextIO) -> None:
    for part in report.parts:
        if isinstance(part, Table):
            _write_table(part, out)
        elif isinstance(part, Code):
            out.write(_wrapped_code(printable(part.text)) + "\n")
        else:
            _write_line(part, out)


def wants_colour(out: TextIO) -> bool:
    return out.isatty() and not os.environ.get("NO_COLOR")


def _write_styled(text: str, style: str, out: TextIO, length: int | None = None) -> None:
    """The style covers the first `length` characters, or all."""
    if not wants_colour(out):
        out.write(text + "\n")
        return
    from rich.console import Console
    from rich.text import Text

    styled = Text(text)
    styled.stylize(style, 0, length)
    Console(file=out, force_jupyter=False).print(styled, soft_wrap=True)


def _write_line(line: Line, out: TextIO) -> None:
    lead = printable(line.lead)
    text = f"{lead} {printable(line.text)}".strip()
    if line.wrap or out.isatty():
        bound = _OPTION_AND_VALUE.sub("\\1\0", text)
        text = _filled(bound, indent="" if line.wrap else " " * (len(lead) + 1)).replace("\0", " ")
    if lead:
        _write_styled(text, line.style, out, len(lead))
    else:
        out.write(text + "\n")


def _write_table(table: Table, out: TextIO) -> None:
    blocks = table.for_people()
    columns = next(blocks)
    if table.marked is not None:
        columns.insert(0, _marks(table, rows=len(columns[0].values)))
    cells = [column.cells() for column in columns]
    grid = Grid(columns, cells, room=max(WIDTH, shutil.get_terminal_size().columns) if out.isatty() else WIDTH)
    _write_styled(grid.header(), "bold", out)
    out.write(_rule(grid.width, out) + "\n")
    rows = grid.rows(cells)
    if table.marked is not None:
        _write_rows(rows[: table.marked], out)
        _write_styled(rows[table.marked], "bold green", out)
        rows = rows[table.marked + 1 :]
    _write_rows(rows, out)
    for block in blocks:
        _write_rows(grid.rows([column.cells() for column in block]), out)
    if grid.hidden:
        _write_line(Line(f"(No room for {listed(grid.hidden)}: the CSV format has every column.)"), out)


def _marks(table: Table, rows: int) -> Column:
    return Column(None, "", ["*" if row == table.marked else "x" if row in table.struck else "" for row in range(rows)])


def _rule(width: int, out: TextIO) -> str:
    is_unicode = (getattr(out, "encoding", None) or "utf").lower().startswith("utf")
    return ("─" if is_unicode else "-") * width


def _write_rows(rows: list[str], out: TextIO) -> None:
    out.write("\n".join([*rows, ""]))


def _filled(text: str, indent: str) -> str:
    width = WIDTH - min(max(width_of(text) - len(text), 0), WIDTH // 2)  # East Asian characters take two columns
    if len(text) <= width:
        return text
    return textwrap.fill(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _wrapped_code(code: str) -> str:
    """A long expression goes in brackets, and breaks before an operator, so that it can still be pasted."""
    if width_of(code) <= WIDTH:
        return code
    name, _, expression = code.partition(" = ")
    bound = _UNBREAKABLE.sub(lambda found: found[0].replace(" ", "\0"), expression)
    return _filled(f"{name}\0=\0({bound})", indent="     ").replace("\0", " ")
