"""The information criteria, and the ranking of candidates by one of them. Matrices are (group, candidate)."""

from typing import NamedTuple

import numpy as np

from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.options import Criterion, Options

CRITERIA = {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}
CRITERION_KEYS = tuple(CRITERIA)
AIC, AICC, BIC = range(3)
# For ruling a candidate out.
REASONS = (None, "swings", "too_few_rows", "not_converged", "undetermined", "not_applicable", "chance")
NOT_RULED_OUT, SWINGS, TOO_FEW_ROWS, NOT_CONVERGED, UNDETERMINED, NOT_APPLICABLE, CHANCE = range(len(REASONS))
FEW_ROWS = 8


class Scores(NamedTuple):
    """NaN marks what is undefined, and every figure of a model that is not a candidate."""

    k: Integers
    rss: Floats
    exact: Flags
    log_likelihood: Floats
    aic: Floats
    aicc: Floats
    bic: Floats
    delta: Floats
    weight: Floats
    ruled_out: Integers  # the reason. Such a candidate has no delta and no weight
    criterion: Integers  # for each group, the one that decides: AIC, AICC or BIC
    best: Integers  # for each group; the first of equals
    has_best: Flags

    @property
    def tried(self) -> Flags:
        return ~np.isnan(self.rss)

    def ruling_out(self, candidates: Flags, reason: int) -> "Scores":
        deciding = np.where(candidates, np.nan, self._deciding())
        deciding[deciding == -np.inf] = np.nan  # of several exact fits, only one is marked as such
        delta, weight, best, has_best = _ranking(deciding, self.exact)
        ruled_out = np.where(candidates, reason, self.ruled_out)
        return self._replace(delta=delta, weight=weight, ruled_out=ruled_out, best=best, has_best=has_best)

    def shifted(self, log_likelihood: Floats) -> "Scores":
        """With so much added to each group's ln L, which changes no choice."""
        gain = log_likelihood[:, None]
        criteria = {name: getattr(self, name) - 2 * gain for name in CRITERIA}
        return self._replace(log_likelihood=self.log_likelihood + gain, **criteria)

    def value_of_best(self) -> Floats:
        return self._deciding()[np.arange(len(self.best)), self.best]

    def was_in_the_running(self, group: int, reason: int, within: float) -> bool:
        """Whether a candidate that is ruled out for this reason comes so close to the best, or beats it."""
        values = (self.aic, self.aicc, self.bic)[self.criterion[group]][group]
        return bool((values[self.ruled_out[group] == reason] <= values[self.best[group]] + within).any())

    def _deciding(self) -> Floats:
        values = self.criterion[:, None].choose((self.aic, self.aicc, self.bic))
        return np.where(self.ruled_out == NOT_RULED_OUT, values, np.nan)


def aic(log_likelihood: Numbers, k: Numbers) -> Floats:
    return 2 * k - 2 * log_likelihood


def aicc(log_likelihood: Numbers, k: Numbers, n: Numbers) -> Floats:
    room = n - (k + 1.0)
    return aic(log_likelihood, k) + 2 * k * (k + 1) / np.where(room > 0, room, np.nan)


def bic(log_likelihood: Numbers, k: Numbers, n: Numbers) -> Floats:
    return k * np.log(n) - 2 * log_likelihood


def akaike_weights(delta: Floats) -> Floats:
    """Along the last axis. A NaN has no weight, and takes none from the others."""
    odds = np.exp(-delta / 2)
    return odds / np.fmax(odds, 0).sum(-1, keepdims=True)


