"""A calibration's standards read back through its own curve, and its limits by DIN 32645 and ISO 11843."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from aicfit.errors import require
from aicfit.fold.batch import Batch
from aicfit.fold.passes import Passes
from aicfit.models.calibration import Calibration
from aicfit.models.comparison import CurveComparison
from aicfit.models.diagnostics.levels import ByLevel
from aicfit.models.model import NO_GROUP, Model
from aicfit.models.noise import Noise
from aicfit.models.noise.weighted import InverseX, WeightRule
from aicfit.numerics.arrays import Floats
from aicfit.numerics.roots import first_rise
from aicfit.wording import option

RISK = 0.01
PRECISION = 3  # at the limit of quantification, the interval is x over this
MOST_LEVELS = 1_000


class Standard(NamedTuple):
    """`recovery` and `cv` are in %. A figure that is undefined is None."""

    x: float
    n: int
    read_back: float | None
    recovery: float | None
    cv: float | None


class Limits(NamedTuple):
    decision: float | None
    detection: float | None
    quantification: float | None


class Standards(NamedTuple):
    levels: tuple[Standard, ...]
    limits: Limits


@np.errstate(divide="ignore", invalid="ignore")
def standards_of(model: Model[CurveComparison], rows: Passes) -> list[Standards]:
    """For each group."""
    distinct = max(np.count_nonzero(np.diff(batch.sorted_x()), axis=1).max(initial=0) for batch in rows.sample.batches)
    needs = f"{option('standards', True)} needs x to be standards"
    require(
        model.subject.origin is None and distinct < MOST_LEVELS, f"{needs}: up to {MOST_LEVELS:,} levels, no dates."
    )
    levels = rows.fold(ByLevel(partial(_misreadings, model)))
    x = model.subject.scales.x.undone(levels.x)
    read_back = x + levels.total / levels.n
    recovery = 100 * read_back / x
    cv = 100 * np.sqrt(levels.scatter / (levels.n - 1)) / abs(read_back)
    cv[x == 0] = np.nan
    found: list[list[Standard]] = [[] for _ in range(rows.count)]
    for at in np.argsort(x, kind="stable").tolist():
        figures = map(_defined, (read_back[at], recovery[at], cv[at]))
        found[levels.group[at]].append(Standard._make([float(x[at]), int(levels.n[at]), *figures]))
    bands = Calibration(model.comparison, 1 - 2 * RISK), Calibration(model.comparison, 1 - RISK)
    return [
        Standards(
            tuple(own),
            _limits(*bands, group, (own[0].x, own[-1].x), model.comparison.scoring.noise)
            if fitted
            else Limits(None, None, None),
        )
        for group, (own, fitted) in enumerate(zip(found, model.comparison.fitted, strict=True))
    ]


def _misreadings(model: Model[CurveComparison], batch: Batch) -> tuple[Floats, Floats]:
    """Of several roots, that nearest to the row's own x."""
    scales = model.subject.scales
    groups = np.where(model.comparison.fitted[batch.groups], batch.groups, NO_GROUP)
    x = scales.x.inverse(batch.x).ravel()
    y = scales.y.inverse(batch.y).ravel()
    roots = Calibration(model.comparison, 1 - RISK).solve(groups.repeat(batch.width), y, None, replicates=None)
    misses = roots.x - x[roots.reading]
    nearest_last = np.argsort(-np.nan_to_num(abs(misses), nan=np.inf))
    found = np.empty(len(x))
    found[roots.reading[nearest_last]] = misses[nearest_last]
    return found.reshape(batch.y.shape), np.ones(1)


def _limits(
    one_sided: Calibration, two_sided: Calibration, group: int, ends: tuple[float, float], noise: Noise
) -> Limits:
    """`ends` is the range of the standards. For a curve that falls, upper and lower change places."""
    bottom, top = ends

    def weight(x: Floats) -> Floats | None:
        """A rule such as 1/x would give a blank no noise at all, so below the standards it has that of the lowest."""
        is_of_x = isinstance(noise, InverseX) or (isinstance(noise, WeightRule) and noise.of_role == "x")
        return cast(WeightRule, noise).rule(np.maximum(x, bottom)) if is_of_x else None

    def band(x: Floats) -> Floats:
        found = one_sided.predict(np.full(len(x), group), x, weight(x))
        return np.array([found.y, found.pred_low, found.pred_high])

    def beyond_precision(x: Floats) -> Floats:
        groups = np.full(len(x), group)
        found = two_sided.predict(groups, x, weight(x))
        return abs(two_sided.slope(groups, x).slope) * x / PRECISION - (found.pred_high - found.pred_low) / 2

    if not top > 0 or np.isnan(band(np.zeros(1))[0, 0]):  # as on a logarithm, which has no blank
        return Limits(None, None, None)
    grid = top * np.geomspace(1e-12, 1, 500)
    blank, first = band(top * np.array([1e-30, 1e-2])).T
    sign, far, near = (1, 2, 1) if first[0] >= blank[0] else (-1, 1, 2)
    tests: list[Callable[[Floats], Floats]] = [
        lambda x: sign * (band(x)[0] - blank[far]),
        lambda x: sign * (band(x)[near] - blank[far]),
        beyond_precision,
    ]
    return Limits._make(_defined(first_rise(test, grid)) for test in tests)


def _defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
