"""A named curve of one kind for each group."""

from functools import cached_property

import numpy as np

from aicfit.models.equations import ALL_DIGITS, LEAST_DIGITS, filled_in, in_file_units, round_middle
from aicfit.models.families.named_fitting import NamedFits
from aicfit.models.fit import Curve, Estimates
from aicfit.models.noise import Noise
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.transform import Scales

FAR = 30  # half-ranges from zero: beyond this, the equation counts x from the middle of the data


class NamedFit(Curve):
    def __init__(
        self, fits: NamedFits, noise: Noise, *, n: Integers, ends: tuple[Floats, Floats], scales: Scales
    ) -> None:
        self.curves, self.figures = fits
        rss, null_rss, _, exact, _ = self.figures
        super().__init__(
            noise, rss=rss, null_rss=null_rss, exact=exact, residual_df=n - len(self.curves.kind.parameters)
        )
        self.low, self.high = ends
        self.scales = scales
        self._coefficient_variance = self.noise_variance * noise.curve_variance_factor

    def value_at(self, groups: Integers, x: Floats) -> Floats:
        return take(self.curves, groups).at(x)

    def variance_at(self, groups: Integers, x: Floats) -> Floats:
        return self._coefficient_variance[groups, None] * take(self.curves, groups).variance_at(x)

    def landmarks(self, group: int) -> Floats:
        curves, low, high = take(self.curves, group), self.low[group], self.high[group]
        middle = curves.origin + curves.unit * curves.inner[: int(curves.kind.shape.has_middle)]
        if curves.kind.shape.axis == "logarithmic":
            middle = np.exp(np.append(middle, curves.origin))
        return np.append(np.clip(middle, low, high), [low, high])

    def parameter_names(self, group: int) -> tuple[str, ...]:
        return self.curves.kind.parameters

    @cached_property
    @np.errstate(all="ignore")
    def estimates(self) -> Estimates:
        values, root = self.curves.natural()
        return Estimates(values, np.hypot.reduce(root, 2) * np.sqrt(self._coefficient_variance)[:, None])

    def equation(self, group: int) -> str:
        curves = take(self.curves, [group])
        offset = float(abs(curves.origin / curves.unit)[0])
        steepness = float(np.cosh(curves.inner).max())
        is_far = (
            curves.kind.shape.axis == "centred" and offset * steepness > FAR and "{middle}" not in curves.kind.formula
        )
        zero = round_middle(self.low[group], self.high[group]) if is_far else 0
        # Rounding a parameter must move the curve by far less than the noise.
        reach = float(abs(curves.amplitudes).sum()) * (1 + offset) * steepness
        sd = self.rmse[group] / np.exp(self.figures.log_weight[group] / (2 * self.residual_df[group] + 8))
        digits = int(np.clip(np.log10(reach / max(sd, 1e-9 * reach)) + 4, LEAST_DIGITS, ALL_DIGITS))
        values = dict(zip(curves.kind.parameters, curves.natural(zero)[0][0].tolist(), strict=True))
        return in_file_units(filled_in(curves.kind.formula, values, digits, zero), self.scales)
