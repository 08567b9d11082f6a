"""What only a real process shows: imports, pipes, signals and terminals."""

import os
import signal
import subprocess
import sys

import pytest
from reference import SAMPLES

COMMAND = [sys.executable, "-m", "aicfit"]
CUBIC = str(SAMPLES / "cubic.csv")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["select", CUBIC], {"pandas", "scipy", "matplotlib", "pyarrow.compute", "chardet", "pydantic"}),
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
