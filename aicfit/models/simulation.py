"""Studies of simulated trials. The trials go through the same summaries and criteria as real data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from aicfit.fold.threads import ordered_map
from aicfit.models.criteria import CRITERIA, aic
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.known import Sigma
from aicfit.numerics import polynomial, regression
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.linear import invert_upper, nested_coefficients, nested_rss
from aicfit.numerics.whitening import UNWEIGHTED
from aicfit.options import Options, Progress

Result = TypeVar("Result")

BATCH_CELLS = 300_000
DRAWN_TRIALS = 100


class Trials(NamedTuple):
    total: int
    seed: int
    progress: Progress | None

    def run(self, batch: Callable[[np.random.Generator, int], Result], n: int, cells: int) -> Iterator[Result]:
        """A trial has n rows in so many `cells`. Each batch has its own random stream, whatever its thread."""
        step = max(BATCH_CELLS // cells, 1)

        def from_trial(start: int) -> Result:
            return batch(np.random.default_rng([self.seed, n, start]), min(step, self.total - start))

        for done, result in enumerate(ordered_map(from_trial, range(0, self.total, step))):
            if self.progress:
                self.progress(f"Trials at n = {n:,}", done * step / self.total)
            yield result


class TrueCurve(NamedTuple):
    coefficients: Sequence[float]
    noise: float
    x_range: tuple[float, float]

    @property
    def degree(self) -> int:
        return max((power for power, value in enumerate(self.coefficients) if value), default=0)

    def draw(self, random: np.random.Generator, x: Floats, trials: int) -> Floats:
        """(trial, row): the polynomial at x, plus Gaussian noise."""
        return np.asarray(
            np.polyval(self.coefficients[::-1], x) + self.noise * random.standard_normal((trials, len(x)))
        )


class DegreeRun(NamedTuple):
    n: int
    trials: int
    degrees: tuple[int, ...]
    picked: dict[str, tuple[float, ...]]  # for each criterion, the share of trials that picked each degree

    def share(self, criterion: str, degrees: range) -> float:
        return sum(it for degree, it in zip(self.degrees, self.picked[criterion], strict=True) if degree in degrees)


@dataclass(frozen=True, repr=False)
class DegreeStudy:
    true_degree: int
    noise: float
    seed: int
    runs: tuple[DegreeRun, ...]


def degree_run(truth: TrueCurve, n: int, degrees: range, trials: Trials) -> DegreeRun:
    x = np.linspace(*truth.x_range, n)

    def batch(random: np.random.Generator, count: int) -> Integers:
        return count_picks(x, truth.draw(random, x, count), degrees)

    shares = np.asarray(sum(trials.run(batch, n, cells=n + 200))) / trials.total
    carried = range(degrees.start, min(degrees.stop, n - 1))
    picked = {name: tuple(row[carried].tolist()) for name, row in zip(CRITERIA, shares, strict=True)}
    return DegreeRun(n, trials.total, tuple(carried), picked)


def count_picks(x: Floats, y: Floats, degrees: range) -> Integers:
    """(criterion, degree): in how many trials, the rows of y, each criterion picks each degree."""
    summary = polynomial.summarise(x[None], y, UNWEIGHTED, degrees[-1])
    family = Polynomials(Options(min_degree=degrees[0], max_degree=degrees[-1]))
    scores = (family.with_options(criterion=name).compare(summary, Equal()).scores for name in CRITERIA)
    return np.array([np.bincount(it.best[it.has_best], minlength=degrees.stop) for it in scores])


class RiskRow(NamedTuple):
    """One nested model. The figures are in nats a row."""

    m: int
    risk: float
    risk_exact: float
    kl: float
    mean_neg_log_likelihood: float
    sd_neg_log_likelihood: float
    mean_aic: float
    sd_aic: float


class RiskTrials(NamedTuple):
    """Each is (trial, model), in nats a row."""

    risk: Floats
    neg_log_likelihood: Floats
    aic: Floats


@dataclass(frozen=True, repr=False)
class RiskStudy:
    n: int
    trials: int
    seed: int
    entropy: float
    models: tuple[RiskRow, ...]
    first_trials: RiskTrials = field(compare=False)  # for the plot


def risk_rows(truth: Floats, noise: float, n: int, trials: Trials) -> tuple[tuple[RiskRow, ...], RiskTrials]:
    """The figures of each nested model, and the first few trials. `truth` is the intercept, then every slope."""
    exact = _exact_risk(truth, noise, n)

    def deviations(random: np.random.Generator, count: int) -> Floats:
        """From the exact risk, which keeps the sums of squares from cancelling."""
        return np.array(_risk_trials(random, truth, noise, n, count)) - exact

    sums, squares = np.zeros((2, len(RiskTrials._fields), len(exact)))
    drawn = np.zeros((len(sums), 0, len(exact)))
    for batch in trials.run(deviations, n, cells=n * len(exact)):
        sums += batch.sum(1)
        squares += (batch**2).sum(1)
        drawn = np.concatenate([drawn, exact + batch[:, : DRAWN_TRIALS - drawn.shape[1]]], 1)
    mean = RiskTrials(*(exact + sums / trials.total))
    sd = RiskTrials(*np.sqrt(np.maximum(squares - sums**2 / trials.total, 0) / max(trials.total - 1, 1)))
    rows = tuple(
        RiskRow(
            m=at + 1,
            risk=float(mean.risk[at]),
            risk_exact=float(exact[at]),
            kl=float(mean.risk[at] - entropy(noise)),
            mean_neg_log_likelihood=float(mean.neg_log_likelihood[at]),
            sd_neg_log_likelihood=float(sd.neg_log_likelihood[at]),
            mean_aic=float(mean.aic[at]),
            sd_aic=float(sd.aic[at]),
        )
        for at in range(len(exact))
    )
    return rows, RiskTrials(*drawn)


def entropy(noise: float) -> float:
    """The risk of the true model."""
    return float(np.log(2 * np.pi * np.exp(1) * noise**2) / 2)


def _risk_trials(random: np.random.Generator, truth: Floats, noise: float, n: int, trials: int) -> RiskTrials:
    """Fits the nested regressions to fresh samples."""
    x = random.standard_normal((len(truth) - 1, trials, n))
    y = truth[0] + np.einsum("p,ptn->tn", truth[1:], x) + noise * random.standard_normal((trials, n))
    factor = regression.summarise([*x, y], np.full((trials, n), 1 / noise))
    upper = factor.about(0)
    effects = upper[:, :-1, -1]
    rss = nested_rss(effects, upper[:, -1, -1] ** 2)[:, 1:]
    errors = nested_coefficients(invert_upper(upper[:, :-1, :-1]), effects)[..., 1:] - truth[:, None]
    log_likelihood = Sigma(noise).log_likelihood(rss, np.asarray(n), factor.log_weight[:, None])
    return RiskTrials(
        # New predictors are independent and standard normal, so the expected squared miss is that of the coefficients.
        risk=entropy(noise) + (errors**2).sum(1) / (2 * noise**2),
        neg_log_likelihood=-log_likelihood / n,
        aic=aic(log_likelihood, np.arange(2, len(truth) + 1)) / (2 * n),
    )


def _exact_risk(truth: Floats, noise: float, n: int) -> Floats:
    """The mean risk of each nested model, in closed form."""
    m = np.arange(1, len(truth))
    variance = nested_rss(truth, np.asarray(noise**2))[1:]
    return entropy(noise) - 0.5 + variance / (2 * noise**2) * (1 + 1 / n) * (n - 2) / (n - m - 2)
