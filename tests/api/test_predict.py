import csv

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from reference import HARD_X, exact_fit, powers_of, wls
from scipy import optimize, stats

import aicfit
from aicfit.models import calibration, inversion

AT = np.array([0.5, 3, 9, 14])
INTERVALS = ["y", "conf_low", "conf_high", "pred_low", "pred_high"]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weights", [None, "w", "1/x^2"])
def test_predict_agrees_with_statsmodels(curve, weights, intercept):
    old, new = {None: (1, 1), "w": (curve.w, 2.5), "1/x^2": (curve.x**-2, AT**-2)}[weights]
    result = aicfit.select(curve, weights=weights, intercept=intercept, max_degree=4)
    found = result.predict(AT, level=0.9, weights=2.5 if weights == "w" else None)
    degree = result.chosen.degree
    expected = wls(curve.x, curve.y, degree, old, intercept).get_prediction(
        powers_of(AT, degree, intercept), weights=new
    )
    assert found[INTERVALS].to_numpy() == pytest.approx(expected.summary_frame(0.1).drop(columns="mean_se").to_numpy())
    assert list(found.extrapolated) == [True, False, False, True]


def test_known_noise_uses_the_normal_distribution(curve):
    found = aicfit.select(curve, sigma=2, min_degree=2, max_degree=2).predict(3)
    row = powers_of([3], 2)[0]
    variance = 4 * (1 + row @ wls(curve.x, curve.y, 2).normalized_cov_params @ row)
    assert found.pred_high[0] - found.y[0] == pytest.approx(stats.norm.ppf(0.975) * np.sqrt(variance))


def test_an_unknown_weight_gives_no_interval_and_says_so(curve):
    found = aicfit.select(curve, weights="w").predict(3)
    assert np.isnan(found.pred_low[0])
    assert found.conf_low[0] < found.y[0]
    assert "weights=" in found.attrs["notices"][0].message


def test_the_average_includes_the_choice_of_degree(curve):
    result = aicfit.select(curve, max_degree=4)
    shares, fits = [it.weight for it in result.candidates], [wls(curve.x, curve.y, degree) for degree in range(1, 5)]
    each = [fit.get_prediction(powers_of(AT, degree)) for degree, fit in enumerate(fits, 1)]
    mean = shares @ np.array([it.predicted_mean for it in each])
    variance = shares @ np.array([it.var_pred_mean + (it.predicted_mean - mean) ** 2 for it in each])
    reach = stats.t.ppf(0.975, np.dot(shares, [fit.df_resid for fit in fits])) * np.sqrt(variance)
    assert list(result.predict(AT, average=True).conf_high) == pytest.approx(mean + reach)


def test_intervals_cover_at_their_level(random):
    trials, x = 3000, np.tile([1.0, 2, 4, 8, 16, 32], 2)

    def read(x):
        return 1 + 2 * x + 0.05 * x * random.normal(size=x.shape)

    keys, rows = np.arange(trials), np.tile(x, trials)
    models = aicfit.select(rows, read(rows), by=keys.repeat(12), weights="1/x^2", max_degree=1)
    found, new = models.predict(10), read(np.full(trials, 10.0))
    back = models.invert(pd.DataFrame({"group": keys, "y": new})[:400])
    assert ((found.conf_low < 21) & (found.conf_high > 21)).mean() == pytest.approx(0.95, abs=0.013)
    assert ((found.pred_low < new) & (found.pred_high > new)).mean() == pytest.approx(0.95, abs=0.013)
    assert ((back.x_low < 10) & (back.x_high > 10)).mean() == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize("replicates", [1, 4])
def test_invert_finds_every_root_and_the_edges_of_the_band(random, replicates):
    x = np.linspace(-3, 3, 80)
    y = x**3 - 4 * x + random.normal(0, 0.2, 80)
    found, fit = aicfit.select(x, y, max_degree=3).invert(1, replicates=replicates), wls(x, y, 3)
    assert list(found.x) == pytest.approx(sorted((np.polynomial.Polynomial(fit.params) - 1).roots()))

    def outside_band(at):
        low, high = fit.get_prediction(powers_of([at], 3), weights=replicates).conf_int(obs=True)[0]
        return max(low - 1, 1 - high)

    for row in found.itertuples():
        ends = [optimize.brentq(outside_band, row.x, row.x + step) for step in (-0.4, 0.4)]
        assert [row.x_low, row.x_high] == pytest.approx(ends)


def test_invert_outside_the_range_and_with_no_root():
    x = np.arange(1.0, 11)
    found = aicfit.select(x, x**2).invert([400, -1, 100, np.nan])
    assert list(found.x) == pytest.approx([20, np.nan, 10, np.nan], nan_ok=True)
    assert list(found.extrapolated) == [True, False, False, False]


def test_a_slope_that_could_be_zero_has_unbounded_ends():
    found = aicfit.select(range(6), [1, 3, 0, 2, 1, 2.5], max_degree=1).invert(1.6)
    assert list(found.iloc[0][["x", "x_low", "x_high"]].isna()) == [False, True, True]


