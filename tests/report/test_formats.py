import csv
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

import aicfit

NAMES = ["[bold]a[/bold]", "[/m]", "$\\cost$", "<b>&amp;</b>", "a|b *c* _d_ `e`", ":smile:", "温度", "100%s"]


def listing(format, *blocks):
    out = io.StringIO(newline="")
    aicfit.Listing("rows", "Rows", map(dict, blocks), []).write(out, format)
    return out.getvalue()


@given(st.lists(st.tuples(st.text(), st.floats()), max_size=5), st.text())
def test_json_rows_read_back_exactly(rows, name):
    block = [(name + "!", [text for text, _ in rows]), ("v", np.array([value for _, value in rows], float))]
    expected = [{name + "!": text, "v": value if np.isfinite(value) else None} for text, value in rows]
    assert json.loads(listing("json", block, block))["rows"] == expected * 2


@given(st.lists(st.tuples(st.text(',"\n\r|=+-@ a1.'), st.floats(allow_nan=False, allow_infinity=False)), max_size=5))
def test_csv_rows_read_back_and_hold_no_formula(rows):
    block = [("t", [text for text, _ in rows]), ("v", np.array([value for _, value in rows], float))]
    _, *found = csv.reader(io.StringIO(listing("csv", block), newline=""))
    assert [(text.removeprefix("'"), float(value)) for text, value in found] == rows
    assert not any(re.match(r"\s*([=@]|[-+].*[a=@|+-])", text, re.DOTALL) for text, _ in found)


@pytest.mark.parametrize("neighbour", ["a", "a,b", "1"])
@pytest.mark.parametrize("formula", ["-1|a+b", "+1|", " =a", "\t@a", "-1\n+a"])
def test_a_formula_is_disarmed_whatever_its_neighbours(neighbour, formula):
    text = listing("csv", [("t", [neighbour, formula, "-1.5e3"])])
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["t"], [neighbour], [f"'{formula}"], ["-1.5e3"]]


def test_a_terminal_that_has_no_size_gets_80_columns(curve):
    """As NUL on Windows."""

    class Null(io.StringIO):
        def isatty(self):
            return True

    aicfit.select(curve).write(out := Null())
    assert "best by AIC" in out.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text(tmp_path, curve, name):
    result = aicfit.select(curve.assign(g=name).rename(columns={"y": name}), y=name, by="g")
    assert result.to_text().count(name) == 2
    tokens = [
        it for block in MarkdownIt().enable("table").parse(result.to_text("markdown")) for it in block.children or []
    ]
    assert name in [token.content for token in tokens if token.type == "text"]
    aicfit.check(curve.assign(g=name), by="g", min_rows=99).save_junit(path := tmp_path / "out.xml")
    assert ElementTree.parse(path).find(".//testcase").get("name") == f"min-rows ({name})"


@pytest.mark.parametrize(
    "options", [[], ["-q"], ["--plot", "-"], *(["--format", it] for it in ("csv", "json", "markdown"))]
)
def test_escapes_never_reach_a_terminal(cli, write, curve, options):
    name = "a\x1b[2J\x9bb"
    path = write(curve.assign(g=name).rename(columns={"y": name}))
    outcome = cli("select", path, "-y", name, "--by", "g", *options)
    assert outcome.code == 0
    assert not re.search("[\x1b\x9b]", outcome.out + outcome.err + cli("select", path, "-x", "absent").err)


def test_tables_fit_80_columns_with_whole_numbers(random):
    x = random.uniform(0, 1, 300_000)
    wide = {f"a long predictor name {at}": random.normal(size=50) for at in range(8)}
    for result in (
        aicfit.select(x, 1e9 * (x**3 + random.normal(size=len(x)))),
        aicfit.select(x[:50], 1e6 * x[:50] ** 3, sigma=1e-3),
        aicfit.variables(wide, sum(wide.values()) + random.normal(size=50), search="all"),
    ):
        text = result.to_text()
        assert max(map(cell_len, text.splitlines())) <= 80
        shown = [float(number) for number in re.findall(r"-?\d+\.\d+(?:e[-+]\d+)?", text)]
        assert all(pytest.approx(it.aic, abs=0.06, rel=1e-6) in shown for it in result.candidates)


def test_long_tables_stay_aligned(random):
    keys = np.repeat([f"温{at}" for at in range(300)], 5)
    rows = aicfit.select(np.arange(1500), random.normal(size=1500), by=keys).to_text().split("\n\n")[1].splitlines()
    assert (len(rows), len(set(map(cell_len, rows)))) == (302, 1)


def test_the_chosen_row_is_marked_in_every_format(curve):
    result = aicfit.select(curve)
    assert re.findall(r"(?m)^\* +(\d+)", result.to_text()) == ["2"]
    assert re.findall(r"(?m)^\| \*\*(\d+)", result.to_text("markdown")) == ["2"]
    assert [it["degree"] for it in csv.DictReader(result.to_text("csv").splitlines()) if it["chosen"] == "true"] == [
        "2"
    ]


def test_html_stands_alone_and_keeps_text_as_text(curve):
    result = aicfit.select(curve.rename(columns={"x": "<script>$x$"}), "y", x="<script>$x$")
    page = result.to_text("html", details=True)
    assert "<script" not in page and "data:image/png" in page and not re.search("https?:", page)
    assert result._repr_html_().startswith('<div class="aicfit">')


def test_tables_have_the_users_names_and_justified_digits(cli, write, tmp_path, curve):
    file = write(curve.rename(columns={"x": "dose", "y": "effect"}).assign(dose=curve.x * 1e5)[["dose", "effect"]])
    assert re.search(r"\neffect = .*\*dose\*\*2", cli("select", file, "--save", tmp_path / "m.json").out)
    head, _, row = cli("invert", tmp_path / "m.json", write("effect\n-9\n", "new.csv")).out.splitlines()[2:5]
    assert head.split() == ["effect", "dose", "low", "high", "extrapolated", "ambiguous"]
    assert re.fullmatch(r"-9 +(\d{4}00 *){3}", row)
