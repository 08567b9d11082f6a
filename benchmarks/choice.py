"""How often the default choice is right, beside the textbook's, by seeded simulation. Prints Markdown tables."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

import aicfit

TRIALS = 4_000
RANDOM = np.random.default_rng(1)
DILUTION = np.repeat([1.0, 2, 5, 10, 20, 50, 100], 3)


class Case(NamedTuple):
    name: str
    x: np.ndarray  # one row, or one for each trial
    curve: Callable[[np.ndarray], np.ndarray]
    degree: int | None
    sd: Callable[[np.ndarray], np.ndarray | float] = lambda x: 1.0
    rho: float = 0

    def fit(self, **options: object) -> aicfit.GroupSelections:
        x = np.broadcast_to(self.x, (TRIALS, self.x.shape[-1]))
        shocks = RANDOM.normal(size=x.shape)
        shocks[:, 1:] *= np.sqrt(1 - self.rho**2)
        y = self.curve(x) + self.sd(x) * lfilter([1], [1, -self.rho], shocks)
        return aicfit.select(
            x.ravel(), y.ravel(), by=np.arange(TRIALS).repeat(x.shape[1]), keep_sample=False, **options
        )


def line(x: np.ndarray) -> np.ndarray:
    return x


def series(n: int, rho: float) -> Case:
    return Case(f"Line, {n} rows, rho {rho}", np.linspace(0, 5, n), line, 1, rho=rho)


EVEN = np.linspace(0, 10, 100)
LONG = np.linspace(0, 10, 200)
DILUTIONS = [
    Case("Dilution series, 21 rows, σ = 4%", DILUTION, line, 1, lambda x: 0.04 * x),
    Case(
        "The same, with 3 blanks and a floor", np.append(DILUTION, [0] * 3), line, 1, lambda x: np.hypot(0.05, 0.04 * x)
    ),
]
CASES = [
    *(Case(f"Line, {n} rows", np.arange(n), line, 1, lambda x: 0.1) for n in (4, 5, 6, 7, 8, 20, 100)),
    Case("Parabola, 7 rows", np.arange(-3, 4), lambda x: 10 * x + x**2, 2, lambda x: 0.9),
    Case("Cubic, 100 rows", EVEN, lambda x: 4 - 5 * x - 10 * x**2 + x**3, 3, lambda x: 10),
    Case("Narrow peak, 200 rows", LONG, lambda x: np.exp(-2 * (x - 4) ** 2), None, lambda x: 0.02),
    Case("Three waves, 200 rows", LONG, lambda x: np.sin(2 * x), None, lambda x: 0.05),
    series(100, 0.5),
    series(100, 0.8),
    series(300, 0.95),
    Case("Line, 200 lognormal x, σ = 10%", RANDOM.lognormal(size=(TRIALS, 200)), line, 1, lambda x: x / 10),
    *DILUTIONS,
]


def print_choices() -> None:
    print("| Data | True degree: default | Textbook | Noise left equal | Outlier named |\n|---|--:|--:|--:|--:|")
    for case in CASES:
        default, textbook = case.fit().to_frame(), case.fit(textbook=True).to_frame()
        found = [
            "-" if case.degree is None else f"{(it.degree == case.degree).mean():.0%}" for it in (default, textbook)
        ]
        shares = f"{(default.noise == 'equal').mean():.1%} | {(default.outliers > 0).mean():.1%}"
        print(f"| {case.name} | {' | '.join(found)} | {shares} |", flush=True)


def print_coverage() -> None:
    print("\n| Data | Interval | At x | Default covers | Textbook |\n|---|---|---|--:|--:|")
    asked = [*((case, "pred", [1, 10, 100]) for case in DILUTIONS), (series(100, 0.8), "conf", [0, 2.5, 5])]
    for case, interval, at in asked:
        shares = []
        for models in (case.fit(), case.fit(textbook=True)):
            found = models.predict(at)
            truth = found.x + (case.sd(found.x) * RANDOM.normal(size=len(found)) if interval == "pred" else 0)
            covered = truth.between(found[f"{interval}_low"], found[f"{interval}_high"]).groupby(found.x).mean()
            shares.append(", ".join(f"{share:.0%}" for share in covered))
        subject = "A new reading" if interval == "pred" else "The curve"
        print(f"| {case.name} | {subject} | {', '.join(map(str, at))} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    print_choices()
    print_coverage()
