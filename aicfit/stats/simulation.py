"""Batches of simulated trials. They go through the same summaries and criteria as real data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aicfit.stats import polynomial, regression
from aicfit.stats.criteria import aic, log_likelihood
from aicfit.stats.degrees import Rules, fit_degrees
from aicfit.stats.linear import Floats, Integers, invert_upper, nested_coefficients, nested_rss


def draw_curve(
    random: np.random.Generator, x: Floats, coefficients: Sequence[float], noise: float, trials: int
) -> Floats:
    """(trial, row): the polynomial at x, plus Gaussian noise."""
    return np.asarray(np.polyval(coefficients[::-1], x) + noise * random.standard_normal((trials, len(x))))


def count_picks(x: Floats, y: Floats, rules: Rules) -> Integers:
    """(criterion, degree): in how many trials, the rows of y, each criterion picks each degree."""
    summary = polynomial.summarise(x[None], y, None, rules.highest_degree)
    scorings = (rules.scoring._replace(criterion=criterion) for criterion in ("aic", "aicc", "bic"))
    picks = (fit_degrees(summary, rules._replace(scoring=scoring)).degree for scoring in scorings)
    return np.array([np.bincount(pick[pick >= 0], minlength=rules.highest_degree + 1) for pick in picks])


class RiskTrials(NamedTuple):
    """Each is (trial, model), in nats a row."""

    risk: Floats
    neg_log_likelihood: Floats
    aic: Floats


def risk_trials(random: np.random.Generator, truth: Floats, noise: float, n: int, trials: int) -> RiskTrials:
    """Fit the nested regressions to fresh samples. `truth` is the intercept, then every predictor's coefficient."""
    x = random.standard_normal((len(truth) - 1, trials, n))
    y = truth[0] + np.einsum("p,ptn->tn", truth[1:], x) + noise * random.standard_normal((trials, n))
    factor = regression.summarise([*x, y], np.full((trials, n), 1 / noise))
    upper = factor.about(0)
    effects = upper[:, :-1, -1]
    rss = nested_rss(effects, upper[:, -1, -1] ** 2)[:, 1:]
    errors = nested_coefficients(invert_upper(upper[:, :-1, :-1]), effects)[..., 1:] - truth[:, None]
    likelihood = log_likelihood(rss, np.asarray(n), factor.log_weight[:, None], known_noise=True)
    # New predictors are independent and standard normal, so the expected squared miss is that of the coefficients.
    risk = entropy(noise) + (errors**2).sum(1) / (2 * noise**2)
    return RiskTrials(risk, -likelihood / n, aic(likelihood, np.arange(2, len(truth) + 1)) / (2 * n))


def entropy(noise: float) -> float:
    """The risk of the true model."""
    return float(np.log(2 * np.pi * np.e * noise**2) / 2)


def exact_risk(truth: Floats, noise: float, n: int) -> Floats:
    """The mean risk of each nested model, in closed form."""
    m, variance = np.arange(1, len(truth)), nested_rss(truth, np.asarray(noise**2))[1:]
    return np.asarray(entropy(noise) - 0.5 + variance / (2 * noise**2) * (1 + 1 / n) * (n - 2) / (n - m - 2))
