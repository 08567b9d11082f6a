"""Noise from Student's t distribution with 4 degrees of freedom, whose heavy tails let a wild row count for little."""

import math

import numpy as np

from aicfit.models.noise.base import Doubt, Noise
from aicfit.numerics.arrays import Floats, Integers, Numbers

DF = 4
_LOG_PEAK = math.lgamma((DF + 1) / 2) - math.lgamma(DF / 2) - math.log(DF * math.pi) / 2


class Robust(Noise):
    """Each degree has weights of its own, with which least squares gives its maximum likelihood."""

    kind = "robust"
    residual_name = "residual"
    is_gaussian = False
    curve_variance_factor = (DF + 3) / (DF + 1)  # the inverse of the information in a row, as a share of its weight

    def root_weights(self, x: Floats, given: Floats | None) -> Floats | None:
        """A row has no weight until it is known how far off it lies."""
        return None

    def describe(self) -> str:
        return f"robust noise (Student's t with {DF} degrees of freedom)"

    def doubt(self, x: Floats, residual_df: Floats) -> Doubt:
        """Student's t is the normal distribution with this much doubt about its variance."""
        return Doubt(curve=np.zeros(x.shape), reading=np.full(x.shape, 2 / DF))

    def log_likelihood(self, rss: Floats, n: Numbers, log_weight: Floats | float) -> Floats:
        """At the maximum the squared scale is the weighted RSS over n, and a row's density follows from its weight."""
        shape = (DF + 1) / 2 * (log_weight + n * math.log(DF / (DF + 1)))
        return n * _LOG_PEAK - n / 2 * np.log(rss / n) + shape


def highest_bounded_degree(n: Integers, intercept: bool) -> Integers:
    """A curve that can pass through four rows in five has an unbounded likelihood."""
    most_coefficients = (DF * n - 1) // (DF + 1)
    return most_coefficients - 1 if intercept else most_coefficients


def weights_of(standardised: Floats) -> Floats:
    return (DF + 1) / (DF + standardised**2)
