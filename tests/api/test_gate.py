"""`check` passes good data whatever their noise, and fails gross faults whatever noise they resemble."""

import json

import false_alarms
import numpy as np
import pandas as pd
import pytest
from false_alarms import GROSS_FAULTS, Case
from reference import wls
from scipy import stats

import aicfit
from aicfit.fold import first_pass
from aicfit.models.gate.restating import restated
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.unequal import Unequal
from aicfit.numerics.polynomial import summarise
from aicfit.numerics.whitening import UNWEIGHTED

X = np.linspace(1, 10, 100)


@pytest.fixture
def line(random):
    return lambda add=0: {"x": X, "y": 2 * X + add + random.normal(size=100)}


def failed(result):
    return [check.name for check in result.checks if not check.passed]


@pytest.mark.parametrize(("noise", "rows"), [("rho 0.5", 100), ("rho 0.8", 100), ("skewed", 20), ("dilution", 21)])
def test_good_data_pass(noise, rows):
    alarms = sum(false_alarms.failures(Case("", rows, 100, noise), seed) for seed in range(3))
    assert alarms.max() <= 8


@pytest.mark.parametrize("fault", GROSS_FAULTS)
def test_gross_faults_fail(fault):
    at_most, baseline = false_alarms.failures(Case("", 100, 100, fault=GROSS_FAULTS[fault]), seed=0)
    assert (at_most >= 99, baseline >= 99) == (fault != "20 times the noise", True)


def test_a_wild_row_is_named_and_hides_no_shift(line):
    baseline, data = aicfit.select(line()), line(add=20)
    data["y"][30] = -8765
    result = aicfit.check(data, baseline=baseline)
    assert failed(result) == ["baseline", "wild-rows"]
    assert result.checks[0].gap == pytest.approx(20, abs=2)
    assert "row 31" in result.checks[-1].message


def test_robust_noise_sets_wild_rows_aside(line):
    old, new = line(), line()
    old["y"][5], new["y"][50] = 500, -500
    assert aicfit.check(new, at_most=1, noise="robust")
    baseline = aicfit.select(old, noise="robust")
    assert aicfit.check(new, baseline=baseline)
    assert not aicfit.check(line(add=2), baseline=baseline)


def test_a_step_is_located_and_measured(line):
    data = line(add=9 * (X > 5))
    design = np.column_stack([np.ones(100), X, X > 5])
    coefficients, rss, *_ = np.linalg.lstsq(design, data["y"])
    step = aicfit.check(data, at_most=1).checks[-1]
    assert (step.name, step.value) == ("step", pytest.approx(coefficients[2] / np.sqrt(rss[0] / 97)))
    assert f"row {(X > 5).argmax() + 1} " in step.message
    assert aicfit.check(data, baseline=aicfit.select(data))


def test_the_noise_fails_only_beyond_a_factor_of_two(random):
    x = random.uniform(size=5_000)
    old, noise = x + random.normal(size=5_000), random.normal(size=5_000)
    baseline = aicfit.select(x, old, max_degree=1)
    results = [aicfit.check(x, x + size * noise, baseline=baseline, tolerance=9) for size in (0.4, 0.55, 1.8, 2.4)]
    assert [result.passed for result in results] == [False, True, True, False]
    assert results[-1].checks[1].value == pytest.approx(2.4 * np.sqrt(wls(x, noise, 1).scale / wls(x, old, 1).scale))


@pytest.mark.parametrize("textbook", [False, True])
def test_a_bend_that_the_saved_degree_lacks_fails_unless_the_baseline_had_it(line, textbook):
    bend = (X - 5.5) ** 2 / 2
    bend -= bend.mean()
    straight, bent = (aicfit.select(line(add), max_degree=1, textbook=textbook) for add in (0, bend))
    assert "baseline" in failed(aicfit.check(line(bend), baseline=straight))
    assert aicfit.check(line(bend), baseline=bent)


