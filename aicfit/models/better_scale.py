"""Whether a logarithmic scale would fit far better than the one that was asked for."""

from collections.abc import Iterator

import numpy as np

from aicfit.fold.passes import Held
from aicfit.fold.sample import RUN, Sample
from aicfit.models.choice import Choice, Survey
from aicfit.models.families.polynomials import Degrees
from aicfit.models.families.scaled import SCALES, can_take, extent_of, on_scales
from aicfit.models.findings import FAR_BETTER, BetterScale
from aicfit.models.noise.unequal import Unequal
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import slices, take
from aicfit.numerics.transform import PLAIN, Scales

PROMISING = 4
OF_EXACT_FIT = -1e300  # the criterion: below any other, but finite, so that two such fits tie
JUDGED_GROUPS = 10_000  # at a time
JUDGED_ROWS = 3_000  # of a longer group. What so many rows cannot show is no great gain


def better_scales(choice: Choice, survey: Survey, dated: bool) -> dict[int, BetterScale]:
    """By group. The survey is under the noise that is given."""
    groups = np.flatnonzero(_may_gain(choice.comparison))
    found: dict[int, BetterScale] = {}
    for some in (groups[part] for part in slices(len(groups), JUDGED_GROUPS)):
        found |= _Trial(choice, survey, some, dated).better_scales()
    return found


class _Trial:
    """Some groups, to be fitted on each scale."""

    def __init__(self, choice: Choice, survey: Survey, groups: Integers, dated: bool) -> None:
        chosen = choice.comparison
        self.groups, self.dated, self.noise, self.family = groups, dated, survey.noise, chosen.family
        self.rows = _thinned(survey.rows.sample.only(groups), chosen.n[groups])
        self.is_sampled = chosen.n[groups] > JUDGED_ROWS
        self.criterion = chosen.scores.criterion[groups]
        self.to_beat = take(chosen.scores, groups).value_of_best()
        self.textbook = take(choice.textbook.scores, groups)._replace(criterion=self.criterion).value_of_best()

    def better_scales(self) -> dict[int, BetterScale]:
        extent = extent_of(self.rows)
        found: dict[int, BetterScale] = {}
        for name, scales in _untried(self.family.scales).items():
            applies = can_take(scales, extent, self.dated, self.family.options.intercept)
            for at, degree, gain in self._gains(scales, np.flatnonzero(applies)):
                if gain >= FAR_BETTER and (at not in found or gain > (found[at].gain or 0)):
                    found[at] = BetterScale(name, degree, gain)
        return {int(self.groups[at]): it._replace(gain=None) if self.is_sampled[at] else it for at, it in found.items()}

    def _gains(self, scales: Scales, entries: Integers) -> Iterator[tuple[int, int, float]]:
        """A scale that gains little by the textbook is spared the search for noise and swings."""
        if len(entries):
            value, _ = self._best(scales, entries, textbook=True)
            ruled = np.where(self.is_sampled[entries], -np.inf, self.to_beat[entries])
            entries = entries[np.fmax(self._on_own_scale(entries, textbook=True), ruled) - value > PROMISING]
        if len(entries):
            value, degrees = self._best(scales, entries, textbook=False)
            gains = self._on_own_scale(entries, textbook=False) - value
            yield from zip(entries.tolist(), degrees.tolist(), gains.tolist(), strict=True)

    def _on_own_scale(self, entries: Integers, textbook: bool) -> Floats:
        """Where the rows are a sample, it is fitted too."""
        known = (self.textbook if textbook else self.to_beat)[entries]
        is_sampled = self.is_sampled[entries]
        return np.where(is_sampled, self._best(PLAIN, entries, textbook)[0], known) if is_sampled.any() else known

    def _best(self, scales: Scales, entries: Integers, textbook: bool) -> tuple[Floats, Integers]:
        """The criterion and the degree."""
        family = self.family.with_options(textbook=textbook)
        everywhere = np.ones(len(entries), bool)
        fits = on_scales(scales, family, self.rows.only(entries), self.noise, everywhere, self.dated).comparison
        value = fits.scores._replace(criterion=self.criterion[entries]).value_of_best()
        value = np.where(fits.fitted & ~np.isnan(value), value, np.inf)
        return np.where(fits.scores.exact.any(1), OF_EXACT_FIT, value), fits.scores.best


def _untried(own: Scales) -> dict[str, Scales]:
    """Those that change only axes that the user has left plain."""
    return {name: it for name, it in SCALES.items() if it and not (it.x and own.x) and not (it.y and own.y)}


def _may_gain(chosen: Degrees) -> Flags:
    """Among several groups, only those that need more than a parabola, or more than equal noise."""
    scores = chosen.scores
    possible = chosen.fitted & ~chosen.best.exact & (chosen.family.options.min_degree < chosen.range.top)
    if len(possible) == 1:
        return possible & (not chosen.family.options.textbook)
    is_strained = np.fmin.reduce(scores.delta[:, :3], 1) > FAR_BETTER / 2
    is_strained |= scores.ruled_out.any(1) & (scores.best > 1)
    for groups, noise in chosen.noise.parts(len(possible)):
        is_strained[groups] |= isinstance(noise, Unequal)
    return possible & is_strained & (not chosen.family.options.textbook)


def _thinned(rows: Held, n: Integers) -> Held:
    if n.max() <= JUDGED_ROWS:
        return rows
    sampler = Sample(JUDGED_ROWS, run=RUN)
    return Held.of(sampler.rows_of(rows.fold(sampler)), rows.count)
