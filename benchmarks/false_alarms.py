"""How often `check` fails good data, and how often it catches bad, by seeded simulation. Prints a Markdown table.

The true curve is a line at evenly spaced x from 1 to 10. Each trial's baseline is chosen by `select` as usual.
"""

import numpy as np
from scipy.signal import lfilter

import aicfit

ALPHA = 0.005
RANDOM = np.random.default_rng(1)
NOISES = {
    "independent": lambda x, shape: RANDOM.normal(size=shape),
    "proportional to x": lambda x, shape: x * RANDOM.normal(size=shape),
    "correlated (0.5)": lambda x, shape: lfilter([1], [1, -0.5], RANDOM.normal(size=shape)),
}


def failures(n: int, groups: int, noise: str, alpha: float, fault: float = 0, **options: str) -> np.ndarray:
    """(check, group). The fault is a bend for --at-most and a shift for --baseline, of this many σ."""
    x, keys = np.linspace(1, 10, n), np.arange(groups).repeat(n)

    def draw(change: np.ndarray | float = 0) -> tuple[np.ndarray, np.ndarray]:
        return np.tile(x, groups), (2 * x + change + NOISES[noise](x, (groups, n))).ravel()

    baseline = aicfit.select(*draw(), by=keys, keep_sample=False, **options)
    gates = (
        aicfit.check(*draw(fault * ((x - 5.5) / 4.5) ** 2), by=keys, at_most=1, alpha=alpha, **options),
        aicfit.check(*draw(fault), by=keys, baseline=baseline, alpha=alpha, **options),
    )
    return np.array([[not check.passed for check in gate.checks] for gate in gates])


def single(n: int, noise: str = "independent", batches: int = 1000, **options: str | float) -> np.ndarray:
    """A run divides alpha among its groups, so 100 groups at 100 times alpha are 100 separate trials."""
    return np.mean([failures(n, 100, noise, 100 * ALPHA, **options).mean(1) for _ in range(batches)], 0)


def row(case: str, n: int, rates: np.ndarray) -> None:
    print(f"| {case} | {n:,} | {rates[0]:.2%} | {rates[1]:.2%} |", flush=True)


if __name__ == "__main__":
    print("| Data | Rows | `--at-most 1` fails | `--baseline` fails |\n|---|--:|--:|--:|")
    for n in (4, 5, 6, 7, 8, 12, 20, 40, 100):
        row("Good", n, single(n))
    for n in (4, 7, 20, 100):
        row(
            "Good, 1,000 groups a run",
            n,
            np.mean([failures(n, 1000, "independent", ALPHA).any(1) for _ in range(1000)], 0),
        )
    for n, fault in ((20, 1), (20, 3), (100, 1), (100, 3)):
        row(f"Bent or shifted by {fault}σ", n, single(n, batches=100, fault=fault))
    for noise in list(NOISES)[1:]:
        row(f"Good, noise {noise}", 100, single(100, noise, batches=200))
    row("Good, noise proportional to x, `--weights 1/x^2`", 100, single(100, "proportional to x", weights="1/x^2"))