def test_the_detectable_bend_is_found_nine_times_in_ten(line):
    data = line()
    check = aicfit.check(data, at_most=1, max_degree=2).checks[0]
    term = wls(X, X**2, 1).resid
    gain = (check.detectable / abs(term).max()) ** 2 * (term @ term) / wls(X, data["y"], 1).scale
    assert stats.ncf.sf(stats.f.isf(check.limit, 1, 97), 1, 97, gain) == pytest.approx(0.9, abs=0.02)


def test_the_detectable_shift_is_found_nine_times_in_ten(random, line):
    shift = aicfit.check(line(), baseline=aicfit.select(line(), max_degree=1)).checks[0].detectable
    x, keys = np.tile(X, 100), np.arange(100).repeat(100)
    baseline = aicfit.select(x, random.normal(size=len(x)), by=keys, max_degree=1)
    result = aicfit.check(x, shift + random.normal(size=len(x)), by=keys, baseline=baseline, alpha=0.5)
    assert 75 <= failed(result).count("baseline") <= 98


def test_a_summary_of_replicates_is_restated_exactly(random):
    x, y = np.repeat([1.0, 2, 5, 10, 20], 3), random.normal(size=15)
    proportional = Unequal(np.array([[0, 1, 1, 1, 20, 0, 0, 0.0]]))
    summary = restated(summarise(x[None], y[None], UNWEIGHTED, 6), Equal(), proportional)
    expected = [wls(x, y, degree, x**-2).ssr for degree in range(5)]
    assert np.diff(summary.rss[0, :5]) == pytest.approx(np.diff(expected))


@pytest.mark.parametrize("held_rows", [1_000_000, 50])
def test_files_that_drift_apart_are_named(write, line, monkeypatch, held_rows):
    monkeypatch.setattr(first_pass, "HELD_ROWS", held_rows)
    monkeypatch.setattr(first_pass, "FEWEST_ROWS", held_rows)
    files = [write(line(add), name) for name, add in (("up.csv", 1.5), ("same.csv", 0), ("down.csv", -1.5))]
    result = aicfit.check(files, baseline=aicfit.select(line(), max_degree=1))
    assert [check.file for check in result.checks if not check.passed] == [str(files[0]), str(files[2])]


def test_correlated_runs_over_the_same_x_pass_together(write):
    x, y = false_alarms.draw(Case("", 200, 1, "rho 0.8"), 60, np.random.default_rng(0))
    runs = [write({"x": x[0], "y": own}, f"{at}.csv") for at, own in enumerate(y)]
    assert sum(not aicfit.check(runs[at : at + 3], at_most=1) for at in range(0, 60, 3)) <= 1


@pytest.mark.parametrize("content", ["", "x,y\n"])
def test_an_empty_file_gets_a_notice_and_fails_as_a_group(write, line, content):
    files = [write(content, "empty.csv"), write(line())]
    result = aicfit.check(files, at_most=1)
    assert (result.passed, result.notices[0].code) == (True, "empty_file")
    by_file = aicfit.check(files, at_most=1, by_file=True)
    assert [check.group for check in by_file.checks if not check.passed] == [str(files[0])]


def test_each_file_can_be_a_group(write, line, tmp_path):
    files = [write(line(), "a.csv"), write(line(add=X**2), "b.csv")]
    groups = aicfit.select(files, by_file=True, criterion="bic")
    assert groups.degrees == {str(files[0]): 1, str(files[1]): 2}
    groups.save(tmp_path / "model.json")
    assert aicfit.check(files, baseline=tmp_path / "model.json")
    result = aicfit.check(files, by_file=True, baseline=aicfit.select(line()))
    assert {check.group for check in result.checks if not check.passed} == {str(files[1])}


