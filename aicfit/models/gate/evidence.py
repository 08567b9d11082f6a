"""What the tests need of the rows: their fits under each plausible noise, and the rows that are wild."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.models.choice import Survey, resurvey
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.gate.inspection import Inspection
from aicfit.models.noise import Noise
from aicfit.models.noise.mixed import mixed
from aicfit.models.outliers import Outliers
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import blank_like, put, take


class Reading(NamedTuple):
    """Some groups' fits under one noise each."""

    groups: Integers
    fits: Degrees

    def neighbours_correlation(self) -> Floats:
        return self.fits.noise.correlation(self.fits.summaries.data.mean_gap[:, None])[:, 0]


class Evidence(NamedTuple):
    readings: list[Reading]  # every group is in at least one
    survey: Survey  # under the noise that is given, and without the wild rows
    wild: Outliers | None = None
    steps: Outliers | None = None

    @property
    def size(self) -> int:
        return self.survey.rows.count

    def adding(self, reading: Reading) -> "Evidence":
        return self._replace(readings=[reading, *self.readings])

    def largest(self, figure: Callable[[Reading], Floats]) -> Floats:
        """For each group, over its readings."""
        largest = np.zeros(self.size)
        for reading in self.readings:
            largest[reading.groups] = np.fmax(largest[reading.groups], figure(reading))
        return largest

    def most_lenient(self, margin: Callable[[Reading], Floats]) -> Degrees:
        """Each group's fits under the noise that leaves it the widest margin, such as p over its limit."""
        first = self.readings[0].fits
        if len(self.readings) == 1:
            return first
        widest = np.full(self.size, -np.inf)
        summary = blank_like(first.summaries.data, self.size)
        noises = []
        for reading in self.readings:
            own = np.nan_to_num(margin(reading))
            wins = np.flatnonzero(own > widest[reading.groups])
            groups = reading.groups[wins]
            widest[groups] = own[wins]
            put(summary, groups, take(reading.fits.summaries.data, wins))
            noises.append((groups, reading.fits.noise.of(wins)))
        return first.family.compare(summary, mixed(noises, self.size))


def evidence_of(survey: Survey, family: Polynomials, inspection: Inspection) -> Evidence:
    noises, wild, steps = inspection
    if len(empty := np.flatnonzero(survey.summary.n == 0)):
        noises = [*noises, (empty, survey.noise)]
    if wild:
        rows = survey.rows.only(np.arange(survey.rows.count), omitting=wild.rows.place)
        survey = Survey(rows, survey.noise, rows.fold(family.reducer(survey.noise)).summaries.of_all(rows.count))
    return Evidence([reading_under(noise, groups, survey, family) for groups, noise in noises], survey, wild, steps)


def reading_under(noise: Noise, groups: Integers, survey: Survey, family: Polynomials) -> Reading:
    summary = take(survey.summary, groups)
    if noise is survey.noise:
        return Reading(groups, family.compare(summary, noise))
    must_hold = family.options.noise == noise.kind
    whitened = resurvey(Survey(survey.rows.only(groups), survey.noise, summary), noise, must_hold)
    return Reading(groups, family.compare(whitened.summary, whitened.noise))
