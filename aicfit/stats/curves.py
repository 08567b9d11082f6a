"""Fitted polynomials: their values, variances and coefficients."""

from typing import NamedTuple

import numpy as np

from aicfit.stats.degrees import Fits
from aicfit.stats.linear import Floats, Integers, invert_upper
from aicfit.stats.newton import basis_in_powers, evaluate_basis
from aicfit.stats.polynomial import Summary, truncate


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
    """The least-squares polynomial of the given degree for each entry; of degree -1, a placeholder."""
    summary = truncate(summary, max(int(degree.max()), 0))
    within = np.arange(summary.nodes.shape[1]) <= degree[:, None]
    inverse = invert_upper(summary.factor * within[:, None])
    newton = np.vecdot(inverse, summary.effects[:, None])
    return Curves(summary.nodes, np.where(within, summary.scales, np.inf), summary.shift, newton, inverse)


class Quality(NamedTuple):
    rmse: Floats
    r_squared: Floats
    noise_sd: Floats  # of a row of weight 1: estimated, or 1 where the noise is known


def quality(rss: Floats, null_rss: Floats, residual_df: Integers, known_noise: bool) -> Quality:
    """`null_rss` is that of the intercept alone, or of zero where there is no intercept, as in R's summary.lm."""
    rmse = np.sqrt(rss / np.maximum(residual_df, 1))
    return Quality(
        rmse, 1 - rss / np.where(null_rss > 0, null_rss, np.nan), np.ones(rmse.shape) if known_noise else rmse
    )


def quality_at(fits: Fits, degree: Integers) -> Quality:
    return quality(
        fits.rss_at(degree),
        fits.rss[:, 0] * ~fits.exact[:, 0],
        fits.residual_df(degree),
        fits.rules.scoring.known_noise,
    )
