"""What a pass over the sources has met: the groups, and the rows that were left out."""

from collections import Counter
from collections.abc import Mapping
from itertools import count

import numpy as np

from aicfit.errors import Notice, require
from aicfit.numerics.arrays import Floats, Integers
from aicfit.options import MAX_GROUPS
from aicfit.read.nines import Extreme, merged
from aicfit.read.rows import LINE_BITS, Rows
from aicfit.read.table import Origin
from aicfit.read.usable import Block
from aicfit.read.values.notation import mixed_zones, other_unit
from aicfit.wording import counted, listed, option, quoted

MOST_FILE_NOTICES = 6
MOST_NAMED_LEVELS = 100_000  # of a category: far more than a fit takes, since those of dropped rows count here


class Census:
    def __init__(self, grouped: bool, notes_sources: bool = False) -> None:
        self.grouped = grouped
        self.notes_sources = notes_sources
        self.groups_and_sources: set[tuple[int, int]] = set()  # the pairs that have rows, if that is noted
        self.codes: dict[str, int] = {} if grouped else {"": 0}  # groups are numbered in order of first appearance
        self.dropped = np.zeros(len(self.codes), np.intp)  # for each group
        self.log_jacobian = np.zeros(len(self.codes))
        self.used = 0
        self.omitted: list[Rows] = []  # at the user's wish
        self.blanks = Counter[str]()  # by column, how many of the dropped rows lack it
        self.levels: dict[str, dict[float, str]] = {}  # by category, the name of each code
        self.keyless = 0
        self.outside = 0
        self.comments = 0
        self.origins: dict[int, Origin] = {}  # by the source's number
        self.file_notices: list[Notice] = []
        self.extremes: dict[str, list[Extreme]] = {}  # by column
        self.units: dict[str, str] = {}  # by column, where the files give them
        self.zoned: bool | None = None  # whether x is times with an offset from UTC

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.codes)

    def restarted(self) -> "Census":
        """For another pass, in which the groups keep their numbers."""
        census = Census(self.grouped, self.notes_sources)
        census.codes = dict(self.codes)
        census.dropped = np.zeros_like(self.dropped)
        census.log_jacobian = np.zeros_like(self.log_jacobian)
        return census

    def admit(self, block: Block) -> Rows:
        """Counts a block, and gives its rows the numbers that their groups have in the whole data."""
        codes = self._count(block.keys, block.dropped, block.log_jacobian)
        self.outside += block.outside
        self.comments += block.comments
        self.used += block.rows.size
        self.file_notices += block.notices
        self.blanks.update(block.blanks)
        self._widen(block.extremes)
        self._name(block.levels)
        if block.omitted:
            self.omitted.append(block.omitted.renumbered(codes))
        rows = block.rows.renumbered(codes)
        if self.notes_sources and rows.size:
            source = int(rows.place[0]) >> LINE_BITS
            self.groups_and_sources.update(
                (group, source) for group in np.flatnonzero(np.bincount(rows.groups)).tolist()
            )
        return rows

    def absorb(self, other: "Census") -> Integers:
        """Counts a pass over further sources, and gives the numbers that its groups have here."""
        codes = self._count(list(other.codes), other.dropped, other.log_jacobian)
        self.used += other.used
        self.groups_and_sources.update((int(codes[group]), source) for group, source in other.groups_and_sources)
        self.omitted += [rows.renumbered(np.append(codes, -1)) for rows in other.omitted]
        self.keyless += other.keyless
        self.outside += other.outside
        self.comments += other.comments
        self.origins |= other.origins
        self.file_notices += other.file_notices
        self.blanks.update(other.blanks)
        self._widen(other.extremes)
        self._name(other.levels)
        for column, unit in other.units.items():
            if self.units.setdefault(column, unit) != unit:
                raise other_unit(unit, self.units[column], next(iter(other.origins.values())).name)
        if {self.zoned, other.zoned} == {True, False}:
            raise mixed_zones(next(iter(other.origins.values())).name)
        self.zoned = other.zoned if self.zoned is None else self.zoned
        return codes

    def notices(self) -> list[Notice]:
        notices = self.file_notices[:MOST_FILE_NOTICES]
        if len(self.file_notices) > MOST_FILE_NOTICES:
            hidden = len(self.file_notices) - MOST_FILE_NOTICES + 1
            notices[-1] = Notice("more_notices", f"{hidden:,} more notices like these are not shown.")
        if self.comments:
            notices.append(Notice("comments", f"Skipped {counted(self.comments, 'comment line')} among the data."))
        if dropped := int(self.dropped.sum()) + self.keyless:
            causes = (+self.blanks).most_common()
            counts = [f"{quoted(label)} ({rows:,})" if len(causes) > 1 else quoted(label) for label, rows in causes]
            names = listed(counts, 8, "or")
            notices.append(Notice("dropped_rows", f"Dropped {counted(dropped, 'row')} with no value for {names}."))
        if self.outside:
            message = f"Left out {counted(self.outside, 'row')} outside {option('x_range')}."
            notices.append(Notice("outside_range", message))
        return notices

    def _widen(self, extremes: Mapping[str, list[Extreme]]) -> None:
        for column, found in extremes.items():
            self.extremes[column] = merged(self.extremes.get(column, []), found)

    def _name(self, levels: Mapping[str, Mapping[float, str]]) -> None:
        for column, names in levels.items():
            if len(known := self.levels.setdefault(column, {})) < MOST_NAMED_LEVELS:
                known.update(names)

    def _count(self, keys: list[str], dropped: Integers, log_jacobian: Floats | None) -> Integers:
        """The keys' numbers. An empty key is no group, and gets -1."""
        known = list(map(self.codes.get, keys))
        if None in known:
            self._add([key for key, code in zip(keys, known, strict=True) if code is None and key])
            known = [self.codes.get(key, -1) if code is None else code for key, code in zip(keys, known, strict=True)]
            more = (0, len(self.codes) - len(self.dropped))
            self.dropped = np.pad(self.dropped, more)
            self.log_jacobian = np.pad(self.log_jacobian, more)
        codes = np.array(known, np.intp)
        keyed = codes >= 0
        if log_jacobian is not None:
            self.log_jacobian[codes[keyed]] += log_jacobian[keyed]
        if dropped.any():
            self.dropped[codes[keyed]] += dropped[keyed]
            self.keyless += int(dropped[~keyed].sum())
        return codes

    def _add(self, keys: list[str]) -> None:
        self.codes.update(zip(dict.fromkeys(keys), count(len(self.codes))))
        hint = f"Check that {option('by')} names the right column."
        require(len(self.codes) <= MAX_GROUPS, f"There are more than {MAX_GROUPS:,} groups.", hint)
