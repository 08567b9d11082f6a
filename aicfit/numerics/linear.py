"""Linear algebra that polynomials and regressions share. Leading axes are batches: groups, or trials."""

import numpy as np

from aicfit.numerics.arrays import EPSILON, Floats, Integers, Numbers

MANY_MATRICES = 50


def invert_upper(upper: Floats) -> Floats:
    """The inverse of an upper triangle. A zero on the diagonal marks an unused row and column, which stay zero."""
    used = upper.diagonal(0, -2, -1) != 0
    if used.all():
        return _invert(upper)
    both = used[..., None] & used[..., None, :]
    return np.where(both, _invert(np.where(both, upper, np.eye(upper.shape[-1]))), 0)


def _invert(upper: Floats) -> Floats:
    """numpy takes small matrices one by one, so a large batch is several times quicker by back substitution."""
    if upper.ndim != 3 or len(upper) < MANY_MATRICES:
        return np.linalg.inv(upper)
    inverse = np.zeros(upper.shape)
    pivots = 1 / upper.diagonal(0, 1, 2)
    for i in reversed(range(upper.shape[1])):
        inverse[:, i, i] = pivots[:, i]
        inverse[:, i, i + 1 :] = (upper[:, i, None, i + 1 :] @ inverse[:, i + 1 :, i + 1 :])[:, 0] * -pivots[:, i, None]
    return inverse


def triangle(rows: Floats) -> Floats:
    """The square R of a QR decomposition, however few the rows."""
    upper = np.asarray(np.linalg.qr(rows, mode="r"))
    lacking = rows.shape[-1] - upper.shape[-2]
    return np.concatenate([upper, np.zeros((*upper.shape[:-2], lacking, rows.shape[-1]))], -2)


def nested_rss(effects: Floats, leftover: Floats) -> Floats:
    """The RSS after columns 0..j, for each j, from y's coordinates along the orthogonalised columns."""
    beyond = np.concatenate([effects[..., 1:] ** 2, leftover[..., None]], -1)
    return beyond[..., ::-1].cumsum(-1)[..., ::-1]


def nested_coefficients(inverse: Floats, effects: Floats) -> Floats:
    """Column j holds the least-squares coefficients of the model on columns 0..j."""
    return (inverse * effects[..., None, :]).cumsum(-1)


def rounding(size: Numbers, spread: Numbers, n: Numbers | int) -> Floats:
    """The norm of the residuals that floating point alone can leave in a column.

    Storing a value costs a rounding of its whole size. Arithmetic, the user's and ours, costs several more, but
    only on the spread about the mean: so small real noise on a large offset stays noise.
    """
    return EPSILON * (size + (16 + np.sqrt(n) / 2) * spread)


def counts_and_log_weight(column: Floats, root_weight: Floats | None) -> tuple[Integers, Floats]:
    """n and Σ ln w for each entry of a batch. Rows of weight zero are padding."""
    if root_weight is None:
        return np.full(len(column), column.shape[1]), np.zeros(len(column))
    padding = root_weight == 0
    return column.shape[1] - padding.sum(1), 2 * np.log(root_weight + padding).sum(1)
