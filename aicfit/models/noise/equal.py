"""Independent rows of one variance."""

from aicfit.models.noise.base import Noise
from aicfit.numerics.arrays import Floats


class Equal(Noise):
    kind = "equal"
    residual_name = "residual"
    is_weighted = False

    def root_weights(self, x: Floats, given: Floats | None) -> None:
        return None

    def describe(self) -> str:
        return ""
