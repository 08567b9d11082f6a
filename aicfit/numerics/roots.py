"""Where smooth curves take many values: each is cut into monotone runs, and all the roots are found together."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import elementwise

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import positions_in, take

Function: TypeAlias = Callable[[Floats, Integers], Floats]
"""Takes some x, and the number of the curve that each is for."""

MOST_STEPS = 80
_NEAR = np.geomspace(1e-7, 1e-2, 30)
_BETWEEN = np.concatenate([[0], _NEAR, np.linspace(0.02, 0.98, 97), 1 - _NEAR[::-1]])  # shares of a gap
_BEYOND = np.geomspace(1e-7, 1e12, 400)  # times the span


class Table(NamedTuple):
    """Points of some curves, in order of curve and then of x."""

    curve: Integers
    x: Floats
    y: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats) -> "Table":
        """From matrices with a row for each curve."""
        return _moving(cls(np.arange(len(x)).repeat(x.shape[1]), x.ravel(), y.ravel()))

    @property
    def turns(self) -> Integers:
        """The points at which a curve stops rising, or stops falling."""
        rises = np.diff(self.y) > 0
        return np.flatnonzero((rises[1:] != rises[:-1]) & (self.curve[2:] == self.curve[:-2])) + 1


class Roots(NamedTuple):
    """In order of target, and then of x."""

    target: Integers
    x: Floats


def grid_between(landmarks: Floats) -> Floats:
    """(curve, point), ascending. The points crowd towards each landmark, so that clustered data are resolved."""
    marks = np.sort(landmarks)
    between = marks[:, :-1, None] + np.diff(marks)[..., None] * _BETWEEN
    return np.hstack([between.reshape(len(marks), -1), marks[:, -1:]])


def search_grid(landmarks: Floats) -> Floats:
    """The same, with points that reach far beyond them all."""
    between = grid_between(landmarks)
    beyond = np.ptp(landmarks, axis=1, keepdims=True) * _BEYOND
    return np.hstack([between[:, :1] - beyond[:, ::-1], between, between[:, -1:] + beyond])


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def crossings(function: Function, table: Table, curves: Integers, targets: Floats, resolution: Floats) -> Roots:
    """Every x at which one of the `curves` equals its target. `resolution` is the rounding error of each curve."""
    table = _with_extrema(function, table)
    is_turn = np.zeros(len(table.x), bool)
    is_turn[table.turns] = True
    target, first, last = _runs(table, curves)
    wanted, curve = targets[target], curves[target]
    # A target that touches a peak has one root there, even where rounding makes several turns of it.
    touches_first, touches_last = (
        is_turn[at] & (abs(wanted - table.y[at]) <= resolution[curve]) for at in (first, last)
    )
    x = np.where(touches_last & ~touches_first, table.x[last], np.nan)
    is_inside = np.sign(wanted - table.y[first]) * np.sign(table.y[last] - wanted) > 0
    crossed = np.flatnonzero(is_inside & ~touches_first & ~touches_last)
    before = _point_before(table.y, first[crossed], last[crossed], wanted[crossed])
    x[crossed] = zeros_between(
        lambda at, which: function(at, curve[which]) - wanted[which], table.x[before], table.x[before + 1], crossed
    )
    return take(Roots(target, x), ~np.isnan(x))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def first_crossing(function: Function, start: Floats, step: Floats, farthest: Floats) -> Floats:
    """Where each of many functions first turns positive, going from its start in ever longer steps; else NaN."""
    inside, outside = start.copy(), np.full(len(start), np.nan)
    going = np.flatnonzero(np.isfinite(start + step))
    distance = step.copy()
    growth = 1.2
    distance = np.where(distance == 0, np.copysign(farthest * 1e-27, distance), distance)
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
        has_room = (abs(distance[going]) < farthest[going] * growth) | ~np.isnan(undefined[going])
        going = going[~(value > 0) & has_room]
    found = np.flatnonzero(np.isfinite(outside))
    low = np.minimum(inside, outside)[found]
    high = np.maximum(inside, outside)[found]
    outside[found] = zeros_between(function, low, high, found)
    return outside


def zeros_between(function: Function, low: Floats, high: Floats, numbers: Integers) -> Floats:
    """One in each bracket, of the function with that number."""
    if not len(numbers):
        return np.zeros(0)
    found = elementwise.find_root(_with_whole_numbers(function), (low, high), args=(numbers,))
    # Rounding can move a root that lies on the bracket's very end to just outside it.
    nearer_end = np.where(abs(found.f_bracket[0]) < abs(found.f_bracket[1]), *found.bracket)
    return np.where(np.isnan(found.x), nearer_end, found.x)


@np.errstate(invalid="ignore")
def first_rise(function: Callable[[Floats], Floats], grid: Floats) -> float:
    """Where it first goes from below zero to above, or NaN."""
    values = function(grid)
    first = np.flatnonzero((values[:-1] <= 0) & (values[1:] > 0))[:1]
    found = zeros_between(lambda x, _: function(x), grid[first], grid[first + 1], first)
    return float(found[0]) if len(first) else np.nan


def _with_whole_numbers(function: Function) -> Callable[..., Floats]:
    """scipy may pass the numbers on as floats."""
    return lambda x, numbers: function(x, numbers.astype(np.intp))


@np.errstate(over="ignore", invalid="ignore")
def _moving(table: Table) -> Table:
    """Without the points that are not finite, or that repeat the one before."""
    table = take(table, np.isfinite(table.y))
    return take(table, (np.diff(table.y, prepend=np.inf) != 0) | (np.diff(table.curve, prepend=-1) != 0))


def _with_extrema(function: Function, table: Table) -> Table:
    """Each turn is moved to its true peak or trough."""
    if not len(turns := table.turns):
        return table
    curve = table.curve[turns]
    flip = np.sign(table.y[turns - 1] - table.y[turns])
    middle = table.x[turns]
    width = table.x[turns + 1] - table.x[turns - 1]

    def as_trough(share: Floats, which: Integers) -> Floats:
        """In shares of the bracket, since a tolerance that is relative to x is too coarse for timestamps."""
        return flip[which] * function(middle[which] + share * width[which], curve[which])

    left, right = ((table.x[turns + side] - middle) / width for side in (-1, 1))
    found = elementwise.find_minimum(
        _with_whole_numbers(as_trough),
        (left, 0 * left, right),
        args=(np.arange(len(turns)),),
        tolerances={"xrtol": 0, "xatol": 1e-9},
        maxiter=30,
    )
    x, y = table.x.copy(), table.y.copy()
    x[turns] += width * np.nan_to_num(found.x)
    y[turns] = function(x[turns], curve)
    return _moving(Table(table.curve, x, y))


def _runs(table: Table, curves: Integers) -> tuple[Integers, Integers, Integers]:
    """For each monotone run of each of these curves: the curve's place among them, and its first and last point."""
    curve_starts = np.flatnonzero(np.diff(table.curve, prepend=-1))
    curve_ends = np.flatnonzero(np.diff(table.curve, append=-1))
    firsts, lasts = (np.sort(np.append(ends, table.turns)) for ends in (curve_starts, curve_ends))
    start, stop = np.searchsorted(table.curve[firsts], [curves, curves + 1])
    run = positions_in(start, stop)
    return np.arange(len(curves)).repeat(stop - start), firsts[run], lasts[run]


def _point_before(y: Floats, first: Integers, last: Integers, wanted: Floats) -> Integers:
    """By bisection of each run: its last point that has not yet reached the wanted value."""
    direction = np.sign(y[last] - y[first])
    while (last - first > 1).any():
        middle = (first + last) // 2
        is_short = direction * (wanted - y[middle]) > 0
        first = np.where(is_short, middle, first)
        last = np.where(is_short, last, middle)
    return first
