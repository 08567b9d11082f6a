"""What does AIC estimate, and how often is it right? The same seed gives the same result."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from aicfit.api.dataset import Path
from aicfit.api.degrees import rules_of
from aicfit.api.figures import saved
from aicfit.api.results import Shown
from aicfit.data.threads import ordered_map
from aicfit.options import CUBIC, MAX_DEGREE, MAX_PREDICTORS, RISK_TRUTH, Progress, require
from aicfit.records import Columns, DegreeRun, DegreeStudy, Listing, RiskRow, RiskStudy
from aicfit.stats import simulation
from aicfit.stats.criteria import CRITERIA, Scoring
from aicfit.stats.linear import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from aicfit.report.document import Report

Result = TypeVar("Result")

BATCH_CELLS = 300_000
MAX_TRIAL_CELLS = 20_000_000  # a trial is held in memory whole
DRAWN_TRIALS = 100


@dataclass(frozen=True, repr=False)
class DegreeResult(DegreeStudy, Shown):
    def report(self) -> "Report":
        from aicfit.report.studies import degree_report

        return degree_report(self)

    def plot(self, path: Path | None = None) -> "Figure":
        from aicfit.report.study_plots import degree_figure

        return saved(degree_figure(self), path)


@dataclass(frozen=True, repr=False)
class RiskResult(RiskStudy, Shown):
    def report(self) -> "Report":
        from aicfit.report.studies import risk_report

        return risk_report(self)

    def plot(self, path: Path | None = None) -> "Figure":
        from aicfit.report.study_plots import risk_figure

        return saved(risk_figure(self), path)


def data(
    n: int = 100,
    *,
    coefficients: Sequence[float] = CUBIC,
    noise: float = 10,
    x_range: tuple[float, float] = (0, 10),
    seed: int | None = None,
) -> "pd.DataFrame":
    """One sample of a polynomial plus Gaussian noise, at evenly spaced x."""
    import pandas as pd

    blocks = data_listing(n, coefficients, noise, x_range, seed).blocks
    return pd.concat([pd.DataFrame(dict(columns)) for columns in blocks], ignore_index=True)


def data_listing(
    n: int = 100,
    coefficients: Sequence[float] = CUBIC,
    noise: float = 10,
    x_range: tuple[float, float] = (0, 10),
    seed: int | None = None,
) -> Listing:
    """The rows of `data`, a block at a time."""
    _require_curve(coefficients, noise, x_range)
    require(n >= 1, "-n must be 1 or more.")
    random, (low, high) = np.random.default_rng(seed := _seed(seed)), x_range

    def block(start: int) -> Columns:
        x = low + (high - low) * np.arange(start, min(start + 50_000, n)) / max(n - 1, 1)
        return [("x", x), ("y", simulation.draw_curve(random, x, coefficients, noise, 1)[0])]

    return Listing("rows", f"A synthetic sample, seed {seed}", map(block, range(0, n, 50_000)), [])


def degree(
    n: int | Sequence[int] = 100,
    *,
    trials: int = 1000,
    coefficients: Sequence[float] = CUBIC,
    noise: float = 10,
    x_range: tuple[float, float] = (0, 10),
    max_degree: int | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> DegreeResult:
    """How often AIC, AICc and BIC pick each degree, over many samples like those of `data`, for each n."""
    _require_curve(coefficients, noise, x_range)
    sizes, seed = np.ravel(n).astype(int).tolist(), _seed(seed)
    require(
        bool(sizes) and all(5 <= size <= MAX_TRIAL_CELLS for size in sizes),
        f"-n must be from 5 to {MAX_TRIAL_CELLS:,}.",
    )
    true_degree = max((power for power, value in enumerate(coefficients) if value), default=0)
    highest = min(max(7, true_degree + 2), MAX_DEGREE) if max_degree is None else max_degree
    rules = rules_of(min(true_degree, 1), highest, True, Scoring())

    def run(size: int) -> DegreeRun:
        x = np.linspace(*x_range, size)

        def picks(random: np.random.Generator, count: int) -> Integers:
            return simulation.count_picks(x, simulation.draw_curve(random, x, coefficients, noise, count), rules)

        shares = np.asarray(sum(_batches(picks, trials, size, size + 200, seed, progress))) / trials
        degrees = range(rules.min_degree, min(highest, size - 2) + 1)
        picked = {name: tuple(row[degrees].tolist()) for name, row in zip(CRITERIA, shares, strict=True)}
        return DegreeRun(size, trials, tuple(degrees), picked)

    return DegreeResult(true_degree, noise, seed, tuple(map(run, sizes)))


def risk(
    n: int = 100,
    *,
    trials: int = 1000,
    coefficients: Sequence[float] = RISK_TRUTH,
    predictors: int = 20,
    noise: float = 1,
    seed: int | None = None,
    progress: Progress | None = None,
) -> RiskResult:
    """The risk of nested regressions, beside -ln L/n and AIC/2n as its estimates.

    `coefficients` are the true intercept and the first slopes; the other slopes are 0.
    """
    _require_curve(coefficients, noise, (0, 1), MAX_PREDICTORS)
    require(noise > 0, "--noise must be above 0.")
    least = max(len(coefficients) - 1, 1)
    require(least <= predictors <= MAX_PREDICTORS, f"--predictors must be from {least} to {MAX_PREDICTORS:,}.")
    require(n > predictors + 2, f"With {predictors} predictors the risk is infinite below -n {predictors + 3}.")
    require(n * predictors <= MAX_TRIAL_CELLS, f"-n times --predictors can be at most {MAX_TRIAL_CELLS:,}.")
    truth, seed = np.pad(np.array(coefficients, float), (0, predictors + 1 - len(coefficients))), _seed(seed)
    exact, entropy = simulation.exact_risk(truth, noise, n), simulation.entropy(noise)

    def deviations(random: np.random.Generator, count: int) -> Floats:
        return np.array(simulation.risk_trials(random, truth, noise, n, count)) - exact

    sums, squares, drawn = np.zeros((3, predictors)), np.zeros((3, predictors)), np.zeros((3, 0, predictors))
    for batch in _batches(deviations, trials, n, n * predictors, seed, progress):
        sums, squares = sums + batch.sum(1), squares + (batch**2).sum(1)
        drawn = np.concatenate([drawn, exact + batch[:, : DRAWN_TRIALS - drawn.shape[1]]], 1)
    mean, sd = exact + sums / trials, np.sqrt(np.maximum(squares - sums**2 / trials, 0) / max(trials - 1, 1))
    figures = np.array([mean[0], exact, mean[0] - entropy, mean[1], sd[1], mean[2], sd[2]]).T.tolist()
    models = tuple(RiskRow(m, *row) for m, row in enumerate(figures, 1))
    return RiskResult(n, trials, seed, entropy, models, (drawn[1], drawn[2]))


def _batches(
    run: Callable[[np.random.Generator, int], Result],
    trials: int,
    n: int,
    cells: int,
    seed: int,
    progress: Progress | None,
) -> Iterator[Result]:
    """Each batch has a random stream of its own, so the result does not depend on the threads."""
    require(trials >= 1, "--trials must be 1 or more.")
    step = max(BATCH_CELLS // cells, 1)

    def batch(start: int) -> Result:
        return run(np.random.default_rng([seed, n, start]), min(step, trials - start))

    for done, result in enumerate(ordered_map(batch, range(0, trials, step))):
        if progress:
            progress(f"Trials at n = {n:,}", done * step / trials)
        yield result


def _seed(seed: int | None) -> int:
    require(seed is None or 0 <= seed < 2**63, "--seed must be a whole number from 0 to 2^63 - 1.")
    return int(np.random.default_rng().integers(1_000_000)) if seed is None else seed


def _require_curve(
    coefficients: Sequence[float], noise: float, x_range: tuple[float, float], most: int = MAX_DEGREE
) -> None:
    require(1 <= len(coefficients) <= most + 1, f"--coefficients takes from 1 to {most + 1:,} numbers.")
    reach = max(1, *map(abs, x_range))
    bounded = (
        all(abs(value) < 1e50 for value in [*coefficients, *x_range]) and len(coefficients) * math.log10(reach) < 80
    )
    require(bounded, "--coefficients and --range give values too large to fit.", "Rescale them.")
    require(noise == 0 or 1e-50 < noise < 1e50, "--noise is a standard deviation: 0, or from 1e-50 to 1e50.")
    require(x_range[0] < x_range[1], "--range takes the low end first, then the high end.")