def test_dates_go_in_and_come_out():
    result = aicfit.select(pd.date_range("2024-02-25", periods=10), 2.0 * np.arange(10))
    for at in ("2024-03-01T12:00", np.datetime64("2024-03-01T12:00"), pd.Timestamp("2024-03-01T13:00+01:00"), 5.5):
        assert result.predict(at).y[0] == pytest.approx(11)
    assert result.invert(11).x_date[0] == "2024-03-01T12:00:00"


def test_a_frame_keeps_its_index_and_types(curve):
    new = curve[:3].assign(count=[1, 2, 3]).set_axis(["p", "q", "q"])
    found = aicfit.select(curve).predict(new)
    pd.testing.assert_frame_equal(found[["w", "count"]], new[["w", "count"]])
    assert list(found.residual) == pytest.approx(wls(curve.x, curve.y, 2).resid[:3])


def test_a_file_keeps_every_row_and_column(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("aicfit.api.new_rows.BATCH_ROWS", 2)
    aicfit.select({"dose": [1, 2, 3], "y": [2, 4, 6]}).save(model := tmp_path / "model.json")
    path = write('vial;dose;y\n007;1,5;4\n"a;""b";NA;1\nNA;2;\n')
    outcome = cli("predict", model, path, "--format", "csv")
    rows = list(csv.DictReader(outcome.out.splitlines()))
    assert [(row["vial"], row["dose"], row["y_input"]) for row in rows] == [
        ("007", "1,5", "4"),
        ('a;"b', "NA", "1"),
        ("NA", "2", ""),
    ]
    assert [float(row["residual"] or "nan") for row in rows] == pytest.approx([1, np.nan, np.nan], nan_ok=True)
    assert "1 row had no x" in outcome.err
    assert [row["y"] for row in cli("predict", model, path, "--format", "json").json["predictions"]] == pytest.approx(
        [3, None, 4]
    )


def test_groups_are_matched_by_key(cli, write, tmp_path):
    data = write({"unit": ["07"] * 3 + ["7"] * 3, "x": [1, 2, 3] * 2, "y": [1, 2, 3, 10, 20, 30]})
    cli("select", data, "--by", "unit", "--save", model := tmp_path / "model.json")
    outcome = cli("invert", model, "-", "--format", "json", stdin="unit,y\n7,15\nnew,1\n07,2.5\n")
    assert [row["x"] for row in outcome.json["solutions"]] == pytest.approx([1.5, None, 2.5])
    assert (outcome.code, "'new'" in outcome.err) == (1, True)
    assert list(aicfit.predict(model, 2).y) == pytest.approx([2, 20])


@pytest.mark.parametrize("offset", [0, 1, 100])
def test_a_tangent_is_one_root(offset):
    for n in range(2, 12):
        x = np.arange(-n, n + n % 2 + 1)
        assert list(aicfit.select(x, x**2 + offset).invert(offset).x) == pytest.approx([0], abs=1e-5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,x\n1,10\n2,12\n", "no column 'y'"),
        ("vial,y\nA,OVER\nB,5\nC,6\n", "line 2"),
        ("vial,y\nA,4\nB,5\nC,OVER\n", "line 4"),
    ],
)
def test_unknowns_are_never_guessed_or_skipped(curve, write, content, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.select(curve).invert(write(content))


@pytest.mark.parametrize("layout", HARD_X)
def test_predictions_and_standard_errors_on_hard_x_equal_exact_arithmetic(random, layout):
    x, y = HARD_X[layout](random), random.normal(size=40)
    at = np.sort(x)[[0, 13, 39]]
    exact = exact_fit(x, y, 4, at)
    result = aicfit.select(x, y, min_degree=4, max_degree=4)
    found = result.predict(at)
    assert result.chosen.std_errors == pytest.approx(exact.std_errors, rel=1e-8)
    assert list(found.y) == pytest.approx(exact.values, abs=1e-8)
    assert list(found.conf_high - found.y) == pytest.approx(stats.t.ppf(0.975, 35) * exact.value_errors, rel=1e-7)


@pytest.mark.parametrize("kind", [dict, pa.table, pl.DataFrame])
def test_any_kind_of_table_keeps_its_other_columns(curve, kind):
    found = aicfit.select(curve).predict(kind({"vial": ["a", "b"], "x": [2.0, 3.0], "count": [7, 8]}))
    assert (list(found.vial), list(found["count"]), list(found.x)) == (["a", "b"], [7, 8], [2, 3])


@pytest.mark.parametrize("fit", [aicfit.select, aicfit.curves])
def test_groups_are_read_back_together_as_each_is_alone(monkeypatch, random, fit):
    for module in (inversion, calibration):
        monkeypatch.setattr(module, "CURVES_AT_ONCE", 3)
    key, x = np.arange(8).repeat(40), random.uniform(1, 9, 320)
    y = np.where(key % 2, 9 * np.exp(-((x - 5) ** 2) / 6), x + key) + random.normal(0, 0.1, 320) * x ** (key % 4 == 0)
    groups = fit(x, y, by=key)
    for ask in (lambda it: it.invert([4, 8, 99]), lambda it: it.extrema()):
        alone = pd.concat([ask(groups[key]) for key in groups], ignore_index=True)
        pd.testing.assert_frame_equal(ask(groups).drop(columns="group"), alone, check_dtype=False, rtol=1e-6)
