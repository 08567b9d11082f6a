"""Estimated noise, against generalised least squares and direct maximisation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import powers_of
from scipy import optimize, stats
from series import DILUTION, drifting, proportional, shrink_limits

import aicfit


def covariance_of(noise, x):
    if noise.kind == "unequal":
        return np.diag(((x + noise.offset) / (noise.reference + noise.offset)) ** (2 * noise.power))
    return noise.rho ** (abs(x[:, None] - x) / noise.step)


def gls(x, y, degree, covariance, intercept=True):
    return sm.GLS(y, powers_of(x, degree, intercept), covariance).fit()


def restricted_deviance(x, y, covariance):
    fit = sm.GLS(y, np.polynomial.legendre.legvander(np.interp(x, (x.min(), x.max()), (-1, 1)), 10), covariance).fit()
    determinants = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(fit.normalized_cov_params)[1]
    return fit.df_resid * np.log(fit.ssr) + determinants


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("kind", "draw"), [("unequal", proportional), ("correlated", drifting)])
def test_every_figure_is_that_of_generalised_least_squares(random, kind, draw, intercept):
    x, y = draw(random, 150)
    some = random.permutation(150)[:135]
    x, y = x[some], y[some]
    result = aicfit.select(x, y, max_degree=3, intercept=intercept)
    assert result.noise.kind == kind
    fits = [gls(x, y, degree, covariance_of(result.noise, x), intercept) for degree in (1, 2, 3)]
    for candidate, fit in zip(result.candidates, fits, strict=True):
        assert (candidate.rss, candidate.log_likelihood) == pytest.approx((fit.ssr, fit.llf))
        assert candidate.k == len(fit.params) + 1 + result.noise.parameters
    best = fits[result.chosen.degree - 1]
    assert result.chosen.std_errors[-len(best.bse) :] == pytest.approx(best.bse)
    assert result.details().tests[0].p == pytest.approx(fits[1].compare_f_test(fits[0])[1])
    assert "Weighted RMSE" in repr(result)


def test_rho_maximises_the_restricted_likelihood(random):
    x, y = drifting(random, 600)
    best = optimize.minimize_scalar(lambda rho: restricted_deviance(x, y, rho ** abs(x[:, None] - x)), bounds=(0, 0.99))
    assert aicfit.select(x, y, max_degree=1).noise.rho == pytest.approx(best.x, abs=0.003)


@pytest.mark.parametrize(("low", "power"), [(0, 1), (-50, 0.7), (2000, -0.8)])
def test_the_power_law_maximises_the_restricted_likelihood(random, low, power):
    x = low + random.uniform(0, 100, 200)
    y = x + (x - low + 5) ** power * random.normal(size=200)

    def deviance(log_start, power):
        return restricted_deviance(x, y, np.diag((x - x.min() + np.exp(log_start)) ** (2 * power)))

    noise = aicfit.select(x, y).noise
    best = optimize.minimize(lambda at: deviance(*at), [np.log(5), power], method="Nelder-Mead").fun
    allowance = 2 if noise.offset == 0 else 0.1
    assert deviance(np.log(x.min() + noise.offset), noise.power) < best + allowance


@pytest.mark.parametrize("intercept", [True, False])
def test_robust_noise_is_maximum_likelihood_for_each_degree(random, intercept):
    x = np.linspace(0.1, 1, 50)
    y = 5 * x + 0.1 * random.normal(size=50) + 4 * np.isin(np.arange(50), [7, 31])
    result = aicfit.select(x, y, noise="robust", max_degree=3, intercept=intercept)
    for candidate in result.candidates:
        design = powers_of(x, candidate.degree, intercept)

        def misfit(at, design=design):
            return -stats.t.logpdf(y, 4, design @ at[1:], np.exp(at[0])).sum()

        best = optimize.minimize(misfit, [0, *np.linalg.lstsq(design, y)[0]], tol=1e-9)
        assert candidate.log_likelihood == pytest.approx(-best.fun, abs=1e-6)
    assert result.predict([0.2, 0.7]).y.tolist() == pytest.approx([1, 3.5], abs=0.08)


def test_robust_intervals_cover_at_their_level(random):
    x, keys = np.tile(np.arange(30.0), 1000), np.arange(1000).repeat(30)
    found = aicfit.select(x, x + random.standard_t(4, len(x)), by=keys, noise="robust", max_degree=1).predict(5)
    assert (found.conf_low < 5).mean() == pytest.approx(0.975, abs=0.02)
    assert stats.t.cdf(found.pred_high - 5, 4).mean() == pytest.approx(0.975, abs=0.01)


def test_robust_noise_on_an_exact_line_with_a_typo():
    y = 2.0 * np.arange(20)
    y[4] = 99
    result = aicfit.select(np.arange(20), y, noise="robust")
    assert (result.chosen.degree, result.chosen.coefficients[1]) == (1, pytest.approx(2))


@settings(max_examples=15)
@given(st.randoms(), st.sampled_from([proportional, drifting]))
def test_the_order_of_rows_has_no_effect(shuffler, draw):
    x, y = draw(np.random.default_rng(1), 90)
    order = shuffler.sample(range(90), 90)
    pd.testing.assert_frame_equal(
        aicfit.select(x[order], y[order]).to_frame(), aicfit.select(x, y).to_frame(), rtol=1e-7
    )


@pytest.fixture
def assorted(random):
    """Groups with every kind of noise, of unlike sizes, shuffled."""
    plain = np.arange(95.0), random.normal(size=95) + 30 * (np.arange(95) == 9)
    parts = {
        "up": proportional(random, 100),
        "drift": drifting(random, 110),
        "plain": plain,
        "few": ([1, 2, 3, 4], [1, 3, 4, 5]),
    }
    frames = [pd.DataFrame({"g": key, "x": x, "y": y}) for key, (x, y) in parts.items()]
    return pd.concat([*frames, pd.DataFrame({"g": ["lone"], "x": 1, "y": 1})]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("noise", ["auto", "robust"])
def test_groups_equal_separate_fits_and_survive_saving(assorted, tmp_path, noise):
    groups = aicfit.select(assorted, by="g", noise=noise)
    groups.save(tmp_path / "model.json")
    opened = aicfit.load(tmp_path / "model.json")
    assert repr(opened) == repr(groups)
    if noise == "auto":
        assert [groups[key].noise.kind for key in ("up", "drift", "plain")] == ["unequal", "correlated", "equal"]
    for key, result in groups.items():
        alone = aicfit.select(assorted[assorted.g == key], x="x", y="y", noise=noise)
        for other in (result, opened[key]):
            pd.testing.assert_frame_equal(other.to_frame(), alone.to_frame(), rtol=1e-5)
            assert [it.x for it in other.outliers] == [it.x for it in alone.outliers]
        for ask, at in ((aicfit.predict, [2, 30]), (aicfit.invert, [3.0])):
            of_all = ask(opened, at).query("group == @key").drop(columns="group").reset_index(drop=True)
            pd.testing.assert_frame_equal(of_all, ask(alone, at), rtol=1e-4)


@pytest.mark.parametrize("arrangement", ["ascending", "descending", "files out of order", "pipe"])
def test_a_series_too_long_to_hold_has_its_exact_likelihood(cli, write, random, monkeypatch, arrangement):
    shrink_limits(monkeypatch)
    x, y = drifting(random, 12_000)
    y[7000] += 12
    frame = pd.DataFrame({"x": x, "y": y})
    parts = {"descending": [frame[::-1]], "files out of order": [frame[:4000], frame[8000:], frame[4000:8000]]}
    files = [write(part, f"{at}.csv") for at, part in enumerate(parts.get(arrangement, [frame]))]
    sources = {"stdin": files[0].read_text()} if arrangement == "pipe" else {}
    found = cli("select", *([] if sources else files), "-k", 1, "--format", "json", **sources).json
    rho = found["noise"]["rho"]
    design = np.column_stack([np.ones(len(x)), x, y])
    design[1:] = (design[1:] - rho * design[:-1]) / np.sqrt(1 - rho**2)
    exact = sm.OLS(design[:, 2], design[:, :2]).fit().llf - (len(x) - 1) / 2 * np.log(1 - rho**2)
    assert rho == pytest.approx(0.8, abs=0.05)
    assert found["candidates"][0]["log_likelihood"] == pytest.approx(exact, abs=1e-6)
    assert [outlier["x"] for outlier in found["outliers"]] == [7000]


def test_a_long_series_out_of_order_is_not_whitened_wrongly(write, random, monkeypatch):
    shrink_limits(monkeypatch)
    x, y = drifting(random, 12_000)
    order = np.arange(12_000).reshape(-1, 100)[random.permutation(120)].ravel()
    path = write({"x": x[order], "y": y[order]})
    result = aicfit.select(path)
    assert (result.noise.kind, result.notices[0].code) == ("equal", "unordered_series")
    with pytest.raises(aicfit.AicfitError, match="Sort them"):
        aicfit.select(path, noise="correlated")


@pytest.mark.parametrize("noise", ["auto", "robust"])
def test_long_groups_of_dates_match_those_that_are_held(write, random, monkeypatch, noise):
    x, y = proportional(random, 9_000)
    path = write({"g": np.arange(9_000) % 3, "when": pd.Timestamp("2020") + pd.to_timedelta(x.round(3), "D"), "y": y})
    held = aicfit.select(path, by="g", noise=noise, max_degree=1)
    shrink_limits(monkeypatch)
    for key, result in aicfit.select(path, by="g", noise=noise, max_degree=1).items():
        assert result.noise.kind == held[key].noise.kind != "equal"
        assert result.candidates[0].aic == pytest.approx(
            held[key].candidates[0].aic, abs=15 if noise == "auto" else 1e-4
        )


def test_a_full_disk_matters_only_if_a_pipe_must_be_read_twice(cli, random, monkeypatch):
    shrink_limits(monkeypatch)
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: open("/dev/full", "r+b"))  # noqa: SIM115
    x, y = drifting(random, 12_000)
    assert cli("select", stdin=pd.DataFrame({"x": x, "y": random.normal(size=12_000)}).to_csv(index=False)).code == 0
    assert "TMPDIR" in cli("select", stdin=pd.DataFrame({"x": x, "y": y}).to_csv(index=False)).err


@pytest.mark.parametrize(
    "curve",
    [
        lambda x: 30.0 * (x == x.max()),
        lambda x: 30.0 * (x == x[3]),
        lambda x: 50 * np.exp(-2 * (x - 4) ** 2),
        lambda x: 20 * np.sin(2 * x),
        lambda x: 0 * x,
    ],
)
def test_a_wild_row_or_a_poor_fit_is_not_evidence_of_noise(random, curve):
    x = np.tile(np.linspace(0, 10, 80), 300)
    frame = aicfit.select(x, curve(x) + random.normal(size=len(x)), by=np.arange(300).repeat(80)).to_frame()
    assert (frame.noise == "equal").mean() > 0.96


@pytest.mark.parametrize("blanks", [0, 3])
def test_intervals_cover_all_along_a_dilution_series(random, blanks):
    def sd(x):
        return np.hypot(0.05 * bool(blanks), 0.04 * x)

    x = np.tile(np.append(DILUTION, [0] * blanks), 800)
    models = aicfit.select(x, x + sd(x) * random.normal(size=len(x)), by=np.arange(800).repeat(21 + blanks))
    found = models.predict([1, 10, 100])
    cover = stats.norm.cdf(found.pred_high, found.x, sd(found.x)) - stats.norm.cdf(found.pred_low, found.x, sd(found.x))
    assert pd.Series(cover).groupby(found.x).mean().between(0.92, 0.99).all()


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2, 3, 3, 4, 5, 6, 7], {"noise": "correlated"}, "row [34], column 'x'.*repeated"),
        ([1, 2, 3, 4], {"noise": "unequal"}, "needs 6 rows"),
        (range(1, 9), {"noise": "robust", "weights": "1/x"}, "as given"),
        (range(9), {"noise": "unequal", "textbook": True}, "takes the noise as equal"),
    ],
)
def test_noise_that_cannot_apply_is_refused(random, x, options, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.select(x, random.normal(size=len(x)), **options)
