"""Cuts a file's lines into tables, and says which of them could be the one that is meant."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise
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
    def start(self) -> int:
        return self.rows[0].number

    @property
    def size(self) -> int:
        return self.rows[-1].number - self.start + 1


def cut_tables(lines: list[Line], page: Page) -> list[Found]:
    """A table is a run of lines with enough values, and the doubtful lines among them and at their edges."""
    sound = [at for at, line in enumerate(lines) if _count_values(line.kinds) >= page.columns]
    runs = [[at] for at in sound[:1]]
    for before, at in pairwise(sound):
        if not lines[at].follows(lines[before]) and _starts_table(lines, runs[-1], at, page):
            runs.append([])
        runs[-1].append(at)
    bounds = [0, *(run[-1] + 1 for run in runs)]
    ends = [run[0] for run in runs[1:]] + [len(lines)]
    return [_table(lines, run, range(low, high), page) for run, low, high in zip(runs, bounds, ends, strict=False)]


def candidates(tables: list[Found], page: Page) -> list[Found]:
    """Those with the names that are sought, or else the large ones; and any that could be the rest of the first."""
    named = [table for table in tables if table.header and table.header.has_names(page.names)]
    likely = named or _large(tables)
    starts = {table.start for table in likely}
    return [it for it in tables if it.start in starts or _could_be_one(likely[0], it, is_named=bool(named))]


def _large(tables: list[Found]) -> list[Found]:
    """Lines with labels and no header, above another table, are its settings."""
    data = [table for table in tables[:-1] if table.header or not table.rows[0].label] + tables[-1:]
    largest = max(table.size for table in data)
    least = min(max(LARGE_SHARE * largest, LARGE_ROWS), largest)
    return [table for table in data if table.size >= least]


def _could_be_one(one: Found, other: Found, is_named: bool) -> bool:
    """Whether only a fault parts two tables of one shape: the lower has no names, or none of its own."""
    upper, lower = sorted([one, other], key=lambda table: table.start)
    if upper.shape != lower.shape:
        return False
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
    """Whether the sound line `at`, which does not adjoin the run before it, is the first row of another table."""
    previous = lines[run[-1]]
    between = lines[run[-1] + 1 : at]
    row = lines[at]
    if not previous.shape.fits(row):
        return True
    if not between:
        return len(run) <= SETTINGS_LINES and _is_setting(previous, row)
    names = [line for line in between if row.shape.is_named_by(line) and row.shape.contents(line).words]
    above_run = lines[max(run[0] - HEADER_LINES, 0) : run[0]]
    if not names or (between[0] is names[0] and any(is_repeat(names[0], line) for line in above_run)):
        return False
    is_settings = previous.label and not any(map(previous.shape.is_named_by, above_run))
    return bool(is_settings) or _is_new_header(names, lines[run[-1] : at + 1], page)


def _is_setting(line: Line, row: Line) -> bool:
    is_unlike = row.shape.contents(line).words or line.shape.contents(row).words
    return bool(line.label and (line.label.endswith(":") or is_unlike))


def _is_new_header(names: list[Line], stretch: list[Line], page: Page) -> bool:
    """The stretch runs from one row to the next. Words in the place of one row are more likely a fault in that row."""
    previous, *leading = stretch[: stretch.index(names[0])]
    row = stretch[-1]
    has_gap = names[0].number > previous.number + len(leading) + 1
    has_title = any(row.shape.lacks_values(line) and line.label for line in leading)
    is_sought = any(line.has_names(page.names) for line in names)
    return has_gap or has_title or is_sought or len(row.cells) != len(previous.cells)


def is_repeat(line: Line, header: Line) -> bool:
    return [cell.strip('\ufeff" ') for cell in line.cells] == [cell.strip() for cell in header.cells]


def _table(lines: list[Line], run: list[int], room: range, page: Page) -> Found:
    """`room` reaches to the sound lines of the tables on either side."""
    shape = _usual_shape([lines[at] for at in run])
    sound = next(at for at in run if shape.contents(lines[at]).values)
    start = _past_padding(lines, _first_row(lines, sound, room.start, shape), sound, shape)
    end = _end(lines, run[-1] + 1, room.stop, shape)
    if start + 1 < end and lines[start].has_names(page.names):
        start += 1
    header = find_header(lines[max(start - HEADER_LINES, 0) : start], lines[start], shape, page)
    faulty = _words_for_values(lines[room.start : start], header, shape) if header else []
    return Found(shape, header, faulty + lines[start:end])


def _words_for_values(above: list[Line], header: Line, shape: Shape) -> list[Line]:
    """Under the header, a word in the only column of values is a unit, or else a fault to report."""
    if len(shape.kinds) != 1:
        return []
    [(column, _)] = shape.kinds
    under = [line for line in above if line.number > header.number]
    return list(dropwhile(lambda line: is_units(line.cells[column : column + 1]), under))


def _usual_shape(rows: list[Line]) -> Shape:
    """Rows with more values count for more, since gaps are common and extra numbers are not."""
    counts = Counter(row.kinds for row in rows)
    commonest = max(counts, key=lambda kinds: counts[kinds] * _count_values(kinds) ** 2)
    return next(row.shape for row in rows if row.kinds == commonest)


def _first_row(lines: list[Line], sound: int, top: int, shape: Shape) -> int:
    """The first sound row, or a faulty one just above it."""
    for start in range(sound, top, -1):
        above = lines[start - 1]
        if len(shape.kinds) == 1 and shape.contents(above).words:
            return start
        is_adjacent = lines[start].follows(above) or _is_under_names(lines, start - 1, shape)
        if not shape.may_own(above, is_adjacent) or (above.label and not is_adjacent):
            return start
    return top


def _past_padding(lines: list[Line], start: int, sound: int, shape: Shape) -> int:
    """With no values at all, a first row is a padded title, or a row of units written as dashes."""
    for at in range(start, sound):
        if any(shape.contents(lines[at])):
            return at
        markers = {lines[at].cells[column].strip() for column, _ in shape.kinds}
        if markers - {"", "-"} or (markers == {""} and _is_under_names(lines, at, shape)):
            return at
    return sound


def _is_under_names(lines: list[Line], at: int, shape: Shape) -> bool:
    return at > 0 and shape.is_named_by(lines[at - 1])


def _end(lines: list[Line], end: int, limit: int, shape: Shape) -> int:
    """Past the faulty rows under the last sound one. Lines further down belong to the next table, if there is one."""
    for at in range(end, limit):
        is_next = at == end
        if (is_next or limit == len(lines)) and shape.may_own(lines[at], is_next and lines[at].follows(lines[at - 1])):
            end = at + 1
    return end
