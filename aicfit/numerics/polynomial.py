"""The mergeable summary of (x, y) rows, from which every polynomial up to a given degree is read.

For the polynomial `shift + Σ b[j]·basis[j]`, the weighted RSS is ‖factor·b − effects‖² + leftover.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.linear import counts_and_log_weight, invert_upper, nested_rss, rounding
from aicfit.numerics.newton import evaluate_basis, fit_basis
from aicfit.numerics.whitening import Whitening

SLICE_ROWS = 50_000  # keeps the basis in the processor's cache
MOST_TAKEN = 0.999  # of a summary's RSS, or of what it knows of any one polynomial
COARSEST_X = 1e-5  # the most of y's spread that is ever put down to the rounding of x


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

    @property
    def mean_gap(self) -> Floats:
        return (self.high - self.low) / np.maximum(self.n - 1, 1)

    @property
    def spread(self) -> Floats:
        """The norm of y about its mean."""
        return np.sqrt(self.rss[:, 0])


def summarise(x: Floats, y: Floats, whitening: Whitening, degree: int, residuals: Floats | None = None) -> Summary:
    """x and y are (batch, rows); unweighted entries may share one row of x.

    An array for the `residuals` is filled with the whitened ones of the highest degree, fitted to each slice alone.
    """
    if x.shape[1] <= SLICE_ROWS:
        return _summarise_slice(x, y, whitening, degree, residuals)
    parts = []
    edges = np.linspace(0, x.shape[1], -(-x.shape[1] // SLICE_ROWS) + 1).astype(int).tolist()
    for start, stop in reversed(list(pairwise(edges))):  # so that a row in two slices gets the residual of its own
        leads_in = start > 0 and whitening.carry is not None
        part = slice(start - 1 if leads_in else start, stop)
        own = whitening.columns(part).leading_in() if leads_in else whitening.columns(part)
        own_residuals = None if residuals is None else residuals[:, part]
        parts.append(_summarise_slice(x[:, part], y[:, part], own, degree, own_residuals))
    return merge(*parts)


def _summarise_slice(x: Floats, y: Floats, whitening: Whitening, degree: int, residuals: Floats | None) -> Summary:
    # Weights go into the choice of nodes. Taking neighbours off each other changes the conditioning little.
    lead = whitening.root_weight if whitening.carry is None else None
    first = x.argmin(1) if lead is None else lead.argmax(1)
    basis = fit_basis(x, lead, degree + 1, first_node=x[np.arange(len(x)), first])
    columns = basis.columns if whitening.carry is None else whitening.apply(basis.columns)
    shift = y[np.arange(len(y)), first]
    projection = _project(columns, whitening.apply((y - shift[:, None])[:, None])[:, 0])
    if residuals is not None:
        residuals[:] = projection.residuals
    n, log_weight = counts_and_log_weight(x, whitening.root_weight)
    summary = Summary(
        n=n,
        log_weight=log_weight,
        low=x.min(1),
        high=x.max(1),
        distinct=basis.distinct,
        nodes=basis.nodes,
        scales=basis.scales,
        factor=projection.factor,
        shift=shift,
        effects=projection.effects,
        leftover=projection.leftover,
    )
    if len(x) == len(y):
        return summary
    return Summary._make(np.broadcast_to(field, (len(y), *field.shape[1:])) for field in summary)


def merge(*parts: Summary) -> Summary:
    """The summary of all the parts' rows together, batch entry by batch entry."""
    return _rebase(Summary(*(np.stack(field, 1) for field in zip(*parts, strict=True))), origin=False)


def without_rows(summary: Summary, x: Floats, y: Floats, whitening: Whitening) -> Summary | None:
    """Without some of its independent rows. None if they weigh so much that taking them off would lose digits."""
    orthonormal = invert_upper(summary.factor).mT @ whitening.apply(evaluate_basis(summary.nodes, summary.scales, x))
    residuals = whitening.apply((y - summary.shift[:, None])[:, None]) - summary.effects[:, None] @ orthonormal
    taken = orthonormal @ orthonormal.mT
    rss_taken = np.vecdot(residuals, residuals)[:, 0]
    if (np.linalg.eigvalsh(taken) > MOST_TAKEN).any():
        return None
    shrinking = np.linalg.cholesky(np.eye(taken.shape[1]) - taken, upper=True)
    pull = (residuals @ orthonormal.mT @ invert_upper(shrinking))[:, 0]
    leftover = summary.leftover - rss_taken - np.vecdot(pull, pull)
    if (leftover <= (1 - MOST_TAKEN) * summary.leftover).any():
        return None
    n, log_weight = counts_and_log_weight(x, whitening.root_weight)
    return summary._replace(
        n=summary.n - n,
        log_weight=summary.log_weight - log_weight,
        factor=shrinking @ summary.factor,
        effects=np.vecdot(shrinking, summary.effects[:, None]) - pull,
        leftover=leftover,
    )


def through_origin(summary: Summary) -> Summary:
    """The same rows, for polynomials with f(0) = 0. The origin counts among the distinct x."""
    factor = summary.factor.copy()
    factor[summary.n == 0, 0, 0] = 1  # a group with no rows has no fit, but its arithmetic must stay finite
    finite = summary._replace(factor=factor, scales=summary.scales + (summary.scales == 0))
    return _rebase(Summary._make(field[:, None] for field in finite), origin=True)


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


