"""Reports for people, drawn by Rich. They fit 80 columns where they can, and never cut or wrap a number."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from typing import TextIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from aicfit.errors import listed, printable
from aicfit.report.document import Code, Column, Line, Table

WIDTH = 80
RICH_ROWS = 120  # Rich takes a millisecond a row, so longer tables go on in plain text with the same widths
NARROWEST_TEXT = 23  # a date and time stays whole


def wants_colour(out: TextIO) -> bool:
    return out.isatty() and not os.environ.get("NO_COLOR")


def print_parts(parts: Iterable[Line | Table | Code | None], out: TextIO) -> None:
    console = _console(out)
    for part in parts:
        if isinstance(part, Table):
            _print_table(console, part, iter(()))
        elif isinstance(part, Code):
            out.write(_wrapped_code(printable(part.text)) + "\n")
        elif part:
            _print_line(console, part)
        else:
            out.write("\n")


def print_long_table(heading: Line, tables: Iterator[Table], out: TextIO) -> None:
    print_parts([heading, None], out)
    _print_table(_console(out), next(tables), tables)


def _console(out: TextIO) -> Console:
    # Wider than any table, so that Rich has no reason to cut a cell.
    colours = "auto" if wants_colour(out) else None
    return Console(file=out, width=100_000, height=25, color_system=colours, force_jupyter=False)  # type: ignore[arg-type]


def _print_line(console: Console, line: Line) -> None:
    lead = printable(line.lead)
    text = f"{lead} {printable(line.text)}".strip()
    if line.wrap or console.file.isatty():
        text = _fill(text, "" if line.wrap else " " * (len(lead) + 1))
    if lead and console.color_system:
        styled = Text(text)
        styled.stylize(line.style, 0, len(lead))
        console.print(styled)
    else:
        console.file.write(text + "\n")


def _fill(text: str, indent: str) -> str:
    width = WIDTH - min(max(cell_len(text) - len(text), 0), WIDTH // 2)  # East Asian characters take two columns
    if len(text) <= width:
        return text
    return textwrap.fill(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _wrapped_code(code: str) -> str:
    """A long expression goes in brackets, and breaks before an operator, so that it can still be pasted."""
    if cell_len(code) <= WIDTH:
        return code
    name, _, expression = code.partition(" = ")
    # Hide the spaces that must not break: those after an operator, and those inside (x - 5) or a quoted name.
    hidden, depth, quote = [], 0, ""
    for at, char in enumerate(expression):
        quote = ("" if char == quote else quote) if quote else char if char in "'\"" else ""
        depth = 1 if expression.startswith("(x ", at) else 0 if char == ")" else depth
        hidden.append("\0" if char == " " and (quote or depth or expression[at - 1] in "+-*") else char)
    return _fill(f"{name}\0=\0({''.join(hidden)})", "     ").replace("\0", " ")


def _print_table(console: Console, table: Table, more: Iterator[Table]) -> None:
    columns = table.for_people
    if table.marked is not None:
        columns.insert(0, Column(None, "", ["*" * (at == table.marked) for at in range(len(columns[0].values))]))
    cells = [column.cells() for column in columns]
    titles = [printable(column.title or "") for column in columns]
    widths = [_widest([title, *some]) for title, some in zip(titles, cells, strict=True)]
    room = max(WIDTH, os.get_terminal_size(console.file.fileno()).columns) if console.file.isatty() else WIDTH
    shown, gap = _fit(columns, widths, room)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, gap - 1))
    for at in shown:
        drawn.add_column(
            Text(titles[at]), justify="right" if columns[at].style else "left", width=widths[at], overflow="fold"
        )
    for row, texts in enumerate(zip(*(cells[at][:RICH_ROWS] for at in shown), strict=True)):
        drawn.add_row(*map(Text, texts), style="bold green" if row == table.marked else None)
    with console.capture() as captured:
        console.print(drawn)
    console.file.writelines(line.rstrip() + "\n" for line in captured.get().splitlines())

    def plain(rows: list[list[str]]) -> None:
        padded = (_padded(rows[at], widths[at], right=bool(columns[at].style)) for at in shown)
        console.file.write("".join((" " * gap).join(row).rstrip() + "\n" for row in zip(*padded, strict=True)))

    plain([some[RICH_ROWS:] for some in cells])
    for further in more:
        plain([column.cells() if at in shown else [] for at, column in enumerate(further.for_people)])
    if hidden := list(dict.fromkeys(column.optional for at, column in enumerate(columns) if at not in shown)):
        _print_line(console, Line(f"(No room for {listed(hidden)}: see --format csv.)"))


def _fit(columns: list[Column], widths: list[int], room: int) -> tuple[list[int], int]:
    """Which columns to show and the gap between them. Text wraps first, then gaps close, then optional columns go."""
    shown = list(range(len(columns)))
    texts = [at for at in shown if not columns[at].style and widths[at] > NARROWEST_TEXT]

    def spare(gap: int) -> int:
        return room - sum(NARROWEST_TEXT if at in texts else widths[at] for at in shown) - gap * (len(shown) - 1)

    optional = list(dict.fromkeys(column.optional for column in reversed(columns) if column.optional))
    for name in sorted(optional, key=lambda name: name.startswith("conf")):
        if spare(1) < 0:
            shown = [at for at in shown if columns[at].optional != name]
    gap = 2 if spare(2) >= 0 else 1
    for at in texts:
        widths[at] = min(widths[at], NARROWEST_TEXT + max(spare(gap), 0) // len(texts))
    return shown, gap


def _widest(cells: list[str]) -> int:
    return max(map(len if "".join(cells).isascii() else cell_len, cells))


def _padded(cells: list[str], width: int, right: bool) -> list[str]:
    if right:
        return [cell.rjust(width) for cell in cells]
    return [cell.ljust(width) if cell.isascii() else cell + " " * (width - cell_len(cell)) for cell in cells]
