"""Looks at the rows themselves, for their plausible noises and for gross faults, which no noise may explain away."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.passes import Held
from aicfit.models.gate.plausible import Judged, Question, Trial, plausible_noises
from aicfit.models.gate.resolution import ROUNDING_SD, one_count
from aicfit.models.gate.steps import Step, largest_jump, likeliest_step
from aicfit.models.gate.wild_rows import distances, suspects
from aicfit.models.noise import ESTIMATED, Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import FLEXIBLE_DEGREE, Estimated, flexible_degree
from aicfit.models.outliers import Outliers, joined_outliers
from aicfit.numerics.arrays import Flags, Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.curves import curves_of
from aicfit.numerics.polynomial import Summary, within_rounding
from aicfit.options import DEFAULT

WILD_SIGMAS, STEP_SIGMAS, JUMP_SIGMAS = 10, 6, 12
FAULT_SHARE = 0.01  # of alpha, for taking noise for a wild row, and as much for a step
FLEET = 20  # so many groups that share alpha also share what most of them show of their noise


class Inspection(NamedTuple):
    noises: list[tuple[Integers, Noise]]  # each with its groups, in ascending order
    wild: Outliers | None
    steps: Outliers | None  # the first row after each, with its height


def inspect(rows: Held, question: Question) -> Inspection:
    found = _inspect(rows, question)
    if not question.infers_noise or question.alpha > DEFAULT.alpha / FLEET or rows.count < FLEET:
        return found
    presumed = tuple(kind for kind in ESTIMATED if rows.count / 2 < _groups_with(kind, found) < rows.count)
    return _inspect(rows, question._replace(presumed=presumed)) if presumed else found


def _groups_with(kind: type[Estimated], found: Inspection) -> int:
    """The first noise of a kind is its estimate."""
    return next((len(groups) for groups, noise in found.noises if isinstance(noise, kind)), 0)


def _inspect(rows: Held, question: Question) -> Inspection:
    batches = [found for _, found in rows.map(partial(_in_batch, question))]
    by_noise = zip(*(batch.noises for batch in batches), strict=True)
    present = filter(None, ([part for part in parts if len(part[0])] for parts in by_noise))
    return Inspection(
        noises=list(map(_joined, present)) or [(np.arange(rows.count), question.given)],
        wild=joined_outliers([batch.wild for batch in batches]),
        steps=joined_outliers([batch.steps for batch in batches]),
    )


def _joined(parts: list[tuple[Integers, Noise]]) -> tuple[Integers, Noise]:
    groups = np.concatenate([groups for groups, _ in parts])
    first = parts[0][1]
    order = np.argsort(groups)
    if not isinstance(first, Estimated):
        return groups[order], first
    values = np.concatenate([noise.values for _, noise in parts if isinstance(noise, Estimated)])
    return groups[order], type(first)(values[order])


@np.errstate(divide="ignore", invalid="ignore")
def _in_batch(question: Question, batch: Batch) -> Inspection:
    """Suspect rows are left out while the noise is judged, so that none can pass itself off as noise."""
    batch, expected = batch.by_x(), question.degree[batch.groups]
    width = max(min(batch.width // 3, FLEXIBLE_DEGREE), int(expected.max()))
    suspect, summary = suspects(question.given, batch, expected, width)
    expected = np.minimum(expected, np.minimum(summary.distinct - 1, summary.n - 3)).clip(0)
    flexible = np.maximum(flexible_degree(summary), expected)
    judged = Judged(batch.without(suspect), summary, flexible, low=batch.x.min(1), high=batch.x.max(1))
    trials = plausible_noises(judged, question)
    wild = _wild(batch, suspect, trials, (expected, flexible), question)
    tame = batch.without(np.isin(batch.rows.place, wild.rows.place)) if wild else batch
    return Inspection(
        noises=[(batch.groups[trial.entries], trial.noise) for trial in trials],
        wild=wild,
        steps=_steps(tame, trials, summary, expected, question),
    )


def _wild(
    batch: Batch, suspect: Flags, trials: list[Trial], degrees: tuple[Integers, Integers], question: Question
) -> Outliers | None:
    """Under robust noise every suspect counts as wild, since the user wants them set aside."""
    entry, position = batch.positions(suspect)
    rows = batch.rows_at(entry, position)
    sigmas = np.full(len(entry), np.inf)
    having, which = np.unique(entry, return_inverse=True)
    count = one_count(batch.y[having])[which]
    for trial in trials:
        if len(own := np.flatnonzero(np.isin(entry, trial.entries))):
            at = np.searchsorted(trial.entries, entry[own])
            fits = trial.noise.of(at), take(trial.summary, at), [degree[entry[own]] for degree in degrees]
            found = distances(rows.take(own), *fits, level=FAULT_SHARE * question.alpha, count=count[own])
            sigmas[own] = np.where(abs(found) < abs(sigmas[own]), found, sigmas[own])
    return Outliers(rows, sigmas).among((abs(sigmas) >= WILD_SIGMAS) | (question.asked == "robust"))


def _steps(
    batch: Batch, trials: list[Trial], summary: Summary, degree: Integers, question: Question
) -> Outliers | None:
    """It must be gross under the given noise, and beyond chance under each plausible one; or a far greater jump."""
    each = np.arange(len(degree))
    level = FAULT_SHARE * question.alpha
    step = largest_jump(batch, curves_of(summary, degree))
    is_real = (abs(step.sigmas) >= JUMP_SIGMAS) & isinstance(question.given, Equal)
    # Where most neighbours are equal, as in low counts, any change is many times the usual one.
    is_real[is_real] = abs(step.height[is_real]) > JUMP_SIGMAS / 2 * one_count(batch.y[is_real])
    if len(at := np.flatnonzero(~is_real & _may_have_step(step, summary, degree))):
        put(step, at, likeliest_step(question.given, batch.of(at), degree[at]))
        is_likely = np.isin(each, at) & (abs(step.sigmas) >= STEP_SIGMAS) & (step.p < level)
        for rival in trials[1:]:
            at, noise, _, _ = rival.only(is_likely[rival.entries])
            if len(at):
                is_likely[at] = likeliest_step(noise, batch.of(at), degree[at]).p < level
        is_real |= is_likely
    is_real &= ~within_rounding(summary, summary.rss)[each, degree]
    is_real[is_real] = abs(step.height[is_real]) > STEP_SIGMAS * ROUNDING_SD * one_count(batch.y[is_real])
    return Outliers(batch.rows_at(each, step.position), step.sigmas).among(is_real)


def _may_have_step(jump: Step, summary: Summary, degree: Integers) -> Flags:
    """The least step stands out from the changes between other rows, or leaves a higher degree much to gain."""
    rss = summary.rss[np.arange(len(degree)), degree]
    stands_out = abs(jump.sigmas) > STEP_SIGMAS / 2 + np.log10(np.maximum(summary.n / 30, 1))
    return stands_out | (summary.leftover < 0.75 * rss)
