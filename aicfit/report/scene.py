"""What a plot of one fit shows, for matplotlib and the terminal alike."""

from typing import NamedTuple

import numpy as np

from aicfit.records import Model
from aicfit.report.document import CRITERION_NAMES
from aicfit.stats.criteria import CRITERIA
from aicfit.stats.curves import curves_of
from aicfit.stats.linear import Floats, Integers


class Scene(NamedTuple):
    title: str
    x: Floats
    y: Floats
    residuals: Floats
    residual_label: str
    log_x: bool
    grid: Floats
    curves: dict[int, Floats]  # on the grid, by degree
    criterion: str
    degrees: Integers
    deltas: Floats


def scene_of(model: Model) -> Scene:
    """`model` has one group, which was fitted."""
    fits, degree = model.fits, int(model.fits.degree[0])
    _, x, y, root_weight, _ = model.sample or np.zeros((5, 0))
    low, high, n = fits.data.low[0], fits.data.high[0], fits.data.n[0]
    # A dilution series: on a linear axis most of its levels would sit on top of each other.
    log_x = bool(
        len(x) and low > 0 and high > 50 * low and np.quantile(x, 0.4) < high / 15 and np.quantile(x, 0.9) > high / 20
    )
    log_x &= model.origin is None
    grid = np.geomspace(low, high, 400) if log_x else np.linspace(low, high, 400)
    degrees = np.flatnonzero(~np.isnan(fits.scores.rss[0]))
    curves = {each: curves_of(fits.fitted, np.array([each])) for each in degrees.tolist()}
    criterion = CRITERION_NAMES[CRITERIA[fits.criterion[0]]]
    verdict = "fits exactly" if fits.exact[0, degree] else f"is best by {criterion}"
    rows = f"{n:,} rows" + (f", {len(x):,} drawn" if len(x) < n else "")
    label = "residual" if model.noise.kind == "equal" else "residual / σ" if model.noise.known else "weighted residual"
    residuals = (y - curves[degree].at(x[None])[0]) * root_weight
    on_grid = {each: curve.at(grid[None])[0] for each, curve in curves.items()}
    title = f"Degree {degree} {verdict} ({rows})"
    return Scene(title, x, y, residuals, label, log_x, grid, on_grid, criterion, degrees, fits.scores.delta[0, degrees])
