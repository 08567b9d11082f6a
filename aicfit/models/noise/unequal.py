"""Noise whose standard deviation is proportional to (x + offset)^power."""

from typing import NamedTuple, Self

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.models.noise.base import Doubt
from aicfit.models.noise.estimated import FEWEST_ROWS, Estimated, Residuals, Rival, quantiles
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.curves import curves_of
from aicfit.numerics.whitening import Whitening

LARGE_RATIO = 3  # of σ between the 5th and the 95th percentile of x
WIDEST_RATIO = 300  # of σ over the range, unless the power is at most 1. Without a bound, misfit passes for noise
OFFSET_COST = 2  # in −2 ln(REML): a smaller gain does not pay for an offset where x is positive without one
LOPSIDED, FEW_ROWS = 0.1, 50  # half of so few rows lie in this share of the range
MANY_ROWS = 2_000  # from here the error in the power is too small to matter
SKEWED = 0.35  # half of the rows lie in this share of the range, so the others say little of their noise
ROUNDS, NEWTON_STEPS = 5, 3

# The share of rows at each end to compare, the least ratio of their variances, and its least standard errors.
_SCREENS = ((1 / 3, 2.6, 1.5), (1 / 10, 5.0, 3.0))


class Unequal(Estimated):
    """`reference` is the x at which a row's weight is 1.

    The doubts are the variance that estimating the shape adds to ln σ², at the ends and the middle of ln(x + offset).
    """

    kind = "unequal"
    keys = ("offset", "power", "reference", "low", "high", "doubt_low", "doubt_middle", "doubt_high")
    least_rows = 8
    least_gain = 6.6
    least_gate_gain = 4
    unscreened_rows = FEW_ROWS
    rival_count = 4

    @property
    def parameters(self) -> Integers:
        return np.where(self.values[:, 0] == 0, 1, 2)

    def root_weights(self, x: Floats, given: Floats | None) -> Floats:
        """Beyond the data, σ is never taken to be less than at their nearer end."""
        low, high, offset, power = map(self.value, ("low", "high", "offset", "power"))
        bounded = np.clip(x, low, np.where(power > 0, np.inf, high))
        return ((bounded + offset) / (self.value("reference") + offset)) ** -power

    def doubt(self, x: Floats, residual_df: Floats) -> Doubt:
        low, high, offset = map(self.value, ("low", "high", "offset"))
        position = np.log((np.clip(x, low, high) + offset) / (low + offset)) / np.log((high + offset) / (low + offset))
        middle = self.value("doubt_middle")
        end = np.where(position < 0.5, self.value("doubt_low"), self.value("doubt_high"))
        doubt = middle + (end - middle) * (2 * position - 1) ** 2
        return Doubt(curve=doubt, reading=doubt)

    def outlier_df(self, x: Floats, df: Integers) -> Floats:
        """Fewer, since σ at a row's x is itself an estimate."""
        doubt = self.doubt(x[:, None], df[:, None].astype(float)).reading[:, 0]
        return 1 / (1 / df + doubt / 2)

    def describe(self) -> str:
        if len(self.values) > 1:
            return "unequal noise"
        offset, power = self.values[0, :2]
        sign = "+" if offset > 0 else "-"
        low = self.value("low")[0, 0]
        x = f"(x {sign} {_rounded_offset(offset, low):.12g})" if offset else "x"
        return f"noise that {'grows' if power > 0 else 'shrinks'} as {x}^{power:.2g}".removesuffix("^1")

    def document(self) -> dict[str, object]:
        return super().document() | dict(zip(self.keys[:3], self.values[0, :3].tolist(), strict=True))

    def is_large(self, batch: Batch) -> Flags:
        ends = np.hstack([*quantiles(batch.sorted_x(), batch.counts, 0.05, 0.95)])
        weights = self.root_weights(ends, None)
        return weights.max(1) >= LARGE_RATIO * weights.min(1)

    def is_valid(self) -> bool:
        low, high, offset = map(self.value, ("low", "high", "offset"))
        ordered = (low + offset > 0) & (high > low) & (self.value("reference") + offset > 0)
        return bool(ordered.all() and (abs(self.value("power")) < 100).all() and (self.values[:, 5:] >= 0).all())

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore")
    def is_suspected(cls, residuals: Residuals) -> Flags:
        residuals = residuals.thinned()
        batch, squares = residuals.batch, residuals.values**2
        # There the flexible curve passes through the sparse rows, so their residuals say nothing of their noise.
        suspected: Flags = _is_lopsided(residuals.sorted_x, batch.counts, LOPSIDED) & (batch.counts <= FEW_ROWS)
        for share, least_ratio, least_errors in _SCREENS:
            bottom, top = quantiles(residuals.sorted_x, batch.counts, share, 1 - share)
            log_ratio = np.log(_mean(squares, batch.x >= top, batch) / _mean(squares, batch.x <= bottom, batch))
            standard_error = np.sqrt(4 / (share * residuals.df))
            suspected |= abs(log_ratio) > np.maximum(np.log(least_ratio), least_errors * standard_error)
        return suspected

    @classmethod
    def estimate(cls, batch: Batch, degree: Integers, low: Floats, high: Floats) -> Self:
        """Fits the curve and the noise in turn. Each round also narrows the search for the offset."""
        above_low, span = batch.x - low[:, None], high - low
        first_gap = np.where(above_low > 0, above_low, np.inf).min(1)
        # The start is x + offset at the lowest x. Far below the first gap, it would fit σ to the lowest row alone.
        least = np.log(np.clip(first_gap / 10, 1e-7 * span, span))
        most = np.log(span)
        centre, reach = (least + most) / 2, (most - least) / 2
        plain = np.where((low > 0) & (low <= span), low, np.nan)  # the start at which the offset is zero
        law = _Law(start=span, growth=np.zeros(len(span)), misfit=np.zeros(len(span)))
        for round_ in range(ROUNDS):
            spread = _spread_about_curve(batch, degree, _root_weights(above_low, span, law))
            starts = [np.exp(np.clip(centre + step * reach, least, most)) for step in (-1, -0.5, 0, 0.5, 1)]
            free = _best([_fit_law(above_low, span, start, law.growth, spread) for start in starts])
            without_offset = _fit_law(above_low, span, plain, law.growth, spread)
            law = _best([free, without_offset._replace(misfit=without_offset.misfit - OFFSET_COST)])
            if round_:  # the first round's residuals are from equal weights, and are too rough to narrow anything
                centre, reach = np.log(free.start), reach / 2
        position = _position(above_low, span, law.start)
        mean_log = np.log1p(span / law.start) * batch.zero_padding(position).sum(1) / batch.counts
        # The offset must keep x + offset positive, even where the range is lost in the rounding of x.
        offset = np.maximum(law.start - low, np.nextafter(-low, np.inf))
        power = law.growth / np.log1p(span / law.start)
        reference = low + law.start * np.expm1(mean_log)
        return cls(np.column_stack([offset, power, reference, low, high, _doubts(position, spread.df)]))

    @classmethod
    def rivals(cls, batch: Batch, degree: Integers, low: Floats, high: Floats, drop: float) -> list[Rival]:
        """The estimate, a steeper and a flatter one, and noise in proportion to x, which is too common to overlook."""
        estimate = cls.estimate(batch, degree, low, high)
        offset, power = estimate.values.T[:2]
        logs = batch.zero_padding(np.log((batch.x + offset[:, None]) / (estimate.value("reference") + offset[:, None])))
        reach = np.sqrt(drop / (2 * np.vecdot(logs, logs)))  # in which the deviance rises by about so much
        first_gap = np.where(batch.x > low[:, None], batch.x, np.inf).min(1) - low
        proportional = estimate._with(offset=np.where(low > 0, 0, first_gap - low), power=np.ones(len(low)))
        is_skewed = _is_lopsided(batch.sorted_x(), batch.counts, SKEWED)
        head_start = np.where(is_skewed, 1, 1 / 4) * proportional.is_large(batch)
        is_estimated = batch.counts >= FEWEST_ROWS
        is_uncertain = is_estimated & (batch.counts < MANY_ROWS)
        return [
            Rival(estimate, applies=is_estimated),
            Rival(estimate._with(power=power + reach), applies=is_uncertain),
            Rival(estimate._with(power=power - reach), applies=is_uncertain),
            Rival(proportional, applies=(low >= 0) & (is_estimated | is_skewed), head_start=head_start),
        ]

    def _with(self, **changes: Floats) -> Self:
        values = self.values.copy()
        for key, column in changes.items():
            values[:, self.keys.index(key)] = column
        return type(self)(values)


