"""Where a smooth function takes each of many values: cut it into monotone runs once, then solve within each run."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.optimize import elementwise

from aicfit.numerics.arrays import Floats, Integers, Numbers

Function: TypeAlias = Callable[[Floats], Floats]

MOST_STEPS = 80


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
    turns = _turns(y).tolist()
    roots = np.full((len(targets), len(turns) + 1), np.nan)
    if len(y) < 2:
        return roots
    for run, (first, last) in enumerate(pairwise([0, *turns, len(y) - 1])):
        roots[:, run] = _solve_monotone(function, x[first : last + 1], y[first : last + 1], targets)
    touched_before = np.zeros(len(targets), bool)
    for run, turn in enumerate(turns):
        # A target that touches a peak has one root there, even where rounding makes several turns of it.
        touching = abs(targets - y[turn]) <= resolution
        roots[touching & ~touched_before, run] = x[turn]
        roots[touching, run + 1] = np.nan
        touched_before = touching
    return roots


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def first_crossing(
    function: Callable[[Floats, Integers], Floats], start: Floats, step: Floats, farthest: float
) -> Floats:
    """Where each of many functions first turns positive, going from its start in ever longer steps; else NaN.

    `function` takes some x, and the numbers of the functions that they are for.
    """
    inside, outside = start.copy(), np.full(len(start), np.nan)
    going, distance, growth = np.flatnonzero(np.isfinite(start + step)), step.copy(), 1.2
    distance[distance == 0] = np.copysign(farthest * 1e-27, distance[distance == 0])
    undefined = np.full(len(start), np.nan)  # an x beyond the function's domain, which the steps then only approach
    for _ in range(MOST_STEPS):
        if not len(going):
            break
        x = np.where(np.isnan(undefined[going]), start[going] + distance[going], (inside[going] + undefined[going]) / 2)
        value = function(x, going)
        outside[going[value > 0]] = x[value > 0]
        inside[going[value <= 0]] = x[value <= 0]
        undefined[going[np.isnan(value)]] = x[np.isnan(value)]
        growth += 0.1
        distance[going] *= growth
        has_room = (abs(distance[going]) < farthest * growth) | ~np.isnan(undefined[going])
        going = going[~(value > 0) & has_room]
    found = np.flatnonzero(np.isfinite(outside))
    bracket = np.minimum(inside, outside)[found], np.maximum(inside, outside)[found]
    outside[found] = _root_within(lambda x, numbers: function(x, numbers.astype(np.intp)), bracket, found)
    return outside


def zeros_between(function: Function, low: Floats, high: Floats) -> Floats:
    """One in each bracket."""
    return _root_within(lambda x, _: function(x), (low, high), np.zeros(len(low)))


@np.errstate(invalid="ignore")
def first_rise(function: Function, grid: Floats) -> float:
    """Where it first goes from below zero to above, or NaN."""
    values = function(grid)
    first = np.flatnonzero((values[:-1] <= 0) & (values[1:] > 0))[:1]
    return float(zeros_between(function, grid[first], grid[first + 1])[0]) if len(first) else np.nan


def _root_within(function: Callable[..., Floats], bracket: tuple[Floats, Floats], argument: Numbers) -> Floats:
    if not len(argument):
        return np.zeros(0)
    found = elementwise.find_root(function, bracket, args=(argument,))
    # Rounding can move a root that lies on the bracket's very end to just outside it.
    nearer_end = np.where(abs(found.f_bracket[0]) < abs(found.f_bracket[1]), *found.bracket)
    return np.where(np.isnan(found.x), nearer_end, found.x)


def _tabulate(function: Function, x: Floats) -> tuple[Floats, Floats]:
    """The function's values, without those that are not finite or that repeat the one before."""
    y = function(x)
    finite = np.isfinite(y)
    x, y = x[finite], y[finite]
    moves = np.diff(y, prepend=np.inf) != 0
    return x[moves], y[moves]


def _turns(y: Floats) -> Integers:
    return np.flatnonzero(np.diff(np.diff(y) > 0)) + 1


def _extrema(function: Function, x: Floats, y: Floats) -> Floats:
    """The peak or trough at each turn of the table."""
    turns = _turns(y)
    if not len(turns):
        return np.zeros(0)
    flip = np.sign(y[turns - 1] - y[turns])
    bracket = x[turns - 1], x[turns], x[turns + 1]
    # The default tolerance is relative to x, which is too coarse for timestamps.
    resolution = 1e-9 * float((bracket[2] - bracket[0]).min())

    def as_trough(at: Floats, sign: Floats) -> Floats:
        return sign * function(at)

    found = elementwise.find_minimum(
        as_trough, bracket, args=(flip,), tolerances={"xrtol": 0, "xatol": resolution}, maxiter=30
    )
    return np.where(np.isfinite(found.x), found.x, x[turns])


def _solve_monotone(function: Function, x: Floats, y: Floats, targets: Floats) -> Floats:
    """x and y tabulate a run in which the function only rises or only falls."""

    def excess(at: Floats, target: Floats) -> Floats:
        return function(at) - target

    if y[0] > y[-1]:
        x, y = x[::-1], y[::-1]
    roots = np.full(len(targets), np.nan)
    inside = np.flatnonzero((targets > y[0]) & (targets < y[-1]))
    above = np.searchsorted(y, targets[inside])
    bracket = np.minimum(x[above - 1], x[above]), np.maximum(x[above - 1], x[above])
    roots[inside] = _root_within(excess, bracket, targets[inside])
    return roots
