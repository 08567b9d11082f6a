"""Each group's chosen curve in the file's own units: its bands, and the way back from y to x."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.models.comparison import CurveComparison
from aicfit.models.families.polynomials import Degrees
from aicfit.models.intervals import Bands, averaged_bands, bands_of, beyond_range
from aicfit.models.inversion import CURVES_AT_ONCE, Readings, Solutions, solve
from aicfit.models.model import NO_GROUP
from aicfit.models.noise import Noise
from aicfit.models.slopes import Extrema, Slope, extrema_of, slope_of
from aicfit.numerics.arrays import Flags, Floats, Index, Integers, Numbers
from aicfit.numerics.batches import joined, laid_out, put, slices, take
from aicfit.numerics.transform import Transform
from aicfit.wording import option


class Prediction(NamedTuple):
    """An end is NaN where it is unknown or unbounded."""

    y: Floats
    conf_low: Floats
    conf_high: Floats
    pred_low: Floats
    pred_high: Floats
    extrapolated: Flags
    lacks_noise: Flags  # whether a new reading's weight or sigma is unknown

    def columns(self, observed: Floats | None) -> dict[str, Numbers]:
        """For the user, with residuals where y was observed."""
        columns = {name: values for name, values in self._asdict().items() if name != "lacks_noise"}
        return columns if observed is None else columns | {"residual": observed - self.y}


def gathered_prediction(parts: list[tuple[Index, Prediction]], count: int) -> Prediction:
    """From those of some rows at a time. The other rows have no answer."""
    if len(parts) == 1 and isinstance(parts[0][0], slice):
        return parts[0][1]
    whole = Prediction(*np.full((5, count), np.nan), *np.zeros((2, count), bool))
    for rows, found in parts:
        put(whole, rows, found)
    return whole


class Calibration:
    def __init__(self, comparison: CurveComparison, level: float, average: bool = False) -> None:
        curves, self._which, self._entries = comparison.chosen_curves()
        if not average:
            self._bands = [bands_of(curve, level) for curve in curves]
        elif isinstance(comparison, Degrees):
            self._bands = [averaged_bands(comparison, level)]
        else:
            raise AicfitError(
                f"{option('average', True)} needs a model from select or variables, and this one is from curves.",
                "Leave it out.",
            )

    def predict(self, groups: Integers, x: Floats, given: Floats | None = None) -> Prediction:
        """Each row has a group, or NO_GROUP, and may have a weight or sigma."""
        parts = []
        for rows, bands, entries in self._parts(groups):
            entries, shape = laid_out(entries)
            own_given = None if given is None else given[rows].reshape(shape)
            found = _predicted(bands, entries, x[rows].reshape(shape), own_given)
            parts.append((rows, Prediction._make(values.ravel() for values in found)))
        return gathered_prediction(parts, len(x))

    def slope(self, groups: Integers, x: Floats) -> Slope:
        whole = Slope(*np.full((3, len(x)), np.nan))
        for rows, bands, entries in self._parts(groups):
            entries, shape = laid_out(entries)
            put(whole, rows, Slope._make(values.ravel() for values in slope_of(bands, entries, x[rows].reshape(shape))))
        return whole

    def extrema(self, groups: Integers) -> Extrema:
        """In the order of the groups, each of which is told by its place among these."""
        found = [Extrema._make([np.zeros(0, np.intp), np.zeros(0, bool), *np.zeros((4, 0))])]
        for rows, bands, entries in self._parts(groups):
            for some in slices(len(entries), CURVES_AT_ONCE):
                own = extrema_of(bands, entries[some])
                found.append(own._replace(curve=np.arange(len(groups))[rows][some][own.curve]))
        every = joined(*found)
        return take(every, np.argsort(every.curve, kind="stable"))

    def solve(self, groups: Integers, y: Floats, given: Floats | None, replicates: float | None) -> Solutions:
        """In order of reading, then of x. With infinite replicates y is known, and with None there is no interval."""
        unknown = np.flatnonzero(groups == NO_GROUP)
        nothing = np.full(len(unknown), np.nan)
        found = [Solutions(unknown, nothing, nothing, nothing, np.zeros(len(unknown), bool))]
        for rows, bands, entries in self._parts(groups):
            own = _solved(bands, entries, y[rows], None if given is None else given[rows], replicates)
            found.append(own._replace(reading=np.arange(len(y))[rows][own.reading]))
        every = joined(*found)
        return take(every, np.lexsort((every.x, every.reading)))

    def _parts(self, groups: Integers) -> Iterator[tuple[Index, Bands, Integers]]:
        """The rows of each kind of curve, with their groups' entries in it."""
        if len(groups) and (group := groups.min()) == groups.max() != NO_GROUP:
            yield slice(None), self._bands[self._which[group]], np.broadcast_to(self._entries[group], groups.shape)
            return
        which = np.where(groups == NO_GROUP, -1, self._which[groups])
        for at, bands in enumerate(self._bands):
            if (is_own := which == at).any():
                rows = slice(None) if is_own.all() else np.flatnonzero(is_own)
                yield rows, bands, self._entries[groups[rows]]