class _Spread(NamedTuple):
    squares: Floats  # of the residuals
    df: Floats  # each row's share of the residual degrees of freedom: 1 less its leverage


class _Law(NamedTuple):
    start: Floats  # x + offset at the lowest x
    growth: Floats  # of ln σ over the range
    misfit: Floats


def _is_lopsided(sorted_x: Floats, counts: Integers, share: float) -> Flags:
    low, median, high = quantiles(sorted_x, counts, 0, 0.5, 1)[..., 0]
    return np.minimum(median - low, high - median) < share * (high - low)


def _mean(values: Floats, among: Flags, batch: Batch) -> Floats:
    among = among if batch.real is None else among & batch.real
    return np.einsum("bp,bp->b", values, among) / np.count_nonzero(among, axis=1)


def _position(above_low: Floats, span: Floats, start: Floats) -> Floats:
    """ln(x + offset), scaled to run from 0 to 1."""
    return np.log1p(above_low / start[:, None]) / np.log1p(span / start)[:, None]


def _root_weights(above_low: Floats, span: Floats, law: _Law) -> Floats:
    return np.exp(-law.growth[:, None] * _position(above_low, span, law.start))


def _spread_about_curve(batch: Batch, degree: Integers, root_weights: Floats) -> _Spread:
    whitening = Whitening(batch.padded(root_weights))
    curves = curves_of(polynomial.summarise(batch.x, batch.y, whitening, int(degree.max())), degree)
    squares = batch.zero_padding((batch.y - curves.at(batch.x)) ** 2)
    leverage = root_weights**2 * curves.variance_at(batch.x)
    return _Spread(squares / squares.max(1, keepdims=True), batch.zero_padding(np.maximum(1 - leverage, 0)))


