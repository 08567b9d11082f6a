"""The numbers that a plot of one fit shows, for matplotlib and the terminal alike."""

from typing import NamedTuple

import numpy as np

from aicfit.models.criteria import CRITERIA, NOT_RULED_OUT
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import Point
from aicfit.models.intervals import Band, bands_of
from aicfit.models.model import Model
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.read.values.dates import DAY, EARLIEST, LATEST

GRID_POINTS = 400
BAND_LEVEL = 0.95
PLOTTED_GROUPS = 24
PLOTTED_OUTLIERS = 200


class PlotData(NamedTuple):
    title: str
    noise: str  # in words, unless it is equal
    x_name: str
    origin: np.datetime64 | None  # the date at x = 0, where the axis shows dates
    x: Floats
    y: Floats
    residuals: Floats
    residual_name: str
    log_x: bool
    grid: Floats
    degree: int
    curves: dict[int, Floats]  # on the grid, by degree
    criterion: str
    degrees: Integers
    deltas: Floats
    ruled_out: Flags
    outliers: tuple[Point, ...]
    omitted: tuple[Point, ...]


def plot_data(model: Model[Degrees]) -> PlotData:
    """`model` has one group, which was fitted."""
    subject, fits = model.subject, model.comparison
    only = np.zeros(1, np.intp)
    x, y, residuals = _points(model)
    low, high = fits.best.low[0], fits.best.high[0]
    origin = _origin_of_date_axis(subject.origin, low, high)
    log_x = subject.origin is None and _is_dilution_series(x, low, high)
    grid = np.geomspace(low, high, GRID_POINTS) if log_x else np.linspace(low, high, GRID_POINTS)
    degrees = np.flatnonzero(fits.scores.tried[0])
    criterion = CRITERIA[fits.criterion_of(0)]
    verdict = "fits exactly" if fits.best.exact[0] else f"is best by {criterion}"
    drawn = f", {len(x):,} drawn" if len(x) < fits.n[0] else ""
    return PlotData(
        title=f"Degree {fits.scores.best[0]} {verdict} ({fits.n[0]:,} rows{drawn})",
        noise=fits.noise.describe(),
        x_name=subject.x if origin is not None or subject.origin is None else f"days since {subject.x_origin}",
        origin=origin,
        x=x,
        y=y,
        residuals=residuals,
        residual_name=fits.noise.residual_name,
        log_x=log_x,
        grid=grid,
        degree=int(fits.scores.best[0]),
        curves={degree: fits.fit(only + degree).value_at(only, grid[None])[0] for degree in degrees.tolist()},
        criterion=criterion,
        degrees=degrees,
        deltas=fits.scores.delta[0, degrees],
        ruled_out=fits.scores.ruled_out[0, degrees] != NOT_RULED_OUT,
        outliers=model.findings.outliers.get(0, ())[:PLOTTED_OUTLIERS],
        omitted=model.findings.omitted.get(0, ()),
    )


def band_on(model: Model[Degrees], grid: Floats) -> Band:
    variance = model.comparison.noise.reading_variance(grid[None])
    band = bands_of(model.comparison.best, BAND_LEVEL).at(np.zeros(1, np.intp), grid[None], variance)
    return Band(*(values[0] for values in band))


def weighted_residuals(model: Model[Degrees], x: Floats, y: Floats, given: Floats | None = None) -> Floats:
    """NaN where a row's weight is unknown."""
    residuals = y - model.comparison.best.value_at(np.zeros(1, np.intp), x[None])[0]
    root_weights = model.comparison.noise.root_weights(x[None], given)
    return residuals if root_weights is None else residuals * root_weights.ravel()


def _points(model: Model[Degrees]) -> tuple[Floats, Floats, Floats]:
    """x, y and the weighted residuals."""
    if (rows := model.sample) is None:
        return np.zeros(0), np.zeros(0), np.zeros(0)
    return rows.x, rows.y, weighted_residuals(model, rows.x, rows.y, rows.given)


def _origin_of_date_axis(origin: float | None, low: float, high: float) -> np.datetime64 | None:
    """An axis has margins and round ticks, so one near the ends of the calendar must count days instead."""
    if origin is None:
        return None
    margin = high - low + 366
    if origin + (low - margin) * DAY < EARLIEST or origin + (high + margin) * DAY > LATEST:
        return None
    return np.datetime64(round(origin), "us")


def _is_dilution_series(x: Floats, low: float, high: float) -> bool:
    """On a linear axis, most of its levels would sit on top of each other."""
    spans_decades = len(x) and low > 0 and high > 50 * low
    return bool(spans_decades and np.quantile(x, 0.4) < high / 15 and np.quantile(x, 0.9) > high / 20)
