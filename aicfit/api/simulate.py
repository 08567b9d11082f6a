"""What does AIC estimate, and how often is it right? The same seed gives the same result."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from aicfit.api.keywords import Path
from aicfit.api.listing import Listing
from aicfit.api.outputs import saved_figure
from aicfit.api.results import Additions, Result
from aicfit.api.validation import pair, real, whole
from aicfit.errors import require
from aicfit.models.simulation import DegreeStudy, RiskStudy, Trials, TrueCurve, degree_run, entropy, risk_rows
from aicfit.numerics.batches import slices
from aicfit.options import MAX_DEGREE, MAX_PREDICTORS, Progress, Simulated
from aicfit.report.document import Report
from aicfit.report.views.listing import Block
from aicfit.report.views.studies import degree_report, risk_report
from aicfit.wording import option

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

__all__ = ["DegreeResult", "RiskResult", "data", "data_listing", "degree", "risk"]

MAX_TRIAL_CELLS = 20_000_000  # a trial is held in memory whole
BLOCK_ROWS = 50_000
LARGEST = 1e50


@dataclass(frozen=True, repr=False)
class DegreeResult(DegreeStudy, Result):
    def plot(self, path: Path | None = None) -> "Figure":
        from aicfit.report.plots.studies import degree_figure

        return saved_figure(degree_figure(self), path)

    def _report(self, additions: Additions) -> Report:
        return degree_report(self)


@dataclass(frozen=True, repr=False)
class RiskResult(RiskStudy, Result):
    def plot(self, path: Path | None = None) -> "Figure":
        from aicfit.report.plots.studies import risk_figure

        return saved_figure(risk_figure(self), path)

    def _report(self, additions: Additions) -> Report:
        return risk_report(self)


def data(
    n: int = Simulated.ROWS,
    *,
    coefficients: Sequence[float] = Simulated.CURVE,
    noise: float = Simulated.CURVE_NOISE,
    x_range: tuple[float, float] = Simulated.X_RANGE,
    seed: int | None = None,
) -> "pd.DataFrame":
    """One sample of a polynomial plus Gaussian noise, at evenly spaced x."""
    return data_listing(n, coefficients=coefficients, noise=noise, x_range=x_range, seed=seed).to_frame()


def data_listing(
    n: int = Simulated.ROWS,
    *,
    coefficients: Sequence[float] = Simulated.CURVE,
    noise: float = Simulated.CURVE_NOISE,
    x_range: tuple[float, float] = Simulated.X_RANGE,
    seed: int | None = None,
) -> Listing:
    """The rows of `data`, a block at a time."""
    truth = _true_curve(coefficients, noise, x_range)
    n, seed = whole("n", n, low=1), _seed(seed)
    random = np.random.default_rng(seed)
    low, high = truth.x_range

    def block(rows: slice) -> Block:
        x = low + (high - low) * np.arange(rows.start, min(rows.stop, n)) / max(n - 1, 1)
        return {"x": x, "y": truth.draw(random, x, trials=1)[0]}

    return Listing("rows", f"A synthetic sample, seed {seed}", map(block, slices(n, BLOCK_ROWS)), [])


def degree(
    n: int | Sequence[int] = Simulated.ROWS,
    *,
    trials: int = Simulated.TRIALS,
    coefficients: Sequence[float] = Simulated.CURVE,
    noise: float = Simulated.CURVE_NOISE,
    x_range: tuple[float, float] = Simulated.X_RANGE,
    max_degree: int | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> DegreeResult:
    """How often AIC, AICc and BIC pick each degree, over many samples like those of `data`, for each n."""
    truth = _true_curve(coefficients, noise, x_range)
    sizes = [whole("n", size, low=5, high=MAX_TRIAL_CELLS) for size in np.ravel(np.array(n, object))]
    require(sizes, f"{option('n')} is empty.")
    lowest = min(truth.degree, 1)
    if max_degree is None:
        max_degree = min(max(Simulated.MAX_DEGREE, truth.degree + 2), MAX_DEGREE)
    degrees = range(lowest, whole("max_degree", max_degree, low=lowest, high=MAX_DEGREE) + 1)
    plan = _plan(trials, seed, progress)
    runs = tuple(degree_run(truth, size, degrees, plan) for size in sizes)
    return DegreeResult(true_degree=truth.degree, noise=truth.noise, seed=plan.seed, runs=runs)


def risk(
    n: int = Simulated.ROWS,
    *,
    trials: int = Simulated.TRIALS,
    coefficients: Sequence[float] = Simulated.REGRESSION,
    predictors: int = Simulated.PREDICTORS,
    noise: float = Simulated.REGRESSION_NOISE,
    seed: int | None = None,
    progress: Progress | None = None,
) -> RiskResult:
    """The risk of nested regressions, beside -ln L/n and AIC/2n as its estimates.

    `coefficients` are the true intercept and the first slopes; the other slopes are 0.
    """
    given = _coefficients(coefficients, most=MAX_PREDICTORS + 1)
    noise = real("noise", noise, low=1 / LARGEST, high=LARGEST)
    predictors = whole("predictors", predictors, low=max(len(given) - 1, 1), high=MAX_PREDICTORS)
    n = whole("n", n, low=1, high=MAX_TRIAL_CELLS // predictors)
    require(
        n > predictors + 2, f"With {predictors} predictors the risk is infinite below {option('n', predictors + 3)}."
    )
    plan = _plan(trials, seed, progress)
    models, first_trials = risk_rows(np.pad(given, (0, predictors + 1 - len(given))), noise, n, plan)
    return RiskResult(
        n=n, trials=plan.total, seed=plan.seed, entropy=entropy(noise), models=models, first_trials=first_trials
    )


def _plan(trials: int, seed: int | None, progress: Progress | None) -> Trials:
    require(progress is None or callable(progress), f"{option('progress')} must be a function.")
    return Trials(whole("trials", trials, low=1), _seed(seed), progress)


def _seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(1_000_000)) if seed is None else whole("seed", seed)


def _coefficients(values: object, most: int) -> list[float]:
    given = list(values) if isinstance(values, Iterable) else []
    require(1 <= len(given) <= most, f"{option('coefficients')} takes from 1 to {most:,} numbers.")
    return [real("coefficients", value, low=-LARGEST, high=LARGEST) for value in given]


def _true_curve(coefficients: object, noise: object, x_range: object) -> TrueCurve:
    given = _coefficients(coefficients, most=MAX_DEGREE + 1)
    low, high = (real("x_range", end, low=-LARGEST, high=LARGEST) for end in pair("x_range", x_range))
    require(low < high, "The range of x takes the low end first, then the high end.")
    largest_power = len(given) * math.log10(max(1, -low, high))
    require(largest_power < 80, "The polynomial is too large to fit over this range of x.", "Rescale them.")
    sd = real("noise", noise, high=LARGEST)
    require(sd == 0 or sd > 1 / LARGEST, f"{option('noise')} is a standard deviation: 0, or above {1 / LARGEST:g}.")
    return TrueCurve(given, sd, (low, high))