@np.errstate(divide="ignore", invalid="ignore")
def _fit_law(above_low: Floats, span: Floats, start: Floats, growth: Floats, spread: _Spread) -> _Law:
    """The best growth for this start, by Newton's method. Its equations are REML's, for a curve that stays put."""
    df = spread.df.sum(1)
    position = _position(above_low, span, start)
    position -= (np.vecdot(position, spread.df) / df)[:, None]
    position_squared = position**2
    bound = np.maximum(np.log(WIDEST_RATIO), np.log1p(span / start))
    for _ in range(NEWTON_STEPS):
        scaled = spread.squares * np.exp(-2 * growth[:, None] * position)
        total = scaled.sum(1)
        mean = np.vecdot(scaled, position) / total
        variance = np.vecdot(scaled, position_squared) / total - mean**2
        step = np.clip(np.nan_to_num(mean / (2 * np.maximum(variance, 0))), -1.5, 1.5)
        growth = np.clip(growth + step, -bound, bound)
    total = np.vecdot(spread.squares, np.exp(-2 * growth[:, None] * position))
    return _Law(start, growth, misfit=np.where(np.isnan(start), np.inf, df * np.log(total)))


def _best(laws: list[_Law]) -> _Law:
    fields = np.array(laws)  # (law, field, group)
    best = fields[:, 2].argmin(0)
    return _Law(*fields[best, :, np.arange(len(best))].T)


def _doubts(position: Floats, df: Floats) -> Floats:
    """From the information about a parabola in the position, which stands in for the scale, power and offset."""
    moments = [np.vecdot(df, position**exponent) for exponent in range(5)]
    information = np.stack([np.stack(moments[row : row + 3], -1) for row in range(3)], -1) / 2
    at = np.vander([0, 0.5, 1], 3, increasing=True)
    variances = (at @ np.linalg.pinv(information, rtol=1e-9, hermitian=True) @ at.T).diagonal(0, 1, 2)
    return np.maximum(variances - 2 / moments[0][:, None], 0)


def _rounded_offset(offset: float, low: float) -> float:
    """Its size, to two digits of the lowest x + offset."""
    return abs(round(offset, 1 - int(np.floor(np.log10(min(low + offset, abs(offset)))))))
