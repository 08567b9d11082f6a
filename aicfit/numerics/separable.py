"""Least squares for a named curve, for a batch of data sets at once.

The amplitudes are projected out (Golub and Pereyra, 1973). That leaves one or two inner parameters, which start at the
best point of a grid, and are polished by Levenberg and Marquardt's method.
"""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Index
from aicfit.numerics.batches import put, slices, take
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.named_curves import Kind, NamedCurves
from aicfit.numerics.shapes import Frame
from aicfit.numerics.whitening import Whitening

MOST_STEPS = 50
LONGEST_STEP, FARTHEST = 1.0, 25.0  # of an inner parameter
DIFFERENCE = 1e-7
DEPENDENT = 1e-12  # a column of which the others leave less than this share adds nothing
GRID_CELLS = 100_000
_MIDDLES = np.linspace(0.05, 0.95, 7)  # as quantiles


class Problem(NamedTuple):
    """The arrays are (batch, rows), and y is whitened."""

    kind: Kind
    u: Floats
    y: Floats
    whitening: Whitening

    def of(self, entries: Index) -> "Problem":
        return Problem(self.kind, self.u[entries], self.y[entries], take(self.whitening, entries))

    def columns(self, inner: Floats) -> list[Floats]:
        """Whitened, and (batch, trials, rows)."""
        return [self.whitening.apply(column) for column in self.kind.columns(self.u, inner)]

    def baseline(self) -> list[Floats]:
        return [self.whitening.apply(np.ones(self.u.shape)[:, None])] if self.kind.has_baseline else []


class Solution(NamedTuple):
    curves: NamedCurves
    rss: Floats
    converged: Flags


class _Position(NamedTuple):
    """Inner parameters, with the RSS there and the quadratic that stands for it nearby."""

    inner: Floats
    amplitudes: Floats
    rss: Floats
    pull: Floats
    curvature: Floats


def problem_of(kind: Kind, frame: Frame, x: Floats, y: Floats, whitening: Whitening) -> Problem:
    return Problem(kind, kind.scaled(x, frame), whitening.apply(y[:, None].copy())[:, 0], whitening)