def test_a_saved_model_starts_with_words_for_a_reviewer(line, tmp_path):
    result = aicfit.select(pd.DataFrame(line()).rename(columns={"y": "level"}))
    result.save(tmp_path / "model.json")
    about = json.loads((tmp_path / "model.json").read_text())["about"]
    fit = f"y = {result.chosen.equation}; equal noise; RMSE {result.chosen.rmse:.4g}"
    assert about == ["level against x: 100 rows", fit]


def test_the_plot_shows_the_groups_that_failed(line):
    data = pd.concat([pd.DataFrame(line(add)).assign(unit=name) for name, add in (("good", 0), ("bent", X**2))])
    figure = aicfit.check(data, by="unit", at_most=1).plot()
    assert [axes.get_title("left") for axes in figure.axes] == ["bent fails at-most", "Less the expected curve"]


def test_a_plateau_is_no_correlated_noise(line):
    assert "step" in failed(aicfit.check(line(add=200 * (abs(X - 5) < 0.5)), at_most=1))


def test_a_steady_reading_may_flicker_by_one_count():
    assert [bool(aicfit.check(X, np.where(X[7] == X, other, 20.0), at_most=1)) for other in (20.1, -8765)] == [
        True,
        False,
    ]


def test_a_wild_row_that_the_baseline_had_too_passes(line):
    data = line(add=40 * (X[30] == X))
    assert aicfit.check(data, baseline=aicfit.select(data))


def test_a_tolerated_offset_between_files_is_no_noise(write, line):
    files = [write(line(), "a.csv"), write(line(add=10), "b.csv")]
    assert aicfit.check(files, baseline=aicfit.select(line(), max_degree=1), tolerance=12)


STANDARDS = np.array([1.0, 2, 5, 10, 20, 50, 100])


def test_a_lost_top_standard_is_not_put_down_to_unequal_noise(random):
    for _ in range(10):
        old, new = STANDARDS + random.normal(0, 0.3, (2, 7))
        new[-1] = 0
        assert not aicfit.check(STANDARDS, new, baseline=aicfit.select(STANDARDS, old, degree=1))


def test_five_tenfold_standards_may_have_proportional_noise(random):
    x = 10.0 ** np.arange(5)
    runs = x * random.normal(1, 0.02, (20, 2, 5))
    assert sum(bool(aicfit.check(x, new, baseline=aicfit.select(x, old, degree=1))) for old, new in runs) >= 17


@pytest.mark.parametrize("mean", [0.1, 0.3, 0.5])
def test_low_counts_have_no_steps(random, mean):
    found = [failed(aicfit.check(X, random.poisson(mean, 100), at_most=1)) for _ in range(20)]
    assert not any("step" in names for names in found)


@pytest.mark.parametrize("count", [0.1, 0.5, 0.0625])
def test_a_steady_reading_may_flicker_by_one_count_but_not_by_many(count):
    flat, is_fifth = np.full(100, 20.0), np.arange(100) == 5
    flickering = flat + count * is_fifth
    assert aicfit.check(X, flickering, at_most=1)
    assert aicfit.check(X, flickering, baseline=aicfit.select(X, flat))
    assert aicfit.check(X, flat, baseline=aicfit.select(X, flickering))
    assert "wild-rows" in failed(aicfit.check(X, flat + 15 * is_fifth, at_most=1))


def test_a_sensor_that_sticks_at_a_round_value_is_not_merely_steady(random):
    baseline = aicfit.select(X, random.normal(20, 0.3, 100).round(1))
    assert "baseline-noise" in failed(aicfit.check(X, np.full(100, 20.0), baseline=baseline))


def test_robust_noise_sets_a_spike_aside_and_still_allows_for_correlation(random):
    x, y = false_alarms.draw(Case("", 500, 1, "rho 0.8"), 1, random)
    y[0, 200] += 50
    assert failed(aicfit.check(x[0], y[0], at_most=1)) == ["wild-rows"]
    assert aicfit.check(x[0], y[0], at_most=1, noise="robust")
