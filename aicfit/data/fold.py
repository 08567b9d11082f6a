"""The one pass over the data: every piece of every source is summarised, and the summaries are merged."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import call
from typing import Any, NamedTuple

from aicfit.data.columns import Roles, Wanted, assign_roles, match_roles
from aicfit.data.rows import Filter, moment, number, usable_rows
from aicfit.data.sources import Source, open_table
from aicfit.data.table import Piece, Table
from aicfit.data.tally import Method, Part, Tally, is_worth_summarising
from aicfit.data.threads import THREADS, ordered_map
from aicfit.errors import AicfitError, Notice
from aicfit.options import Progress, Reading, require
from aicfit.records import Noise


class Job(NamedTuple):
    wanted: Wanted
    reading: Reading
    noise: Noise
    degree: int | None  # None for a regression
    x_range: tuple[Any, Any] | None = None
    intercept: bool = True
    sampled: bool = False


class Plan(NamedTuple):
    """A job once the first source has shown its columns."""

    job: Job
    roles: Roles
    rules: Filter
    method: Method


class Folded(NamedTuple):
    plan: Plan
    total: Part
    notices: list[Notice]


def make_plan(table: Table, job: Job) -> Plan:
    roles, x_range = assign_roles(table, job.wanted), None
    if roles.dated:
        reason = "Dates have no true zero: x = 0 is merely the earliest one."
        require(job.intercept, "--no-intercept cannot be used with dates.", reason)
        require(job.noise.kind not in ("1/x", "1/x^2"), f"{job.noise.option} cannot be used with dates.", reason)
    if job.x_range is not None:
        read = partial(moment, date_format=table.vocabulary.date_format) if roles.dated else number
        low, high = (read(end, "--x-range") for end in job.x_range)
        require(low <= high, "--x-range takes the low end first, then the high end.")
        x_range = low, high
    rules = Filter(job.noise, x_range, job.reading.get("missing") == "error")
    return Plan(job, roles, rules, Method(job.degree, len(roles.x) + 1, job.sampled))


def fold(
    sources: Sequence[Source], job: Job, progress: Progress | None, plan: Plan | None = None, threads: int = THREADS
) -> Folded:
    """`plan` is given where these sources are only some of the data."""
    notices: list[Notice] = []

    def tasks() -> Iterator[Callable[[], Part]]:
        nonlocal plan
        table = None
        for done, source in enumerate(sources):
            with open_table(source, job.reading, job.wanted.expected, table) as table:
                roles = plan and match_roles(table, job.wanted, plan.roles)
                plan = plan or make_plan(table, job)
                roles = roles or plan.roles
                for read in table.pieces(roles.fields, roles.by):
                    yield partial(_part_of, read, table, roles, plan)
                    if progress:
                        share = table.share_read()
                        progress("Reading", share and (done + share) / len(sources))
                notices.extend(table.notices)

    tally = None
    for part in ordered_map(call, tasks(), threads):
        assert plan
        tally = tally or Tally(plan.method, threads)
        tally.add(part)
    assert plan
    return Folded(plan, (tally or Tally(plan.method)).total(), notices)


def _part_of(read: Callable[[], Piece], table: Table, roles: Roles, plan: Plan) -> Part:
    piece = read()
    rows, dropped, outside = usable_rows(piece, roles, table.vocabulary, plan.rules)
    part = Part(piece.keys.names if piece.keys else [""], dropped, outside, piece.comments, None, rows)
    if "\ufffd" in "".join(part.keys):  # different keys could have become the same
        raise AicfitError("Some group keys are not in the file's encoding.", "Name it with --encoding.", table.name)
    if not is_worth_summarising(rows, len(part.keys)):
        return part
    own = Tally(plan.method)
    own.add(part._replace(rows=None))
    own.add_rows(rows)
    return part._replace(summary=own.total().summary, rows=rows if plan.method.sampled else None)
