"""Sources and their resolved columns: the data of one call, which can be read more than once."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from typing import NamedTuple

from aicfit.errors import AicfitError, NoRows, Notice, require
from aicfit.options import Options
from aicfit.read.census import Census
from aicfit.read.nines import refuse_codes
from aicfit.read.omitted import omitted_places
from aicfit.read.rescaling import rescaled
from aicfit.read.roles import Roles, Wanted, assign_roles, match_roles
from aicfit.read.rows import LINE_BITS, RowError
from aicfit.read.sources import STDIN, File, Source, open_table, refuse_unusable_options, split_file
from aicfit.read.table import Origin, Piece, Table
from aicfit.read.usable import Block, empty_block, keyed_by_file, usable_rows
from aicfit.read.values.arguments import date_argument, number
from aicfit.wording import listed, option


class Place(NamedTuple):
    origin: Origin
    number: int  # of the line, or of the row


class Dataset:
    def __init__(self, sources: Sequence[Source], wanted: Wanted, options: Options) -> None:
        refuse_unusable_options(sources, options)
        self.sources = dict(enumerate(sources))
        self.wanted = wanted
        self.options = options
        self.has_several = len(sources) > 1
        grouped = wanted.by is not None or bool(wanted.more_y) or options.by_file
        self.census = Census(grouped, notes_sources=self.has_several and wanted.command == "check")
        self._roles: Roles | None = None
        self._x_range: tuple[float, float] | None = None
        self._omitted = omitted_places(options.omit_line, sources)

    @property
    def roles(self) -> Roles:
        """The first source's columns. They are known once reading has begun."""
        assert self._roles
        return self._roles

    @property
    def files(self) -> list[File]:
        return [source for source in self.sources.values() if isinstance(source, File)]

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(file.path if file.path == STDIN else os.path.abspath(file.path) for file in self.files)

    @property
    def can_be_read_again(self) -> bool:
        return all(file.path != STDIN and os.path.isfile(file.path) for file in self.files)

    @property
    def name(self) -> str:
        """For an error about the data as a whole."""
        return listed([file.name for file in self.files], 3)

    @property
    def notices(self) -> list[Notice]:
        return self.census.notices()

    def readers(self) -> Iterator[Callable[[], Block]]:
        """Starts a pass. The jobs may run on any thread, and their blocks go to `census.admit` in this order."""
        self.census = self.census.restarted()
        table, empty = None, []
        for done, (source_number, source) in enumerate(self.sources.items()):
            try:
                with open_table(source, self.options, self.wanted.expected, previous=table) as table:
                    for job in self._jobs(table, source_number):
                        yield job
                        self._report_progress(done, table.share_read())
            except NoRows as error:
                if not self.has_several:
                    raise
                empty.append(error.place)
                self.census.origins[source_number] = Origin(error.place, "line")
                self.census.file_notices.append(Notice("empty_file", f"{error.place}: there are no rows in this file."))
        if not self._roles:
            raise NoRows("There are no data.", "", self.name)
        yield from (partial(self._empty_block, name) for name in empty)

    def _jobs(self, table: Table, source_number: int) -> Iterator[Callable[[], Block]]:
        self.census.origins[source_number] = table.origin
        roles = match_roles(table, self.wanted, self._roles) if self._roles else self._resolve(table)
        jobs = table.pieces(roles.fields, roles.by)
        self.census.zoned = table.notations[roles.x[0].column.label].zoned if roles.dated else None
        self.census.units |= {column: it.stated_unit for column, it in table.notations.items() if it.stated_unit}
        self.census.file_notices += table.notices
        return (partial(self._block, read, table, roles, source_number) for read in jobs)

    def shares(self) -> list["Dataset"]:
        """Starts a pass in parts that other machines can read. Their censuses go to `census.absorb` in this order."""
        readable = all(isinstance(it, File) and it.path != STDIN for it in self.sources.values())
        require(readable, f"{option('scheduler')} needs files that its workers can read.", "Give their paths.")
        self.census = self.census.restarted()
        if not self._roles:
            self._resolve_from_first()
        return [
            self._share(source_number, part)
            for source_number, file in enumerate(self.files)
            for part in split_file(file, self.options)
        ]

    def leave_out(self, labels: Collection[str]) -> None:
        """These predictors, from the next pass on."""
        self._roles = self.roles._replace(x=tuple(field for field in self.roles.x if field.label not in labels))

    def locate(self, place: int) -> Place:
        source_number, number = divmod(place, 1 << LINE_BITS)
        return Place(self.census.origins[source_number], number)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Gives the fault of a row its file, line and column."""
        try:
            yield
        except RowError as error:
            origin, number = self.locate(error.place)
            column = error.column or self.roles.x[0].column.label
            raise AicfitError(error.message, error.hint, origin.place(number, column)) from None

    def require_sound(self) -> None:
        """What can be checked only once all the rows have been read."""
        with self.explaining():
            for column, extremes in self.census.extremes.items():
                refuse_codes(extremes, column, real=self.options.not_na)
        found = {place for rows in self.census.omitted for place in rows.place.tolist()}
        for place in sorted(set(self._omitted.tolist()) - found):
            origin, number = self.locate(place)
            hint = f"Give {option('omit_line')} the number of a {origin.unit} of data."
            raise AicfitError("There is no row here to omit.", hint, origin.place(number))

    def _resolve(self, table: Table) -> Roles:
        self._roles = assign_roles(table, self.wanted)
        if self.options.x_range:
            read = partial(date_argument, date_format=self.options.date_format) if self._roles.dated else number
            low, high = (read(end, "x_range") for end in self.options.x_range)
            require(low <= high, f"{option('x_range')} takes the low end first, then the high end.")
            self._x_range = low, high
        return self._roles

    def _block(self, read: Callable[[], Piece], table: Table, roles: Roles, source_number: int) -> Block:
        block = usable_rows(read(), table, roles, self._x_range, source_number, self._omitted)
        block = rescaled(block, roles, self.wanted.sigma_is_known)
        return keyed_by_file(block, table.name) if self.options.by_file else block

    def _empty_block(self, name: str) -> Block:
        block = rescaled(empty_block(self.roles), self.roles, self.wanted.sigma_is_known)
        return keyed_by_file(block, name) if self.options.by_file else block

    def _resolve_from_first(self) -> None:
        """That has any rows."""
        for file in self.files:
            with suppress(NoRows), open_table(file, self.options, self.wanted.expected) as table:
                table.notices.clear()  # a worker finds this file's layout again, but the columns are chosen only here
                self._resolve(table)
                self.census.file_notices += table.notices
                return
        raise NoRows("There are no data.", "", self.name)

    def _share(self, source_number: int, file: File) -> "Dataset":
        share = copy(self)
        share.sources = {source_number: file}
        share.options = self.options._replace(scheduler=None, progress=None)
        share.census = self.census.restarted()
        return share

    def _report_progress(self, sources_done: int, share: float | None) -> None:
        if self.options.progress:
            self.options.progress("Reading", None if share is None else (sources_done + share) / len(self.sources))
