"""A named curve of one kind for each group."""

from functools import cached_property

import numpy as np

from aicfit.models.equations import ALL_DIGITS, LEAST_DIGITS, filled_in, in_file_units, offset_name, round_middle
from aicfit.models.families.named_fitting import NamedFits
from aicfit.models.fit import Curve, Estimates, Precise
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.named_curves import NamedCurves
from aicfit.numerics.transform import Scales

FAR = 30  # factors of e: beyond this, the equation counts x from the middle of the data


class NamedFit(Curve):
    def __init__(
        self, fits: NamedFits, noise: Noise, *, n: Integers, ends: tuple[Floats, Floats], scales: Scales
    ) -> None:
        self._curves, self.figures = fits
        rss, null_rss, _, exact, _ = self.figures
        super().__init__(
            noise, rss=rss, null_rss=null_rss, exact=exact, residual_df=n - len(self.curves.kind.parameters)
        )
        self.low, self.high = ends
        self.scales = scales

    @property
    def curves(self) -> NamedCurves:
        return self._curves

    def landmarks(self, groups: Integers) -> Floats:
        curves = take(self.curves, groups)
        low = self.low[groups, None]
        high = self.high[groups, None]
        shape, origin = curves.kind.shape, curves.origin[:, None]
        middle = origin + curves.unit[:, None] * curves.inner[:, : int(shape.has_middle)]
        if shape.axis == "logarithmic":
            middle = np.exp(np.hstack([middle, origin]))
        return np.hstack([np.clip(middle, low, high), low, high])

    def parameter_names(self, group: int) -> tuple[str, ...]:
        return self.curves.kind.parameters

    @cached_property
    @np.errstate(all="ignore")
    def estimates(self) -> Estimates:
        values, root = self.curves.natural()
        return Estimates(values, np.hypot.reduce(root, 2) * np.sqrt(self.coefficient_variance)[:, None])

    def natural_step(self, groups: Integers, x: Floats) -> Floats:
        span = super().natural_step(groups, x)
        if self.curves.kind.shape.axis == "centred":
            return span
        return np.where(x == 0, 1e-3 * span, np.minimum(abs(x), span))

    def precise(self, group: int) -> Precise:
        values, root = take(self.curves, [group]).natural()
        return Precise(self.curves.kind.parameters, values[0], root[0], self._digits(group))

    def equation(self, group: int) -> str:
        zero = self._zero(group)
        return in_file_units(self._formula(group, zero, self._digits(group), offset_name(zero)), self.scales)

    def exact_equation(self, group: int) -> tuple[str, float]:
        zero = self._zero(group)
        return self._formula(group, zero, ALL_DIGITS, "u"), zero

    def _formula(self, group: int, zero: float, digits: int, variable: str) -> str:
        kind = self.curves.kind
        values = take(self.curves, [group]).natural(zero)[0][0].tolist()
        return filled_in(kind.formula, dict(zip(kind.parameters, values, strict=True)), digits, variable)

    def _zero(self, group: int) -> float:
        """Far from x = 0, the factor of an exponential would be beyond floating point."""
        shape = self.curves.kind.shape
        limit = 10 * FAR if abs(self.low[group]) <= (self.high[group] - self.low[group]) / 10 else FAR
        is_far = shape.axis == "centred" and not shape.has_middle and self._sensitivity(group) > limit
        return round_middle(self.low[group], self.high[group]) if is_far else 0

    def _digits(self, group: int) -> int:
        """Rounding a parameter must move the curve by far less than the noise."""
        reach = float(abs(self.curves.amplitudes[group]).sum()) * (1 + self._sensitivity(group))
        rows = self.residual_df[group] + len(self.curves.kind.parameters)
        sd = self.rmse[group] / np.exp(self.figures.log_weight[group] / (2 * rows))
        return int(np.clip(np.log10(reach / max(sd, 1e-9 * reach)) + 4, LEAST_DIGITS, ALL_DIGITS))

    def _sensitivity(self, group: int) -> float:
        """By how many factors of e the curve may change between x = 0 and the data."""
        curves = take(self.curves, group)
        return float(abs(curves.origin / curves.unit) * np.cosh(curves.inner).max())
