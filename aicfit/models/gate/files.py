"""Each file's part of each group, so that files which stray in opposite ways cannot cancel out."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.models.choice import Survey
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.gate.evidence import Evidence, Reading
from aicfit.models.gate.outcome import Outcome
from aicfit.models.gate.restating import restated
from aicfit.models.noise.correlated import Correlated
from aicfit.models.noise.equal import Equal
from aicfit.numerics.arrays import Integers
from aicfit.numerics.batches import take
from aicfit.read.dataset import Dataset
from aicfit.read.rows import LINE_BITS, Rows

NO_PART = -1


class Parts(NamedTuple):
    groups: Integers  # whose each part is
    sources: Integers
    files: list[str]  # their names
    survey: Survey


def parts_of(dataset: Dataset, survey: Survey, family: Polynomials) -> Parts | None:
    """None where no group has rows in several files."""
    groups, sources = np.array(sorted(dataset.census.groups_and_sources), np.intp).reshape(-1, 2).T
    is_split = np.bincount(groups)[groups] > 1
    if not is_split.any():
        return None
    groups, sources = groups[is_split], sources[is_split]
    numbers = partial(_part_numbers, groups * len(dataset.sources) + sources, len(dataset.sources))
    state, rows = survey.rows.regrouped(numbers, len(groups), family.reducer(survey.noise))
    files = [dataset.census.origins[source].name for source in sources.tolist()]
    return Parts(groups, sources, files, Survey(rows, survey.noise, state.summaries.of_all(len(groups))))


def with_correlation_of_parts(whole: Evidence, own: Evidence, parts: Parts) -> Evidence:
    """Series that cover the same x are no series together, but their rows are no less correlated."""
    summary = whole.survey.summary
    by_part = own.largest(Reading.neighbours_correlation)
    rho = np.bincount(parts.groups, by_part, whole.size) / np.maximum(np.bincount(parts.groups, None, whole.size), 1)
    groups = np.flatnonzero((rho > 0) & (whole.largest(Reading.neighbours_correlation) == 0))
    if not len(groups):
        return whole
    noise = Correlated(np.column_stack([rho, summary.mean_gap])[groups])
    fits = whole.readings[0].fits.family.compare(restated(take(summary, groups), Equal(), noise), noise)
    return whole._replace(readings=[*whole.readings, Reading(groups, fits)])


def with_noise_of_parts(whole: Outcome, own: Outcome, parts: Parts) -> Outcome:
    """An offset between files is no noise, so a group's line is that of its least doubtful file, where one can tell."""
    speaker = np.full(len(whole.holds), NO_PART)
    able = np.flatnonzero(np.isfinite(own.figures["value"]))
    in_order = able[np.argsort(own.figures["p"][able], kind="stable")]
    speaker[parts.groups[in_order]] = in_order
    has_one = speaker != NO_PART

    def say(group: int) -> str:
        part = speaker[group]
        return f"{own.say(part)} in {parts.files[part]}" if has_one[group] else whole.say(group)

    figures = {name: np.where(has_one, own.figures[name][speaker], values) for name, values in whole.figures.items()}
    return whole._replace(holds=np.where(has_one, own.holds[speaker], whole.holds), say=say, figures=figures)


def _part_numbers(known: Integers, sources: int, rows: Rows) -> Integers:
    own = rows.groups * sources + (rows.place >> LINE_BITS)
    at = np.minimum(np.searchsorted(known, own), len(known) - 1)
    return np.where(known[at] == own, at, NO_PART)
