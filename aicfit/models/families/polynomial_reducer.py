"""Gathers the summary of each group's rows for polynomials, under any noise."""

from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.groups import ByGroup, merge_groups, renumber_groups
from aicfit.fold.reducer import Reducer
from aicfit.models.noise import Noise
from aicfit.models.noise.correlated import Correlated
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.links import Links, link_up
from aicfit.numerics.polynomial import Summary
from aicfit.read.rows import LINE_BITS, Rows, join_rows

SUSPECT_SIGMAS = 4.5
MOST_SUSPECTS = 150_000
NEIGHBOURS = np.arange(-2, 2)  # under correlated noise, a wild row shows in the next one, and is judged by both sides


class Suspects(NamedTuple):
    """Rows that lie far from the curve through their own block, and so could be outliers."""

    rows: Rows
    sigmas: Floats


class Gathered(NamedTuple):
    summaries: ByGroup[Summary]
    suspects: list[Suspects]
    ends: list[Rows]  # the first and the last row of each stretch of a series, in pairs
    repeats: list[Rows]  # rows of a series whose x is not their own

    def suspect_rows(self) -> Rows | None:
        return join_rows([suspects.rows for suspects in self.suspects]) if self.suspects else None


class Disorder(NamedTuple):
    """Rows at which their groups fail to be a series."""

    rows: Rows
    is_repeat: bool  # else stretches overlap, because the rows are not in order of x


class PolynomialReducer(Reducer[Gathered]):
    def __init__(self, noise: Noise, degree: int, is_streamed: bool = False) -> None:
        """`is_streamed` says that the rows are not held, so that a batch is only some of its groups' rows."""
        self.noise = noise
        self.degree = degree
        self.is_streamed = is_streamed

    def summarise(self, batch: Batch) -> Gathered:
        noise = self.noise.of(batch.groups)
        batch = batch.by_x() if noise.needs_order else batch
        whitening, ends, repeats = noise.whitening(batch), [], []
        if noise.needs_order:
            starts = self._stretch_starts(batch)
            whitening = whitening.restarting(starts)
            ends = [_ends(batch, starts)]
            repeats = repeated_x(batch)
        residuals = np.empty(batch.y.shape) if self.is_streamed else None
        summary = polynomial.summarise(batch.x, batch.y, whitening, self.degree, residuals)
        suspects = [] if residuals is None else _suspects(batch, residuals, summary, noise.needs_order)
        return Gathered(ByGroup(batch.groups, summary), suspects, ends, repeats)

    def merge(self, earlier: Gathered, later: Gathered) -> Gathered:
        return Gathered(
            summaries=merge_groups(earlier.summaries, later.summaries, polynomial.merge),
            suspects=_worst(earlier.suspects + later.suspects),
            ends=earlier.ends + later.ends,
            repeats=earlier.repeats + later.repeats,
        )

    def renumber(self, state: Gathered, codes: Integers) -> Gathered:
        return Gathered(
            summaries=renumber_groups(state.summaries, codes),
            suspects=[suspects._replace(rows=suspects.rows.renumbered(codes)) for suspects in state.suspects],
            ends=[rows.renumbered(codes) for rows in state.ends],
            repeats=[rows.renumbered(codes) for rows in state.repeats],
        )

    def finish(self, state: Gathered, groups: int) -> tuple[Summary, list[Disorder]]:
        """The summary of a group that is in disorder means nothing."""
        summary = state.summaries.of_all(groups)
        if not isinstance(self.noise, Correlated):
            return summary, []
        before, after = _neighbouring_ends(join_rows(state.ends))
        gaps = after.x - before.x
        links = Links(
            group=after.groups,
            x=np.column_stack([before.x, after.x]),
            y=np.column_stack([before.y, after.y]),
            correlation=self.noise.of(after.groups).correlation(gaps[:, None])[:, 0],
        )
        disorders = [Disorder(rows, is_repeat=True) for rows in [*state.repeats, after.take(gaps == 0)]]
        disorders.append(Disorder(after.take(gaps < 0), is_repeat=False))
        return link_up(summary, links) if len(gaps) else summary, [it for it in disorders if it.rows.size]

    def _stretch_starts(self, batch: Batch) -> Flags:
        """A stretch of a series keeps to one file, because a file that is read later may belong between two others."""
        starts = np.zeros(batch.y.shape, bool)
        starts[:, 0] = True
        if self.is_streamed:
            source = batch.rows.place >> LINE_BITS
            starts[:, 1:] = source[:, 1:] != source[:, :-1]
        return starts


def _suspects(batch: Batch, residuals: Floats, summary: Summary, with_neighbours: bool) -> list[Suspects]:
    sd = np.sqrt(np.vecdot(residuals, residuals) / summary.n)[:, None]
    entry, position = batch.positions(np.abs(residuals, out=residuals) > SUSPECT_SIGMAS * sd)
    if not len(entry):
        return []
    sigmas = residuals[entry, position] / sd[entry, 0]
    if with_neighbours:
        position = np.clip(position[:, None] + NEIGHBOURS, 0, batch.width - 1).ravel()
        entry = entry.repeat(len(NEIGHBOURS))
        sigmas = sigmas.repeat(len(NEIGHBOURS))
    return [Suspects(batch.rows_at(entry, position), sigmas)]


def _worst(suspects: list[Suspects]) -> list[Suspects]:
    if sum(len(some.sigmas) for some in suspects) < 2 * MOST_SUSPECTS:
        return suspects
    sigmas = np.concatenate([some.sigmas for some in suspects])
    worst = np.argsort(-sigmas, kind="stable")[:MOST_SUSPECTS]
    return [Suspects(join_rows([some.rows for some in suspects]).take(worst), sigmas[worst])]


def _ends(batch: Batch, starts: Flags) -> Rows:
    firsts = np.flatnonzero(starts)
    lasts = np.append(firsts[1:], starts.size)[: len(firsts)] - 1  # padding repeats a group's last row
    return batch.rows_at(*np.divmod(np.column_stack([firsts, lasts]).ravel(), batch.width))


def repeated_x(batch: Batch) -> list[Rows]:
    """The first row of each group whose x repeats the one before."""
    entry, position = batch.positions(np.diff(batch.x, prepend=-np.inf) == 0)
    if not len(entry):
        return []
    first = np.unique(entry, return_index=True)[1]
    return [batch.rows_at(entry[first], position[first])]


def _neighbouring_ends(ends: Rows) -> tuple[Rows, Rows]:
    """With a group's stretches in order of x: the last row of each, and the first row of the next."""
    firsts = ends.take(slice(0, None, 2))
    lasts = ends.take(slice(1, None, 2))
    order = np.lexsort((firsts.x, firsts.groups))
    follows = firsts.groups[order[1:]] == firsts.groups[order[:-1]]
    return lasts.take(order[:-1][follows]), firsts.take(order[1:][follows])
