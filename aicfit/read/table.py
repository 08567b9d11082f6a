"""What every source of rows offers: named columns, and pieces of them that can be read independently."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from aicfit.errors import Notice
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.transform import IDENTITY, Transform
from aicfit.options import Options
from aicfit.read.values.cells import Kind, vocabulary_of
from aicfit.read.values.notation import Notation, notation_of
from aicfit.wording import quoted

PIECE_CELLS = 900_000  # for sources that come in rows and not in bytes
TYPED_HEAD_ROWS = 20_000
SAMPLED_ROWS = 200  # that decide what kind a column is


class Expected(NamedTuple):
    """What the command is looking for, which settles a head that could be read in two ways."""

    columns: int = 2
    names: Collection[str] = ()
    needs_numbers: bool = True


class Column(NamedTuple):
    position: int
    name: str
    kind: Kind
    cells: Sequence[str] = ()  # the first few, where they are text
    zoned: bool | None = None  # whether a type of dates has a time zone
    has_time: bool = False  # whether its type holds a time of day
    unit: str = ""  # from a row of units
    is_category: bool = False  # whether its type says so, or the quotes around its numbers do
    levels: tuple[str, ...] = ()  # in order, where its type declares one

    @property
    def label(self) -> str:
        return self.name.strip() or f"column {self.position + 1}"


class Field(NamedTuple):
    """A column in use, and what to read it as.

    Dates are microseconds since 1970, other times are seconds, and a category is the codes of its levels.
    """

    column: Column
    kind: Literal["number", "date", "clock", "category"]
    clock: Column | None = None  # the time of day that goes with a date
    transform: Transform = IDENTITY  # which the reader of a fit applies, once it has the usable rows
    is_predictor: bool = False  # in a regression, where it could also be read as a category
    is_kept: bool = False  # in every model of a regression

    @property
    def label(self) -> str:
        return self.transform.text(self.column.label)


class Keys(NamedTuple):
    names: list[str]  # in order of first appearance; "" is a missing key
    codes: Integers


class Origin(NamedTuple):
    """What a source is called, and what its rows are counted in."""

    name: str
    unit: Literal["line", "row"]

    def place(self, number: int, column: str | None = None) -> str:
        row = f"{self.name}, {self.unit} {number}"
        return row if column is None else f"{row}, column {quoted(column)}"


class Piece(NamedTuple):
    values: list[Floats]  # for each field; NaN is missing
    keys: list[Keys]  # for each column of keys
    lines: Integers  # each row's line or, where there are no lines, its number from 1
    texts: Sequence[list[str]] = ()  # every column as text, where that was asked for
    comments: int = 0
    notices: Sequence[Notice] = ()
    levels: Mapping[str, Mapping[float, str]] = {}  # by category, the name of each code

    @property
    def groups(self) -> Keys | None:
        return self.keys[0] if self.keys else None


class Table(ABC):
    columns: list[Column]
    unit: Literal["line", "row"] = "row"
    has_header = True
    separator = ""

    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        self.vocabulary = vocabulary_of(options)
        self.origin = Origin(name, self.unit)
        self.notices: list[Notice] = []
        self.notations: dict[str, Notation] = {}  # by column, as this file and those before it have settled them

    def pieces(self, fields: Sequence[Field], key: Column | None, texts: bool = False) -> Iterator[Callable[[], Piece]]:
        """Jobs that read the rows, in order. They may run on any thread."""
        keys = [key] if key else []
        categories = {at: field.column for at, field in enumerate(fields) if field.kind == "category"}
        if not categories:
            return self._plain_pieces(fields, keys, texts)
        numbers = [field for field in fields if field.kind != "category"]
        jobs = self._plain_pieces(numbers, [*keys, *categories.values()], texts)
        return (partial(_with_levels, job, categories, self.options) for job in jobs)

    def _plain_pieces(self, fields: Sequence[Field], keys: list[Column], texts: bool) -> Iterator[Callable[[], Piece]]:
        clock = fields[0].clock if fields else None
        fields = [*fields, Field(clock, "clock")] if clock else fields
        used = [field.column for field in fields]
        earlier = [self.notations.get(column.label, Notation()) for column in used]
        notations = [notation_of(self, field, used, known) for field, known in zip(fields, earlier, strict=True)]
        self.notations = {column.label: notation for column, notation in zip(used, notations, strict=True)}
        jobs = self._pieces(fields, notations, keys, texts)
        return (partial(_with_time_of_day, job) for job in jobs) if clock else jobs

    @abstractmethod
    def _pieces(
        self, fields: Sequence[Field], notations: list[Notation], keys: list[Column], texts: bool
    ) -> Iterator[Callable[[], Piece]]: ...

    def first_block(self, column: Column) -> Sequence[str]:
        """The distinct cells of the first block, to settle what the first few cells leave open."""
        return column.cells

    def may_hold_commas(self) -> bool:
        return True

    def share_read(self) -> float | None:
        return None

    def place_of(self, column: Column) -> str:
        return f"{self.name}, column {quoted(column.label)}"

    def note(self, code: str, message: str) -> None:
        self.notices.append(Notice(code, f"{self.name}: {message}"))


def _with_levels(read: Callable[[], Piece], categories: Mapping[int, Column], options: Options) -> Piece:
    """The categories were read as the last keys, and go to their places among the values."""
    from aicfit.read.levels import codes_of

    piece, levels = read(), {}
    values = list(piece.values)
    first = len(piece.keys) - len(categories)
    for (at, column), keys in zip(categories.items(), piece.keys[first:], strict=True):
        codes = codes_of(keys.names, options)
        values.insert(at, codes[keys.codes])
        levels[column.label] = {it: name for it, name in zip(codes.tolist(), keys.names, strict=True) if it >= 0}
    return piece._replace(values=values, keys=piece.keys[:first], levels=levels)


def _with_time_of_day(read: Callable[[], Piece]) -> Piece:
    piece = read()
    days, *others, seconds = piece.values
    return piece._replace(values=[days + seconds * 1e6, *others])
