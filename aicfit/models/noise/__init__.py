"""Models of the noise: one class each, in a file of its own, and listed in KINDS."""

from aicfit.models.noise.base import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.known import Sigma, SigmaColumn
from aicfit.models.noise.weighted import InverseX, InverseXSquared, WeightColumn

__all__ = ["KINDS", "Noise"]

KINDS: dict[str, type[Noise]] = {
    noise.kind: noise for noise in (Equal, WeightColumn, InverseX, InverseXSquared, Sigma, SigmaColumn)
}
