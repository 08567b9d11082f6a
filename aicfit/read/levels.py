"""A category as a column of numbers. Each level's code is a hash of its name, so every block and worker agrees."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from aicfit.numerics.arrays import Floats
from aicfit.options import Options
from aicfit.read.values.words import MISSING_LEVELS

CODE_BYTES = 6  # a float holds so many exactly


def code_of(level: str) -> int:
    return int.from_bytes(blake2b(level.encode(errors="surrogatepass"), digest_size=CODE_BYTES).digest())


def codes_of(names: Sequence[str], options: Options) -> Floats:
    """NaN for a name that means missing."""
    missing = missing_levels(options)
    return np.array([np.nan if name in missing else code_of(name) for name in names], float)


def missing_levels(options: Options) -> set[str]:
    return {*MISSING_LEVELS, *options.na} - set(options.not_na)
