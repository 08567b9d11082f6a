"""Cuts a file's lines into tables, and says which of them could be the one that is meant."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from aicfit.errors import AicfitError
from aicfit.read.layout.header import HEADER_LINES, Page, find_header, is_units
from aicfit.read.layout.lines import Line, Shape
from aicfit.read.values.cells import VALUE_KINDS, Kind
from aicfit.wording import listed, options, quoted

SETTINGS_LINES = 8
LARGE_SHARE, LARGE_ROWS = 0.25, 3  # a table is large from this share of the largest, and from so many rows


class Found(NamedTuple):
    shape: Shape
    header: Line | None
    rows: list[Line]  # the faulty ones too

    @property
    def size(self) -> int:
        return self.rows[-1].number - self.rows[0].number + 1


def cut_tables(lines: list[Line], page: Page) -> list[Found]:
    """A table is a run of lines with enough values, and the doubtful lines among them and at their edges."""
    sound = [at for at, line in enumerate(lines) if _count_values(line.kinds) >= page.columns]
    runs = [[at] for at in sound[:1]]
    for before, at in pairwise(sound):
        is_apart = lines[at].number > lines[before].number + 1
        if is_apart and _starts_table(lines, runs[-1], at, page):
            runs.append([])
        runs[-1].append(at)
    bounds = [0, *(run[-1] + 1 for run in runs)]
    ends = [run[0] for run in runs[1:]] + [len(lines)]
    return [_table(lines, run, range(low, high), page) for run, low, high in zip(runs, bounds, ends, strict=False)]


def candidates(tables: list[Found], page: Page) -> list[Found]:
    """Those with the names that are sought, or else the large ones; and any that could be the rest of the first."""
    likely = [table for table in tables if table.header and table.header.has_names(page.names)]
    is_named = bool(likely)
    if not is_named:
        # Lines with labels and no header, above another table, are its settings.
        data = [table for table in tables if table.header or not table.rows[0].label or table is tables[-1]]
        largest = max(table.size for table in data)
        likely = [it for it in data if it.size == largest or it.size >= max(LARGE_SHARE * largest, LARGE_ROWS)]
    first = likely[0]
    rest = [
        it for it in tables if it.shape == first.shape and _could_be_one(*sorted([first, it], key=_start), is_named)
    ]
    return [table for table in tables if any(table is other for other in likely + rest)]


def _start(table: Found) -> int:
    return table.rows[0].number


def _could_be_one(upper: Found, lower: Found, is_named: bool) -> bool:
    """Whether only a fault parts two tables of one shape: the lower has no names, or none of its own."""
    if not upper.header and (is_named or upper.rows[0].label):
        return False
    if lower.header and upper.header and len(set(lower.header.cells)) > 1:
        return is_repeat(lower.header, upper.header)
    return True


def several_tables(tables: Sequence[Found], name: str, is_whole: bool) -> AicfitError:
    choices = []
    for table in tables[:5]:
        bounds = [("skip_rows", (table.header or table.rows[0]).number - 1)]
        if is_whole or table is not tables[-1]:
            bounds.append(("last_line", table.rows[-1].number))
        names = f" ({listed([quoted(cell) for cell in table.header.cells if cell.strip()], 3)})" if table.header else ""
        choices.append(f"{options(*bounds)}{names}")
    return AicfitError(f"There are {len(tables)} tables that could be meant.", f"Give {', or '.join(choices)}.", name)


@lru_cache(maxsize=1_000)
def _count_values(kinds: tuple[Kind, ...]) -> int:
    return sum(kind in VALUE_KINDS for kind in kinds)


def _starts_table(lines: list[Line], run: list[int], at: int, page: Page) -> bool:
    """It does under a new header. Words in the place of one row are more likely a fault in that row."""
    previous, between, row = lines[run[-1]], lines[run[-1] + 1 : at], lines[at]
    above_run = lines[max(run[0] - HEADER_LINES, 0) : run[0]]
    goes_on = previous.shape.fits(row)
    names = [line for line in between if row.shape.is_named_by(line) and row.shape.contents(line).words]
    if not names or (between[0] is names[0] and any(is_repeat(names[0], line) for line in above_run)):
        is_setting = (
            previous.label.endswith(":") or row.shape.contents(previous).words or previous.shape.contents(row).words
        )
        return not goes_on or bool(previous.label and is_setting and len(run) <= SETTINGS_LINES and not between)
    leading = between[: between.index(names[0])]
    has_gap = names[0].number > previous.number + len(leading) + 1
    has_title = any(row.shape.lacks_values(line) and line.label for line in leading)
    is_settings = previous.label and not any(map(previous.shape.is_named_by, above_run))
    is_sought = any(line.has_names(page.names) for line in names)
    return (
        bool(has_gap or has_title or is_settings or is_sought) or not goes_on or len(row.cells) != len(previous.cells)
    )


def is_repeat(line: Line, header: Line) -> bool:
    return [cell.strip('\ufeff" ') for cell in line.cells] == [cell.strip() for cell in header.cells]


def _table(lines: list[Line], run: list[int], room: range, page: Page) -> Found:
    """`room` reaches to the sound lines of the tables on either side."""
    counts = Counter(lines[at].kinds for at in run)
    commonest = max(counts, key=lambda kinds: counts[kinds] * _count_values(kinds) ** 2)
    shape = next(lines[at].shape for at in run if lines[at].kinds == commonest)
    start = _first_row(lines, next(at for at in run if shape.contents(lines[at]).values), room.start, shape)
    end = run[-1] + 1
    for at in range(end, room.stop):
        is_adjacent = at == end and lines[at].number == lines[at - 1].number + 1
        if shape.may_own(lines[at], is_adjacent) and (at == end or room.stop == len(lines)):
            end = at + 1
    if start + 1 < end and lines[start].has_names(page.names):
        start += 1
    header = find_header(lines[max(start - HEADER_LINES, 0) : start], lines[start], shape, page)
    if header and len(shape.kinds) == 1:  # under the header, a word for the only value is a fault or a unit
        under = (at for at in range(room.start, start) if lines[at].number > header.number)
        start = next((at for at in under if not is_units(lines[at].cells[shape.kinds[0][0] :][:1])), start)
    return Found(shape, header, lines[start:end])


def _first_row(lines: list[Line], sound: int, top: int, shape: Shape) -> int:
    """The first sound row, or a faulty one just above it."""
    start = sound
    while start > top and (len(shape.kinds) > 1 or not shape.contents(lines[start - 1]).words):
        is_under_names = start > 1 and shape.is_named_by(lines[start - 2])
        is_adjacent = is_under_names or lines[start - 1].number + 1 == lines[start].number
        if not shape.may_own(lines[start - 1], is_adjacent) or (lines[start - 1].label and not is_adjacent):
            break
        start -= 1
    # With no values at all, a first row is a padded title, or a row of units written as dashes.
    while start < sound and not any(shape.contents(lines[start])):
        markers = {lines[start].cells[at].strip() for at, _ in shape.kinds}
        if markers - {"", "-"} or (markers == {""} and start and shape.is_named_by(lines[start - 1])):
            break
        start += 1
    return start
