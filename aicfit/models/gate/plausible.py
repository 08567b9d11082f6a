"""The noises that a group's rows leave plausible.

A test fails only if it fails under each of them, which is how it allows for the error in their estimate.
"""

import math
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise import ESTIMATED, Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import FEWEST_ROWS, Estimated, Residuals, Rival, summary_under
from aicfit.models.noise_choice import FREE_DEGREE, can_be_estimated
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.distributions import t_quantile
from aicfit.numerics.polynomial import Summary, restricted_deviance
from aicfit.options import NoiseChoice

FULL_LEAD_ROWS = 12
FEWEST_ROWS_FOR_A_RIVAL = 4  # one that needs no estimate, such as noise in proportion to x
MISS_PER_ALPHA = 10  # the true noise may lie beyond an estimate's interval so many times as often as alpha


class Question(NamedTuple):
    given: Noise  # by the user; equal by default
    asked: NoiseChoice
    degree: Integers  # that is expected of each group
    alpha: float  # for each group
    dated: bool
    presumed: tuple[type[Estimated], ...] = ()  # allowed for in every group, whatever its own rows show

    @property
    def infers_noise(self) -> bool:
        """Whether the rows decide which noises are plausible. Robust noise only sets the outlying ones aside."""
        return self.asked in ("auto", "robust")

    @property
    def interval_drop(self) -> float:
        """In −2 ln(REML), at the end of a one-sided interval."""
        return float(t_quantile(1 - min(MISS_PER_ALPHA * self.alpha, 0.1), np.array(np.inf)) ** 2)

    @property
    def decisive_drop(self) -> float:
        """That which rejects a noise at alpha, against one with two more parameters."""
        return -2 * math.log(min(self.alpha, 0.01))


class Trial(NamedTuple):
    """A noise on some entries of a batch."""

    entries: Integers
    noise: Noise
    summary: Summary
    deviance: Floats  # −2 ln(REML); infinite where the noise does not apply

    def only(self, stays: Flags) -> "Trial":
        at = np.flatnonzero(stays)
        return Trial(self.entries[at], self.noise.of(at), take(self.summary, at), self.deviance[at])


class Judged(NamedTuple):
    """The rows that the noise is judged on, with their summary under the given noise."""

    batch: Batch
    summary: Summary
    degree: Integers  # a flexible one
    low: Floats  # the range of x, also of the rows that were left out
    high: Floats


def plausible_noises(rows: Judged, question: Question) -> list[Trial]:
    """The given noise comes first, and the others always in the same order. Every entry is in at least one."""
    everyone = np.arange(len(rows.degree))
    given = Trial(everyone, question.given, rows.summary, restricted_deviance(rows.summary, rows.degree))
    rivals = [trial for kind in ESTIMATED for trial in _rivals(kind, question, rows, given)]
    best = np.full(len(everyone), np.inf)
    for trial in rivals:
        best[trial.entries] = np.fmin(best[trial.entries], trial.deviance)
    is_beaten = given.deviance > best + question.decisive_drop if question.infers_noise else np.isfinite(best)
    bound = np.fmin(best, given.deviance if question.infers_noise else np.inf) + question.decisive_drop
    return [given.only(~is_beaten), *(trial.only(trial.deviance < bound[trial.entries]) for trial in rivals)]


def _rivals(kind: type[Estimated], question: Question, rows: Judged, given: Trial) -> list[Trial]:
    at = np.flatnonzero(_is_candidate(kind, question, rows))
    if not len(at):
        return [given.only(np.zeros(len(rows.degree), bool))] * kind.rival_count
    rows = Judged(rows.batch.of(at), take(rows.summary, at), rows.degree[at], rows.low[at], rows.high[at])
    rivals = kind.rivals(rows.batch, rows.degree, rows.low, rows.high, question.interval_drop)
    trials = [_tried(rival, rows, at) for rival in rivals]
    if question.asked == kind.kind:
        return trials
    gains = [given.deviance[at] - trial.deviance for trial in trials]
    is_shown = (np.max(gains, axis=0) > kind.least_gate_gain) | (kind in question.presumed)
    # A few rows can give equal noise no long lead, so any bend among them would be put down to some other noise.
    decisive = question.decisive_drop * np.minimum(rows.summary.n / FULL_LEAD_ROWS, 1)
    leads = [rival.head_start * decisive for rival in rivals]
    counts = [is_shown | ((lead > 0) & (gain > -lead)) for lead, gain in zip(leads, gains, strict=True)]
    return _unless_curves(trials, counts, rows.batch, decisive)


def _is_candidate(kind: type[Estimated], question: Question, rows: Judged) -> Flags:
    summary = rows.summary
    if not isinstance(question.given, Equal) or not (question.infers_noise or question.asked == kind.kind):
        return np.zeros(len(summary.n), bool)
    can_tell = can_be_estimated(summary, FEWEST_ROWS_FOR_A_RIVAL if question.infers_noise else FEWEST_ROWS)
    if question.asked == kind.kind or not can_tell.any():
        return can_tell
    if kind in question.presumed:
        return can_tell & kind.can_apply(rows.batch, question.dated)
    is_suspected = kind.is_suspected(Residuals(rows.batch, summary, question.dated))
    return can_tell & (is_suspected | (summary.n <= kind.unscreened_rows))


def _tried(rival: Rival, rows: Judged, entries: Integers) -> Trial:
    summary = summary_under(rival.noise, rows.batch, rows.summary.nodes.shape[1] - 1)
    deviance = np.where(rival.applies, restricted_deviance(summary, rows.degree), np.inf)
    return Trial(entries, rival.noise, summary, deviance)


def _unless_curves(trials: list[Trial], counts: list[Flags], batch: Batch, lead: Floats) -> list[Trial]:
    """A wave, a peak or a level that is off can pass for noise, until a curve of high degree takes it out."""
    plain = np.full(len(batch.groups), np.inf)
    if (some := np.logical_or.reduce(counts)).any():
        plain[some] = _free_deviance(Equal(), batch.of(some))
    for trial, stays in zip(trials, counts, strict=True):
        stays &= np.isfinite(trial.deviance)
        if stays.any():
            stays[stays] = _free_deviance(trial.noise.of(stays), batch.of(stays)) < (plain + lead)[stays]
    return [trial.only(stays) for trial, stays in zip(trials, counts, strict=True)]


def _free_deviance(noise: Noise, batch: Batch) -> Floats:
    summary = summary_under(noise, batch, min(batch.width // 2, FREE_DEGREE))
    return restricted_deviance(summary, np.minimum(np.minimum(summary.n // 2, summary.distinct - 1), FREE_DEGREE))
