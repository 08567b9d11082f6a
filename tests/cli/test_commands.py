from xml.etree import ElementTree

import pytest
from reference import SAMPLES

import aicfit

CUBIC, SENSORS = SAMPLES / "cubic.csv", SAMPLES / "sensors.csv"


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        ("-x 2 -y X -k 4 --min-degree 0", {"x": "y", "y": "x", "max_degree": 4, "min_degree": 0}),
        ("--no-intercept --no-count-variance", {"intercept": False, "count_variance": False}),
        ("--x-range -1 5 --sigma 10 --criterion bic", {"x_range": (-1, 5), "sigma": 10, "criterion": "bic"}),
    ],
)
def test_options_reach_the_library(cli, options, arguments):
    piped = cli("select", *options.split(), "--format", "json", stdin=CUBIC.read_text())
    assert piped.json | {"notices": 0} == aicfit.select(CUBIC, **arguments).to_dict() | {"notices": 0}


def test_notices_stay_off_stdout(cli):
    outcome = cli("select", CUBIC, "-k", 2, "-q")
    assert outcome.out == "2\n"
    assert outcome.err.startswith("note: The highest degree tried, 2, won.")


def test_a_group_that_cannot_be_fitted_does_not_stop_the_rest(cli):
    data = "g,x,y\na,1,1\nlone,1,1\na,2,2\na,3,3\n,4,4\n"
    assert cli("select", "--by", "g", "-q", stdin=data)[:2] == (1, "a\t1\nlone\t\n")
    groups = cli("select", "--by", "g", "--details", "--format", "json", stdin=data).json["groups"]
    assert (groups[0]["details"]["level"], list(groups[1])) == (0.95, ["group", "error"])


@pytest.mark.parametrize(("options", "code"), [("--at-most 2", 0), ("--at-most 1", 1), ("", 2), ("--at-most one", 2)])
def test_exit_codes_of_check(cli, options, code):
    assert cli("check", SENSORS, "--by", "sensor", *options.split()).code == code


def test_check_reports_in_json_and_junit(cli, tmp_path):
    path = tmp_path / "out.xml"
    found = cli("check", SENSORS, "--by", "sensor", "--at-most", 1, "--junit", path, "--format", "json").json
    assert (found["passed"], [it["group"] for it in found["checks"] if not it["passed"]]) == (False, ["south"])
    (failure,) = ElementTree.parse(path).findall(".//failure")
    assert "give --tolerance" in failure.get("message")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["select", "absent.csv"], "absent.csv"),
        (["select", CUBIC, "-x", "z"], "1 'x' and 2 'y'"),
        (["select", CUBIC, "--plot", "a.gif"], ".png"),
        (["select", CUBIC, "--level", 95], "0.95"),
        (["select", CUBIC, "--encoding", "martian"], "utf-8"),
        (["select", CUBIC, "--maxdegree", 3], "--max-degree"),
        (["select", CUBIC, "-k", 3, "--max-degree", 4], "--max-degree takes one value"),
        (["predict", CUBIC, "--at", 1], "--save"),
        (["simulate", "data", "--coefficients", "1;2"], "4,-5"),
        (["simulate", "risk", "-n", 20], "-n 23"),
    ],
)
def test_bad_usage_gets_one_message_with_the_fix(cli, arguments, named):
    code, out, err = cli(*arguments)
    assert (code, out, err.count("error:")) == (2, "", 1)
    assert named in err


def test_spellings_of_one_key_are_one_group(cli):
    data = "g,x,y\n\u00e9,1,1\ne\u0301,2,2\n \u00e9 ,3,3\n"
    assert cli("select", "--by", "g", "-q", stdin=data)[:2] == (0, "\u00e9\t1\n")


def test_a_crash_is_not_a_failed_check(cli, monkeypatch):
    monkeypatch.setattr("aicfit.api.check.verdicts_on", lambda *_: 1 / 0)
    code, out, err = cli("check", CUBIC, "--at-most", 3)
    assert (code, out) == (2, "")
    assert "ZeroDivisionError" in err
