"""What only a real process shows: imports, pipes, signals and terminals."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from distributed import LocalCluster
from reference import SAMPLES

COMMAND = [sys.executable, "-m", "aicfit"]
CUBIC = str(SAMPLES / "cubic.csv")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["select", CUBIC], {"pandas", "scipy", "matplotlib", "pyarrow.compute", "rich.console", "pydantic"}),
        (["select", str(SAMPLES / "sensors.csv"), "--by", "sensor", "--format", "csv"], {"pandas", "rich.console"}),
        (["--version"], {"numpy"}),
        (["select", "--help"], {"numpy"}),
    ],
)
def test_only_what_is_needed_is_imported(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "simulate", "data", "-n", "1000000"], **pipes) as process:
        assert process.stdout.readline() == b"x,y\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_quietly():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*COMMAND, "select"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        process.stdin.write(b"1,2\n" * 100_000)  # more than a pipe holds, so the command is reading by now
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(), process.returncode) == (b"", b"", 130)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_needs_a_terminal_and_consent(no_color, coloured):
    ours, theirs = os.openpty()
    subprocess.run([*COMMAND, "select", CUBIC], stdout=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"\x1b[" in os.read(ours, 9999)) == coloured


def test_a_terminal_is_not_waited_on_for_input():
    done = subprocess.run([*COMMAND, "select"], stdin=os.openpty()[1], capture_output=True, timeout=60)
    assert (done.returncode, b"Name a FILE" in done.stderr) == (2, True)


def test_a_local_cluster_starts_and_stops_quietly():
    done = subprocess.run([*COMMAND, "select", CUBIC, "-q", "--scheduler", "local"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"3\n", b"")


@pytest.mark.parametrize(
    ("redirection", "quiet", "code"), [(">&-", "-q", 0), ("2>&-", "-q", 0), ("2>/dev/full", "-q", 0), (">&-", "", 2)]
)
def test_exit_1_is_never_the_fault_of_a_stream(redirection, quiet, code):
    command = " ".join([*COMMAND, "check", CUBIC, "--min-rows 1 --x-range 0 5", quiet, redirection])
    assert subprocess.run(command, shell=True, capture_output=True).returncode == code


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_off_is_an_error(tmp_path, unbuffered):
    with open(tmp_path / "out.csv", "wb") as out:
        done = subprocess.run(
            [*COMMAND, "simulate", "data", "-n", "5000"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (32_768, 32_768)),
        )
    assert (done.returncode, done.stderr) == (2, b"error: File too large.\n")


def test_a_notebooks_backend_does_not_stop_a_plot(tmp_path):
    environment = os.environ | {"MPLBACKEND": "not installed"}
    done = subprocess.run([*COMMAND, "select", CUBIC, "-q", "--plot", tmp_path / "a.png"], env=environment)
    assert done.returncode == 0


def test_a_script_without_a_main_guard_can_use_a_local_cluster(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import aicfit\nprint(aicfit.select({CUBIC!r}, scheduler='local').chosen.degree)")
    done = subprocess.run([sys.executable, script], capture_output=True)
    assert (done.stdout, done.stderr) == (b"3\n", b"")


def test_a_lost_scheduler_is_one_message():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, **options) as cluster:
        command = [*COMMAND, "select", CUBIC, "--scheduler", cluster.scheduler_address]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while not cluster.scheduler.tasks and process.poll() is None:
            time.sleep(0.05)
    message = process.communicate(timeout=100)[1]
    assert (process.returncode, message.count("\n")) == (2, 2), message
