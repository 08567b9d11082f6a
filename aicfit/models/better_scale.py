"""Whether a logarithmic scale would fit far better than the one that was asked for."""

import numpy as np

from aicfit.fold.passes import Held
from aicfit.fold.sample import Sample
from aicfit.models.choice import Survey
from aicfit.models.families.polynomials import Degrees
from aicfit.models.families.scaled import SCALES, can_take, extent_of, on_scales
from aicfit.models.findings import FAR_BETTER, BetterScale
from aicfit.models.noise.unequal import Unequal
from aicfit.numerics.arrays import Flags, Floats, Integers

JUDGED_ROWS = 3_000  # of a longer group. What so many rows cannot show is no great gain


def better_scales(chosen: Degrees, survey: Survey, dated: bool) -> dict[int, BetterScale]:
    """By group. The survey is under the noise that is given."""
    groups = np.flatnonzero(_may_gain(chosen))
    if not len(groups):
        return {}
    family, rows = chosen.family, _thinned(survey.rows.sample.only(groups), chosen.n[groups])
    extent, is_sampled = extent_of(rows), chosen.n[groups] > JUDGED_ROWS
    criterion, to_beat = chosen.scores.criterion[groups], chosen.scores.value_of_best()[groups]
    best = np.full(len(groups), np.inf)
    names, degrees = np.empty(len(groups), object), np.zeros(len(groups), np.intp)
    for name, scales in reversed(SCALES.items()):
        is_new = not ((scales.x and family.scales.x) or (scales.y and family.scales.y))
        applies = can_take(scales, extent, dated, family.options.intercept) & is_new
        if not (applies.any() if scales else is_sampled.any() and np.isfinite(best).any()):
            continue
        fits = on_scales(scales, family, rows, survey.noise, applies, dated).comparison
        value = _value(fits, criterion, applies)
        if not scales:
            to_beat = np.where(is_sampled, value, to_beat)
            continue
        wins = value <= best
        best[wins], names[wins], degrees[wins] = value[wins], name, fits.scores.best[wins]
    gains = to_beat - best
    return {
        int(groups[at]): BetterScale(names[at], int(degrees[at]), None if is_sampled[at] else float(gains[at]))
        for at in np.flatnonzero(gains >= FAR_BETTER).tolist()
    }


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
    sampler = Sample(JUDGED_ROWS, run=16)
    return Held.of(sampler.rows_of(rows.fold(sampler)), rows.count)


def _value(fits: Degrees, criterion: Integers, applies: Flags) -> Floats:
    value = np.where(fits.best.exact, -1e300, fits.scores._replace(criterion=criterion).value_of_best())
    return np.where(applies & fits.fitted & ~np.isnan(value), value, np.inf)