def widen(summary: Summary, degree: int) -> Summary:
    """With room for higher degrees, which add nothing."""
    extra = (0, degree + 1 - summary.nodes.shape[1])
    return summary._replace(
        nodes=np.pad(summary.nodes, ((0, 0), extra), mode="edge"),
        scales=np.pad(summary.scales, ((0, 0), extra), constant_values=np.inf),
        factor=np.pad(summary.factor, ((0, 0), extra, extra)),
        effects=np.pad(summary.effects, ((0, 0), extra)),
    )


@np.errstate(divide="ignore")
def restricted_deviance(summary: Summary, degree: Integers) -> Floats:
    """−2 ln(REML), less a constant that is the same for every whitening of the same rows."""
    each = np.arange(len(degree))
    # The determinant is taken for polynomials whose leading coefficient is 1, so that it is the same in any basis.
    log_pivots = np.log(summary.factor.diagonal(0, 1, 2)) + np.log(abs(summary.scales)).cumsum(1)
    log_determinant = 2 * log_pivots.cumsum(1)[each, degree]
    residual_df = summary.n - degree - 1
    return residual_df * np.log(summary.rss[each, degree]) - summary.log_weight + log_determinant


def rescale_x(summary: Summary, origin: float, unit: float) -> Summary:
    """The summary in terms of (x - origin) / unit."""
    scales = summary.scales.copy()
    scales[:, 1:] /= unit
    low, high, nodes = ((x - origin) / unit for x in (summary.low, summary.high, summary.nodes))
    return summary._replace(low=low, high=high, nodes=nodes, scales=scales)


def within_rounding(summary: Summary, rss: Floats) -> Flags:
    """Whether each RSS, by degree, is no more than the floating-point rounding of x and y would leave."""
    spread = summary.spread[:, None]
    size = np.hypot(summary.unshifted_effects[:, :1], spread)
    if (rss[:, -1:] > (2 * COARSEST_X * size) ** 2).all():  # nearly always
        return np.zeros(rss.shape, bool)
    span = summary.high - summary.low
    coarseness = np.spacing(np.maximum(-summary.low, summary.high)) / (span + (span == 0))
    # Rounding x moves y by the slope, taken from y's spread: a fit's own slope is wild at an isolated point.
    from_x = np.minimum(4 * np.arange(rss.shape[1]) * coarseness[:, None], COARSEST_X) * spread
    return np.sqrt(rss) <= rounding(size, spread, summary.n[:, None]) + from_x


class _Projection(NamedTuple):
    factor: Floats
    effects: Floats
    leftover: Floats
    residuals: Floats


def _project(basis: Floats, target: Floats) -> _Projection:
    """Least squares by Cholesky, which is safe because the basis is well conditioned."""
    columns = basis[:, :-1]
    size = columns.shape[1]
    even = basis if size % 2 else columns  # BLAS is a third quicker on 12 rows than on 11, so the spare one may join
    gram = (even @ even.mT)[:, :size, :size]
    unused = 0 if gram.all() else np.eye(gram.shape[-1]) * (gram == 0)
    padded = np.linalg.cholesky(gram + unused, upper=True)
    factor = padded - unused
    inverse = invert_upper(padded)
    target = target[:, None]
    coefficients = target @ columns.mT @ inverse @ inverse.mT
    # Explicit residuals and one refinement: y·y minus the explained part would cancel on a close fit.
    residuals = target - coefficients @ columns
    correction = residuals @ columns.mT @ inverse
    effects = coefficients @ factor.mT + correction
    leftover = np.vecdot(residuals, residuals) - np.vecdot(correction, correction)
    return _Projection(factor, effects[:, 0], np.maximum(leftover[:, 0], 0.0), residuals[:, 0])


def _effects_about(summary: Summary, shift: Floats | float) -> Floats:
    effects = summary.effects.copy()
    effects[..., 0] += summary.root_total_weight * (summary.shift - shift)
    return effects


def _rebase(parts: Summary, origin: bool) -> Summary:
    """Express the parts, which lie along axis 1, in one basis fitted to all their nodes."""
    batch, count, size = parts.nodes.shape
    nodes = parts.nodes.reshape(-1, size)
    at_own_nodes = evaluate_basis(nodes, parts.scales.reshape(-1, size), nodes)
    # A part's RSS depends on a polynomial only through its values at the part's nodes, by this matrix.
    on_values = parts.factor @ invert_upper(at_own_nodes).reshape(parts.factor.shape).mT
    node_weights = np.linalg.norm(on_values, axis=2, keepdims=True)

    x = nodes.reshape(batch, count * size)
    lead = node_weights.reshape(x.shape)
    heaviest = np.arange(batch), lead.argmax(1)
    basis = fit_basis(x, lead, size, first_node=np.zeros(batch) if origin else x[heaviest])
    shift = np.zeros(batch) if origin else parts.shift.repeat(size, 1)[heaviest]

    at_nodes = basis.columns.reshape(batch, size + 1, count, size).swapaxes(1, 2)
    unweighted = on_values / (node_weights + (node_weights == 0))
    columns = (at_nodes @ unweighted.mT).swapaxes(1, 2).reshape(batch, size + 1, count * size)
    if origin:
        columns[:, 0] = 0  # all the other polynomials vanish at the first node
    projection = _project(columns, _effects_about(parts, shift[:, None]).reshape(x.shape))
    return Summary(
        n=parts.n.sum(1),
        log_weight=parts.log_weight.sum(1),
        low=parts.low.min(1),
        high=parts.high.max(1),
        distinct=np.maximum(basis.distinct, parts.distinct.max(1)),
        nodes=basis.nodes,
        scales=basis.scales,
        factor=projection.factor,
        shift=shift,
        effects=projection.effects,
        leftover=projection.leftover + parts.leftover.sum(1),
    )