class Scoring(NamedTuple):
    """How candidates are scored."""

    noise: Noise
    criterion: Criterion
    count_variance: bool

    @classmethod
    def of(cls, noise: Noise, options: Options) -> "Scoring":
        return cls(noise, options.criterion, options.count_variance)

    def parameters(self, coefficients: Numbers) -> Numbers:
        """k, for models with this many coefficients, but for the parameters of the noise's shape."""
        counts_variance = self.count_variance and self.noise.scale_is_estimated
        return coefficients + 1 if counts_variance else coefficients

    def criteria(self, log_likelihood: Floats, k: Numbers, n: Numbers) -> tuple[Floats, Floats, Floats]:
        """AICc corrects for estimating the variance, so with known noise it is AIC."""
        plain = aic(log_likelihood, k)
        corrected = aicc(log_likelihood, k, n) if self.noise.scale_is_estimated else plain
        return plain, corrected, bic(log_likelihood, k, n)

    def deciding(self, n: Integers, most_coefficients: Integers) -> Integers:
        """`auto` takes AICc where AIC would overfit and the rows are enough for AICc."""
        if self.criterion != "auto":
            return np.full(n.shape, CRITERION_KEYS.index(self.criterion))
        crowded = (n < 40) | (3 * (self.parameters(most_coefficients) + self.noise.parameters) > n)
        return np.where(crowded & (n >= FEW_ROWS) & self.noise.scale_is_estimated, AICC, AIC)

    def exact(self, within_rounding: Flags) -> Flags:
        """Only an estimated variance can shrink to nothing, and so make the likelihood unbounded."""
        return within_rounding & self.noise.scale_is_estimated

    @np.errstate(divide="ignore", invalid="ignore")
    def rank(
        self, *, rss: Floats, exact: Flags, coefficients: Integers, n: Integers, log_weight: Floats, criterion: Integers
    ) -> Scores:
        """`rss` is NaN for a model that is not a candidate. The first exact fit wins, and the candidates stop there."""
        exact = exact & ~np.isnan(rss)
        after_first_exact_fit = exact.cumsum(1) > exact
        rss = np.where(after_first_exact_fit, np.nan, rss)
        exact &= ~after_first_exact_fit

        rows = n[:, None].astype(float)
        k = np.broadcast_to(self.parameters(coefficients) + np.reshape(self.noise.parameters, (-1, 1)), rss.shape)
        log_likelihood = self.noise.log_likelihood(rss, rows, log_weight)
        log_likelihood[exact] = np.inf
        return self._scores(k, rss, exact, log_likelihood, n, criterion)

    @np.errstate(invalid="ignore")
    def rank_unlike(
        self,
        *,
        k: Integers,
        rss: Floats,
        exact: Flags,
        log_likelihood: Floats,
        ruled_out: Integers,
        n: Integers,
        criterion: Integers,
    ) -> Scores:
        """Of candidates that are not nested. Among exact fits, the first with the fewest parameters wins."""
        exact = exact & (ruled_out == NOT_RULED_OUT)
        simplest = np.where(exact, k, np.iinfo(np.intp).max).argmin(1)
        wins = exact & (np.arange(k.shape[1]) == simplest[:, None])
        scores = self._scores(k, rss, wins, log_likelihood, n, criterion)
        is_undefined = np.isnan(scores._deciding()) & ~exact & (ruled_out == NOT_RULED_OUT)
        ruled_out = np.where(is_undefined, TOO_FEW_ROWS, ruled_out)
        return scores._replace(ruled_out=ruled_out).ruling_out(np.zeros(k.shape, bool), NOT_RULED_OUT)

    def _scores(
        self, k: Integers, rss: Floats, exact: Flags, log_likelihood: Floats, n: Integers, criterion: Integers
    ) -> Scores:
        criteria = self.criteria(log_likelihood, k, n[:, None].astype(float))
        delta, weight, best, has_best = _ranking(criterion[:, None].choose(criteria), exact)
        return Scores(
            k=k,
            rss=rss,
            exact=exact,
            log_likelihood=log_likelihood,
            aic=criteria[AIC],
            aicc=criteria[AICC],
            bic=criteria[BIC],
            delta=delta,
            weight=weight,
            ruled_out=np.zeros(rss.shape, np.int8),
            criterion=criterion,
            best=best,
            has_best=has_best,
        )


@np.errstate(divide="ignore", invalid="ignore")
def _ranking(deciding: Floats, exact: Flags) -> tuple[Floats, Floats, Integers, Flags]:
    """The deltas, the Akaike weights, the best candidate, and whether there is one. `deciding` is overwritten."""
    deciding[exact] = -np.inf
    delta = deciding - np.fmin.reduce(deciding, 1, keepdims=True)
    delta[exact] = 0
    is_best = delta == 0
    return delta, akaike_weights(delta), is_best.argmax(1), is_best.any(1)
