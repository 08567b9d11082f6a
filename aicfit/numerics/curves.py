"""Fitted polynomials: their values, variances and coefficients."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.newton import basis_in_powers, evaluate_basis
from aicfit.numerics.polynomial import Summary, truncate


class Curves(NamedTuple):
    """One polynomial for each batch entry, in the Newton form."""

    nodes: Floats
    scales: Floats
    shift: Floats
    newton: Floats  # the coefficients of the basis
    inverse: Floats  # their covariance is inverse·inverseᵀ times the noise variance

    def at(self, x: Floats) -> Floats:
        """x and the result are (batch, points)."""
        value = np.zeros(x.shape)
        for j in reversed(range(self.nodes.shape[1])):
            value += self.newton[:, j, None]
            value *= (x - self.nodes[:, j - 1, None] if j else 1) / self.scales[:, j, None]
        return value + self.shift[:, None]

    def variance_at(self, x: Floats) -> Floats:
        """The variance of the curve's value, for noise of variance 1."""
        orthonormal = self.inverse.mT @ evaluate_basis(self.nodes, self.scales, x)
        return np.asarray(np.einsum("bjp,bjp->bp", orthonormal, orthonormal))

    @np.errstate(over="ignore", invalid="ignore")
    def in_powers(self, centre: Floats | float = 0) -> tuple[Floats, Floats]:
        """The coefficients of the powers of (x - centre), and their standard errors for noise of variance 1."""
        powers = basis_in_powers((self.nodes.T - centre).T, self.scales)
        coefficients = np.vecdot(powers, self.newton[:, None])
        coefficients[:, 0] += self.shift
        return coefficients + 0.0, np.hypot.reduce(powers @ self.inverse, 2, initial=0)


def curves_of(summary: Summary, degree: Integers) -> Curves:
    """The least-squares polynomial of the given degree for each entry. Degree -1 gives a flat placeholder."""
    summary = truncate(summary, int(degree.max(initial=0)))
    within = np.arange(summary.nodes.shape[1]) <= degree[:, None]
    inverse = invert_upper(summary.factor * within[:, None])
    newton = np.vecdot(inverse, summary.effects[:, None])
    scales = np.where(within, summary.scales, np.inf)  # so that the polynomials beyond an entry's degree are zero
    return Curves(summary.nodes, scales, summary.shift, newton, inverse)
