import numpy as np
import pytest
from scipy import stats

import aicfit
from aicfit.models.simulation import count_picks


def test_data_are_the_polynomial_plus_noise():
    frame = aicfit.simulate.data(60_000, seed=1)
    noise = frame.y - (4 - 5 * frame.x - 10 * frame.x**2 + frame.x**3)
    np.testing.assert_allclose(frame.x, np.linspace(0, 10, 60_000))
    assert stats.kstest(noise, stats.norm(0, 10).cdf).pvalue > 0.01


@pytest.mark.parametrize("command", ["data", "degree", "risk"])
def test_the_seed_fixes_the_output(cli, command):
    first, again, other = (cli("simulate", command, "--seed", seed, "--format", "csv").out for seed in (1, 1, 2))
    assert first == again != other


def test_trials_choose_as_select_does(random):
    x, y = np.linspace(0, 1, 12), random.normal(size=(40, 12))
    for counts, criterion in zip(count_picks(x, y, range(1, 8)), ("aic", "aicc", "bic"), strict=True):
        picks = [aicfit.select(x, row, max_degree=7, criterion=criterion, textbook=True).chosen.degree for row in y]
        assert list(counts) == list(np.bincount(picks, minlength=8))


def test_one_spare_degree_is_picked_as_often_as_the_f_distribution_says():
    n = 30
    (run,) = aicfit.simulate.degree(n, trials=20_000, max_degree=4, seed=1).runs
    for criterion, penalty in (("aic", 2), ("bic", np.log(n))):
        expected = stats.f.sf((np.exp(penalty / n) - 1) * (n - 5), 1, n - 5)
        assert run.picked[criterion][3] == pytest.approx(expected, abs=0.01)


def test_risk_and_its_estimates_match_their_closed_forms():
    n, sd = 40, 2
    study = aicfit.simulate.risk(n, trials=20_000, coefficients=[5, 3, 1], predictors=6, noise=sd, seed=1)
    floor = np.log(2 * np.pi * sd**2) / 2
    for row in study.models:
        ratio = (sd**2 + (row.m == 1)) / sd**2
        assert row.risk_exact == pytest.approx(floor + ratio / 2 * (1 + 1 / n) * (n - 2) / (n - row.m - 2))
        assert row.risk == pytest.approx(row.risk_exact, abs=0.002)
        assert row.kl == pytest.approx(row.risk - stats.norm(0, sd).entropy())
        residual = stats.chi2(n - row.m - 1, scale=ratio / (2 * n))
        assert row.mean_neg_log_likelihood == pytest.approx(floor + residual.mean(), abs=0.004)
        assert row.sd_aic == pytest.approx(residual.std(), rel=0.03)
        assert row.mean_aic - row.mean_neg_log_likelihood == pytest.approx((row.m + 1) / n)


def test_the_reading_follows_the_numbers():
    assert "picks a lower degree" in aicfit.simulate.degree(noise=1e4, seed=1).to_dict()["reading"]
    assert "picks a higher degree" in aicfit.simulate.degree(seed=1).to_dict()["reading"]
