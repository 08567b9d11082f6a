import io
import json
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from aicfit.cli.app import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process."""

    def invoke(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Outcome(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return invoke


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a mapping of columns to a file, and returns its path."""

    def write_file(content, name="data.csv"):
        if isinstance(content, dict | pd.DataFrame):
            content = pd.DataFrame(content).to_csv(index=False)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def curve():
    """A noisy parabola, with a column of weights."""
    random = np.random.default_rng(2)  # a draw on which AIC finds degree 2
    x = random.uniform(1, 10, 60)
    return pd.DataFrame({"x": x, "y": 2 + x - 0.3 * x**2 + random.normal(size=60), "w": random.uniform(0.5, 3, 60)})
