"""Gaussian likelihood and the information criteria. Candidates lie along the last axis."""

from typing import NamedTuple

import numpy as np

from aicfit.options import Criterion
from aicfit.stats.linear import Flags, Floats, Integers, Numbers

CRITERIA = ("aic", "aicc", "bic")
FEW_ROWS = 8


class Scoring(NamedTuple):
    criterion: Criterion = "auto"
    known_noise: bool = False
    count_variance: bool = True

    def parameters(self, coefficients: Numbers) -> Numbers:
        """k, for a model with this many coefficients."""
        return coefficients + (self.count_variance and not self.known_noise)


class Scores(NamedTuple):
    """NaN marks what is undefined, and every figure of a model that is not a candidate."""

    k: Integers
    rss: Floats
    log_likelihood: Floats
    aic: Floats
    aicc: Floats
    bic: Floats
    delta: Floats
    weight: Floats


def log_likelihood(rss: Numbers, n: Numbers, log_weight: Numbers, known_noise: bool) -> Numbers:
    misfit = n * np.log(2 * np.pi) + rss if known_noise else n * (np.log(2 * np.pi * rss / n) + 1)
    return np.asarray((log_weight - misfit) / 2)


def aic(log_likelihood: Numbers, k: Numbers) -> Numbers:
    return np.asarray(2 * k - 2 * log_likelihood)


def aicc(aic: Numbers, k: Numbers, n: Numbers) -> Numbers:
    room = n - (k + 1.0)
    return np.asarray(aic + 2 * k * (k + 1) / np.where(room > 0, room, np.nan))


def bic(log_likelihood: Numbers, k: Numbers, n: Numbers) -> Numbers:
    return np.asarray(k * np.log(n) - 2 * log_likelihood)


def all_criteria(log_likelihood: Numbers, k: Numbers, n: Numbers, known_noise: bool) -> tuple[Floats, Floats, Floats]:
    """In the order of CRITERIA. AICc corrects for estimating the variance, so with known noise it is AIC."""
    plain = aic(log_likelihood, k)
    return plain, plain if known_noise else aicc(plain, k, n), bic(log_likelihood, k, n)


def deciding_criterion(scoring: Scoring, n: Integers, most_coefficients: Integers) -> Integers:
    """An index into CRITERIA. `auto` takes AICc where AIC would overfit and the rows are enough for AICc."""
    if scoring.criterion != "auto":
        return np.full(n.shape, CRITERIA.index(scoring.criterion))
    crowded = (n < 40) | (3 * scoring.parameters(most_coefficients) > n)
    return (crowded & (n >= FEW_ROWS) & (not scoring.known_noise)).astype(np.intp)


@np.errstate(divide="ignore", invalid="ignore")
def score(
    rss: Floats,
    coefficients: Integers,
    exact: Flags,
    n: Integers,
    log_weight: Floats,
    scoring: Scoring,
    criterion: Integers,
) -> tuple[Scores, Integers]:
    """Every candidate's scores, and the index of the best: the first of equals, or -1 where none has a score."""
    k = scoring.parameters(coefficients)[None].repeat(len(rss), 0)
    rows = n[:, None].astype(float)
    likelihood = log_likelihood(rss, rows, log_weight[:, None], scoring.known_noise)
    likelihood[exact] = np.inf
    criteria = all_criteria(likelihood, k.astype(float), rows, scoring.known_noise)
    deciding = criterion[:, None].choose(criteria)
    deciding[exact] = -np.inf
    delta = deciding - np.fmin.reduce(deciding, 1, keepdims=True)
    delta[exact] = 0
    odds = np.exp(-delta / 2)
    total = np.fmax(odds, 0).sum(1)
    best = np.where(total > 0, (delta == 0).argmax(1), -1)
    return Scores(k, rss, likelihood, *criteria, delta, odds / total[:, None]), best
