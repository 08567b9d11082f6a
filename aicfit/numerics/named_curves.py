"""Fitted named curves: their values, variances and parameters."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats
from aicfit.numerics.shapes import SHAPES, Frame, Shape

DIFFERENCE = 1e-5  # of an inner parameter, for central differences


class Kind(NamedTuple):
    """A shape, with or without a free baseline."""

    shape: Shape
    has_baseline: bool

    @property
    def name(self) -> str:
        return self.shape.name + "+c" * self.has_baseline

    @property
    def formula(self) -> str:
        return self.shape.formula + " + {c}" * self.has_baseline

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(re.findall(r"{(\w+)}", self.formula)))

    @property
    def inner_count(self) -> int:
        return len(self.shape.starts[0]) + self.shape.has_middle

    def frame(self, x: Floats) -> Frame:
        """x is (batch, rows)."""
        if self.shape.axis == "from_zero":
            return Frame(np.zeros(len(x)), abs(x).max(1))
        low, high = x.min(1), x.max(1)
        if self.shape.axis == "logarithmic":
            low = np.log(np.where(x > 0, x, np.inf).min(1))
            high = np.log(high)
        return Frame((low + high) / 2, (high - low) / 2)

    @np.errstate(divide="ignore", invalid="ignore")
    def scaled(self, x: Floats, frame: Frame) -> Floats:
        along = np.log(x) if self.shape.axis == "logarithmic" else x
        return (along - frame.origin[:, None]) / frame.unit[:, None]

    def columns(self, u: Floats, inner: Floats) -> list[Floats]:
        """All but the baseline's. u is (batch, rows), `inner` (batch, trials, parameter), and a column has all."""
        return self.shape.columns(u[:, None], *np.moveaxis(inner, -1, 0)[..., None])


KINDS = {kind.name: kind for shape in SHAPES for kind in (Kind(shape, False), Kind(shape, True))}


class NamedCurves(NamedTuple):
    """One curve of this kind for each batch entry."""

    kind: Kind
    origin: Floats
    unit: Floats
    amplitudes: Floats  # (batch, column), with the baseline last
    inner: Floats  # (batch, parameter)
    inverse: Floats  # the covariance of both is inverse·inverseᵀ times the noise variance

    @np.errstate(all="ignore")
    def at(self, x: Floats) -> Floats:
        """x and the result are (batch, points)."""
        return self._values(self._scaled(x), self.inner)

    @np.errstate(all="ignore")
    def gradient(self, x: Floats) -> list[Floats]:
        """By each amplitude, and then by each inner parameter."""
        u = self._scaled(x)
        columns = [column[:, 0] for column in self.kind.columns(u, self.inner[:, None])]
        baseline = [np.ones(x.shape)] if self.kind.has_baseline else []
        return columns + baseline + _differences(lambda inner: self._values(u, inner), self.inner)

    @np.errstate(all="ignore")
    def orthonormal_at(self, x: Floats) -> Floats:
        """(batch, parameter, points): the gradient, in the basis that is orthonormal on the whitened rows."""
        return self.inverse.mT @ np.stack(self.gradient(x), 1)

    def variance_at(self, x: Floats) -> Floats:
        """The variance of the curve's value, to first order, for noise of variance 1."""
        orthonormal = self.orthonormal_at(x)
        return np.einsum("bjp,bjp->bp", orthonormal, orthonormal)

    @np.errstate(all="ignore")
    def natural(self, zero: Floats | float = 0) -> tuple[Floats, Floats]:
        """The formula's parameters, with x counted from `zero`, and the root of their covariance for unit noise."""
        frame = Frame(self.origin - zero, self.unit)
        count = self.amplitudes.shape[1]

        def convert(amplitudes: Floats, inner: Floats) -> Floats:
            own = count - self.kind.has_baseline
            return np.column_stack(
                [*self.kind.shape.natural(frame, *amplitudes.T[:own], *inner.T), amplitudes[:, own:]]
            )

        at_zero = convert(0 * self.amplitudes, self.inner)
        by_amplitude = [convert(0 * self.amplitudes + unit, self.inner) - at_zero for unit in np.eye(count)]
        # Far from x = 0, an exponential's factor changes a great deal with its rate.
        step = DIFFERENCE / (1 + abs(frame.origin / frame.unit))[:, None]
        by_inner = _differences(lambda inner: convert(self.amplitudes, inner), self.inner, step)
        return convert(self.amplitudes, self.inner), np.stack(by_amplitude + by_inner, -1) @ self.inverse

    def _scaled(self, x: Floats) -> Floats:
        return self.kind.scaled(x, Frame(self.origin, self.unit))

    def _values(self, u: Floats, inner: Floats) -> Floats:
        columns = self.kind.columns(u, inner[:, None])
        values = self.amplitudes[:, -1:] if self.kind.has_baseline else np.zeros(1)
        for at, column in enumerate(columns):
            values = values + self.amplitudes[:, at, None] * column[:, 0]
        return values


def _differences(function: Callable[[Floats], Floats], at: Floats, step: Floats | float = DIFFERENCE) -> list[Floats]:
    return [(function(at + step * unit) - function(at - step * unit)) / (2 * step) for unit in np.eye(at.shape[1])]
