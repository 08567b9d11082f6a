"""How often `check` fails good data, and how often it catches bad, by seeded simulation. Prints a Markdown table.

The true curve is a line at evenly spaced x from 1 to 10. Each trial's baseline is chosen by `select` as usual.
"""

import numpy as np
from scipy.signal import lfilter

from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.hypotheses import against_higher, drift_test
from aicfit.models.noise.equal import Equal
from aicfit.numerics.polynomial import summarise
from aicfit.options import Options

ALPHA, BATCH = 0.005, 10_000
RANDOM = np.random.default_rng(1)
NOISES = {
    "independent": lambda x: RANDOM.normal(size=x.shape),
    "proportional to x": lambda x: x * RANDOM.normal(size=x.shape),
    "correlated (0.5)": lambda x: lfilter([1], [1, -0.5], RANDOM.normal(size=x.shape)),
}


def failures(n: int, alpha: float, noise: str, fault: float, weighted: bool) -> list[np.ndarray]:
    """For each check, which data sets fail. The fault is a bend for --at-most and a shift for --baseline, in σ."""
    x = np.tile(np.linspace(1, 10, n), (BATCH, 1))

    def fits(change: np.ndarray | float) -> Degrees:
        y = 2 * x + change + NOISES[noise](x)
        return Polynomials(Options()).compare(summarise(x, y, 1 / x if weighted else None, 10), Equal())

    old, shifted = fits(0), fits(fault)
    test = against_higher(fits(fault * ((x - 5.5) / 4.5) ** 2) if fault else shifted, 1)
    return [test.p < test.limit(alpha), np.less(*drift_test(old, shifted, alpha))]


def row(case: str, n: int, runs: int, groups: int = 1, noise: str = "independent", fault: float = 0) -> None:
    batches = (failures(n, ALPHA / groups, noise, fault, "--weights" in case) for _ in range(runs * groups // BATCH))
    rates = np.hstack([np.reshape(batch, (2, -1, groups)).any(2) for batch in batches]).mean(1)
    print(f"| {case} | {n} | {runs:,} | {rates[0]:.2%} | {rates[1]:.2%} |", flush=True)


if __name__ == "__main__":
    print("| Data | Rows | Runs | `--at-most 1` fails | `--baseline` fails |\n|---|--:|--:|--:|--:|")
    for n in (4, 5, 6, 7, 8, 12, 20, 40, 100):
        row("Good", n, 200_000)
    for n in (4, 7, 20, 100):
        row("Good, 1,000 groups a run", n, 2_000, groups=1000)
    for n, fault in ((20, 1), (20, 3), (100, 1), (100, 3)):
        row(f"Bent or shifted by {fault}σ", n, 20_000, fault=fault)
    for noise in list(NOISES)[1:]:
        row(f"Good, noise {noise}", 100, 20_000, noise=noise)
    row("Good, noise proportional to x, `--weights 1/x^2`", 100, 200_000, noise="proportional to x")
