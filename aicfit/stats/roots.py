"""Where a smooth function takes each of many values: cut it into monotone runs once, then solve within each run."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from aicfit.stats.linear import EPSILON, Floats, Integers, Numbers

Function: TypeAlias = Callable[[Floats], Floats]


def search_grid(landmarks: Floats) -> Floats:
    """Points that crowd towards each landmark, so that clustered data are resolved, and reach far beyond them all."""
    marks = np.unique(landmarks)
    near = np.geomspace(1e-7, 1e-2, 30)
    shares = np.concatenate([near, np.linspace(0.02, 0.98, 97), 1 - near])
    between = marks[:-1, None] + np.diff(marks)[:, None] * shares
    beyond = (marks[-1] - marks[0]) * np.geomspace(1e-7, 1e12, 400)
    return np.unique(np.concatenate([marks[0] - beyond, marks, between.ravel(), marks[-1] + beyond]))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def crossings(function: Function, grid: Floats, targets: Floats, resolution: float = 0) -> Floats:
    """(target, run): the x in each monotone run at which the function equals the target, or NaN.

    `resolution` is the rounding error of the function.
    """
    x, y = _tabulate(function, grid)
    x, y = _tabulate(function, np.union1d(x, _extrema(function, x, y)))
    ends = [0, *_turns(y).tolist(), len(y) - 1] if len(y) > 1 else []
    roots = np.full((len(targets), max(len(ends) - 1, 1)), np.nan)
    for run, (first, last) in enumerate(pairwise(ends)):
        order = 1 if y[last] > y[first] else -1
        run_x, run_y = x[first : last + 1][::order], y[first : last + 1][::order]
        inside = np.flatnonzero((targets > run_y[0]) & (targets < run_y[-1]))
        above = np.searchsorted(run_y, targets[inside])
        errors = run_y[above - 1] - targets[inside], run_y[above] - targets[inside]
        roots[inside, run] = _refine(function, targets[inside], run_x[above - 1], run_x[above], *errors)
    touched = np.zeros(len(targets), bool)
    for run, turn in enumerate(ends[1:-1]):
        # A target that touches a peak has one root there, even where rounding makes several turns of it.
        touching = abs(targets - y[turn]) <= resolution
        roots[touching & ~touched, run], roots[touching, run + 1], touched = x[turn], np.nan, touching
    return roots


def _tabulate(function: Function, x: Floats) -> tuple[Floats, Floats]:
    """The function's values, without those that are not finite or that repeat the one before."""
    y = function(x)
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    moves = np.diff(y, prepend=np.inf) != 0
    return x[moves], y[moves]


def _turns(y: Floats) -> Integers:
    return np.flatnonzero(np.diff(np.diff(y) > 0)) + 1


def _extrema(function: Function, x: Floats, y: Floats) -> Floats:
    """The peaks and troughs, found by zooming in on each turn of the table."""
    turns = _turns(y)
    sign, each = np.sign(y[turns] - y[turns - 1])[:, None], np.arange(len(turns))
    left, right = x[turns - 1], x[turns + 1]
    for _ in range(6):
        points = np.linspace(left, right, 33, axis=1)
        best = (sign * function(points.ravel()).reshape(points.shape))[:, 1:-1].argmax(1)
        left, right = points[each, best], points[each, best + 2]
    return (left + right) / 2


def _refine(function: Function, targets: Floats, a: Floats, b: Floats, at_a: Floats, at_b: Floats) -> Floats:
    """The Illinois method, on brackets [a, b] where the function minus its target is `at_a` and `at_b`."""
    enough = 4 * EPSILON * np.maximum(abs(a), abs(b))
    active: Numbers = np.arange(len(targets))
    roots = b.copy()
    for _ in range(60):
        step = np.nan_to_num(at_b * (b - a) / (at_b - at_a))
        roots[active] = x = b - step
        going = abs(step) > enough[active]
        if not going.any():
            break
        active, x, a, b, at_a, at_b = active[going], x[going], a[going], b[going], at_a[going], at_b[going]
        at_x = function(x) - targets[active]
        crossed = (at_x < 0) != (at_b < 0)
        a, at_a, b, at_b = np.where(crossed, b, a), np.where(crossed, at_b, at_a / 2), x, at_x
    return roots