def _predicted(bands: Bands, entries: Integers, x: Floats, given: Floats | None) -> Prediction:
    curve, noise = bands.curves[0], bands.noise.of(entries)
    along, back = curve.scales.x(x), curve.scales.y.inverse
    along = np.where(np.isfinite(along), along, np.nan) if curve.scales.x else along
    mean, variance = bands.centre(entries, along)
    y = back(mean)
    reading = noise.reading_variance(along, noise.new_given(given, y)) * sigma_stretch(bands.noise, curve.scales.y, y)
    confidence, prediction = bands.half_widths(entries, along, variance, reading)
    return Prediction(
        y,
        *interval_ends(back, mean, confidence),
        *interval_ends(back, mean, prediction),
        extrapolated=beyond_range(curve, entries[:, None], along) > 0,
        lacks_noise=np.isnan(reading) & ~np.isnan(y),
    )


def _solved(bands: Bands, entries: Integers, y: Floats, given: Floats | None, replicates: float | None) -> Solutions:
    scales = bands.curves[0].scales
    share = (
        None if replicates is None else np.broadcast_to(sigma_stretch(bands.noise, scales.y, y) / replicates, y.shape)
    )
    found = solve(bands, Readings(entries, scales.y.one_to_one(y), bands.noise.new_given(given, y), share))
    if not scales.x:
        return found
    back = scales.x.inverse
    x = back(found.x)
    is_real = np.isclose(scales.x(x), found.x, rtol=1e-6, atol=0) & np.isfinite(x)
    low, high = _ordered(back, found.x, found.low, found.high)
    found = found._replace(x=np.where(is_real, x, np.nan), low=low, high=high)
    has_real = np.bincount(found.reading, is_real, len(y)) > 0
    is_first = np.diff(found.reading, prepend=-1) != 0
    return take(found, is_real | (is_first & ~has_real[found.reading]))


def sigma_stretch(noise: Noise, scale: Transform, y: Floats) -> Floats | float:
    """A known sigma is in the units of y, so its variance on the fitted scale depends on y."""
    return scale.slope(y) ** 2 if scale and not noise.scale_is_estimated else 1.0


def interval_ends(back: Transform, centre: Floats, half_width: Floats) -> tuple[Floats, Floats]:
    low, high = centre - half_width, centre + half_width
    return _ordered(back, centre, low, high) if back else (low, high)


def _ordered(back: Transform, centre: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """An end that has passed a pole, as 1/y has at zero, is unbounded."""
    rises, middle = back.slope(centre) >= 0, back(centre)
    low, high = back(np.where(rises, low, high)), back(np.where(rises, high, low))
    return np.where(low <= middle, low, np.nan), np.where(high >= middle, high, np.nan)
