"""Details, residuals, standards, slopes and extrema agree with statsmodels, with refitting and with closed forms."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from reference import wls
from scipy import optimize, stats

import aicfit
from aicfit.fold import first_pass


@pytest.fixture
def standards(random):
    x = np.repeat([1.0, 2, 4, 8, 12, 16], 3)
    return pd.DataFrame({"x": x, "y": 3 + 2 * x - 0.02 * x**2 + random.normal(0, 0.2, 18)})


@pytest.fixture(params=["held", "streamed"])
def passes(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(first_pass, "HELD_ROWS", 5)
        monkeypatch.setattr(first_pass, "FEWEST_ROWS", 1)


@pytest.mark.parametrize("intercept", [True, False])
def test_leave_one_out_is_that_of_refitting(curve, passes, intercept):
    details = aicfit.select(curve, weights="w", max_degree=3, intercept=intercept).details()
    for degree in (1, 2, 3):
        design = np.vander(curve.x, degree + 1, increasing=True)[:, 0 if intercept else 1 :]
        others = (curve.drop(row) for row in curve.index)
        fits = [wls(rows.x, rows.y, degree, rows.w, intercept).params for rows in others]
        misses = curve.y - np.vecdot(design, fits)
        assert details.loo_rmse[degree] == pytest.approx(np.sqrt(np.mean(curve.w * misses**2)))
        assert details.max_error[degree] == pytest.approx(
            abs(wls(curve.x, curve.y, degree, curve.w, intercept).resid).max()
        )


def test_residuals_are_statsmodels(curve, passes):
    rows = aicfit.select(curve[["x", "y"]], degree=2).residuals
    influence = sm.OLS(curve.y, np.vander(curve.x, 3)).fit().get_influence()
    assert list(rows.row) == list(range(1, 61))
    assert list(rows.leverage) == pytest.approx(influence.hat_matrix_diag)
    assert list(rows.studentised) == pytest.approx(influence.resid_studentized_external)


def test_residuals_of_groups_keep_the_order_of_the_file(cli, write, curve, tmp_path, passes):
    data = curve.assign(g=["a", "b"] * 29 + ["a", "lone"], y=curve.y + 30)
    cli("curves", write(data), "--by", "g", "--model", "log-y", "--residuals", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert (list(rows.line), list(rows.group)) == (list(range(2, 62)), list(data.g))
    alone = aicfit.select(data[data.g == "b"], log_y=True).predict(data.x[data.g == "b"])
    assert list(rows.fitted[rows.group == "b"]) == pytest.approx(list(alone.y))
    assert np.isnan(rows.fitted.iloc[-1])


def test_piped_rows_are_read_again_from_their_spool(cli, curve, tmp_path, passes):
    found = cli("select", "--details", "--format", "json", "--residuals", tmp_path / "r.csv", stdin=curve.to_csv()).json
    chosen = found["candidates"][found["chosen"]["degree"] - 1]
    assert pd.read_csv(tmp_path / "r.csv").residual.abs().max() == pytest.approx(chosen["max_error"])


def test_a_result_is_not_changed_by_changing_its_arrays(curve):
    x, y = curve.x.to_numpy().copy(), curve.y.to_numpy().copy()
    result = pickle.loads(pickle.dumps(aicfit.select(x, y)))
    kept = aicfit.select(x, y)
    y[:] = 0
    pd.testing.assert_frame_equal(kept.residuals, result.residuals)


def test_lack_of_fit_covariance_and_rival_noises(standards, passes):
    details = aicfit.select(standards, degree=1, noise="equal").details()
    line = wls(standards.x, standards.y, 1)
    f, p, _ = wls(standards.x, standards.y, 5).compare_f_test(line)
    assert (details.lack_of_fit.f, details.lack_of_fit.p) == pytest.approx((f, p))
    assert np.array(details.covariance) == pytest.approx(line.cov_params())
    for name, power in (("equal", 0), ("1/x", -1), ("1/x^2", -2)):
        assert details.aic_by_noise[name] == pytest.approx(wls(standards.x, standards.y, 1, standards.x**power).aic + 2)
    assert "Lack of fit" in repr(details)


def test_chi_squared_has_its_p(curve):
    chi2 = aicfit.select(curve, sigma=1.1, degree=2).details().chi2
    assert chi2.p == pytest.approx(stats.chi2.sf(wls(curve.x, curve.y, 2).ssr / 1.21, 57))


@pytest.mark.parametrize("start", [0, 2000, 1.7e9])
def test_the_printed_coefficients_give_the_curve(random, start):
    x = start + np.arange(40.0)
    result = aicfit.select(x, np.cos((x - start) / 9) + random.normal(0, 1e-4, 40), degree=6)
    rows = [line.rsplit(maxsplit=4)[:2] for line in repr(result.details()).splitlines()[2:9]]
    pasted = sum(float(estimate) * eval(term, {"x": x, "intercept": 1}) for term, estimate in rows)
    assert pasted == pytest.approx(result.predict(x).y.to_numpy(), abs=1e-6)


def test_details_are_in_csv_too(standards):
    table = pd.read_csv(io.StringIO(aicfit.select(standards, max_degree=3).to_text("csv", details=True)))
    assert table.loo_rmse.notna().all()
    assert list(table.lack_of_fit_p.notna()) == list(table.chosen) == list(table.x_std_error.notna())


@pytest.mark.parametrize("sign", [1, -1])
def test_standards_and_limits_of_a_line(standards, sign):
    y = sign * standards.y
    levels, limits = aicfit.select(standards.x, y, degree=1, noise="equal").standards()
    fit = wls(standards.x, y, 1)
    read_back = ((y - fit.params[0]) / fit.params[1])[3:6]
    assert levels[1] == pytest.approx(
        (2, 3, read_back.mean(), 50 * read_back.mean(), 100 * read_back.std() / read_back.mean())
    )

    def reach(x, tail):
        return stats.t.isf(tail, 16) * fit.get_prediction([[1, x]]).se_obs[0] / abs(fit.params[1])

    assert limits.decision == pytest.approx(reach(0, 0.01))
    assert limits.detection == pytest.approx(limits.decision + reach(limits.detection, 0.01))
    assert limits.quantification == pytest.approx(3 * reach(limits.quantification, 0.005))


def test_the_lowest_degree_within_an_error(cli, write, tmp_path):
    x = np.linspace(0, 1, 50)
    errors = [abs(wls(x, np.exp(x), degree).resid).max() for degree in (3, 4)]
    assert [aicfit.select(x, np.exp(x), max_error=errors[0] * it).chosen.degree for it in (1.001, 0.999)] == [3, 4]
    file = write({"x": np.tile(x, 2), "y": np.append(np.exp(x), x > 0.5), "g": ["smooth"] * 50 + ["step"] * 50})
    outcome = cli("select", file, "--by", "g", "--max-error", errors[0] / 2, "-q", "--save", tmp_path / "m.json")
    assert (outcome.code, outcome.out) == (1, "smooth\t4\nstep\t\n")
    assert "No degree up to 20" in aicfit.load(tmp_path / "m.json").errors["step"]


def test_slopes_and_extrema(curve):
    result, fit = aicfit.select(curve[["x", "y"]], degree=2), wls(curve.x, curve.y, 2)
    found = result.predict([3], slope=True).iloc[0]
    assert [found.slope_low, found.slope_high] == pytest.approx(fit.t_test([0, 1, 6]).conf_int()[0])
    [peak] = result.extrema().itertuples()
    assert (peak.kind, peak.x) == ("maximum", pytest.approx(-fit.params[1] / fit.params[2] / 2))
    assert [fit.t_test([0, 1, 2 * x]).pvalue for x in (peak.x_low, peak.x_high)] == pytest.approx([0.05, 0.05])


def test_the_slope_is_in_the_files_units(standards):
    result = aicfit.select(standards, log_x=True, log_y=True, degree=1)
    found = result.predict([5], slope=True).iloc[0]
    assert found.slope == pytest.approx(result.chosen.coefficients[1] * found.y / 5)
    assert aicfit.curves(standards, model="michaelis-menten").extrema().empty


def test_a_known_y_meets_the_confidence_band(standards):
    fit = wls(standards.x, standards.y, 1)
    found = aicfit.select(standards, degree=1, noise="equal").invert([0], known_y=True).iloc[0]
    low = optimize.brentq(lambda x: fit.get_prediction([[1, x]]).conf_int()[0, 1], -9, 0)
    assert found.x_low == pytest.approx(low)


def test_a_root_just_outside_the_range_is_kept_and_marked():
    x = np.linspace(0.1, 2.9, 29)
    found = aicfit.select(x, x * (2 - x)).invert([0.15, -2])
    assert (list(found.extrapolated), list(found.ambiguous)) == ([True, False, False], [True, True, False])
    assert found.attrs["notices"][0].code == "ambiguous"
