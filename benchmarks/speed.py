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
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PROGRAMS = {"peer": f"{sys.executable} {HERE}/peers.py", "R": f"Rscript {HERE}/peers.R"}
BUDGET_SECONDS = 4
PATIENCE_SECONDS = 60  # a peer that takes longer is stopped

SIZES, MILLION, LARGE = (100, 100_000, 1_000_000), (1_000_000,), (10_000_000,)
TRIALS = (1000, 10_000)
PLAIN, SELECT, PIPED = "aicfit select {curve}", "aicfit select {data}", "cat {data} | aicfit select"
TENFOLD = "(cat {data}" + "; tail -n +2 {data}" * 9 + ") | aicfit select"
GROUPED = "aicfit select {data} --by unit --format csv", "peer pandas_groupby {data}"
PLATES = "aicfit curves {data} --by unit --model 4pl --format csv", "peer curve_fit_loop {data}"
VARIABLES = "aicfit variables {data}"
PREDICT = "aicfit predict {model} {data} --format csv", "peer statsmodels_predict {training} {data}"
INVERT = "aicfit invert {model} {data} --format csv", "peer numpy_roots {training} {data}"
FORMS = ("decimal-commas", "missing", "timestamps", "us-times", "aligned", "quoted", "line-breaks", "ragged", "parquet")

# The job's name, its kind of data, their sizes, aicfit's command, and the peers'. {curve} is the clean file.
JOBS = [
    ("select", "curve", SIZES + LARGE, PLAIN, "peer pandas_loop {data}", "peer polars_qr {data}"),
    ("select, beside a bare read", "curve", LARGE, PLAIN, "peer polars_read {data}"),
    ("select, correlated", "series", SIZES[:2], SELECT, "R arima_loop {data}"),
    ("select --plot", "curve", SIZES, PLAIN + " --plot {data}.png", "peer pandas_matplotlib {data} {data}.png"),
    ("select --details", "curve", LARGE, PLAIN + " --details", PLAIN),
    ("select --residuals", "curve", LARGE, PLAIN + " --residuals {data}.out", PLAIN),
    ("select --by, 100 rows each", "groups", (10_000, *MILLION, *LARGE), *GROUPED),
    ("select --by, 3 groups", "3-groups", LARGE, *GROUPED),
    ("select --by, 100,000 uneven", "uneven-groups", LARGE, *GROUPED),
    ("curves", "curve", SIZES, "aicfit curves {data}", PLAIN),
    ("curves --by, 20 rows each", "plates", (2_000, 100_000), *PLATES),
    ("variables --average, 12", "12-predictors", (1000,), VARIABLES + " --average", "R lm_loop {data}"),
    ("variables, 20", "20-predictors", SIZES, VARIABLES, "R leaps {data}"),
    ("variables, 20 with 5 categories", "categories", MILLION, VARIABLES),
    ("variables, 40", "40-predictors", (1000,), VARIABLES, "R leaps {data}"),
    ("variables, 40 of noise", "40-noise", (1000,), VARIABLES, "R leaps {data}"),
    ("variables, 40 weak", "40-weak", (1000,), VARIABLES, "R leaps {data}"),
    ("variables, 200", "200-predictors", (1000,), VARIABLES, "R step {data}"),
    ("variables, nested", "20-predictors", SIZES, VARIABLES + " --search nested", "peer polars_nested_qr {data}"),
    ("check", "curve", SIZES, "aicfit check {data} --at-most 6 --tolerance 1e9", "peer statsmodels_f_tests {data}"),
    ("predict", "curve", SIZES, *PREDICT),
    ("invert", "unknowns", SIZES[:2], *INVERT),
    ("simulate degree", None, TRIALS, "aicfit simulate degree --trials {rows}", "peer numpy_degree_loop {rows}"),
    ("simulate risk", None, TRIALS, "aicfit simulate risk --trials {rows}", "peer numpy_risk_loop {rows}"),
    *((f"reading: {kind}", kind, MILLION, SELECT, PLAIN) for kind in FORMS),
    ("reading: --date-format", "packed-times", MILLION, SELECT + " --date-format %Y%m%d_%H%M%S", PLAIN),
    ("reading: JSON Lines", "json", MILLION, SELECT, "peer polars_json_qr {data}"),
    ("reading: 50 unused columns", "wide", MILLION, SELECT, PLAIN),
    ("reading: pipe", "curve", LARGE, PIPED, PLAIN),
    ("reading: pipe, the rows 10 times", "curve", LARGE, TENFOLD, PIPED),
    ("reading: 1,000 files", "1000-files", SIZES[1:], SELECT + "/*", PLAIN),
    ("reading: --weights", "weights", LARGE, SELECT + " --weights w", SELECT),
]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at the peak of the largest process


