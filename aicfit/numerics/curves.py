"""Fitted polynomials: their values, variances and coefficients."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import slices
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.newton import basis_in_powers, evaluate_basis
from aicfit.numerics.polynomial import Summary, truncate

CACHED_POINTS = 32_768


class Curves(NamedTuple):
    """One polynomial for each batch entry, in the Newton form."""

    nodes: Floats
    scales: Floats
    shift: Floats
    newton: Floats  # the coefficients of the basis
    inverse: Floats  # their covariance is inverse·inverseᵀ times the noise variance

    def at(self, x: Floats) -> Floats:
        """x and the result are (batch, points)."""
        values = np.zeros(x.shape)
        per_scale = 1 / self.scales
        for part in slices(x.shape[1], CACHED_POINTS):
            value, factor = values[:, part], np.empty(values[:, part].shape)
            for j in reversed(range(1, self.nodes.shape[1])):
                value += self.newton[:, j, None]
                value *= np.subtract(x[:, part], self.nodes[:, j - 1, None], out=factor)
                value *= per_scale[:, j, None]
            value += self.newton[:, :1]
            value *= per_scale[:, :1]
            value += self.shift[:, None]
        return values

    def orthonormal_at(self, x: Floats) -> Floats:
        """(batch, polynomial, points): the basis that is orthonormal on the whitened rows."""
        return self.inverse.mT @ evaluate_basis(self.nodes, self.scales, x)

    def variance_at(self, x: Floats) -> Floats:
        """The variance of the curve's value, for noise of variance 1."""
        variances = np.empty(x.shape)
        for part in slices(x.shape[1], CACHED_POINTS):
            orthonormal = self.orthonormal_at(x[:, part])
            variances[:, part] = np.einsum("bjp,bjp->bp", orthonormal, orthonormal)
        return variances

    @np.errstate(over="ignore", invalid="ignore")
    def in_powers(self, centre: Floats | float = 0) -> tuple[Floats, Floats]:
        """The coefficients of the powers of (x - centre), and their standard errors for noise of variance 1."""
        powers = self.basis_in_powers(centre)
        coefficients = np.vecdot(powers, self.newton[:, None])
        coefficients[:, 0] += self.shift
        return coefficients + 0.0, np.hypot.reduce(powers @ self.inverse, 2, initial=0)

    @np.errstate(over="ignore", invalid="ignore")
    def basis_in_powers(self, centre: Floats | float) -> Floats:
        return basis_in_powers((self.nodes.T - centre).T, self.scales)


def curves_of(summary: Summary, degree: Integers) -> Curves:
    """The least-squares polynomial of the given degree for each entry. Degree -1 gives a flat placeholder."""
    summary = truncate(summary, int(degree.max(initial=0)))
    within = np.arange(summary.nodes.shape[1]) <= degree[:, None]
    inverse = invert_upper(summary.factor * within[:, None])
    newton = np.vecdot(inverse, summary.effects[:, None])
    scales = np.where(within, summary.scales, np.inf)  # so that the polynomials beyond an entry's degree are zero
    return Curves(summary.nodes, scales, summary.shift, newton, inverse)
