"""Which sets of terms are compared: the best of all, those that stepping finds, or the first 1, 2, ... of them."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import AicfitError, require
from aicfit.models.criteria import BIC
from aicfit.models.families.regression.problem import Problem
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.design import independent, regress
from aicfit.numerics.linear import triangle
from aicfit.numerics.subsets.bounded import Cost, Goal, Subsets, best_subsets, cheapest
from aicfit.numerics.subsets.every import Tree, every_subset, work_of
from aicfit.numerics.subsets.stepwise import Walk, best_walk
from aicfit.options import MAX_SEARCHED_TERMS, MAX_WEIGHED_TERMS, Options
from aicfit.wording import option

Method: TypeAlias = Literal["every", "bounded", "stepwise", "nested"]

# With no fewer columns than rows the full model fits exactly, which leaves the bounded search little to prune by.
MAX_SEARCHED_ON_FEW_ROWS = 24
MAX_BOUNDED_TOP = 10_000
# What the default may spend on an exact search before it steps instead. Each is a few seconds.
MOST_TREE_WORK = 3e9
MOST_BOUNDED_WORK = 1.5e8


class Listed(NamedTuple):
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


def search(problem: Problem, options: Options) -> Listed:
    """There are no subsets in it if the criterion is undefined for all."""
    terms, must_be_exact = len(problem.free), options.search == "all"
    if options.search == "nested":
        return _nested(problem)
    if options.search != "stepwise":
        if terms <= MAX_WEIGHED_TERMS and (must_be_exact or work_of(problem.widths) <= MOST_TREE_WORK):
            return _of_every(problem, options)
        if not (obstacle := _obstacle_to_bounding(problem)):
            _require_listable(problem, options.top)
            with suppress(_OverBudget):
                return _bounded(
                    problem, options, np.inf if must_be_exact else MOST_BOUNDED_WORK * max(options.top / 100, 1)
                )
        elif must_be_exact:
            raise AicfitError(obstacle, f"Choose fewer with {option('x')}, or give {option('search', 'stepwise')}.")
    return _stepwise(problem, options.top)


def weigh_every(problem: Problem, options: Options) -> Weighed:
    design, columns = problem.design, [*problem.fixed, *problem.of_terms(problem.free), -1]
    tree = Tree(triangle(design.columns[:, columns]), len(problem.fixed), problem.widths, _floors(problem)[columns])
    done = 0

    def report(subsets: int) -> None:
        nonlocal done
        done += subsets
        if options.progress:
            options.progress("Fitting every subset", done / 2 ** len(problem.free))

    rss, size = every_subset(tree, report)
    is_lean = np.ones(len(rss), bool)
    for bit in () if problem.has_full_rank else range(len(problem.free)):
        without, with_it = np.moveaxis(size.reshape(-1, 2, 1 << bit), 1, 0)
        is_lean.reshape(-1, 2, 1 << bit)[:, 1] &= with_it > without
    return Weighed(tree, rss, size, is_lean)


def akaike_weights(costs: Floats) -> Floats:
    odds = np.exp((costs.min() - costs) / 2)
    return odds / odds.sum()


def flags_of(bits: Integers, count: int) -> Flags:
    return np.unpackbits(bits.astype("<u8")[:, None].view(np.uint8), axis=1, count=count, bitorder="little").view(bool)


def _floors(problem: Problem) -> Floats:
    """Any column may be worked out from the least exact one, so all are held to its share of rounding."""
    if problem.has_full_rank:
        return np.zeros(len(problem.slots) + 1)
    design, used = problem.design, problem.of_terms([*problem.kept, *problem.free])
    return design.spreads * min(1e-6, 4 * (design.floors[used] / design.spreads[used]).max())


def _of_every(problem: Problem, options: Options) -> Listed:
    weighed = weigh_every(problem, options)
    costs, bits = weighed.costs(problem, problem.criterion), np.arange(len(weighed.rss))
    best = cheapest(costs, weighed.size, bits, options.top)
    by_bic = cheapest(weighed.costs(problem, BIC), weighed.size, bits, 1)
    members = problem.subsets(flags_of(np.append(best, by_bic), len(problem.free)))
    exact = np.zeros(len(best), bool)
    exact[:1] = [problem.fit(it)[1].exact[-1] for it in members[: min(len(best), 1)]]
    weight = float(akaike_weights(costs)[best].sum()) if len(best) and not exact[0] else 1
    return Listed("every", members[:-1], weighed.rss[best], weighed.size[best], exact, weight, members[-1])


def _obstacle_to_bounding(problem: Problem) -> str:
    terms, asked = len(problem.free), option("search", "all")
    if terms > MAX_SEARCHED_TERMS:
        return f"There are {terms:,} predictors, and the limit is {MAX_SEARCHED_TERMS} for {asked}."
    if terms > MAX_SEARCHED_ON_FEW_ROWS and problem.is_saturated:
        return f"On {problem.design.n} rows, {asked} can take {MAX_SEARCHED_ON_FEW_ROWS} predictors, not {terms}."
    return ""


def _require_listable(problem: Problem, top: int) -> None:
    n = problem.design.n
    most = MAX_BOUNDED_TOP if n >= 2 * problem.rank else MAX_BOUNDED_TOP // 100
    message = f"With {len(problem.free)} predictors on {n:,} rows, the search can list {most:,} subsets, not {top:,}."
    require(top <= most, message, f"Lower {option('top')}.")


def _bounded(problem: Problem, options: Options, budget: float) -> Listed:
    upper, work, examined = _free_factor(problem), 0.0, 0
    if not problem.has_full_rank:
        # The search inverts the factor. A ridge far below any real residual allows that.
        ridge = 1e-9 * problem.design.spreads[[*problem.of_terms(problem.free), -1]]
        upper = triangle(np.vstack([upper, np.diag(ridge)[:-1]]))
    # A category that partly depends on other terms has fewer coefficients than columns.
    spare = len(problem.dependent) if max(problem.widths) > 1 else 0

    def report(nodes: int, columns: int) -> None:
        nonlocal work, examined
        work, examined = work + (nodes + 20) * (columns + 10) ** 2 * (1 + columns / 200), examined + nodes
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
    members, bic_members = (problem.subsets(flags_of(it.kept, len(problem.free))) for it in (best, by_bic))
    return _refitted("bounded", problem, members)._replace(by_bic=bic_members[0])


def _judge(problem: Problem, cost: Cost) -> Callable[[Subsets], Subsets]:
    def judged(subsets: Subsets) -> Subsets:
        if not problem.dependent:
            return subsets
        members = problem.subsets(flags_of(subsets.kept, len(problem.free)))
        size = np.array([len(problem.spanning(it)) - len(problem.fixed) for it in members], np.intp)
        is_lean = [not problem.idle_terms(it) for it in members]
        return subsets._replace(cost=np.where(is_lean, cost(subsets.rss, size), np.inf), size=size)

    return judged


def _stepwise(problem: Problem, top: int) -> Listed:
    """The end of a walk, with the subsets that are one step from it."""
    upper = _free_factor(problem)
    most = _size_beyond_chance(problem, upper) if problem.is_saturated else problem.most

    def walk_by(criterion: int) -> Walk:
        cost = _cost_of_free(problem, criterion)
        return best_walk(upper, problem.widths, lambda rss, size: np.where(size > most, np.inf, cost(rss, size)))

    walk = walk_by(problem.criterion)
    by_bic = walk if problem.criterion == BIC else walk_by(BIC)
    costs = walk.costs_of_steps()
    steps = np.eye(len(costs), dtype=bool)[np.argsort(costs)[: min(top - 1, np.count_nonzero(costs < np.inf))]]
    members = problem.subsets(np.vstack([walk.members, walk.members ^ steps]))
    members = members[[not at or not problem.idle_terms(it) for at, it in enumerate(members)]]
    return _refitted("stepwise", problem, members)._replace(by_bic=problem.subsets(by_bic.members[None])[0])


def _size_beyond_chance(problem: Problem, upper: Floats) -> int:
    """Among more columns than rows, some fit any noise. The extended BIC charges for the number of subsets."""
    count, cost = sum(problem.widths), _cost_of_free(problem, BIC)
    sizes = np.arange(1, count + 1)
    log_subsets = np.append(0, np.cumsum(np.log(np.maximum((count + 1 - sizes) / sizes, 1))))
    return best_walk(upper, problem.widths, lambda rss, size: cost(rss, size) + 2 * log_subsets[size]).size


def _nested(problem: Problem) -> Listed:
    """The kept terms are the first model. A term that adds nothing to the earlier ones is passed over."""
    order = [*problem.kept, *sorted(problem.free)]
    columns = independent(problem.design, problem.of_terms(order))
    added = {term: len(set(problem.columns[term]) & set(columns)) for term in order}
    order = [term for term in order if added[term] or term in problem.kept]
    size = np.array(list(accumulate(added[term] for term in order)))
    members = np.zeros((len(order), len(problem.terms)), bool)
    members[:, order] = np.tri(len(order), dtype=bool)
    wanted = (size <= problem.most) & (np.arange(len(order)) >= len(problem.kept) - 1)
    largest = regress(problem.design, columns[: problem.most])
    return Listed("nested", members[wanted], largest.rss[size[wanted]], size[wanted], largest.exact[size[wanted]])


def _free_factor(problem: Problem) -> Floats:
    """That of the free terms and y, given the kept ones."""
    columns, fixed = [*problem.fixed, *problem.of_terms(problem.free), -1], len(problem.fixed)
    return triangle(problem.design.columns[:, columns])[fixed:, fixed:]


def _cost_of_free(problem: Problem, criterion: int) -> Cost:
    return lambda rss, size: problem.cost(rss, size + len(problem.fixed), criterion)


def _refitted(method: Method, problem: Problem, members: Flags) -> Listed:
    """With the figures of each subset's own fit, which has all its digits."""
    fits = map(problem.fit, members)
    figures = np.array([(fit.rss[-1], len(columns), fit.exact[-1]) for columns, fit in fits]).reshape(-1, 3)
    rss, size, exact = figures[:, 0], figures[:, 1].astype(np.intp), figures[:, 2] > 0
    order = cheapest(problem.cost(rss, size, problem.criterion), size, np.zeros(len(size), np.intp), len(size) + 1)
    return Listed(method, members[order], rss[order], size[order], exact[order])
