"""The numbers that a plot of one fit shows, in the file's own units, for matplotlib and the terminal alike."""

from typing import NamedTuple

import numpy as np

from aicfit.models.calibration import Calibration, Prediction
from aicfit.models.comparison import CurveComparison
from aicfit.models.criteria import CRITERIA, NOT_RULED_OUT
from aicfit.models.findings import Point
from aicfit.models.fit import Curve
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats
from aicfit.numerics.transform import Transform
from aicfit.read.values.dates import DAY, EARLIEST, LATEST

GRID_POINTS = 400
BAND_LEVEL = 0.95
PLOTTED_GROUPS = 24
PLOTTED_OUTLIERS = 200


class Entry(NamedTuple):
    """A candidate."""

    name: str
    degree: int | None  # where the candidates are degrees
    delta: float
    is_ruled_out: bool
    curve: Floats  # on the grid; empty unless it is drawn


class PlotData(NamedTuple):
    title: str
    noise: str  # in words, unless it is equal
    x_name: str
    origin: np.datetime64 | None  # the date at x = 0, where the axis shows dates
    x: Floats
    y: Floats
    sigma: Floats | None  # where it is known
    residuals: Floats
    residual_name: str
    log_x: bool
    linear_below: float  # where a logarithmic axis has blanks at zero; else 0
    log_y: bool
    grid: Floats
    curve: Floats
    criterion: str
    chosen: Entry
    entries: list[Entry]
    outliers: tuple[Point, ...]
    omitted: tuple[Point, ...]


def plot_data(model: Model[CurveComparison]) -> PlotData:
    """`model` has one group."""
    subject, fits = model.subject, model.comparison
    curve, entry = _chosen(model)
    x, y, given = _points(model)
    low, high = np.sort(curve.scales.x.inverse(np.array([curve.low[entry], curve.high[entry]])))
    origin = _origin_of_date_axis(subject.origin, low, high)
    grid, log_x, linear_below = _axis(x, low, high, curve.scales.x, is_dated=subject.origin is not None)
    on_grid = in_file_units(curve, entry, grid)
    entries = _entries(fits, grid, on_grid)
    return PlotData(
        title=_title(fits, drawn=len(x), by_criterion=not model.findings.within),
        noise=fits.noise.describe(),
        x_name=subject.x if origin is not None or subject.origin is None else f"days since {subject.x_origin}",
        origin=origin,
        x=x,
        y=y,
        sigma=_sigma(model, x, y, given),
        residuals=weighted_residuals(model, x, y, given),
        residual_name=fits.noise.residual_name + (f" of {curve.scales.y.text(subject.y)}" if curve.scales.y else ""),
        log_x=log_x,
        linear_below=linear_below,
        log_y=_suits_logarithms(y, on_grid) and (curve.scales.y.is_logarithm or (log_x and fits.identity == "degree")),
        grid=grid,
        curve=on_grid,
        criterion=CRITERIA[fits.criterion_of(0)],
        chosen=entries[fits.scores.best[0]],
        entries=[it for at, it in enumerate(entries) if fits.scores.tried[0, at]],
        outliers=model.findings.outliers.get(0, ())[:PLOTTED_OUTLIERS],
        omitted=model.findings.omitted.get(0, ()),
    )


def band_on(model: Model[CurveComparison], grid: Floats) -> Prediction:
    return Calibration(model.comparison, BAND_LEVEL).predict(np.zeros(len(grid), np.intp), grid)


def in_file_units(curve: Curve, entry: int, x: Floats) -> Floats:
    return curve.scales.y.inverse(curve.value_at(np.array([entry]), curve.scales.x(x)[None])[0])


def weighted_residuals(model: Model[CurveComparison], x: Floats, y: Floats, given: Floats | None = None) -> Floats:
    """On the fitted scale. NaN where a row's weight is unknown."""
    curve, entry = _chosen(model)
    along, noise = curve.scales.x(x)[None], curve.noise.of([entry])
    residuals = curve.scales.y(y) - curve.value_at(np.array([entry]), along)[0]
    if given is not None and not noise.scale_is_estimated:  # it is on the scale that the user gave
        residuals *= abs(model.subject.scales.y.slope(y) / curve.scales.y.slope(y))
    root_weights = noise.root_weights(along, noise.new_given(given, y))
    return residuals if root_weights is None else residuals * root_weights.ravel()