def run(command: str) -> Run:
    first, _, rest = command.partition(" ")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    line = f"{PROGRAMS.get(first, first)} {rest}"
    started = time.perf_counter()
    process = subprocess.Popen(line, shell=True, env=environment, process_group=0, **quiet)
    stopper = threading.Timer(PATIENCE_SECONDS, os.killpg, (process.pid, signal.SIGKILL))
    stopper.start()
    _, status, usage = os.wait4(process.pid, 0)
    stopper.cancel()
    seconds = time.perf_counter() - started
    is_failed_check = command.startswith("aicfit check") and os.waitstatus_to_exitcode(status) == 1
    if status and seconds < PATIENCE_SECONDS and not is_failed_check:
        sys.exit(f"failed: {command}")
    return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def timed(commands: list[str]) -> list[Run]:
    """The first round only warms the caches, unless every peer is slow."""
    first = list(map(run, commands))
    repeats = min(7, int(BUDGET_SECONDS / min(it.seconds for it in first[1:] or first)))
    rounds = [list(map(run, commands)) for _ in range(repeats)] or [first]
    by_command = zip(*rounds, strict=True)
    return [Run(statistics.median(it.seconds for it in runs), max(it.megabytes for it in runs)) for runs in by_command]


def label(peer: str) -> str:
    program, name, *_ = peer.split()
    words = name.replace("_", " ")
    return {"peer": words, "R": f"R {words}"}.get(program, "the plain run")


def print_rows(name: str, rows: int, peers: list[str], runs: list[Run]) -> None:
    own, *theirs = runs
    cells = f"| {name} | {rows:,} | {own.seconds:.2f} | {own.megabytes:.0f} |"
    for peer, (seconds, _) in zip(peers, theirs, strict=True):
        over = "over " if seconds >= PATIENCE_SECONDS else ""
        print(f"{cells} {label(peer)} | {over}{seconds:.2f} | {over}{seconds / own.seconds:.3g} |", flush=True)
    if not peers:
        print(f"{cells} | | |", flush=True)


def main(wanted: str, folder: Path) -> None:
    @cache
    def file(kind: str, rows: int) -> Path:
        path = folder / f"{kind}-{rows}.{'parquet' if kind == 'parquet' else 'csv'}"
        subprocess.run([sys.executable, HERE / "datasets.py", kind, str(rows), path], check=True)
        return path

    names = {"training": file("curve", 500), "model": folder / "model.json"}
    run("aicfit select {training} --degree 3 --save {model}".format(**names))
    print("| Job | Size | Seconds | MB | Beside | Its seconds | Times as fast |\n|---|--:|--:|--:|---|--:|--:|")
    for name, kind, sizes, ours, *peers in (job for job in JOBS if wanted in job[0]):
        peers = [peer for peer in peers if shutil.which("Rscript") or not peer.startswith("R ")]
        for rows in sizes:
            curve = "{curve}" in "".join([ours, *peers]) and file("curve", rows)
            fields = {"rows": rows, "data": kind and file(kind, rows), "curve": curve, **names}
            print_rows(name, rows, peers, timed([command.format(**fields) for command in (ours, *peers)]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(" ".join(sys.argv[1:]), Path(scratch))
