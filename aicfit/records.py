"""The results: frozen records that the library returns and that every output format is drawn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import Notice
from aicfit.stats.batches import take
from aicfit.stats.curves import Curves, Quality, curves_of, quality_at
from aicfit.stats.degrees import Fits, fit_degrees
from aicfit.stats.equation import polynomial_equations
from aicfit.stats.linear import Floats, Integers, Numbers
from aicfit.stats.sample import Sample

EPOCH = datetime(1970, 1, 1)
DAY = 86_400e6  # dates are read as microseconds since EPOCH

NoiseKind: TypeAlias = Literal["equal", "1/x", "1/x^2", "weight column", "sigma column", "sigma"]
Columns: TypeAlias = list[tuple[str, Numbers | list[str]]]


class Noise(NamedTuple):
    """How the variance of y is known, or how it varies from row to row."""

    kind: NoiseKind = "equal"
    column: str | None = None
    sigma: float | None = None

    @property
    def known(self) -> bool:
        return self.kind in ("sigma", "sigma column")

    @property
    def option(self) -> str:
        """As it is asked for on the command line."""
        value = f"{self.sigma:g}" if self.sigma else self.column or self.kind
        return "equal weights" if self.kind == "equal" else f"--{'sigma' if self.known else 'weights'} {value}"


class Candidate(NamedTuple):
    """One model that was compared. A figure that is undefined or unbounded is None."""

    degree: int
    terms: tuple[str, ...]
    k: int
    rss: float
    log_likelihood: float | None
    aic: float | None
    aicc: float | None
    bic: float | None
    delta: float | None
    weight: float | None


@dataclass(frozen=True)
class Chosen:
    """The model that the criterion chose. Its coefficients are worked out when first asked for."""

    degree: int
    terms: tuple[str, ...]
    exact: bool
    rmse: float
    r_squared: float
    residual_df: int
    _estimates: Callable[[], tuple[Floats, Floats]] = field(repr=False, compare=False)
    _equation: Callable[[], str] = field(repr=False, compare=False)

    @property
    def coefficients(self) -> tuple[float, ...]:
        """The intercept and then one for each term, so that in a polynomial entry j multiplies x**j."""
        return tuple(self._estimates()[0].tolist())

    @property
    def std_errors(self) -> tuple[float, ...]:
        return tuple(self._estimates()[1].tolist())

    @property
    def equation(self) -> str:
        """A Python expression that gives the fitted values."""
        return self._equation()


class Coefficient(NamedTuple):
    term: str
    estimate: float
    std_error: float
    low: float
    high: float


class Step(NamedTuple):
    """The test of a candidate against the one before it: F, or χ² where the noise is known."""

    term: str
    statistic: float
    residual_df: int
    p: float


class Details(NamedTuple):
    level: float
    coefficients: tuple[Coefficient, ...]
    tests: tuple[Step, ...]


@dataclass(frozen=True, repr=False)
class Comparison:
    """Candidates fitted to the same rows, and the choice among them."""

    search: Literal["degree", "nested", "all"]
    x: str | tuple[str, ...]
    y: str
    n: int
    dropped: int
    noise: Noise
    intercept: bool
    criterion: str
    chosen: Chosen
    candidates: tuple[Candidate, ...]
    notices: tuple[Notice, ...]
    x_origin: str | None = None
    bic_terms: tuple[str, ...] | None = None  # BIC's choice, where all subsets were searched


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The polynomial fits of one data set, or of each group in it. All but the sample can be saved."""

    x: str
    y: str
    origin: float | None  # the date at x = 0, where x is a date
    noise: Noise
    by: str | None
    keys: tuple[str, ...]
    dropped: Integers
    fits: Fits
    sample: Sample | None = None
    sources: tuple[str, ...] = ()  # the files that were read, which must never be written over

    @property
    def x_origin(self) -> str | None:
        return None if self.origin is None else (EPOCH + timedelta(microseconds=self.origin)).isoformat()

    def entries_of(self, keys: Sequence[str]) -> Integers:
        """Where each key's fit is, or -1."""
        return np.array([self._entries.get(key, -1) for key in keys], np.intp)

    def only(self, entry: int) -> "Model":
        """One group as a model of its own."""
        one, sample = slice(entry, entry + 1), self.sample and take(self.sample, self.sample.group == entry)
        fits = fit_degrees(take(self.fits.data, one), self.fits.rules)._replace(degree=self.fits.degree[one])
        sample = sample and sample._replace(group=sample.group - entry)
        return replace(self, by=None, keys=("",), dropped=self.dropped[one], fits=fits, sample=sample)

    @cached_property
    def _entries(self) -> dict[str, int]:
        return {key: at for at, key in enumerate(self.keys)}

    @cached_property
    def quality(self) -> Quality:
        return quality_at(self.fits, self.fits.degree)

    @cached_property
    def powers(self) -> tuple[Floats, Floats]:
        """(group, power): the chosen coefficients and their standard errors, NaN beyond a group's degree."""
        degree = self.fits.degree
        coefficients, errors = np.full((2, len(degree), degree.max() + 1), np.nan)
        for groups, curves in self._curves():
            size = curves.nodes.shape[1]
            coefficients[groups, :size], errors[groups, :size] = curves.in_powers()
        with np.errstate(over="ignore", invalid="ignore"):
            return coefficients, errors * self.quality.noise_sd[:, None]

    @cached_property
    def _equations(self) -> dict[int, str]:
        data, equations = self.fits.data, dict[int, str]()
        for groups, curves in self._curves():
            # With weights, this is the noise of a typical heavy row, in y's units.
            sd = self.quality.rmse[groups] * np.sqrt(data.n[groups]) / take(data, groups).root_total_weight
            sd[self.noise.known & (self.quality.rmse[groups] < 1e-9)] = 0  # exact, though under --sigma not called so
            texts = polynomial_equations(curves, data.low[groups], data.high[groups], sd)
            equations.update(zip(groups.tolist(), texts, strict=True))
        return equations

    def estimates_of(self, entry: int) -> tuple[Floats, Floats]:
        terms = entry, slice(self.fits.degree[entry] + 1)
        return self.powers[0][terms], self.powers[1][terms]

    def equation_of(self, entry: int) -> str:
        return self._equations[entry]

    def _curves(self) -> Iterator[tuple[Integers, Curves]]:
        """The chosen curves, in batches of one degree."""
        degree = self.fits.degree
        for each in set(degree.tolist()) - {-1}:
            alike = np.flatnonzero(degree == each)
            for groups in (alike[start : start + 4_096] for start in range(0, len(alike), 4_096)):
                yield groups, curves_of(take(self.fits.fitted, groups), degree[groups])


class Check(NamedTuple):
    name: str
    passed: bool
    message: str
    group: str | None = None


@dataclass(frozen=True, repr=False)
class Gate:
    """The outcome of `check`."""

    x: str
    y: str
    n: int
    dropped: int
    by: str | None
    checks: tuple[Check, ...]
    notices: tuple[Notice, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


class Listing(NamedTuple):
    """Rows that are produced a block at a time. `notices` is complete once `blocks` is used up."""

    name: str
    heading: str
    blocks: Iterator[Columns]
    notices: list[Notice]


class DegreeRun(NamedTuple):
    n: int
    trials: int
    degrees: tuple[int, ...]
    picked: dict[str, tuple[float, ...]]  # for each criterion, the share of trials that picked each degree


@dataclass(frozen=True, repr=False)
class DegreeStudy:
    true_degree: int
    noise: float
    seed: int
    runs: tuple[DegreeRun, ...]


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


@dataclass(frozen=True, repr=False)
class RiskStudy:
    n: int
    trials: int
    seed: int
    entropy: float
    models: tuple[RiskRow, ...]
    first_trials: tuple[Floats, Floats] = field(compare=False)  # -ln L/n and AIC/2n, (trial, model), for the plot
