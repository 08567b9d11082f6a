"""Noise in which rows Δx apart have the correlation rho^(Δx/step)."""

from functools import partial

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise.base import Doubt
from aicfit.models.noise.estimated import Estimated, Residuals, Rival, flexible_degree, summary_under
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.minimum import minimise
from aicfit.numerics.polynomial import Summary, restricted_deviance
from aicfit.numerics.whitening import Whitening, neighbour_weights

LARGE_RHO = 0.15
HIGHEST_RHO = 1 - 1e-6
CLOSEST = 1 - 1e-12  # the highest correlation of any two rows
EVEN_SHARE, EVEN_WITHIN = 0.75, 0.15  # so many gaps must be so near the median for numbers to count as a series
SCREENED_GAPS = 2_000
WIDEST_INTERVAL = 12  # times what its asymptotic variance gives
CLIPPED_AT = 4  # times the mean size of a residual
SEARCH_STEPS, HALVINGS = 9, 6


class Correlated(Estimated):
    kind = "correlated"
    keys = ("rho", "step")
    residual_name = "residual"
    needs_order = True
    least_rows = 20
    least_gain = 4
    least_gate_gain = 2
    rival_count = 2

    @property
    def parameters(self) -> Integers:
        return np.ones(len(self.values), np.intp)

    def root_weights(self, x: Floats, given: Floats | None) -> Floats | None:
        """A row on its own has the same variance as any other."""
        return None

    def correlation(self, gaps: Floats) -> Floats:
        """Zero for a gap of zero: that is padding, or else a repeated x, which is refused elsewhere."""
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            decay = np.log(self.value("rho")) / self.value("step")
            return np.where(gaps > 0, np.minimum(np.exp(decay * gaps), CLOSEST), 0)

    def whitening(self, batch: Batch) -> Whitening:
        carry = self.correlation(np.diff(batch.x, prepend=batch.x[:, :1]))
        return Whitening(batch.padded(neighbour_weights(carry)), carry)

    def doubt(self, x: Floats, residual_df: Floats) -> Doubt:
        """rho has variance (1 − rho²)/df. The curve's variance goes as 1/(1 − rho)², and a row's as 1/(1 − rho²)."""
        rho = self.value("rho")
        of_rho = np.broadcast_to((1 - rho**2) / residual_df, x.shape)
        return Doubt(curve=of_rho * (2 / (1 - rho)) ** 2, reading=of_rho * (2 * rho / (1 - rho**2)) ** 2)

    def describe(self) -> str:
        if len(self.values) > 1:
            return "correlated noise"
        rho = self.values[0, 0]
        return f"noise correlated between neighbours (rho {rho:.{max(2, 1 - int(np.log10(1 - rho)))}f})"

    def document(self) -> dict[str, object]:
        return super().document() | dict(zip(self.keys, self.values[0].tolist(), strict=True))

    def is_large(self, batch: Batch) -> Flags:
        return self.values[:, 0] > LARGE_RHO

    def is_valid(self) -> bool:
        rho, step = self.values.T
        return bool(((rho >= 0) & (rho < 1) & (step > 0)).all())

    @classmethod
    def is_suspected(cls, residuals: Residuals) -> Flags:
        batch = residuals.batch
        suspected = _is_series(residuals.sorted_x, batch.counts, residuals.dated)
        if suspected.any():
            in_place_of_y = batch._replace(rows=batch.rows._replace(y=residuals.values))
            series = (in_place_of_y if suspected.all() else in_place_of_y.of(suspected)).by_x()
            values = series.zero_padding(series.y)
            df = residuals.df[suspected]
            reach = CLIPPED_AT * abs(values).sum(1, keepdims=True) / series.counts[:, None]
            values = np.clip(values, -reach, reach)  # or else one spike hides the correlation of all the rest
            with np.errstate(invalid="ignore", divide="ignore"):
                # Each coefficient of the curve takes about 1/df off the residuals' own correlation.
                rho = np.vecdot(values[:, 1:], values[:, :-1]) / np.vecdot(values, values) + (series.counts - df) / df
                suspected[suspected] = rho > np.maximum(LARGE_RHO / 2, 1.7 / np.sqrt(df))
        return suspected

    @classmethod
    def can_apply(cls, batch: Batch, dated: bool) -> Flags:
        return _is_series(batch.sorted_x(), batch.counts, dated)

    @classmethod
    def estimate(cls, batch: Batch, degree: Integers, low: Floats, high: Floats) -> "Correlated":
        """A flexible curve absorbs a correlation that outlasts one of its bends, and leaves rho free to run to 1.

        Such a rho is estimated again, at one degree above that which the rows support, but not to below one bend.
        """
        noise = cls._at_degree(batch, degree, high - low)
        rho, step = noise.values.T
        of_one_bend = np.exp(-step * (degree + 1) / (high - low))
        if len(lasting := np.flatnonzero(rho > of_one_bend)):
            some, flexible = batch.of(lasting), degree[lasting]
            supported = _supported_degree(summary_under(noise.of(lasting), some, int(flexible.max())))
            lower = np.minimum(supported + 1, flexible)
            again = cls._at_degree(some, lower, (high - low)[lasting]).values[:, 0]
            noise.values[lasting, 0] = np.maximum(again, of_one_bend[lasting])
        return noise

    @classmethod
    def rivals(cls, batch: Batch, degree: Integers, low: Floats, high: Floats, drop: float) -> list[Rival]:
        """A higher rho excuses more, so the other rival is at the upper end of its likelihood interval."""
        estimate = cls._at_degree(batch, degree, high - low)
        rho, step = estimate.values.T
        inside = np.arctanh(rho)
        outside = _highest_stretched_rho(step, high - low)
        bound = cls._deviance(batch, degree, step, inside) + drop
        outside = np.minimum(outside, inside + WIDEST_INTERVAL * np.sqrt(drop / (batch.counts * (1 - rho**2))))
        for _ in range(HALVINGS):
            middle = (inside + outside) / 2
            is_inside = cls._deviance(batch, degree, step, middle) <= bound
            inside = np.where(is_inside, middle, inside)
            outside = np.where(is_inside, outside, middle)
        return [Rival(estimate), Rival(cls._stretched(inside, step))]

    @classmethod
    def _at_degree(cls, batch: Batch, degree: Integers, span: Floats) -> "Correlated":
        step = _median_gap(np.diff(batch.x), batch.counts - 1)
        deviance = partial(cls._deviance, batch, degree, step)
        best = minimise(deviance, np.zeros(len(step)), _highest_stretched_rho(step, span), SEARCH_STEPS)
        return cls._stretched(best, step)

    @classmethod
    def _stretched(cls, stretched_rho: Floats, step: Floats) -> "Correlated":
        return cls(np.column_stack([np.tanh(stretched_rho), step]))

    @classmethod
    def _deviance(cls, batch: Batch, degree: Integers, step: Floats, stretched_rho: Floats) -> Floats:
        return restricted_deviance(summary_under(cls._stretched(stretched_rho, step), batch, int(degree.max())), degree)


