"""The mergeable summary of (x, y) rows, from which every polynomial up to a given degree is read.

For the polynomial `shift + Σ b[j]·basis[j]`, the weighted RSS is ‖factor·b − effects‖² + leftover.
"""

from typing import NamedTuple

import numpy as np

from aicfit.stats.batches import take
from aicfit.stats.linear import Floats, Integers, counts_and_log_weight, invert_upper, nested_rss
from aicfit.stats.newton import evaluate_basis, fit_basis

SLICE_ROWS = 75_000  # keeps the basis in the processor's cache


class Summary(NamedTuple):
    """Every field has a leading batch axis."""

    n: Integers
    log_weight: Floats  # Σ ln w
    low: Floats  # the range of x
    high: Floats
    distinct: Integers  # how many different x there are, counted up to one more than the nodes
    nodes: Floats
    scales: Floats
    factor: Floats  # upper triangular; zero beyond the distinct x
    shift: Floats  # taken off y, so that a large offset costs no digits
    effects: Floats
    leftover: Floats

    @property
    def rss(self) -> Floats:
        """(batch, degree)"""
        return nested_rss(self.effects, self.leftover)

    @property
    def root_total_weight(self) -> Floats:
        return self.factor[..., 0, 0] * self.scales[..., 0]

    @property
    def unshifted_effects(self) -> Floats:
        return _effects_about(self, 0)


def summarise(x: Floats, y: Floats, root_weight: Floats | None, degree: int) -> Summary:
    """The arguments are (batch, rows); unweighted entries may share one row of x.

    Rows of weight zero are padding, and must repeat a real row.
    """
    if x.shape[1] > SLICE_ROWS:
        count = -(-x.shape[1] // SLICE_ROWS)
        weights = [None] * count if root_weight is None else np.array_split(root_weight, count, 1)
        slices = zip(np.array_split(x, count, 1), np.array_split(y, count, 1), weights, strict=True)
        return merge(*(summarise(*rows, degree) for rows in slices))
    first = x.argmin(1) if root_weight is None else root_weight.argmax(1)
    basis, shift = fit_basis(x, root_weight, degree + 1, x[np.arange(len(x)), first]), y[np.arange(len(y)), first]
    target = y - shift[:, None]
    n, logs = counts_and_log_weight(x, root_weight)
    if root_weight is not None:
        target *= root_weight
    factor, effects, leftover = _project(basis.columns, target)
    of_x = n, logs, x.min(1), x.max(1), basis.distinct, basis.nodes, basis.scales, factor
    if len(x) < len(y):
        return Summary._make([*(field.repeat(len(y), 0) for field in of_x), shift, effects, leftover])
    return Summary(*of_x, shift, effects, leftover)


def merge(*parts: Summary) -> Summary:
    """The summary of all the parts' rows together, batch entry by batch entry."""
    return _rebase(Summary(*(np.stack(field, 1) for field in zip(*parts, strict=True))), origin=False)


def through_origin(summary: Summary) -> Summary:
    """The same rows, for polynomials with f(0) = 0. The origin counts among the distinct x."""
    return _rebase(take(summary, np.s_[:, None]), origin=True)


def truncate(summary: Summary, degree: int) -> Summary:
    size = degree + 1
    return summary._replace(
        distinct=np.minimum(summary.distinct, size + 1),
        nodes=summary.nodes[:, :size],
        scales=summary.scales[:, :size],
        factor=summary.factor[:, :size, :size],
        effects=summary.effects[:, :size],
        leftover=summary.rss[:, degree],
    )


def rescale_x(summary: Summary, origin: float, unit: float) -> Summary:
    """The summary in terms of (x - origin) / unit."""
    scales = summary.scales.copy()
    scales[:, 1:] /= unit
    low, high, nodes = ((x - origin) / unit for x in (summary.low, summary.high, summary.nodes))
    return summary._replace(low=low, high=high, nodes=nodes, scales=scales)


def _project(rows: Floats, target: Floats) -> tuple[Floats, Floats, Floats]:
    """The factor, effects and leftover. Cholesky is safe because the basis is well conditioned."""
    # The spare row takes part only because BLAS is a third quicker on 12 rows than on the usual 11.
    columns, gram = rows[:, :-1], (rows @ rows.mT)[:, :-1, :-1]
    unused = 0 if gram.all() else np.eye(gram.shape[-1]) * (gram == 0)
    padded = np.linalg.cholesky(gram + unused, upper=True)
    factor, inverse = padded - unused, np.linalg.inv(padded)
    target = target[:, None]
    coefficients = target @ columns.mT @ inverse @ inverse.mT
    # Explicit residuals and one refinement: y·y minus the explained part would cancel on a close fit.
    residuals = target - coefficients @ columns
    correction = residuals @ columns.mT @ inverse
    leftover = np.vecdot(residuals, residuals) - np.vecdot(correction, correction)
    return factor, (coefficients @ factor.mT + correction)[:, 0], np.maximum(leftover[:, 0], 0.0)


def _effects_about(summary: Summary, shift: Floats | float) -> Floats:
    effects = summary.effects.copy()
    effects[..., 0] += summary.root_total_weight * (summary.shift - shift)
    return effects


def _rebase(parts: Summary, origin: bool) -> Summary:
    """Express the parts, which lie along axis 1, in one basis fitted to all their nodes."""
    batch, count, size = parts.nodes.shape
    nodes, scales = parts.nodes.reshape(-1, size), parts.scales.reshape(-1, size)
    # A part's RSS depends on a polynomial only through its values at the part's nodes, by this matrix.
    on_values = parts.factor @ invert_upper(evaluate_basis(nodes, scales, nodes)).reshape(parts.factor.shape).mT
    lead = np.linalg.norm(on_values, axis=2, keepdims=True)
    x, flat_lead = nodes.reshape(batch, -1), lead.reshape(batch, -1)
    heaviest = np.arange(batch), flat_lead.argmax(1)
    basis = fit_basis(x, flat_lead, size, np.zeros(batch) if origin else x[heaviest])
    shift = np.zeros(batch) if origin else parts.shift.repeat(size, 1)[heaviest]
    at_nodes = basis.columns.reshape(batch, size + 1, count, size).swapaxes(1, 2)
    columns = (at_nodes @ (on_values / (lead + (lead == 0))).mT).swapaxes(1, 2).reshape(batch, size + 1, -1)
    if origin:
        columns[:, 0] = 0  # all the other polynomials vanish at the first node
    factor, effects, leftover = _project(columns, _effects_about(parts, shift[:, None]).reshape(batch, -1))
    return Summary(
        n=parts.n.sum(1),
        log_weight=parts.log_weight.sum(1),
        low=parts.low.min(1),
        high=parts.high.max(1),
        distinct=np.maximum(basis.distinct, parts.distinct.max(1)),
        nodes=basis.nodes,
        scales=basis.scales,
        factor=factor,
        shift=shift,
        effects=effects,
        leftover=leftover + parts.leftover.sum(1),
    )
