"""How often `check` fails good data, and how often it catches bad, by seeded simulation. Prints Markdown tables.

Usage: python benchmarks/false_alarms.py [WORDS], where only the cases that have these words are run.

The true curve is a line, and each trial's baseline is chosen by `select` with no options. Trials go through the library
as groups, a hundred at a time, with an alpha that leaves each of them the default.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import aicfit

ALPHA, TRIALS_AT_ONCE = 0.005, 100
DILUTIONS = np.array([1.0, 2, 5, 10, 20, 50, 100])

Fault = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]
"""From x and the good y to the bad y, where σ is 1."""


class Case(NamedTuple):
    name: str
    rows: int
    runs: int
    noise: str = "equal"
    groups: int = 1
    fault: Fault | None = None
    baseline_fault: Fault | None = None  # if it is another


def draw(case: Case, trials: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """x and y, with a row for each trial."""
    shape, (kind, _, rho) = (trials, case.rows), case.noise.partition(" ")
    x, noise = np.broadcast_to(np.linspace(1, 10, case.rows), shape), random.normal(size=shape)
    if kind == "rho":
        noise[:, 1:] *= np.sqrt(1 - float(rho) ** 2)
        noise = lfilter([1], [1, -float(rho)], noise)
    if kind == "skewed":
        x = random.lognormal(size=shape)
    if kind == "dilution":
        x = np.broadcast_to(np.resize(DILUTIONS, case.rows), shape)
    return x, 10 * x + (noise if kind in ("equal", "rho") else x * noise)


def failures(case: Case, seed: int) -> np.ndarray:
    """For `at_most` and for `baseline`, how many of a few runs fail."""
    random, runs = np.random.default_rng(seed), runs_at_once(case)
    keys = np.arange(runs * case.groups).repeat(case.rows)
    old_x, old_y = draw(case, runs * case.groups, random)
    baseline = aicfit.select(old_x.ravel(), old_y.ravel(), by=keys, keep_sample=False)
    x, y = draw(case, runs * case.groups, random)
    counts = []
    for test, fault in (({"at_most": 1}, case.fault), ({"baseline": baseline}, case.baseline_fault or case.fault)):
        bad = fault(x, y, random) if fault else y
        result = aicfit.check(x.ravel(), bad.ravel(), by=keys, alpha=ALPHA * runs, keep_sample=False, **test)
        counts.append(len({int(check.group) // case.groups for check in result.checks if not check.passed}))
    return np.array(counts)


def runs_at_once(case: Case) -> int:
    return max(TRIALS_AT_ONCE // case.groups, 1)


def bent(depth, x, y, random):
    return y + depth * ((x - 5.5) / 4.5) ** 2


def shifted(height, x, y, random):
    return y + height


def bent_about_zero(x, y, random):
    return bent(10, x, y, random) - 10 / 3


def with_wild_cell(size, x, y, random):
    return y + size * (np.arange(x.shape[1]) == random.integers(x.shape[1], size=(len(x), 1)))


def shifted_with_wild_cell(x, y, random):
    return with_wild_cell(-1e5, x, y + 20, random)


def noisier(x, y, random):
    return 10 * x + 20 * (y - 10 * x)


def stepped(x, y, random):
    return y + 20 * (x > random.uniform(2, 9, (len(x), 1)))


def stuck(x, y, random):
    """It keeps its last reading, from somewhere between three tenths and nine tenths of the way."""
    last = random.integers(3 * x.shape[1] // 10, 9 * x.shape[1] // 10, (len(x), 1))
    return np.take_along_axis(y, np.minimum(np.arange(x.shape[1]), last), 1)


def wavy(x, y, random):
    return y + 10 * np.sin(2 * x + random.uniform(0, 7, (len(x), 1)))


def without_top(x, y, random):
    return np.where(x == x.max(), 0, y)


def drifting_apart(seed: int) -> bool:
    """Whether two files that are 4σ high and 4σ low fail."""
    x, y = draw(Case("", 100, 1), 3, np.random.default_rng(seed))
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("up.csv", "down.csv")]
        for file, own in zip(files, (y[1] + 4, y[2] - 4), strict=True):
            pd.DataFrame({"x": x[0], "y": own}).to_csv(file, index=False)
        return not aicfit.check(files, baseline=aicfit.select(x[0], y[0]))


GROSS_FAULTS = {
    "a shift of 20σ with a wild cell": shifted_with_wild_cell,
    "a cell 20σ off": partial(with_wild_cell, 20),
    "20 times the noise": noisier,
    "a bend of 10σ that averages out": bent_about_zero,
    "a step of 20σ": stepped,
    "a stuck sensor": stuck,
    "a wave of 10σ": wavy,
}


def cases() -> Iterator[Case]:
    for rows in (4, 5, 6, 8, 12, 20, 100):
        yield Case("Equal noise", rows, 50_000)
    for rows in (4, 20):
        yield Case("Equal noise, 1,000 groups a run", rows, 4_000 // rows, groups=1_000)
    for rho, rows in product((0.5, 0.8, 0.95), (50, 100)):
        yield Case(f"Correlated, rho {rho}", rows, 5_000, f"rho {rho}")
    yield Case("Correlated, rho 0.8, 1,000 groups a run", 100, 50, "rho 0.8", groups=1_000)
    for (x, noise), rows in product({"even": "even", "lognormal": "skewed"}.items(), (20, 100)):
        yield Case(f"Proportional, {x} x", rows, 5_000, noise)
    for rows in (5, 7, 21):
        yield Case("Proportional, dilution series", rows, 5_000, "dilution")
    yield Case("Proportional, dilution series, 1,000 groups a run", 21, 50, "dilution", groups=1_000)
    for rows, size in product((20, 100), (1, 3)):
        faults = {"fault": partial(bent, size), "baseline_fault": partial(shifted, size)}
        yield Case(f"Bad: bent or shifted by {size}σ", rows, 5_000, **faults)
    for (name, fault), rows in product(GROSS_FAULTS.items(), (20, 100)):
        yield Case(f"Bad: {name}", rows, 1_000, fault=fault)
    for rows in (7, 21):
        yield Case("Bad: the top of a dilution series reads 0", rows, 1_000, "dilution", fault=without_top)


def main(words: str = "") -> None:
    print("| Data | Rows | Runs | `--at-most 1` fails | `--baseline` fails |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor() as pool:
        for case in (case for case in cases() if words in case.name):
            seeds = range(case.runs // runs_at_once(case))
            at_most, baseline = sum(pool.map(partial(failures, case), seeds)) / case.runs
            print(f"| {case.name} | {case.rows} | {case.runs:,} | {at_most:.2%} | {baseline:.2%} |", flush=True)
        if words in (name := "Bad: two files that drift apart"):
            print(f"| {name} | 100 | 200 | | {np.mean([*pool.map(drifting_apart, range(200))]):.2%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
