"""Models of the noise: one class each, in a file of its own, and listed here."""

from aicfit.models.noise.base import Noise
from aicfit.models.noise.correlated import Correlated
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import Estimated
from aicfit.models.noise.known import Sigma, SigmaColumn
from aicfit.models.noise.robust import Robust
from aicfit.models.noise.unequal import Unequal
from aicfit.models.noise.weighted import InverseX, InverseXSquared, WeightColumn

__all__ = ["ESTIMATED", "KINDS", "Noise"]

ESTIMATED: tuple[type[Estimated], ...] = (Unequal, Correlated)  # those that `auto` chooses among
_OTHERS: tuple[type[Noise], ...] = (Equal, WeightColumn, InverseX, InverseXSquared, Sigma, SigmaColumn, Robust)
KINDS = {noise.kind: noise for noise in _OTHERS + ESTIMATED}
