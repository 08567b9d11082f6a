"""What all the subsets say together, each by its Akaike weight."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.search import Listed, akaike_weights, search, weigh_every
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.subsets.every import average
from aicfit.numerics.subsets.mixture import Mixture, mixed
from aicfit.options import DEFAULT, Options

AVERAGED_MODELS = 100


class Averaged(NamedTuple):
    models: int | None  # how many it is over, unless over all
    importance: Floats  # of each term: the weight of the subsets that have it
    slopes: Floats  # for each column of the design
    covariance: Floats  # of those
    noise_variance: float
    residual_df: float


def averaged(problem: Problem, listed: Listed) -> Averaged:
    """Over every subset if the search fitted them all, and otherwise over many of the best, however few are listed."""
    if listed.exact.any():
        return _over_some(problem, listed, (np.arange(len(listed.rss)) == listed.exact.argmax()).astype(float))
    if listed.method == "every":
        return _over_every(problem)
    if listed.method != "nested" and len(listed.rss) < AVERAGED_MODELS:
        listed = search(
            problem, Options(search="stepwise" if listed.method == "stepwise" else "all", top=AVERAGED_MODELS)
        )
    return _over_some(problem, listed, akaike_weights(problem.cost(listed.rss, listed.size, problem.criterion)))


def _over_some(problem: Problem, listed: Listed, weights: Floats) -> Averaged:
    some = np.flatnonzero(weights > 0)
    mixture = reduce(mixed, (_alone(problem, listed.members[at], weights[at], listed.exact[at]) for at in some))
    size, importance = float(weights[some] @ listed.size[some]), weights[some] @ listed.members[some]
    return _averaged(problem, importance, list(range(len(problem.slots))), mixture, size)._replace(models=len(some))


def _over_every(problem: Problem) -> Averaged:
    weighed = weigh_every(problem, DEFAULT)
    weights = akaike_weights(weighed.costs(problem, problem.criterion))
    noise_variance = problem.scoring.noise.variance(weighed.rss, problem.design.rank_limit - weighed.size.astype(int))
    mixture = average(weighed.tree, weights, np.broadcast_to(noise_variance, weights.shape))
    importance = np.zeros(len(problem.terms))
    importance[problem.kept] = 1
    importance[problem.free] = [weights.reshape(-1, 2, 1 << bit)[:, 1].sum() for bit in range(len(problem.free))]
    columns = [*problem.fixed, *problem.of_terms(problem.free)]
    return _averaged(problem, importance, columns, mixture, float(weights @ weighed.size))


def _alone(problem: Problem, members: Flags, weight: float, is_exact: bool) -> Mixture:
    columns, fit = problem.fit(members)
    residual_df = np.array([problem.design.rank_limit - len(columns)])
    variance = problem.scoring.noise.variance(np.where(is_exact, 0, fit.rss[-1:]), residual_df)
    slopes, root = np.zeros(len(problem.slots)), np.zeros((len(problem.slots), len(columns)))
    slopes[columns], root[columns] = fit.coefficients[1:], fit.root[1:, 1:]
    return Mixture(np.array([weight]), variance, slopes[:, None], (root @ root.T)[..., None] * variance)


def _averaged(problem: Problem, importance: Floats, columns: list[int], mixture: Mixture, size: float) -> Averaged:
    slopes, covariance = np.zeros(len(problem.slots)), np.zeros((len(problem.slots),) * 2)
    slopes[columns], covariance[np.ix_(columns, columns)] = mixture.mean[:, 0], mixture.covariance[..., 0]
    residual_df = problem.design.rank_limit - size
    return Averaged(None, np.minimum(importance, 1), slopes, covariance, float(mixture.noise_variance[0]), residual_df)
