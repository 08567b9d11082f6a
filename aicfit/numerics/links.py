"""Joins up stretches of a correlated series that were summarised apart."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.newton import evaluate_basis
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.whitening import neighbour_weights


class Links(NamedTuple):
    """Pairs of neighbouring rows. The second of each starts a stretch that was summarised as if it had no past."""

    group: Integers
    x: Floats  # (link, 2)
    y: Floats
    correlation: Floats


def link_up(summary: Summary, links: Links) -> Summary:
    """Each link's second row is taken out as it stands, and put back less its share of the first.

    The work is in coordinates in which the summary's own sums of products are diagonal, so that nothing cancels.
    """
    group, size = links.group, summary.nodes.shape[1]
    basis = evaluate_basis(summary.nodes[group], summary.scales[group], links.x)
    orthonormal = invert_upper(summary.factor)[group].mT @ basis
    residuals = links.y[:, None] - summary.shift[group, None, None] - summary.effects[group, None] @ orthonormal
    first, second = np.concatenate([orthonormal, residuals], 1).transpose(2, 0, 1)
    root_weight = neighbour_weights(links.correlation)
    whitened = (second - links.correlation[:, None] * first) * root_weight[:, None]

    products = np.tile(np.eye(size + 1), (len(summary.n), 1, 1))
    products[:, -1, -1] = summary.leftover
    np.add.at(products, group, whitened[..., None] * whitened[:, None] - second[..., None] * second[:, None])
    upper = np.linalg.cholesky(products[:, :-1, :-1], upper=True)
    correction = (products[:, None, -1, :-1] @ invert_upper(upper))[:, 0]
    return summary._replace(
        log_weight=summary.log_weight + 2 * np.bincount(group, np.log(root_weight), len(summary.n)),
        factor=upper @ summary.factor,
        effects=np.vecdot(upper, summary.effects[:, None]) + correction,
        leftover=np.maximum(products[:, -1, -1] - np.vecdot(correction, correction), 0),
    )
