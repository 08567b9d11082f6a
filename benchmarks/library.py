"""`library.py [TEXT]`: times the library beside a peer in one process, and prints a Markdown table."""

import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import peers
from datasets import frame_of

import aicfit

Timed = Callable[[], object]


def jobs(rows: int, path: str) -> Iterator[tuple[str, Timed, str, Timed]]:
    frame, groups, wide = (frame_of(kind, rows).to_pandas() for kind in ("curve", "groups", "20-predictors"))
    x, y, training = frame.x.to_numpy(), frame.y.to_numpy(), frame_of("curve", 500).to_pandas()
    model, fit = aicfit.select(training, min_degree=3, max_degree=3), peers.ols(training, 3)
    frame.to_csv(path, index=False, float_format="%.6f")

    def from_file() -> int:
        return peers.one_qr(*pd.read_csv(path).to_numpy().T)

    def nested() -> int:
        return peers.nested_qr(np.column_stack([np.ones(rows), wide.iloc[:, :-1]]), wide.y)

    yield "select(x, y)", lambda: aicfit.select(x, y), "Polynomial.fit loop", lambda: peers.fit_loop(x, y)
    yield "select(x, y)", lambda: aicfit.select(x, y), "one QR", lambda: peers.one_qr(x, y)
    yield "select(frame)", lambda: aicfit.select(frame), "Polynomial.fit loop", lambda: peers.fit_loop(frame.x, frame.y)
    yield "select(path)", lambda: aicfit.select(path), "pandas, one QR", from_file
    yield (
        "select(frame, by)",
        lambda: aicfit.select(groups, by="unit"),
        "groupby, one QR each",
        lambda: peers.by_group(groups),
    )
    yield "variables(frame, nested)", lambda: aicfit.variables(wide, search="nested"), "one QR", nested
    yield "check(frame)", lambda: aicfit.check(frame, at_most=1), "statsmodels F tests", lambda: peers.f_tests(frame)
    yield "predict(x)", lambda: model.predict(x), "statsmodels", lambda: peers.intervals(fit, x)


def milliseconds(function: Timed) -> float:
    function()
    number = max(1, int(0.05 / (once := timeit.timeit(function, number=1))))
    return 1e3 * min(timeit.repeat(function, number=number, repeat=1 if once > 1 else 7)) / number


if __name__ == "__main__":
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100, 100_000, 1_000_000):
            for order, (name, ours, peer, theirs) in enumerate(jobs(rows, f"{folder}/data.csv")):
                if " ".join(sys.argv[1:]) in name:
                    own, other = milliseconds(ours), milliseconds(theirs)
                    lines.append(
                        (order, rows, f"| `{name}` | {rows:,} | {own:.2f} | {peer} | {other:.2f} | {other / own:.3g} |")
                    )
    print("| Call | Rows | ms | Beside | Its ms | Times as fast |\n|---|--:|--:|---|--:|--:|")
    print("\n".join(line for *_, line in sorted(lines)))
