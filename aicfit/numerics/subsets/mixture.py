"""The mean and covariance of coefficients over models that have weights. The last axis is a batch of mixtures."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats


class Mixture(NamedTuple):
    weight: Floats
    noise_variance: Floats
    mean: Floats  # (column, batch). A column that a model lacks counts as zero
    covariance: Floats  # within the models and between them: Burnham and Anderson's unconditional variance


def of_no_column(weight: Floats, noise_variance: Floats) -> Mixture:
    return Mixture(weight, noise_variance, np.zeros((0, len(weight))), np.zeros((0, 0, len(weight))))


def with_column(mixture: Mixture, row: Floats) -> Mixture:
    """One step of back substitution, for a column in front of the others.

    `row` is its row of the triangular factor: the pivot, the other columns, and y. It is zero where the column is out.
    """
    inverse = np.divide(1, row[0], out=np.zeros(row.shape[1]), where=row[0] != 0)
    slopes = -row[1:-1] * inverse
    size = len(row) - 1
    covariance = np.empty((size, size, row.shape[1]))
    covariance[1:, 1:] = mixture.covariance
    covariance[0, 1:] = covariance[1:, 0] = np.einsum("ijn,jn->in", mixture.covariance, slopes)
    covariance[0, 0] = (covariance[0, 1:] * slopes).sum(0) + mixture.noise_variance * inverse**2
    own = row[-1] * inverse + (slopes * mixture.mean).sum(0)
    return mixture._replace(mean=np.vstack([own, mixture.mean]), covariance=covariance)


def mixed(first: Mixture, second: Mixture) -> Mixture:
    weight = first.weight + second.weight
    total = np.where(weight > 0, weight, 1)
    first_share, second_share = first.weight / total, second.weight / total
    apart = second.mean - first.mean
    within = first_share * first.covariance + second_share * second.covariance
    return Mixture(
        weight=weight,
        noise_variance=first_share * first.noise_variance + second_share * second.noise_variance,
        mean=first_share * first.mean + second_share * second.mean,
        covariance=within + first_share * second_share * apart * apart[:, None],
    )
