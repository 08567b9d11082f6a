"""Which sets of terms are compared: the best of all, those that stepping finds, or the first 1, 2, ... of them."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import AicfitError, require
from aicfit.models.criteria import BIC, akaike_weights
from aicfit.models.families.regression.problem import Problem
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.design import independent, regress
from aicfit.numerics.linear import triangle
from aicfit.numerics.subsets.bounded import Cost, Goal, Subsets, best_subsets, cheapest
from aicfit.numerics.subsets.every import Tree, by_term, every_subset, work_of
from aicfit.numerics.subsets.stepwise import Walk, best_walk
from aicfit.options import MAX_SEARCHED_TERMS, MAX_WEIGHED_TERMS, Options
from aicfit.wording import option, quoted

Method: TypeAlias = Literal["every", "bounded", "stepwise", "nested"]

# With no fewer columns than rows the full model fits exactly, which leaves the bounded search little to prune by.
MAX_SEARCHED_ON_FEW_ROWS = 24
MAX_BOUNDED_TOP = 10_000
# What the default may spend on an exact search before it steps instead. Each is a few seconds.
MOST_TREE_WORK = 3e9
MOST_BOUNDED_WORK = 1.5e8


class Ranking(NamedTuple):
    """The subsets that a search gives. Unless they are nested, the best comes first."""

    method: Method
    members: Flags  # (subset, term)
    rss: Floats
    size: Integers  # how many independent columns each has
    exact: Flags
    weight: float = 1  # that they have together, among all subsets
    by_bic: Flags | None = None  # the choice of BIC


class Weighed(NamedTuple):
    """Every subset of the free terms, by its bits."""

    tree: Tree
    rss: Floats
    size: Integers
    is_lean: Flags  # whether each of its terms adds something to the others

    def costs(self, problem: Problem, criterion: int) -> Floats:
        return np.where(self.is_lean, problem.cost(self.rss, self.size, criterion), np.inf)


class _OverBudget(Exception):
    pass


def search(problem: Problem, options: Options) -> Ranking:
    """There are no subsets in it if the criterion is undefined for all."""
    terms, must_be_exact = len(problem.free_terms), options.search == "all"
    if options.search == "nested":
        return _nested(problem)
    if options.search != "stepwise":
        if terms <= MAX_WEIGHED_TERMS and (must_be_exact or work_of(problem.widths) <= MOST_TREE_WORK):
            return _of_every(problem, options)
        if not (obstacle := _obstacle_to_bounding(problem)):
            _require_listable(problem, options.top)
            budget = np.inf if must_be_exact else MOST_BOUNDED_WORK * max(options.top / 100, 1)
            with suppress(_OverBudget):
                return _bounded(problem, options, budget)
        elif must_be_exact:
            raise AicfitError(obstacle, f"Choose fewer with {option('x')}, or give {option('search', 'stepwise')}.")
    return _stepwise(problem, options.top)


def weigh_every(problem: Problem, options: Options) -> Weighed:
    floors = _floors(problem)[[*problem.searched_columns, -1]]
    tree = Tree(problem.factor(), fixed=len(problem.kept_columns), widths=problem.widths, floors=floors)
    done = 0

    def report(subsets: int) -> None:
        nonlocal done
        done += subsets
        if options.progress:
            options.progress("Fitting every subset", done / 2 ** len(problem.free_terms))

    rss, size = every_subset(tree, report)
    is_lean = np.ones(len(rss), bool)
    if not problem.has_full_rank:
        for term in range(len(problem.free_terms)):
            without, with_it = by_term(size, term)
            by_term(is_lean, term)[1] &= with_it > without
    return Weighed(tree, rss, size, is_lean)


def _members(problem: Problem, bits: Integers) -> Flags:
    """From a bit for each free term."""
    as_bytes = bits.astype("<u8")[:, None].view(np.uint8)
    flags = np.unpackbits(as_bytes, axis=1, count=len(problem.free_terms), bitorder="little")
    return problem.with_kept_terms(flags.view(bool))


def _floors(problem: Problem) -> Floats:
    """Any column may be worked out from the least exact one, so all are held to its share of rounding."""
    if problem.has_full_rank:
        return np.zeros(len(problem.slots) + 1)
    design = problem.design
    used = problem.columns_of([*problem.kept_terms, *problem.free_terms])
    return design.spreads * min(1e-6, 4 * (design.floors[used] / design.spreads[used]).max())


def _of_every(problem: Problem, options: Options) -> Ranking:
    weighed = weigh_every(problem, options)
    costs = weighed.costs(problem, problem.criterion)
    bits = np.arange(len(weighed.rss))
    best = cheapest(costs, weighed.size, bits, options.top)
    by_bic = cheapest(weighed.costs(problem, BIC), weighed.size, bits, 1)
    members = _members(problem, best)
    exact = np.zeros(len(best), bool)
    ranking = Ranking("every", members, weighed.rss[best], weighed.size[best], exact)
    if not len(best):
        return ranking
    _, regression = problem.fit(members[0])
    exact[0] = regression.exact[-1]
    weight = 1 if exact[0] else float(akaike_weights(costs - costs.min())[best].sum())
    return ranking._replace(weight=weight, by_bic=_members(problem, by_bic)[0])


def _obstacle_to_bounding(problem: Problem) -> str:
    terms, asked = len(problem.free_terms), option("search", "all")
    if terms > MAX_SEARCHED_TERMS:
        return f"There are {terms:,} predictors, and the limit is {MAX_SEARCHED_TERMS} for {asked}."
    if terms > MAX_SEARCHED_ON_FEW_ROWS and problem.is_saturated:
        return f"On {problem.design.n} rows, {asked} can take {MAX_SEARCHED_ON_FEW_ROWS} predictors, not {terms}."
    return ""


def _require_listable(problem: Problem, top: int) -> None:
    n = problem.design.n
    most = MAX_BOUNDED_TOP if n >= 2 * problem.rank else MAX_BOUNDED_TOP // 100
    message = (
        f"With {len(problem.free_terms)} predictors on {n:,} rows, the search can list {most:,} subsets, not {top:,}."
    )
    require(top <= most, message, f"Lower {option('top')}.")


def _bounded(problem: Problem, options: Options, budget: float) -> Ranking:
    upper, work, examined = _free_factor(problem), 0.0, 0
    if not problem.has_full_rank:
        # The search inverts the factor. A ridge far below any real residual allows that.
        ridge = 1e-9 * problem.design.spreads[[*problem.columns_of(problem.free_terms), -1]]
        upper = triangle(np.vstack([upper, np.diag(ridge)[:-1]]))
    # A category that partly depends on other terms has fewer coefficients than columns.
    spare = len(problem.dependent) if max(problem.widths) > 1 else 0

    def report(nodes: int, columns: int) -> None:
        nonlocal work, examined
        work += _work_of_batch(nodes, columns)
        examined += nodes
        if work > budget:
            raise _OverBudget
        if options.progress:
            options.progress(f"Searching: {examined:,} branches", None)

    def best_by(criterion: int, top: int) -> Subsets:
        cost = _cost_of_free(problem, criterion)
        goal = Goal(top, lambda rss, size: cost(rss, np.maximum(size - spare, 0)), _judge(problem, cost))
        return best_subsets(upper, problem.widths, goal, report)

    best = best_by(problem.criterion, options.top)
    by_bic = best if problem.criterion == BIC else best_by(BIC, 1)
    ranking = _refitted("bounded", problem, _members(problem, best.kept))
    return ranking._replace(by_bic=_members(problem, by_bic.kept)[0])


def _work_of_batch(nodes: int, columns: int) -> float:
    """In proportion to its time. Counting work and not seconds gives the same answer on every machine."""
    return (nodes + 20) * (columns + 10) ** 2 * (1 + columns / 200)


def _judge(problem: Problem, cost: Cost) -> Callable[[Subsets], Subsets]:
    def judged(subsets: Subsets) -> Subsets:
        if not problem.dependent:
            return subsets
        members = _members(problem, subsets.kept)
        size = np.array([len(problem.spanning(it)) - len(problem.kept_columns) for it in members], np.intp)
        is_lean = [not problem.idle_terms(it) for it in members]
        return subsets._replace(cost=np.where(is_lean, cost(subsets.rss, size), np.inf), size=size)

    return judged


def _stepwise(problem: Problem, top: int) -> Ranking:
    """The end of a walk, with the subsets that are one step from it."""
    upper = _free_factor(problem)
    most = _size_beyond_chance(problem, upper) if problem.is_saturated else problem.most_columns

    def walk_by(criterion: int) -> Walk:
        cost = _cost_of_free(problem, criterion)
        return best_walk(upper, problem.widths, lambda rss, size: np.where(size > most, np.inf, cost(rss, size)))

    walk = walk_by(problem.criterion)
    by_bic = walk if problem.criterion == BIC else walk_by(BIC)
    costs = walk.costs_of_steps()
    best_steps = np.argsort(costs)[: min(top - 1, np.count_nonzero(costs < np.inf))]
    toggles = np.eye(len(costs), dtype=bool)[best_steps]
    end, *neighbours = problem.with_kept_terms(np.vstack([walk.members, walk.members ^ toggles]))
    members = np.array([end, *(it for it in neighbours if not problem.idle_terms(it))])
    ranking = _refitted("stepwise", problem, members)
    return ranking._replace(by_bic=problem.with_kept_terms(by_bic.members[None])[0])


def _size_beyond_chance(problem: Problem, upper: Floats) -> int:
    """Among more columns than rows, some fit any noise. The extended BIC charges for the number of subsets."""
    count, cost = sum(problem.widths), _cost_of_free(problem, BIC)
    sizes = np.arange(1, count + 1)
    log_subsets = np.append(0, np.cumsum(np.log(np.maximum((count + 1 - sizes) / sizes, 1))))
    return best_walk(upper, problem.widths, lambda rss, size: cost(rss, size) + 2 * log_subsets[size]).size


def _nested(problem: Problem) -> Ranking:
    """The kept terms are the first model. A term that adds nothing to the earlier ones is passed over."""
    order = [*problem.kept_terms, *sorted(problem.free_terms)]
    columns = independent(problem.design, problem.columns_of(order))
    added = {term: len(set(problem.columns[term]) & set(columns)) for term in order}
    order = [term for term in order if added[term] or term in problem.kept_terms]
    size = np.array(list(accumulate(added[term] for term in order)))
    members = np.zeros((len(order), len(problem.terms)), bool)
    members[:, order] = np.tri(len(order), dtype=bool)
    wanted = (size <= problem.most_columns) & (np.arange(len(order)) >= len(problem.kept_terms) - 1)
    too_few_rows = f"{problem.design.n} rows are too few for {quoted(problem.terms[order[0]].name)}, the first term."
    require(wanted.any(), too_few_rows, f"Put another first in {option('x')}, or leave out {option('search')}.")
    largest = regress(problem.design, columns[: problem.most_columns])
    return Ranking("nested", members[wanted], largest.rss[size[wanted]], size[wanted], largest.exact[size[wanted]])


def _free_factor(problem: Problem) -> Floats:
    """That of the free terms and y, given the kept ones."""
    kept = len(problem.kept_columns)
    return problem.factor()[kept:, kept:]


def _cost_of_free(problem: Problem, criterion: int) -> Cost:
    return lambda rss, size: problem.cost(rss, size + len(problem.kept_columns), criterion)


def _refitted(method: Method, problem: Problem, members: Flags) -> Ranking:
    """With the figures of each subset's own fit, which has all its digits."""
    rss = np.zeros(len(members))
    size = np.zeros(len(members), np.intp)
    exact = np.zeros(len(members), bool)
    for at, (columns, regression) in enumerate(map(problem.fit, members)):
        rss[at] = regression.rss[-1]
        size[at] = len(columns)
        exact[at] = regression.exact[-1]
    costs = problem.cost(rss, size, problem.criterion)
    order = cheapest(costs, size, kept=np.zeros_like(size), top=len(size) + 1)
    return Ranking(method, members[order], rss[order], size[order], exact[order])