def _chosen(model: Model[CurveComparison]) -> tuple[Curve, int]:
    curves, which, entries = model.comparison.chosen_curves()
    return curves[which[0]], int(entries[0])


def _title(fits: CurveComparison, drawn: int, by_criterion: bool) -> str:
    name = fits.title(fits.label(0, fits.scores.best[0]))
    verdict = " fits exactly" if fits.best.exact[0] else f" is best by {CRITERIA[fits.criterion_of(0)]}"
    some = f", {drawn:,} drawn" if drawn < fits.n[0] else ""
    return f"{name}{verdict if by_criterion and fits.scores.tried[0].sum() > 1 else ''} ({fits.n[0]:,} rows{some})"


def _entries(fits: CurveComparison, grid: Floats, chosen: Floats) -> list[Entry]:
    scores = fits.scores
    curves = {at: in_file_units(curve, entry, grid) for at, (curve, entry) in fits.rival_curves().items()}
    curves[scores.best[0]] = chosen
    return [
        Entry(
            name=label.name or f"degree {label.degree}",
            degree=None if label.name else label.degree,
            delta=float(delta),
            is_ruled_out=scores.ruled_out[0, at] != NOT_RULED_OUT,
            curve=curves.get(at, np.zeros(0)),
        )
        for at, (label, delta) in enumerate(zip(fits.labels_of(0), scores.delta[0], strict=True))
    ]


def _points(model: Model[CurveComparison]) -> tuple[Floats, Floats, Floats | None]:
    if (rows := model.sample) is None:
        return np.zeros(0), np.zeros(0), None
    scales = model.subject.scales
    return scales.x.inverse(rows.x), scales.y.inverse(rows.y), rows.given


def _sigma(model: Model[CurveComparison], x: Floats, y: Floats, given: Floats | None) -> Floats | None:
    noise = model.comparison.noise
    if noise.scale_is_estimated or (root_weights := noise.root_weights(x, given)) is None:
        return None
    return 1 / abs(root_weights * model.subject.scales.y.slope(y))


def _axis(x: Floats, low: float, high: float, scale: Transform, is_dated: bool) -> tuple[Floats, bool, float]:
    """The grid; whether the axis is logarithmic; and where there is a blank, the x above which it is."""
    if not is_dated and ((scale.is_logarithm and high > 10 * low) or _is_dilution(x, low, high)):
        return np.geomspace(low, high, GRID_POINTS), True, 0
    grid = _linear_grid(x, low, high)
    least = float(x[x > 0].min(initial=high))
    if low == 0 and not is_dated and _is_dilution(x[x > 0], least, high):
        return np.union1d(grid, np.geomspace(least, high, GRID_POINTS)), False, least
    return grid, False, 0


def _linear_grid(x: Floats, low: float, high: float) -> Floats:
    """With more points where the rows crowd."""
    crowded = np.quantile(x, np.linspace(0, 1, GRID_POINTS // 4)) if len(x) else x
    return np.union1d(np.linspace(low, high, GRID_POINTS), crowded)


def _suits_logarithms(y: Floats, curve: Floats) -> bool:
    """A logarithmic axis would hide whatever is not positive."""
    values = np.append(y, curve)
    return bool(values.min() > 0 and values.max() > 10 * values.min())


def _origin_of_date_axis(origin: float | None, low: float, high: float) -> np.datetime64 | None:
    """An axis has margins and round ticks, so one near the ends of the calendar must count days instead."""
    if origin is None:
        return None
    margin = high - low + 366
    if origin + (low - margin) * DAY < EARLIEST or origin + (high + margin) * DAY > LATEST:
        return None
    return np.datetime64(round(origin), "us")


def _is_dilution(x: Floats, low: float, high: float) -> bool:
    """On a linear axis, most of its levels would sit on top of each other."""
    spans_decades = len(x) and low > 0 and high > 50 * low
    return bool(spans_decades and np.quantile(x, 0.4) < high / 15 and np.quantile(x, 0.9) > high / 20)
