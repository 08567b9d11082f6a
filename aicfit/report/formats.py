"""Reports and streamed rows as text. Users' text is escaped for each format, so that it stays text."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

import numpy as np

from aicfit.errors import printable
from aicfit.options import Format
from aicfit.records import Columns, Listing
from aicfit.report.document import Code, Column, Line, Report, Table


def write(report: Report, format: Format, out: TextIO) -> None:
    if format == "json":
        out.writelines(_json_document(report.document()))
    elif format == "csv":
        out.writelines(_csv([[(it.key, it.values) for it in report.rows.columns if it.key]]))
    elif format == "markdown":
        out.write("\n\n".join(_markdown_part(part) for part in report.parts if part) + "\n")
    else:
        from aicfit.report.terminal import print_parts

        print_parts(report.parts, out)


def as_text(report: Report, format: Format) -> str:
    text = io.StringIO()
    write(report, format, text)
    return text.getvalue()


def write_listing(listing: Listing, format: Format, out: TextIO) -> None:
    """Nothing is written until the first block has been worked out, so that a refusal leaves the output empty."""
    blocks = chain([next(listing.blocks)], listing.blocks)
    tables = (Table([_listed_column(*it, dated="x_date" in dict(block)) for it in block]) for block in blocks)
    if format == "json":
        rows = (_json_rows(block) for block in blocks)
        document = {listing.name: rows, "notices": (_json(it._asdict()) for it in listing.notices)}
        out.writelines(_json_document(document))
    elif format == "csv":
        out.writelines(_csv(blocks))
    elif format == "markdown":
        out.write(_markdown_part(Line("", listing.heading)) + "\n\n")
        out.writelines(_markdown_table(table, head=not at) + "\n" for at, table in enumerate(tables))
    else:
        from aicfit.report.terminal import print_long_table

        print_long_table(Line("", listing.heading, "bold"), tables, out)


def _listed_column(name: str, values: Any, dated: bool) -> Column:
    if not (isinstance(values, np.ndarray) and values.dtype.kind == "f"):
        return Column(name, name, values)
    largest = abs(values[np.isfinite(values)]).max(initial=0)
    style = ".6g" if largest < 1e4 or largest >= 1e15 else ".13g" if name.startswith("x") else ".8g"
    optional = "conf_low and conf_high" if name.startswith("conf_") else "x in days" * (dated and name.startswith("x"))
    return Column(name, name, values, style, optional)


def _json(value: object, indent: bool = False) -> str:
    import orjson

    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | (orjson.OPT_INDENT_2 if indent else 0)).decode()
    return text if text.isascii() else re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _json_document(document: dict[str, Any]) -> Iterator[str]:
    """A value that is an iterator is streamed as an array: of objects, or of text that is already JSON."""
    for at, (key, value) in enumerate(document.items()):
        yield f"{',' if at else '{'}\n  {_json(key)}: "
        if not isinstance(value, Iterator):
            yield _json(value, indent=True).replace("\n", "\n  ")
            continue
        opening = "["
        for item in filter(None, value):
            yield f"{opening}\n    {item if isinstance(item, str) else _json(item)}"
            opening = ","
        yield "[]" if opening == "[" else "\n  ]"
    yield "\n}\n"


def _machine_cells(values: Any, null: str, texts: Callable[[list[str]], list[str]]) -> list[str]:
    """Numbers keep full precision. orjson prints a whole array of them several times faster than `repr` does."""
    if not len(values) or isinstance(values[0], str):
        return texts(values)
    numbers = _json(np.ascontiguousarray(values) if isinstance(values, np.ndarray) else values)
    return numbers[1:-1].replace("null", null).split(",")


def _json_rows(columns: Columns) -> str:
    template = "{" + ",".join(f"{_json(name).replace('%', '%%')}:%s" for name, _ in columns) + "}"
    cells = (_machine_cells(values, "null", lambda texts: list(map(_json, texts))) for _, values in columns)
    return ",\n    ".join(map(template.__mod__, zip(*cells, strict=True)))


def _csv(blocks: Iterable[Columns]) -> Iterator[str]:
    for at, columns in enumerate(blocks):
        if not at:
            yield ",".join(_csv_texts([name for name, _ in columns])) + "\n"
        cells = (_machine_cells(values, "", _csv_texts) for _, values in columns)
        yield "\n".join([*map(",".join, zip(*cells, strict=True)), ""])


def _csv_texts(texts: list[str]) -> list[str]:
    """Quoted where need be. What a spreadsheet would run as a formula gets a leading apostrophe."""
    joined = "|" + "|".join(texts) + "|"
    if "," in joined or '"' in joined or not joined.isprintable() or re.search(rf"\|{_FORMULA}", joined):
        return list(map(_csv_text, texts))
    return texts


_FORMULA = r"\s*+(?:[=@]|[-+](?![\d.,]*+(?:[eE][-+]?\d+)?\s*(?:\||$)))"


def _csv_text(text: str) -> str:
    text = "'" + text if re.match(_FORMULA, text.replace("|", "_")) else text
    if not text.isprintable():
        text = re.sub(r"[^\t\r\n]+", lambda found: printable(found[0]), text)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$#@!]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=\w|/)", r"\\\g<0>", printable(text))


def _markdown_part(part: Line | Table | Code) -> str:
    if isinstance(part, Table):
        return _markdown_table(part)
    if isinstance(part, Code):
        return f"```python\n{printable(part.text)}\n```"
    return f"{f'**{_markdown_text(part.lead)}**' if part.lead else ''} {_markdown_text(part.text)}".strip()


def _markdown_table(table: Table, head: bool = True) -> str:
    shown = table.for_people
    columns = [column.cells() if column.style else list(map(_markdown_text, column.cells())) for column in shown]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if table.marked is not None:
        rows[table.marked] = [f"**{cell}**" if cell else "" for cell in rows[table.marked]]
    if head:
        rows[:0] = [_markdown_text(it.title or "") for it in shown], ["--:" if it.style else ":--" for it in shown]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
