"""Data on which the flexible fit, or the chosen one, hides what the rows show."""

import numpy as np
import pytest
from scipy.signal import lfilter

import aicfit

SEEDS = range(20)


def noise_of(x, y):
    return aicfit.select(x=x, y=y).to_dict()["noise"]


def correlated(rho, rows, seed):
    return lfilter([1], [1, -rho], np.random.default_rng(seed).normal(size=rows + 100))[100:]


def test_rho_of_a_short_series_stays_near_the_truth():
    x = np.arange(50.0)
    rhos = [noise_of(x, x + correlated(0.7, 50, seed)).get("rho", 0) for seed in SEEDS]
    assert 0.6 < sorted(rhos)[-3] < 0.9


def test_a_spike_does_not_hide_correlation():
    x = np.arange(200.0)
    assert noise_of(x, x + correlated(0.8, 200, 2) + 100 * (x == 77))["rho"] == pytest.approx(0.8, abs=0.12)


def test_proportional_noise_is_found_without_replicates():
    x = np.logspace(0, 3, 20)
    kinds = [noise_of(x, x * np.random.default_rng(seed).normal(1, 0.05, 20))["kind"] for seed in SEEDS]
    assert kinds.count("unequal") >= 16


def test_a_steep_end_is_not_written_off_as_noise():
    x = np.repeat([0, 1, 3, 10, 30, 100, 200.0], 2)
    y = 100 / (1 + x / 8) + np.random.default_rng(0).normal(size=14)
    assert aicfit.select(x=x, y=y).predict([0]).iloc[0]["y"] > 50


def test_a_typo_in_the_last_row_is_named():
    x = np.arange(20.0)
    results = [aicfit.select(x=x, y=x + np.random.default_rng(seed).normal(size=20) + 40 * (x == 19)) for seed in SEEDS]
    assert sum([point.row for point in result.outliers] == [20] for result in results) >= 16


def test_robust_noise_names_outliers_that_hide_each_other():
    x = np.arange(30.0)
    y = 2 * x + np.random.default_rng(2).normal(size=30) + 40 * np.isin(x, [10, 11, 20])
    assert sorted(point.row for point in aicfit.select(x=x, y=y, noise="robust").outliers) == [11, 12, 21]


def test_a_flag_spelled_as_text_keeps_its_meaning():
    assert not aicfit.select(x=np.arange(9.0), y=np.arange(9.0) ** 0.5, intercept="False").intercept


def test_a_result_cannot_be_changed():
    with pytest.raises(AttributeError):
        aicfit.select(x=np.arange(9.0), y=np.arange(9.0) ** 0.5).model = 3


@pytest.mark.parametrize("noise", ["equal", "unequal"])
@pytest.mark.parametrize("typo", [300, 1e12])
def test_the_degree_without_the_outliers_of_a_long_group_is_that_with_them_omitted(random, noise, typo):
    x = random.uniform(1, 10, 60_000)
    y = x + 0.003 * x**2 + random.normal(size=len(x)) * (x / 10 if noise == "unequal" else 0.5)
    y[[5, 700]] += typo
    result = aicfit.select(x, y, criterion="bic")
    without = aicfit.select(x, y, criterion="bic", omit_line=[6, 701])
    assert sorted(it.row for it in result.outliers) == [6, 701]
    assert (result.degree_without_outliers, without.chosen.degree, without.noise.kind) == (2, 2, noise)


def test_unequal_noise_is_found_in_a_long_group_whose_x_go_round_in_turn(random):
    x = np.resize(np.arange(1.0, 11), 300_000)
    assert noise_of(x, x * (1 + random.normal(size=len(x)) / 20))["power"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("rows", [60, 60_000])
def test_a_huge_outlier_does_not_hide_a_gross_one(random, rows):
    x = random.uniform(0, 10, rows)
    y = x + random.normal(size=rows)
    y[[3, 20, 41]] += 1e9, 1e4, 30
    result = aicfit.select(x, y, criterion="bic")
    assert ({it.row for it in result.outliers}, result.degree_without_outliers) == ({4, 21, 42}, 1)


def test_weights_do_not_write_off_the_first_row_of_a_curve_that_rises_at_once(random):
    x = np.array([0, 0.25, 0.5, 1, 2, 3.6, 5, 7, 9, 12, 24])
    y = 8 * (np.exp(-0.09 * x) - np.exp(-4 * x)) + random.normal(0, 0.03, len(x))
    result = aicfit.select(x, y)
    assert result.noise.kind == "equal" or result.chosen.r_squared < 0.95
