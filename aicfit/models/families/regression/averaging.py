"""What all the subsets say together, each by its Akaike weight."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.search import Listed, akaike_weights, weigh_every
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.subsets.every import average
from aicfit.numerics.subsets.mixture import Mixture, mixed
from aicfit.options import DEFAULT


class Averaged(NamedTuple):
    importance: Floats  # of each term: the weight of the subsets that have it
    slopes: Floats  # for each column of the design
    covariance: Floats  # of those
    noise_variance: float
    residual_df: float


def averaged(problem: Problem, listed: Listed, weights: Floats) -> Averaged:
    """Over every subset if the search fitted them all, and otherwise over those listed, which have these weights."""
    if listed.method == "every" and not listed.exact[0]:
        return _over_every(problem)
    some = np.flatnonzero(weights > 0)
    mixture = reduce(mixed, (_alone(problem, listed.members[at], weights[at], listed.exact[at]) for at in some))
    size = float(weights[some] @ listed.size[some])
    return _averaged(problem, weights[some] @ listed.members[some], list(range(len(problem.slots))), mixture, size)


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
    return Averaged(np.minimum(importance, 1), slopes, covariance, float(mixture.noise_variance[0]), residual_df)