@np.errstate(all="ignore")
def best_start(problem: Problem, y: Floats) -> Floats:
    """`y` is not whitened."""
    grid = _grid(problem.kind, problem.u, y)
    best = np.empty((len(grid), grid.shape[2]))
    for some in slices(len(grid), 1 + GRID_CELLS // (grid.shape[1] * y.shape[1])):
        own = problem.of(some)
        basis, _ = _orthonormal(own.baseline() + own.columns(grid[some]))
        explained = sum(np.vecdot(column, own.y[:, None]) ** 2 for column in basis[own.kind.has_baseline :])
        best[some] = grid[some][np.arange(len(own.y)), np.nan_to_num(explained, nan=-1).argmax(1)]
    return best


@np.errstate(all="ignore")
def polished(problem: Problem, frame: Frame, x: Floats, start: Floats, most_steps: int) -> Solution:
    best = _position(problem, start.copy())
    floor = 1e-28 * np.vecdot(problem.y, problem.y)  # an exact fit
    tolerance = min(1e-14 * x.shape[1], 1e-9)
    damping, active = np.full(len(x), 1e-3), np.arange(len(x))
    for _ in range(most_steps):
        here = take(best, active)
        is_moving = _possible_gain(here) > tolerance * here.rss + floor[active]
        is_moving &= (damping[active] < 1e6) & (abs(here.inner).max(1) < FARTHEST)
        if not len(active := active[is_moving]):
            break
        here = take(here, is_moving)
        step = _step(here, damping[active])
        step /= np.maximum(abs(step).max(1, keepdims=True) / LONGEST_STEP, 1)
        trial = _position(problem if len(active) == len(x) else problem.of(active), here.inner + step)
        is_better = trial.rss < here.rss
        put(best, active[is_better], take(trial, is_better))
        damping[active] = np.where(is_better, damping[active] / 10, np.maximum(10 * damping[active], 1e-3))
    curves = NamedCurves(problem.kind, *frame, best.amplitudes, best.inner, inverse=np.zeros(len(x)))
    gradient = [problem.whitening.apply(column[:, None]) for column in curves.gradient(x)]
    upper = _orthonormal(gradient)[1][:, 0]
    is_regular = np.all(upper.diagonal(0, 1, 2) > 0, axis=1) & np.isfinite(upper.sum((1, 2)))
    inverse = invert_upper(np.where(is_regular[:, None, None], upper, 0))
    inverse[~is_regular] = np.nan
    converged = _possible_gain(best) <= 1e-7 * best.rss + 1e4 * floor
    return Solution(curves._replace(inverse=inverse), best.rss, converged)


def _grid(kind: Kind, u: Floats, y: Floats) -> Floats:
    """(batch, trial, inner parameter). A middle may lie among the rows, at a peak or a trough, or beyond either end."""
    others = np.array(
        [it for it in kind.shape.starts if it[-1] > 0 or not (kind.has_baseline and kind.shape.is_mirrored)]
    )
    if not kind.shape.has_middle:
        return np.broadcast_to(others, (len(u), *others.shape))
    within, each = np.maximum(u, -1), np.arange(len(u))
    quantiles = np.sort(within)[:, np.rint(_MIDDLES * (u.shape[1] - 1)).astype(int)]
    peaks = [] if kind.shape.is_mirrored else [within[each, y.argmax(1)], within[each, y.argmin(1)]]
    middles = np.column_stack([quantiles, *peaks, np.broadcast_to([-1.3, 0, 1.3], (len(u), 3))])
    return np.stack(np.broadcast_arrays(middles[:, :, None], others[:, 0]), -1).reshape(len(u), -1, 2)


def _position(problem: Problem, inner: Floats) -> _Position:
    """The derivatives are Kaufman's: those of the curve, less what the amplitudes can make up for."""
    count = inner.shape[1]
    nudged = problem.columns(inner[:, None] + DIFFERENCE * np.eye(count + 1, count, -1))
    basis, upper = _orthonormal([column[:, :1] for column in nudged] + problem.baseline())
    residuals, effects = _without(basis, problem.y[:, None])
    amplitudes = np.vecdot(invert_upper(np.nan_to_num(upper[:, 0])), np.concatenate(effects, 1)[:, None])
    changes = (amplitudes[:, at, None, None] * (it[:, 1:] - it[:, :1]) for at, it in enumerate(nudged))
    slopes, _ = _without(basis, np.add.reduce(list(changes)) / DIFFERENCE)
    rss = np.vecdot(residuals, residuals)[:, 0]
    return _Position(inner, amplitudes, rss, np.vecdot(slopes, residuals), slopes @ slopes.mT)


def _step(position: _Position, damping: Floats | float) -> Floats:
    sizes = np.sqrt(position.curvature.diagonal(0, 1, 2)) + 1e-150
    scaled = np.nan_to_num(position.curvature / sizes[:, None] / sizes[..., None])
    scaled += np.reshape(damping + 1e-13, (-1, 1, 1)) * np.eye(sizes.shape[1])
    return np.linalg.solve(scaled, (position.pull / sizes)[..., None])[..., 0] / sizes


def _possible_gain(position: _Position) -> Floats:
    return np.vecdot(_step(position, 0), position.pull)


def _orthonormal(columns: list[Floats]) -> tuple[list[Floats], Floats]:
    """By the modified method of Gram and Schmidt, with its upper triangle. The leading axes broadcast."""
    basis: list[Floats] = []
    upper = np.zeros((*np.broadcast_shapes(*(column.shape[:-1] for column in columns)), len(columns), len(columns)))
    for at, column in enumerate(columns):
        rest, shares = _without(basis, column)
        size = np.sqrt(np.vecdot(rest, rest))
        for row, share in enumerate(shares):
            upper[..., row, at] = share
        is_dependent = size <= DEPENDENT * np.sqrt(np.vecdot(upper[..., at], upper[..., at]))
        upper[..., at, at] = np.where(is_dependent, 0, size)
        basis.append(rest * np.where(is_dependent, 0, 1 / size)[..., None])
    return basis, upper


def _without(basis: list[Floats], values: Floats) -> tuple[Floats, list[Floats]]:
    """What is left of the values, and how much of each column was taken out."""
    shares = []
    for column in basis:
        shares.append(np.vecdot(column, values))
        values = values - shares[-1][..., None] * column
    return values, shares