def _highest_stretched_rho(step: Floats, span: Floats) -> Floats:
    """Beyond this, the correlation outlasts the rows, and the likelihood is flat."""
    return np.arctanh(np.minimum(np.exp(-step / span), HIGHEST_RHO))


@np.errstate(divide="ignore", invalid="ignore")
def _supported_degree(summary: Summary) -> Integers:
    """By BIC, from 1 up to the flexible degree."""
    degrees = np.arange(summary.rss.shape[1])
    n = summary.n[:, None]
    is_tried = (degrees >= 1) & (degrees <= flexible_degree(summary)[:, None])
    supported: Integers = np.where(is_tried, n * np.log(summary.rss) + degrees * np.log(n), np.inf).argmin(1)
    return supported


def _median_gap(gaps: Floats, counts: Integers) -> Floats:
    """Only the first `counts` of each group's gaps are real."""
    ordered = np.sort(np.where(np.arange(gaps.shape[1]) < counts[:, None], gaps, np.inf))
    each = np.arange(len(counts))
    return (ordered[each, (counts - 1) // 2] + ordered[each, counts // 2]) / 2


def _is_series(sorted_x: Floats, counts: Integers, dated: bool) -> Flags:
    """No x repeats, and they are dates or evenly spaced."""
    gaps = np.diff(sorted_x)
    has_no_repeats = (counts >= Correlated.least_rows) & (np.count_nonzero(gaps, axis=1) == counts - 1)
    if dated or not has_no_repeats.any():
        return has_no_repeats
    stride = 1 + gaps.shape[1] // SCREENED_GAPS
    some, real = gaps[:, ::stride], -(-(counts - 1) // stride)
    median = _median_gap(some, real)[:, None]
    near_median = np.count_nonzero(abs(some - median) <= EVEN_WITHIN * median, axis=1)
    return has_no_repeats & (near_median >= EVEN_SHARE * real)
