"""What all the subsets say together, each by its Akaike weight."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from aicfit.models.criteria import akaike_weights
from aicfit.models.families.regression.plane import Plane
from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.search import Ranking, search, weigh_every
from aicfit.numerics.arrays import Flags, Floats
from aicfit.numerics.subsets.every import average, by_term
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

    def plane(self, problem: Problem) -> Plane:
        columns = problem.columns_of(range(len(problem.terms)))
        return Plane(
            problem,
            members=self.importance > 0,
            columns=columns,
            slopes=self.slopes[columns],
            covariance=self.covariance[np.ix_(columns, columns)],
            noise_variance=self.noise_variance,
            residual_df=self.residual_df,
        )


def averaged(problem: Problem, ranking: Ranking) -> Averaged:
    """Over every subset if the search fitted them all, and otherwise over many of the best, however few are listed."""
    if ranking.exact.any():
        is_first_exact = np.arange(len(ranking.rss)) == ranking.exact.argmax()
        return _over_some(problem, ranking, weights=is_first_exact.astype(float))
    if ranking.method == "every":
        return _over_every(problem)
    if ranking.method != "nested" and len(ranking.rss) < AVERAGED_MODELS:
        longer = Options(search="stepwise" if ranking.method == "stepwise" else "all", top=AVERAGED_MODELS)
        ranking = search(problem, longer)
    costs = problem.cost(ranking.rss, ranking.size, problem.criterion)
    return _over_some(problem, ranking, akaike_weights(costs - costs.min()))


def _over_some(problem: Problem, ranking: Ranking, weights: Floats) -> Averaged:
    some = np.flatnonzero(weights > 0)
    mixture = reduce(mixed, (_alone(problem, ranking.members[at], weights[at], ranking.exact[at]) for at in some))
    size = float(weights[some] @ ranking.size[some])
    importance = weights[some] @ ranking.members[some]
    columns = list(range(len(problem.slots)))
    return _averaged(problem, importance, columns, mixture, size)._replace(models=len(some))


def _over_every(problem: Problem) -> Averaged:
    weighed = weigh_every(problem, DEFAULT)
    costs = weighed.costs(problem, problem.criterion)
    weights = akaike_weights(costs - costs.min())
    noise_variance = problem.scoring.noise.variance(weighed.rss, problem.design.rank_limit - weighed.size.astype(int))
    mixture = average(weighed.tree, weights, np.broadcast_to(noise_variance, weights.shape))
    importance = np.zeros(len(problem.terms))
    importance[problem.kept_terms] = 1
    importance[problem.free_terms] = [by_term(weights, term)[1].sum() for term in range(len(problem.free_terms))]
    return _averaged(problem, importance, problem.searched_columns, mixture, float(weights @ weighed.size))


def _alone(problem: Problem, members: Flags, weight: float, is_exact: bool) -> Mixture:
    columns, fit = problem.fit(members)
    residual_df = np.array([problem.design.rank_limit - len(columns)])
    variance = problem.scoring.noise.variance(np.where(is_exact, 0, fit.rss[-1:]), residual_df)
    slopes = np.zeros(len(problem.slots))
    slopes[columns] = fit.coefficients[1:]
    root = np.zeros((len(problem.slots), len(columns)))
    root[columns] = fit.root[1:, 1:]
    return Mixture(np.array([weight]), variance, slopes[:, None], (root @ root.T)[..., None] * variance)


def _averaged(problem: Problem, importance: Floats, columns: list[int], mixture: Mixture, size: float) -> Averaged:
    slopes = np.zeros(len(problem.slots))
    slopes[columns] = mixture.mean[:, 0]
    covariance = np.zeros((len(slopes), len(slopes)))
    covariance[np.ix_(columns, columns)] = mixture.covariance[..., 0]
    return Averaged(
        models=None,
        importance=np.minimum(importance, 1),
        slopes=slopes,
        covariance=covariance,
        noise_variance=float(mixture.noise_variance[0]),
        residual_df=problem.design.rank_limit - size,
    )
