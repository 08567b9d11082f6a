"""Named curves agree with scipy's least squares, in any units, and are never passed off where they mean nothing."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import aicfit
from aicfit.models.families import named_fitting

X = np.linspace(0.25, 10, 40)
CURVES = {
    "exponential": (lambda x, a, rate: a * np.exp(rate * x), (5, -0.3)),
    "rise": (lambda x, a, rate: a * (1 - np.exp(-rate * x)), (5, 0.4)),
    "two-exponentials": (lambda x, a, rate, b, rate2: a * np.exp(rate * x) + b * np.exp(rate2 * x), (3, -0.1, 6, -1.5)),
    "power": (lambda x, a, power: a * x**power, (2, 0.6)),
    "michaelis-menten": (lambda x, vmax, km: vmax * x / (km + x), (5, 2)),
    "hill": (lambda x, a, ec50, h: a * x**h / (ec50**h + x**h), (5, 3, 2)),
    "logistic": (lambda x, a, rate, middle: a / (1 + np.exp(-rate * (x - middle))), (5, 1.2, 4)),
    "gaussian": (lambda x, a, middle, width: a * np.exp(-((x - middle) ** 2) / (2 * width**2)), (5, 4, 1.2)),
}


def with_baseline(name):
    function, truth = CURVES[name.removesuffix("+c")]
    if name.endswith("+c"):
        return (lambda x, *values: function(x, *values[:-1]) + values[-1]), (*truth, 1)
    return function, truth


@pytest.fixture
def dose_response(random):
    x = np.repeat([0, 0.1, 0.3, 1, 3, 10, 30, 100], 3)
    return pd.DataFrame({"dose": x, "effect": 2 - 1.8 * x / (3 + x) + random.normal(0, 0.02, 24)})


@pytest.mark.parametrize("name", [name + tail for name in CURVES for tail in ("", "+c")])
@pytest.mark.parametrize("weighted", [False, True])
def test_estimates_errors_and_bands_are_scipys(random, name, weighted):
    function, truth = with_baseline(name)
    weights = random.uniform(0.5, 2, 40) if weighted else np.ones(40)
    y = function(X, *truth) + random.normal(0, 0.005, 40)
    estimates, covariance = optimize.curve_fit(function, X, y, truth, weights**-0.5, xtol=1e-14, ftol=1e-14)
    result = aicfit.curves(X, y, model=name, weights=weights)
    assert result.chosen.coefficients == pytest.approx(estimates, rel=1e-5)
    assert result.chosen.std_errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)
    gradient = optimize.approx_fprime(estimates, lambda values: function(3.3, *values))
    reach = stats.t.ppf(0.975, 40 - len(truth)) * np.sqrt(gradient @ covariance @ gradient)
    found = result.predict([3.3]).iloc[0]
    assert (found.y, found.conf_high - found.y) == pytest.approx((function(3.3, *estimates), reach), rel=1e-3)
    pasted = eval(result.chosen.equation, vars(math) | {"x": 3.3})
    assert pasted == pytest.approx(found.y, abs=result.chosen.rmse / 100)


@given(name=st.sampled_from(list(CURVES)), x_unit=st.integers(-12, 12), y_unit=st.integers(-12, 12))
def test_units_do_not_matter(name, x_unit, y_unit):
    function, truth = CURVES[name]
    y = function(X, *truth) + np.random.default_rng(0).normal(0, 0.01, 40)
    plain = aicfit.curves(X, y, model=name, noise="equal").chosen
    scaled = aicfit.curves(X * 10.0**x_unit, y * 10.0**y_unit, model=name, noise="equal").chosen
    assert scaled.rmse == pytest.approx(plain.rmse * 10.0**y_unit, rel=1e-8)


def test_an_exponential_in_years_can_be_pasted(random):
    years = np.arange(1990.0, 2020)
    result = aicfit.curves(years, np.exp(0.5 * (years - 2015)) + random.normal(0, 0.01, 30), model="exponential")
    assert eval(result.chosen.equation, vars(math) | {"x": 2018}) == pytest.approx(math.exp(1.5), abs=0.02)


@pytest.mark.parametrize("name", ["michaelis-menten", "logistic+c", "gaussian", "two-exponentials"])
def test_the_true_kind_is_among_the_best(name):
    (function, truth), random = with_baseline(name), np.random.default_rng(1)
    result = aicfit.curves(X, function(X, *truth) + random.normal(0, 0.02, 40))
    assert next(it.delta for it in result.candidates if it.name == name) < 4


def test_polynomials_seldom_beat_the_true_curve_by_luck(random):
    x = np.tile(X, 100)
    groups = aicfit.curves(x, 5 * x / (2 + x) + random.normal(0, 0.05, len(x)), by=np.arange(100).repeat(40))
    assert sum(degree is not None for degree in groups.degrees.values()) < 12


def test_the_simplest_exact_fit_wins():
    result = aicfit.curves(X, 5 * X / (2 + X))
    assert (result.chosen.name, result.chosen.exact) == ("michaelis-menten", True)
    assert result.chosen.equation == "5*x/(2 + x)"


def test_what_the_data_do_not_pin_down_is_no_answer(random):
    y = 2 * X + random.normal(size=40)
    with pytest.raises(aicfit.AicfitError, match="do not pin the parameters down: michaelis-menten"):
        aicfit.curves(X, y, model="michaelis-menten")
    reasons = {it.name: it.ruled_out for it in aicfit.curves(X - 1, y).candidates}
    assert (reasons["logistic+c"], reasons["power"]) == ("undetermined", "not_applicable")


def test_scales_have_the_figures_of_select(random):
    y = 3 * X**0.7 * np.exp(random.normal(0, 0.1, 40))
    kinds = {it.name: it for it in aicfit.curves(X, y).candidates}
    for name, log_x, log_y in (("polynomial", 0, 0), ("log-x", 1, 0), ("log-y", 0, 1), ("log-log", 1, 1)):
        alone = aicfit.select(X, y, log_x=log_x, log_y=log_y)
        assert kinds[name].aic == pytest.approx(next(it.aic for it in alone.candidates if it.delta == 0))


def test_robust_noise_is_students_likelihood(random):
    function, truth = CURVES["michaelis-menten"]
    y = function(X, *truth) + random.normal(0, 0.05, 40) + 3 * (np.arange(40) == 20)

    def misfit(values):
        return -stats.t.logpdf(y, 4, function(X, *values[:2]), np.exp(values[2])).sum()

    best = optimize.minimize(misfit, [*truth, -3])
    result = aicfit.curves(X, y, model="michaelis-menten", noise="robust")
    assert result.candidates[0].log_likelihood == pytest.approx(-best.fun, abs=1e-4)
    assert [point.row for point in result.outliers] == [21]


@pytest.mark.parametrize("noise", ["equal", "correlated"])
def test_a_sketch_of_many_rows_gives_their_own_fit(random, monkeypatch, noise):
    x = np.linspace(0, 10, 6_000)
    y = CURVES["logistic"][0](x, 5, 1.2, 4) + np.convolve(random.normal(0, 0.1, 6_002), np.ones(3), "valid")
    whole = aicfit.curves(x, y, model="logistic", noise=noise).chosen
    monkeypatch.setattr(named_fitting, "SKETCHED_ROWS", 1_000)
    sketched = aicfit.curves(x, y, model="logistic", noise=noise).chosen
    assert (*sketched.coefficients, *sketched.std_errors) == pytest.approx((*whole.coefficients, *whole.std_errors))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "1/y"},
        {"sigma": 0.05},
        {"intercept": False},
        {"intercept": False, "model": "polynomial"},
        {"noise": "robust"},
    ],
)
def test_groups_equal_separate_fits_and_survive_saving(random, tmp_path, options):
    truths = {
        "power": X**2.5 * np.exp(random.normal(0, 0.2, 40)),
        "hill": 1 + CURVES["hill"][0](X, 5, 3, 4),
        "line": X + 1,
    }
    parts = {key: pd.DataFrame({"x": X, "y": y + random.normal(0, 0.005, 40), "g": key}) for key, y in truths.items()}
    groups = aicfit.curves(pd.concat([*parts.values(), parts["line"][:1].assign(g="short")]), by="g", **options)
    groups.save(tmp_path / "model.json")
    loaded = aicfit.load(tmp_path / "model.json")
    assert list(groups.errors) == ["short"]
    for key, part in parts.items():
        alone = aicfit.curves(part[["x", "y"]], **options)
        for result in (groups[key], loaded[key]):
            assert result.chosen.name == alone.chosen.name
            pd.testing.assert_frame_equal(result.predict([1, 7]), alone.predict([1, 7]))
            pd.testing.assert_frame_equal(result.invert([3]), alone.invert([3]))
    assert loaded.to_text() == groups.to_text()


def test_reading_back_meets_the_prediction_band(dose_response):
    result = aicfit.curves(dose_response, model="4pl")
    found = result.invert([1.0]).iloc[0]
    band = result.predict([found.x_low, found.x, found.x_high])
    assert [band.pred_low[0], band.y[1], band.pred_high[2]] == pytest.approx([1, 1, 1])
    assert result.invert([5]).x.isna().all()


def test_the_command(cli, write, dose_response, tmp_path):
    file, model = write(dose_response), tmp_path / "model.json"
    found = cli("curves", file, "--model", "4PL", "--model", "log-x", "--format", "json", "--save", model).json
    assert [it["name"] for it in found["chosen"]["parameters"]] == ["a", "ec50", "h", "c"]
    assert found["candidates"][1]["reason"] == "for want of positive x"
    assert cli("curves", file, "-q", "--plot", tmp_path / "plot.png").out == "michaelis-menten+c\n"
    assert "4pl" in cli("curves", file, "--model", "sigmoid").err
    assert cli("check", file, "--baseline", model).code == 2
    damaged = json.loads(model.read_text())
    damaged["groups"][0]["curve"]["shape"]["inner"].pop()
    assert "damaged" in cli("predict", write(json.dumps(damaged), "damaged.json"), "--at", 1).err


def test_a_saturating_curve_is_never_read_back_at_its_pole(random):
    x = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
    result = aicfit.curves(x, 210 * x / (0.06 + x) + random.normal(0, 8, 12), model="michaelis-menten")
    vmax, km = result.chosen.coefficients
    readings = np.array([-5, 100, vmax - 10, vmax - 2, vmax + 20])
    expected = np.where(readings < vmax, km * readings / (vmax - readings), np.nan)
    assert list(result.invert(readings).x) == pytest.approx(list(expected), nan_ok=True)


def test_near_a_plateau_the_lower_end_is_where_the_band_meets_the_reading(random):
    x = np.repeat(10.0 ** np.arange(-10, -4), 3)
    result = aicfit.curves(x, 5 + 95 / (1 + x / 1e-7) + random.normal(0, 3, 18), model="4pl")
    readings = result.predict(np.geomspace(1e-6, 1e-3, 40)).y.to_numpy()
    assert list(result.predict(result.invert(readings).x_low).pred_low) == pytest.approx(list(readings))


def test_what_polynomials_miss_of_a_named_curve_is_not_taken_for_noise(random):
    x = np.array([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
    samples = 8.6 * (np.exp(-0.1 * x) - np.exp(-3.9 * x)) + random.normal(0, 0.2, (40, len(x)))
    results = aicfit.curves(np.tile(x, 40), samples.ravel(), by=np.arange(40).repeat(len(x)))
    assert sum(name.startswith("two-exponentials") for name in results.choices.values()) >= 36
