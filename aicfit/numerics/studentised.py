"""Externally studentised residuals: how far each row lies from the fit to all the others, in standard deviations."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import slices, take
from aicfit.numerics.curves import CACHED_POINTS, Curves, curves_of
from aicfit.numerics.distributions import is_significant
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.whitening import Whitening

if TYPE_CHECKING:
    from aicfit.numerics.named_curves import NamedCurves

AnyCurves: TypeAlias = "Curves | NamedCurves"

FULL_LEVERAGE = 1 - 1e-9  # such a row alone decides the curve there, so nothing can contradict it
EXACT_SHARE = 1e-12  # of the RSS: if the other rows leave less, they fit exactly
LEAST_DF, LEAST_DF_IF_EXACT = 2, 5  # a few rounded values often lie on a curve by chance
MOST_TAKEN_OUT = 20
LEVERAGE_MARGIN = 0.2


class Fitted(NamedTuple):
    """A least-squares curve for each entry of a batch."""

    curves: AnyCurves
    rss: Floats
    residual_df: Integers
    n: Integers
    nodes: Floats  # the summary's, which are more than the curve's


def least_squares(summary: Summary, degree: Integers, intercept: bool = True) -> Fitted:
    rss = summary.rss[np.arange(len(degree)), degree]
    return Fitted(curves_of(summary, degree), rss, summary.n - degree - intercept, summary.n, summary.nodes)


class _Pulls(NamedTuple):
    """What decides the gain from giving a row a parameter of its own."""

    pull: Floats  # its residual, times the noise's precision
    precision: Floats | float
    explained: Floats  # (batch, polynomial, row): its squares add up to the part of the precision that the curve takes

    @property
    def gain(self) -> Floats:
        """By how much the RSS falls."""
        taken = np.einsum("bjp,bjp->bp", self.explained, self.explained)
        return np.where(taken < FULL_LEVERAGE * self.precision, self.pull**2 / (self.precision - taken), 0)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def outlying(x: Floats, y: Floats, whitening: Whitening, fit: Fitted, level: float) -> tuple[Flags, Floats]:
    """Which rows have p below level/n, and the studentised residual of each of those, in order.

    A row that looks wrong only because a worse one has dragged the curve is not among them.
    """
    limit = level / np.maximum(fit.n, 1)
    # p cannot be so small unless the row holds this share of the RSS, by Wallace's bound on Student's t.
    least_z_squared = -2 * np.log(limit) - np.log(-np.pi * np.log(limit)) - 0.5
    least_share = -np.expm1(-least_z_squared / np.maximum(fit.residual_df - 1, 1))
    least_gain = np.where((fit.residual_df > LEAST_DF) & (fit.rss > 0), least_share * fit.rss, np.inf)
    gains = _gains_that_matter(x, y, whitening, fit, least_gain)
    found = gains > least_gain[:, None]
    if not found.any():
        return found, np.zeros(0)
    if whitening.carry is not None:  # a wild row also makes its neighbours look wrong
        found[:, 1:] &= gains[:, 1:] >= gains[:, :-1]
        found[:, :-1] &= gains[:, :-1] >= gains[:, 1:]
    entry = found.nonzero()[0]
    found[found] = _is_significant(gains[found], fit.rss[entry], fit.residual_df[entry] - 1, limit[entry])
    if len(several := np.flatnonzero(np.count_nonzero(found, axis=1) > 1)):
        in_turn = [
            _in_turn(_pulls_of_rows(x[at], y[at], whitening.of(at), take(fit.curves, [at]), found[at]), fit.rss[at])
            for at in several.tolist()
        ]
        own_gains, rss_before = np.hstack(in_turn)
        entry, position = found[several].nonzero()
        entry = several[entry]
        is_significant_alone = _is_significant(own_gains, rss_before, fit.residual_df[entry] - 1, limit[entry])
        found[entry, position] = is_significant_alone & (own_gains > EXACT_SHARE * fit.rss[entry])
    entry = found.nonzero()[0]
    return found, np.sqrt(_statistic(gains[found], fit.rss[entry], fit.residual_df[entry] - 1))


def _statistic(gain: Floats, rss: Floats, df: Integers) -> Floats:
    return gain / (np.maximum(rss - gain, EXACT_SHARE * rss) / df)


def _is_significant(gain: Floats, rss: Floats, df: Integers, limit: Floats) -> Flags:
    could_be_chance = (rss - gain <= EXACT_SHARE * rss) & (df < LEAST_DF_IF_EXACT)
    return is_significant(_statistic(gain, rss, df), 1, df, limit) & ~could_be_chance


def _pulls(x: Floats, y: Floats, whitening: Whitening, curves: AnyCurves) -> _Pulls:
    return _Pulls(
        pull=whitening.times_precision((y - curves.at(x))[:, None])[:, 0],
        precision=whitening.precision_diagonal(),
        explained=whitening.times_precision(curves.orthonormal_at(x)),
    )


def _gains_that_matter(x: Floats, y: Floats, whitening: Whitening, fit: Fitted, least_gain: Floats) -> Floats:
    """Zero for an entry in which no row comes near, which spares most of the leverages.

    Without weights, the nodes are the rows of most leverage: they are the ends of the range, and the isolated x.
    """
    if whitening.root_weight is not None:
        return _all_gains(x, y, whitening, fit.curves)
    residuals = fit.curves.at(x)
    residuals -= y
    largest = np.maximum(residuals.max(1), -residuals.min(1))
    leverage = fit.curves.variance_at(fit.nodes).max(1) + LEVERAGE_MARGIN
    gains = np.zeros(x.shape)
    near = np.flatnonzero(largest**2 > least_gain * (1 - leverage))
    if len(near) == 1:  # as for one long group, in which few rows come near
        rows = near[:, None], np.flatnonzero(residuals[near[0]] ** 2 > (least_gain * (1 - leverage))[near[0]])
        gains[rows] = _all_gains(x[rows], y[rows], whitening, take(fit.curves, near))
    elif len(near):
        gains[near] = _all_gains(x[near], y[near], whitening, take(fit.curves, near))
    return gains


def _all_gains(x: Floats, y: Floats, whitening: Whitening, curves: AnyCurves) -> Floats:
    gains = np.empty(x.shape)
    for part in slices(x.shape[1], CACHED_POINTS):
        start = max(part.start - 1, 0)
        with_neighbours = slice(start, part.stop + 1)
        pulls = _pulls(x[:, with_neighbours], y[:, with_neighbours], whitening.columns(with_neighbours), curves)
        gains[:, part] = pulls.gain[:, part.start - start : part.stop - start]
    return gains


def _pulls_of_rows(x: Floats, y: Floats, whitening: Whitening, curves: AnyCurves, wanted: Flags) -> _Pulls:
    """Of some rows of one entry."""
    rows = np.flatnonzero(wanted)
    is_near = np.zeros(len(x), bool)
    is_near[np.clip(rows[:, None] + [-1, 0, 1], 0, len(x) - 1)] = True
    with_neighbours = np.flatnonzero(is_near)
    pulls = _pulls(x[None, with_neighbours], y[None, with_neighbours], whitening.columns(with_neighbours), curves)
    own = np.searchsorted(with_neighbours, rows)
    precision = np.broadcast_to(pulls.precision, pulls.pull.shape)
    return _Pulls(pulls.pull[:, own], precision[:, own], pulls.explained[..., own])


def _in_turn(pulls: _Pulls, rss: float) -> tuple[Floats, Floats]:
    """Takes the worst rows out one by one. Gives each row's gain, and the RSS, of the fit without those before it."""
    count = pulls.pull.shape[1]
    gains = np.zeros(count)
    rss_before = np.zeros(count)
    is_out = np.zeros(count, bool)
    floor = EXACT_SHARE * rss
    for _ in range(min(count, MOST_TAKEN_OUT)):
        gains[~is_out], rss_before[~is_out] = pulls.gain[0, ~is_out], rss
        worst = int(np.where(is_out, -1, gains).argmax())
        if gains[worst] <= floor:
            break
        is_out[worst] = True
        rss = max(rss - gains[worst], floor)
        pulls = _taking_out(pulls, worst)
    return gains, rss_before


def _taking_out(pulls: _Pulls, row: int) -> _Pulls:
    explained, own = pulls.explained[0], pulls.explained[0, :, row]
    root_left = np.sqrt(np.broadcast_to(pulls.precision, pulls.pull.shape)[0, row] - own @ own)
    shared = own @ explained / root_left
    # The curve now takes more of the other rows' precision, as if it had one more polynomial.
    return _Pulls(
        pulls.pull + shared * pulls.pull[0, row] / root_left, pulls.precision, np.vstack([explained, shared])[None]
    )
