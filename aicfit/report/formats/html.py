"""One page that needs nothing else, for a browser or a notebook."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from typing import TextIO

from aicfit.report.document import BLANK, Code, Column, Line, Part, Report, Table
from aicfit.wording import printable

# Colours come from the page around it, so that it suits a light or a dark one.
_STYLE = """
.aicfit { max-width: 60rem; font-family: system-ui, sans-serif; line-height: 1.45 }
.aicfit p { margin: 0.6em 0 }
.aicfit .scroll { overflow-x: auto; margin: 1em 0 }
.aicfit table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0 }
.aicfit th, .aicfit td { padding: 0.2em 0.7em; text-align: left }
.aicfit th { border-bottom: 1px solid }
.aicfit .number { text-align: right; white-space: nowrap }
.aicfit tr.chosen { font-weight: bold; background: #0072b22e }
.aicfit tr.ruled-out { opacity: 0.6 }
.aicfit pre { white-space: pre-wrap; padding: 0.6em 0.8em; border-radius: 4px; background: #8882 }
.aicfit img { max-width: 100%; background: white; border-radius: 4px }
"""
_PAGE_START = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
</head>
<body style="margin: 2rem auto; padding: 0 1rem; max-width: 60rem">
"""


def write(report: Report, out: TextIO) -> None:
    report = report._replace(parts=list(report.parts))
    title = next((part.lead.removesuffix(":") for part in report.parts if isinstance(part, Line)), "")
    out.write(_PAGE_START.format(title=_escaped(title)))
    out.writelines(fragment(report))
    out.write("</body>\n</html>\n")


def fragment(report: Report) -> Iterator[str]:
    yield f'<div class="aicfit">\n<style>{_STYLE}</style>\n'
    for part in report.parts:
        yield from (f"{line}\n" for line in _lines(part))
    yield from (f"<p>Note: {_escaped(notice.message)}</p>\n" for notice in report.notices)
    if report.figure:
        picture = b64encode(report.figure()).decode()
        yield f'<img alt="The data and the fit" src="data:image/png;base64,{picture}">\n'
    yield "</div>\n"


def _lines(part: Part) -> Iterable[str]:
    if isinstance(part, Table):
        return _table(part)
    if isinstance(part, Code):
        return [f"<pre>{_escaped(part.text)}</pre>"]
    lead = f"<strong>{_escaped(part.lead)}</strong> " if part.lead else ""
    return [] if part is BLANK else [f"<p>{lead}{_escaped(part.text)}</p>"]


def _table(table: Table) -> Iterator[str]:
    yield '<div class="scroll"><table>'
    for block, columns in enumerate(table.for_people()):
        if not block:
            yield f"<tr>{_cells('th', columns, [column.title or '' for column in columns])}</tr>"
        for at, row in enumerate(zip(*(column.cells() for column in columns), strict=True)):
            kind = ' class="chosen"' if at == table.marked else ' class="ruled-out"' if at in table.struck else ""
            yield f"<tr{kind}>{_cells('td', columns, row)}</tr>"
    yield "</table></div>"


def _cells(tag: str, columns: list[Column], texts: Iterable[str]) -> str:
    openings = (f'<{tag} class="number">' if column.style else f"<{tag}>" for column in columns)
    return "".join(f"{opening}{_escaped(text)}</{tag}>" for opening, text in zip(openings, texts, strict=True))


def _escaped(text: str) -> str:
    """A notebook would take text between dollar signs for mathematics, unless an element parts them."""
    return escape(printable(text)).replace("$", "<span>$</span>")
