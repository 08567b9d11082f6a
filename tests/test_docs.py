"""The manual's examples are run, so that they stay true."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from reference import ROOT, SAMPLES

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])


@pytest.fixture
def shell(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return lambda command: subprocess.run(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_commands_print_what_the_page_shows(shell, page):
    if "| jq" in PAGES[page] and not shutil.which("jq"):
        pytest.skip("needs jq")
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console"))):
        assert shell(command).stdout == shown, command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_python_gives_what_the_page_shows(shell, page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page, page, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_recipes_pass(shell, monkeypatch):
    Path("Makefile").write_text(*blocks("check.md", "make"))
    assert "Passed: 4 checks" in shell("make check-data").stdout
    exec(blocks("check.md", "python")[0] + "test_sensors_are_at_most_quadratic()", {})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    assert shell(blocks("check.md", "yaml")[0].partition("run: ")[2]).returncode == 0
    assert "**Passed:**" in Path("summary.md").read_text()


@pytest.mark.parametrize(
    "command",
    [
        "select",
        "curves",
        "variables",
        "check",
        "predict",
        "invert",
        "export",
        "simulate data",
        "simulate degree",
        "simulate risk",
    ],
)
def test_the_help_has_an_example_and_the_manual_has_every_option(cli, command):
    text = re.sub(r"\x1b\[[\d;]*m", "", cli(*command.split(), "--help").out)
    assert re.search(rf"Examples?:\s+aicfit {command}", text)
    assert set(re.findall(r"--[a-z][-\w]+", text)) - {"--help"} <= set(
        re.findall(r"--[a-z][-\w]+", "".join(PAGES.values()))
    )


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            path = (ROOT if page == "README.md" else ROOT / "docs") / (target or page)
            assert path.exists(), (page, target)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower(), (page, anchor)


def test_the_samples_are_what_their_script_makes():
    for name, frame in runpy.run_path(str(SAMPLES / "generate.py"))["samples"]().items():
        pd.testing.assert_frame_equal(pd.read_csv(SAMPLES / name), frame)
