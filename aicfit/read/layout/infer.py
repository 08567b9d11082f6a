"""Works out a text file's layout: reads its head with each separator, and takes the reading that explains the most."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from aicfit.errors import AicfitError, NoRows, require
from aicfit.options import MAX_COLUMNS, Options
from aicfit.read.layout.dialect import SPACES, WIDE_SPACES, Dialect
from aicfit.read.layout.header import Page
from aicfit.read.layout.lines import Line, Shape, classified
from aicfit.read.layout.tables import SETTINGS_LINES, Found, candidates, cut_tables, several_tables
from aicfit.read.table import Expected
from aicfit.read.values.cells import Vocabulary
from aicfit.wording import counted, listed, option

DELIMITERS = ("\t", ";", "|", ",", SPACES, WIDE_SPACES)  # the earlier wins a tie
HEADS = ((200, 40_000), (5_000, 640_000), (None, None))  # lines and bytes, tried in turn
CLOSE = 0.8  # a reading that explains this share of what the best one does is a rival
_RULE = rb"(?=.*[-=]{2})[-=+:|\s]+"  # a line drawn above or under the header


class Reading(NamedTuple):
    page: Page
    lines: list[Line]
    tables: list[Found]
    likely: list[Found]

    @property
    def is_named(self) -> bool:
        return bool(self.likely[0].header and self.likely[0].header.has_names(self.page.names))

    @property
    def has_clean_header(self) -> bool:
        """A title that splits into as many words as there are columns tends to have a number, or a mark, among them."""
        shape, header, _ = self.likely[0]
        if not header or (self.page.dialect.aligned and len(header.cells) < shape.width):
            return False
        return not any(re.match(r"[-+]?\d|\S*[,:]$", cell) for cell in header.cells)

    @property
    def may_have_split_text(self) -> bool:
        """As spaces make numbers of the parts of "Mon Jan 1 08:00:00 2024", for which there are then no names."""
        return self.page.dialect.aligned and not self.likely[0].header

    @property
    def has_named_cells(self) -> bool:
        """Whether a separator gives the rows several cells, and each a name."""
        shape, header, _ = self.likely[0]
        return bool(header and not self.page.dialect.aligned and len(header.cells) == shape.width > 1)

    @property
    def explained(self) -> int:
        """The regular rows, in which no cell looks like several that this separator has left joined."""
        rows = [row for table in self.likely for row in table.rows if table.shape.is_regular(row)]
        some = rows[:: 1 + len(rows) // 20]
        joined = sum(_is_joined(row, self.page.vocabulary) for row in some)
        return round(len(rows) * (1 - joined / len(some)))


class Layout(NamedTuple):
    page: Page
    table: Found  # as far as the head shows it
    has_ended: bool  # whether another table follows it there


def infer_layout(block: bytes, name: str, options: Options, vocabulary: Vocabulary, expected: Expected) -> Layout:
    for most_lines, most_bytes in HEADS:
        texts, is_whole = _head(block, options.skip_rows, most_lines, most_bytes)
        _refuse_too_wide(texts, name)
        readings = _readings(texts, _dialects(texts, block, options, expected), vocabulary, expected, options.skip_rows)
        if is_whole or (readings and _is_enough(_best(readings, name), block, expected)):
            break
    if not readings and not expected.needs_numbers:
        readings = list(_readings_of_words(texts, _dialects(texts, block, options, expected), vocabulary, expected))[:1]
    if not readings:
        raise _no_table(block, name)
    best = _best(readings, name)
    if len(best.likely) > 1:
        raise several_tables(best.likely, name, is_whole=False)
    table = _with_header_as_given(best.likely[0], best, options, name)
    return Layout(best.page, table, has_ended=best.likely[0] is not best.tables[-1])


def _head(block: bytes, skip: int, most_lines: int | None, most_bytes: int | None) -> tuple[list[bytes], bool]:
    """The first lines, and whether they are the whole block."""
    stream = io.BytesIO(block)
    texts = list(islice(stream, skip + 10))
    texts += stream.readlines(most_bytes or -1)[:most_lines]
    return texts, sum(map(len, texts)) == len(block)


def _dialects(texts: list[bytes], block: bytes, options: Options, expected: Expected) -> list[Dialect]:
    numbered = _has_numbered_rows(texts, block)
    declared = re.match(rb'(?i)"?sep=([^\w"\r\n])', block)
    if given := options.delimiter or (declared and declared[1].decode()):
        return [Dialect(given, numbered)]
    text = b"".join(texts[options.skip_rows :])
    text += b" " * (b"\t" in text)  # tabs may align cells, as spaces do
    delimiters = [each for each in DELIMITERS if each.encode() in text]
    if expected.columns == 1 or not delimiters:  # a separator that is absent gives one column
        delimiters += [each for each in DELIMITERS if each not in delimiters][:1]
    return [Dialect(each, numbered) for each in delimiters]


def _has_numbered_rows(texts: list[bytes], block: bytes) -> bool:
    """Where all rows, but for a total or so, start like "#12", that is their label. Else those are commented out."""
    has_labels = sum(bool(re.match(rb"#\w.*\d", text)) for text in texts[:200]) > 2
    return has_labels and len(list(islice(re.finditer(rb"(?m)^[^#\n].*\d", block), 3))) < 3


def _readings(
    texts: list[bytes], dialects: list[Dialect], vocabulary: Vocabulary, expected: Expected, skip: int
) -> list[Reading]:
    """Where no table has enough columns, or only by splitting text, those of one, for an error to describe."""
    text = b"".join(texts[skip:])
    rules = _rules(texts, text)

    def lines_of(dialect: Dialect) -> list[Line]:
        return classified((row for row in dialect.rows(text, skip + 1) if row.line not in rules), vocabulary)

    pages = [(Page(texts, it, vocabulary, expected.columns, expected.names), lines_of(it)) for it in dialects]
    readings = _with_tables(pages)
    if expected.columns == 1 or not all(it.may_have_split_text for it in readings):
        return readings
    narrower = _with_tables([(page._replace(columns=1), lines) for page, lines in pages])
    if not readings:
        return narrower
    return [it for it in narrower if it.has_named_cells] or readings


def _with_tables(pages: list[tuple[Page, list[Line]]]) -> list[Reading]:
    readings = []
    for page, lines in pages:
        if tables := cut_tables(lines, page):
            readings.append(Reading(page, lines, tables, candidates(tables, page)))
    return readings


def _readings_of_words(
    texts: list[bytes], dialects: list[Dialect], vocabulary: Vocabulary, expected: Expected
) -> Iterator[Reading]:
    """With no numbers to go by, the table is what follows the line that has the names."""
    for dialect in dialects:
        lines = classified(dialect.rows(b"".join(texts), 1), vocabulary)
        for at, line in enumerate(lines[:-1]):
            if line.has_names(expected.names):
                tables = [Found(Shape(len(line.cells), ()), line, lines[at + 1 :])]
                yield Reading(Page(texts, dialect, vocabulary, 1, expected.names), lines, tables, tables)


def _rules(texts: list[bytes], text: bytes) -> set[int]:
    """The lines that are only drawn, and one that names the separator."""
    declaration = {1} if re.match(rb'(?i)"?sep=', text) else set()
    if not re.search(b"--|==", text):
        return declaration
    return declaration | {number for number, line in enumerate(texts, 1) if re.fullmatch(_RULE, line)}


def _best(readings: list[Reading], name: str) -> Reading:
    """The names that are sought count most. Among readings that explain about as much, one with a header wins."""
    if len(readings) == 1:
        return readings[0]
    rivals = [reading for reading in readings if reading.is_named] or readings
    explained = [reading.explained for reading in rivals]
    most = max(explained)
    scores = [(rows >= CLOSE * most, it.has_clean_header, rows) for it, rows in zip(rivals, explained, strict=True)]
    best, *tied = [reading for reading, score in zip(rivals, scores, strict=True) if score == max(scores)]
    if most:
        _refuse_comma_or_mark(best, tied, name)
    return best


def _refuse_comma_or_mark(best: Reading, tied: list[Reading], name: str) -> None:
    """1,5 2,5 may be two cells or three."""
    table = best.likely[0]
    is_bare = not table.header and not table.rows[0].label
    if is_bare and best.page.dialect.delimiter == "," and any(it.page.dialect.aligned for it in tied):
        hint = f"Give {option('delimiter', ',')} or {option('delimiter', 'space')}."
        raise AicfitError("Either commas or spaces could separate the cells.", hint, name)


def _is_enough(reading: Reading, block: bytes, expected: Expected) -> bool:
    """Whether the table runs on past the head, and no other can have the names that are sought."""
    table = reading.likely[-1]
    runs_on = table.rows[-1] is reading.lines[-1] and table.rows[-1].number > len(reading.page.texts) - 10
    is_large = len(table.rows) >= min(len(reading.lines) / 2, 20) and len(table.shape.kinds) >= expected.columns
    return runs_on and is_large and (reading.is_named or not _may_have_names(block, expected))


def _may_have_names(block: bytes, expected: Expected) -> bool:
    words = [name for name in expected.names if name not in "xy" and not name.isdecimal()]
    return bool(words) and all(word.encode() in block.lower() for word in words if word.isascii())


def _is_joined(row: Line, vocabulary: Vocabulary) -> bool:
    for cell in (cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind == "text"):
        ends = [piece for mark in "\t;|," if mark in cell for piece in (cell.split(mark)[0], cell.split(mark)[-1])]
        if "text" not in map(vocabulary.kind_of, cell.split()) or "number" in map(vocabulary.kind_of, ends):
            return True
    return False


def _with_header_as_given(table: Found, reading: Reading, options: Options, name: str) -> Found:
    first = table.rows[0]
    is_numbered = len(first.cells) > 2 and first.cells == ["", *map(str, range(len(first.cells) - 1))]  # by pandas
    if options.header is False:
        return table._replace(header=None)
    if table.header and table.shape.is_covered_by(table.header):
        return table
    if not table.header and (options.header or is_numbered):
        require(len(table.rows) > 1, f"{name}: There are no rows of data.")
        return table._replace(header=first, rows=table.rows[1:])
    _refuse_doubtful_settings(table, reading.page, name)
    if not table.header:
        _refuse_doubtful_header(table, reading, name)
        _refuse_counting_header(table, name)
    return table


def _refuse_doubtful_settings(table: Found, page: Page, name: str) -> None:
    """With no header to mark the start, a few labelled lines above an empty one may be settings."""
    top = table.rows[: SETTINGS_LINES + 1] if table.rows[0].label else []
    for upper, lower in pairwise(top):
        if not page.text(upper.number + 1).strip(b',;|" \t\r\n'):
            message = "The labelled lines above this one could be settings or data."
            hint = f"Give {option('skip_rows', lower.number - 1)} if they are settings, or {option('header', False)}."
            raise AicfitError(message, hint, f"{name}, line {lower.number}")


def _refuse_doubtful_header(table: Found, reading: Reading, name: str) -> None:
    first, dialect = table.rows[0], reading.page.dialect
    if table.shape.contents(first).words:
        message = "This line mixes text and numbers, so it could be a header, a preamble or a row with a typo."
        hint = f"Give {option('header', True)}, or {option('skip_rows', first.number)}, or correct it."
        raise AicfitError(message, hint, f"{name}, line {first.number}")
    above = next(filter(first.follows, reading.lines), None)
    if above and set(above.kinds) == {"text"} and _is_short_header(above, table, dialect):
        names = counted(len(above.cells), "name")
        cells = counted(len(first.cells), "cell")
        hint = f"Name each column or, if the line is a title, give {option('skip_rows', above.number)}."
        if dialect.delimiter == ",":
            hint = f"If decimal commas have split the numbers, save the file with semicolons. {hint}"
        raise AicfitError(f"This line has {names}, but the rows have {cells}.", hint, f"{name}, line {above.number}")


def _is_short_header(line: Line, table: Found, dialect: Dialect) -> bool:
    """A single cell is a title, unless it is one word above what may be one column with decimal commas."""
    if len(line.cells) > 1:
        return len(line.cells) < len(table.rows[0].cells) and not dialect.aligned
    is_name = dialect.delimiter == "," and re.fullmatch(r"\S+(?: [\[(].*[\])])?", line.cells[0].strip())
    return bool(is_name) and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row.cells)) for row in table.rows[:50])


def _refuse_counting_header(table: Found, name: str) -> None:
    """pandas calls columns that have no names 0, 1, 2 and so on."""
    first, *rows = table.rows[:50]
    if first.cells != list(map(str, range(len(first.cells)))) or len(first.cells) < 2 or len(rows) < 3:
        return
    columns = list(zip(*(row.cells for row in rows), strict=False))
    have_decimals = all("." in cell for cells in columns for cell in cells)
    if len(first.cells) > 3 or have_decimals or any(map(_is_far, range(1, len(columns)), columns[1:])):
        hint = f"Give {option('header', True)} or {option('header', False)}."
        raise AicfitError(
            "This line could be pandas' names for the columns, or data.", hint, f"{name}, line {first.number}"
        )


def _is_far(value: int, cells: Sequence[str]) -> bool:
    try:
        low, *_, high = sorted(map(float, cells))
    except ValueError:
        return False
    return max(low - value, value - high) > high - low


def _refuse_too_wide(texts: Sequence[bytes], name: str) -> None:
    for line, text in enumerate(texts, 1):
        if len(text) > MAX_COLUMNS and max(map(text.count, b",;\t|")) >= MAX_COLUMNS:
            message = f"This line has more than the limit of {MAX_COLUMNS:,} columns."
            raise AicfitError(message, "Check that each row has a line of its own.", f"{name}, line {line}")


def _no_table(block: bytes, name: str) -> AicfitError:
    if b"\0" in block:
        hint = "Compressed files, workbooks and Parquet must be files named .gz, .bz2, .zst, .xlsx or .parquet."
        return AicfitError("This is not text.", hint, name)
    filled = islice(re.finditer(rb"(?m)^[^#,;\s]|^[,; \t]++\w", block.lstrip(b",;\t\r\n ")), 2)
    if len(list(filled)) < 2 and not re.search(rb"(?m)^[^#\n]*\d[^\n]*\d[^\n]*\d", block):  # a header at most
        return NoRows("There are no data.", "", name)
    overrides = listed([option(name) for name in ("delimiter", "skip_rows", "encoding")])
    return AicfitError("No table was found.", f"It needs rows of numbers. If it has them, check {overrides}.", name)
