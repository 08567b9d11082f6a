"""A summary that was made under one noise, as it would roughly be under another. Its rows are no longer at hand."""

import numpy as np

from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats
from aicfit.numerics.batches import put, take
from aicfit.numerics.linear import triangle
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.quadrature import Quadrature, quadrature_of


@np.errstate(divide="ignore", invalid="ignore")
def restated(summary: Summary, made_under: Noise, noise: Noise) -> Summary:
    """It is exact, for unequal noise, where there are no more distinct x than the summary has nodes."""
    if not (made_under.is_shaped or noise.is_shaped):
        return summary
    points = quadrature_of(summary)
    old_weights, new_weights = (_root_weights(it, points.x) for it in (made_under, noise))
    step = summary.mean_gap[:, None]
    taken = made_under.correlation(step)
    real = noise.correlation(step)
    # What the first whitening leaves of the second noise: in one row, and in a slow curve through many.
    unequal = (old_weights / new_weights) ** 2
    of_row = unequal * (1 - 2 * real * taken + taken**2) / (1 - taken**2)
    of_curve = unequal * (1 - taken) / (1 + taken) * (1 + real) / (1 - real)
    differs = np.flatnonzero((summary.n > 0) & (abs(of_curve - 1) > 1e-9).any(1))
    changed = _with_leftover(
        _reweighted(summary, points, of_curve), points.shares / old_weights**2, of_row, real - taken
    )
    summary = Summary._make(field.copy() for field in summary)
    put(summary, differs, take(changed, differs))
    return summary


def _root_weights(noise: Noise, x: Floats) -> Floats:
    weights = noise.root_weights(x, None)
    return np.ones(x.shape) if weights is None else weights


def _reweighted(summary: Summary, points: Quadrature, variances: Floats) -> Summary:
    rows = points.rotation.mT @ np.concatenate([summary.factor, summary.effects[..., None]], -1)
    upper = triangle(rows / np.sqrt(variances)[..., None])
    used = summary.factor.diagonal(0, 1, 2) != 0
    return summary._replace(factor=upper[:, :-1, :-1] * used[..., None], effects=upper[:, :-1, -1] * used)


def _with_leftover(summary: Summary, shares: Floats, variances: Floats, correlation: Floats) -> Summary:
    """Residuals that differ in variance, or are correlated, are worth fewer degrees of freedom, by Satterthwaite."""
    rank = np.minimum(summary.distinct, summary.nodes.shape[1])
    df = summary.n - rank
    counts = shares * (summary.n / shares.sum(1))[:, None]
    spare = np.maximum(counts - 1, 1e-9 * counts)
    mean = np.average(variances, axis=1, weights=spare + 1e-300)
    evenness = mean**2 / np.average(variances**2, axis=1, weights=spare + 1e-300)
    independence = ((1 - correlation**2) / (1 + correlation**2))[:, 0]
    worth = np.nan_to_num(np.ceil(df * evenness * independence - 1e-6)).astype(np.intp)
    return summary._replace(n=rank + worth, leftover=summary.leftover / mean * worth / np.maximum(df, 1))
