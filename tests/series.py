"""Rows whose noise is not equal, and limits small enough for a test to pass them."""

import numpy as np
from scipy.signal import lfilter

DILUTION = np.repeat([1.0, 2, 5, 10, 20, 50, 100], 3)


def drifting(random, n, rho=0.8):
    """A line, and noise of variance 1 whose neighbours have this correlation."""
    shocks = random.normal(size=n) * np.append(1, np.full(n - 1, np.sqrt(1 - rho**2)))
    return np.arange(float(n)), 5 * np.arange(n) / n + lfilter([1], [1, -rho], shocks)


def proportional(random, n):
    x = random.uniform(1, 100, n)
    return x, x * random.normal(1, 0.1, n)


def shrink_limits(monkeypatch):
    monkeypatch.setattr("aicfit.fold.first_pass.HELD_ROWS", 2_000)
    monkeypatch.setattr("aicfit.fold.first_pass.SAMPLED_ROWS", 1_500)
    monkeypatch.setattr("aicfit.fold.batching.LEAST_ROWS", 1_000)
    monkeypatch.setattr("aicfit.numerics.polynomial.SLICE_ROWS", 700)
    monkeypatch.setattr("aicfit.read.sources.stream.BLOCK_BYTES", 30_000)
    monkeypatch.setattr("aicfit.read.sources.blocks.FOOTER_BYTES", 1_000)
