"""Estimates the noise of each group and, under `auto`, decides whether the rows call for more than equal noise."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.criteria import bic
from aicfit.models.noise import ESTIMATED, Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import (
    FEWEST_ROWS,
    FLEXIBLE_DEGREE,
    Estimated,
    Residuals,
    flexible_degree,
    summary_under,
)
from aicfit.models.noise.mixed import mixed
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.curves import Curves, curves_of
from aicfit.numerics.polynomial import Summary, restricted_deviance, within_rounding
from aicfit.numerics.studentised import least_squares, outlying

FREE_DEGREE = 30
CORRECTED_ROWS = 20  # on fewer, the correction to BIC swamps the data
TYPICAL_SHARE = 0.3  # of the RMS, which the median residual must reach. Gaussian noise reaches 0.67
SUSPECT_LEVEL = 0.05  # shared among a group's rows
NEGLIGIBLE_SHARE = 0.001  # of the rows: leaving out so few cannot bias the noise
NEARLY_NOTHING = 0.05  # of the weighted variation
ONE_SIDED = 1.4  # the sum of the residuals over their root sum of squares


class Trial(NamedTuple):
    values: Floats  # of the noise, for each group
    found: Flags
    advantage: Floats  # in BIC over equal noise; zero or less where the evidence is weak or the effect small


class FreeFit(NamedTuple):
    bic: Floats
    curves: Curves


def choose_noise(rows: Held, summary: Summary, dated: bool) -> Noise:
    """`auto`. The summary is that of equal noise."""
    suspected = np.zeros((rows.count, len(ESTIMATED)), bool)
    can_tell = can_be_estimated(summary)
    if (can_tell & (summary.n >= min(kind.least_rows for kind in ESTIMATED))).any():
        for groups, found in rows.map(partial(_screen, summary, dated)):
            suspected[groups] = found & can_tell[groups, None]
    if not suspected.any():
        return Equal()
    parts: list[tuple[Integers, Noise]] = [(np.arange(rows.count), Equal())]
    to_beat = np.zeros(rows.count)
    for kind, is_suspected in zip(ESTIMATED, suspected.T, strict=True):
        groups = np.flatnonzero(is_suspected & (summary.n >= kind.least_rows))
        trial = _try(kind, rows, groups, must_win=True, dated=dated)
        wins = trial.advantage > to_beat[groups]
        to_beat[groups[wins]] = trial.advantage[wins]
        parts.append((groups[wins], kind(trial.values[wins])))
    return mixed(parts, rows.count)


def estimate_noise(kind: type[Estimated], rows: Held, summary: Summary) -> Noise:
    """Of the kind that is asked for. It stays equal in a group that has too few rows, or no noise."""
    groups = np.flatnonzero(can_be_estimated(summary))
    trial = _try(kind, rows, groups, must_win=False)
    found = trial.found
    return mixed([(np.arange(rows.count), Equal()), (groups[found], kind(trial.values[found]))], rows.count)


def loses_the_curve(equal: Summary, shaped: Summary, degree: Integers, batch: Batch) -> Flags:
    """Whether weights write off a steep end of the curve: most of y's variation is then missed.

    Noise can do that too, but not all on one side, nor to a curve that by the weights is nearly perfect.
    The arguments have the batch's groups alone.
    """
    each = np.arange(len(degree))
    misses = batch.zero_padding(batch.y - curves_of(shaped, degree).at(batch.x))
    rss = np.vecdot(misses, misses)
    scaled_rss = rss / batch.counts * equal.n  # the batch may be a sample
    is_most = scaled_rss > equal.rss[:, 0] / 2
    is_needless = scaled_rss > 2 * equal.rss[each, flexible_degree(equal)]
    is_one_sided = abs(misses.sum(1)) > ONE_SIDED * np.sqrt(rss)
    looks_perfect = shaped.rss[each, degree] < NEARLY_NOTHING * shaped.rss[:, 0]
    return is_most & ((is_needless & is_one_sided) | looks_perfect)


def can_be_estimated(summary: Summary, fewest_rows: int = FEWEST_ROWS) -> Flags:
    is_exact = within_rounding(summary, summary.rss)[np.arange(len(summary.n)), flexible_degree(summary)]
    return (summary.n >= fewest_rows) & (summary.distinct > 1) & ~is_exact


def _screen(summary: Summary, dated: bool, batch: Batch) -> Flags:
    """(group, kind of noise)"""
    residuals = Residuals(batch, take(summary, batch.groups), dated)
    return np.column_stack([kind.is_suspected(residuals) for kind in ESTIMATED])


def _try(kind: type[Estimated], rows: Held, groups: Integers, must_win: bool, dated: bool = False) -> Trial:
    trial = _no_trial(kind, len(groups))
    if len(groups):
        for some, found in rows.only(groups).map(partial(_try_batch, kind, must_win, dated)):
            put(trial, some, found)
    return trial


def _no_trial(kind: type[Estimated], count: int) -> Trial:
    return Trial(np.zeros((count, len(kind.keys))), np.zeros(count, bool), np.zeros(count))


def _try_batch(kind: type[Estimated], must_win: bool, dated: bool, batch: Batch) -> Trial:
    """A wild row is no evidence, so the noise is estimated without any. Those that it then explains are let back in."""
    batch = batch.by_x() if kind.needs_order else batch
    low, high = batch.x.min(1), batch.x.max(1)
    wild = _wild_rows(Equal(), batch)
    tame = batch.without(wild)
    equal = _flexible_summary(Equal(), tame)
    is_worth_it = can_be_estimated(equal)
    if must_win and wild.any():  # they may be all that the screen saw
        is_worth_it &= ~wild.any(1) | kind.is_suspected(Residuals(tame, equal, dated))
    trial = _no_trial(kind, len(batch.groups))
    if not len(at := np.flatnonzero(is_worth_it)):
        return trial
    batch = batch.of(at)
    wild = wild[at]
    equal = take(equal, at)
    low = low[at]
    high = high[at]
    noise = kind.estimate(batch.without(wild), flexible_degree(equal), low, high)
    explained = _explained(noise, batch, wild)
    if len(again := np.flatnonzero(explained.any(1))):
        wild &= ~explained
        equal = _flexible_summary(Equal(), batch.without(wild))
        rows = batch.of(again).without(wild[again])
        degree = flexible_degree(equal)[again]
        noise.values[again] = kind.estimate(rows, degree, low[again], high[again]).values
    trial.values[at], trial.found[at] = noise.values, True
    if must_win:
        trial.advantage[at] = _advantage(noise, batch.without(wild), equal)
    return trial


def _explained(noise: Noise, batch: Batch, wild: Flags) -> Flags:
    """The rows that are wild under equal noise and not under this, in groups that have enough wild rows to matter."""
    explained = np.zeros_like(wild)
    if len(biased := np.flatnonzero(wild.sum(1) > NEGLIGIBLE_SHARE * batch.counts)):
        explained[biased] = wild[biased] & ~_wild_rows(noise.of(biased), batch.of(biased))
    return explained


def _flexible_summary(noise: Noise, batch: Batch) -> Summary:
    return summary_under(noise, batch, min(batch.width // 3, FLEXIBLE_DEGREE))


def _wild_rows(noise: Noise, batch: Batch) -> Flags:
    summary = _flexible_summary(noise, batch)
    fit = least_squares(summary, flexible_degree(summary))
    return outlying(batch.x, batch.y, noise.whitening(batch), fit, SUSPECT_LEVEL)[0]


def _advantage(noise: Estimated, batch: Batch, equal: Summary) -> Floats:
    """It must also win with the degree left free, which is what tells noise from a peak or a wave."""
    degree = flexible_degree(equal)
    gain = restricted_deviance(equal, degree) - restricted_deviance(_flexible_summary(noise, batch), degree)
    advantage = np.zeros(len(degree))
    if len(at := np.flatnonzero((gain >= noise.least_gain) & noise.is_large(batch))):
        noise, batch = noise.of(at), batch.of(at)
        plain = _best_free_fit(Equal(), batch)
        shaped = _best_free_fit(noise, batch)
        advantage[at] = np.where(_is_everywhere(noise, batch, shaped.curves), plain.bic - shaped.bic, 0)
    return advantage


@np.errstate(divide="ignore", invalid="ignore")
def _best_free_fit(noise: Noise, batch: Batch) -> FreeFit:
    """By BIC with a correction like AICc's, without which a degree near n/2 wins by chance."""
    summary = summary_under(noise, batch, min(batch.width // 2, FREE_DEGREE))
    degrees = np.arange(summary.nodes.shape[1])
    n = summary.n[:, None]
    k = degrees + 2 + np.reshape(noise.parameters, (-1, 1))
    corrected_k = np.where(n >= CORRECTED_ROWS, k * n / (n - k - 1), k)
    values = bic(noise.log_likelihood(summary.rss, n, summary.log_weight[:, None]), corrected_k, n)
    values = np.where(degrees <= np.minimum(n // 2, summary.distinct[:, None] - 1), values, np.inf)
    return FreeFit(values.min(1), curves_of(summary, values.argmin(1)))


def _is_everywhere(noise: Noise, batch: Batch, curves: Curves) -> Flags:
    """Noise is in every row. What a narrow peak leaves is in a few, so the typical residual is far below the RMS."""
    whitened = abs(noise.whitening(batch).apply((batch.y - curves.at(batch.x))[:, None])[:, 0])
    rms = np.sqrt(np.vecdot(whitened, whitened) / batch.counts)
    return np.count_nonzero(whitened > TYPICAL_SHARE * rms[:, None], axis=1) >= batch.counts / 2
