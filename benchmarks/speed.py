"""`speed.py [TEXT]`: times each command beside a peer, as whole processes in turn, and prints a Markdown table.

With TEXT, only the jobs whose name contains it. Each figure is the median of up to seven runs after a first one.
"""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZES = (100, 100_000, 1_000_000)
LARGE = (10_000_000,)
BUDGET_SECONDS = 4
PATIENCE_SECONDS = 45  # leaps can take far longer, and is stopped
PLAIN, PIPED = "aicfit select {curve}", "cat {data} | aicfit select"
TENFOLD = "(cat {data}" + "; tail -n +2 {data}" * 9 + ") | aicfit select"
GROUPED = "aicfit select {data} --by unit --format csv", "peer pandas_groupby {data}"
SEARCH = "aicfit variables {data} --search all", "leaps {data}"
PREDICT = "aicfit predict {model} {data} --format csv", "peer statsmodels_predict {training} {data}"
INVERT = "aicfit invert {model} {data} --format csv", "peer numpy_roots {training} {data}"
FORMS = ("decimal-commas", "missing", "timestamps", "aligned", "quoted", "parquet")
TRIALS = (1000, 10_000)

# The job's name, its kind of data, their sizes, aicfit's command, and the peers'. {curve} is the clean file.
JOBS = [
    ("select", "curve", SIZES + LARGE, PLAIN, "peer pandas_loop {data}", "peer polars_qr {data}"),
    ("select --plot", "curve", SIZES, PLAIN + " --plot {data}.png", "peer pandas_matplotlib {data} {data}.png"),
    ("select --by, 100 rows each", "groups", (10_000, 1_000_000, *LARGE), *GROUPED),
    ("select --by, 3 groups", "3-groups", LARGE, *GROUPED),
    ("select --by, 100,000 uneven", "uneven-groups", LARGE, *GROUPED),
    ("variables, 20", "20-predictors", SIZES, "aicfit variables {data}", "peer polars_nested_qr {data}"),
    ("variables --search all, 20", "20-predictors", SIZES, *SEARCH),
    ("variables --search all, 40", "40-predictors", (1000,), *SEARCH),
    ("variables --search all, 40 of noise", "40-noise", (1000,), *SEARCH),
    ("variables --search all, 40 weak", "40-weak", (1000,), *SEARCH),
    ("check", "curve", SIZES, "aicfit check {data} --at-most 1 --tolerance 1e9", "peer statsmodels_f_tests {data}"),
    ("predict", "curve", SIZES, *PREDICT),
    ("invert", "unknowns", SIZES[:2], *INVERT),
    ("simulate degree", None, TRIALS, "aicfit simulate degree --trials {rows}", "peer numpy_degree_loop {rows}"),
    ("simulate risk", None, TRIALS, "aicfit simulate risk --trials {rows}", "peer numpy_risk_loop {rows}"),
    *((f"reading: {kind}", kind, LARGE, "aicfit select {data}", PLAIN) for kind in FORMS),
    ("reading: 50 unused columns", "wide", SIZES[2:], "aicfit select {data}", PLAIN),
    ("reading: pipe", "curve", LARGE, PIPED, PLAIN),
    ("reading: pipe, the rows 10 times", "curve", LARGE, TENFOLD, PIPED),
    ("reading: 1,000 files", "1000-files", SIZES[1:], "aicfit select {data}/*", PLAIN),
    ("reading: --weights", "weights", LARGE, "aicfit select {data} --weights w", "aicfit select {data}"),
]


def run(command: str) -> tuple[float, float]:
    """Seconds, and the peak MB of the largest process."""
    programs = {"peer": f"{sys.executable} {HERE}/peers.py", "leaps": f"Rscript {HERE}/leaps.R"}
    first, _, rest = command.partition(" ")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    line = f"{programs.get(first, first)} {rest}"
    process = subprocess.Popen(line, shell=True, env=environment, process_group=0, **quiet)
    (stopper := threading.Timer(PATIENCE_SECONDS, os.killpg, (process.pid, signal.SIGKILL))).start()
    _, status, usage = os.wait4(process.pid, 0)
    stopper.cancel()
    if status and time.perf_counter() - started < PATIENCE_SECONDS:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(wanted: str, folder: Path) -> None:
    @cache
    def file(kind: str, rows: int) -> Path:
        path = folder / f"{kind}-{rows}.{'parquet' if kind == 'parquet' else 'csv'}"
        subprocess.run([sys.executable, HERE / "datasets.py", kind, str(rows), path], check=True)
        return path

    names = {"training": file("curve", 500), "model": folder / "model.json"}
    run("aicfit select {training} --min-degree 3 -k 3 --save {model}".format(**names))
    print("| Job | Size | Seconds | MB | Beside | Its seconds | Times as fast |\n|---|--:|--:|--:|---|--:|--:|")
    for name, kind, sizes, ours, *peers in (job for job in JOBS if wanted in job[0]):
        peers = [peer for peer in peers if shutil.which("Rscript") or not peer.startswith("leaps")]
        for rows in sizes:
            files = {
                "data": kind and file(kind, rows),
                "curve": "{curve}" in "".join([ours, *peers]) and file("curve", rows),
            }
            commands = [command.format(rows=rows, **names, **files) for command in (ours, *peers)]
            first = [run(command) for command in commands]
            repeats = min(7, int(BUDGET_SECONDS / min(seconds for seconds, _ in first[1:] or first)))
            rounds = [[run(command) for command in commands] for _ in range(repeats)] or [first]
            own, *theirs = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True))
            cells = f"| {name} | {rows:,} | {own:.2f} | {max(each[0][1] for each in rounds):.0f} |"
            for peer, seconds in zip(peers, theirs, strict=True):
                label = (
                    peer.split()[1].replace("_", " ")
                    if peer.startswith("peer")
                    else "R leaps"
                    if "leaps" in peer
                    else "the plain run"
                )
                over = "over " * (seconds >= PATIENCE_SECONDS)
                print(f"{cells} {label} | {over}{seconds:.2f} | {over}{seconds / own:.3g} |", flush=True)
            if not peers:
                print(f"{cells} (R is not installed) | | |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(" ".join(sys.argv[1:]), Path(scratch))
