import dataclasses
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import HARD_X, wls
from scipy import stats

import aicfit
from aicfit.fold import batching
from aicfit.read.sources import frames


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weights", [None, "w", "1/x", "1/x^2"])
def test_agrees_with_statsmodels(curve, weights, intercept):
    result = aicfit.select(curve, weights=weights, intercept=intercept, max_degree=4)
    w = {None: 1, "w": curve.w, "1/x": 1 / curve.x, "1/x^2": curve.x**-2}[weights]
    fits = [wls(curve.x, curve.y, degree, w, intercept) for degree in range(1, 5)]
    for candidate, fit in zip(result.candidates, fits, strict=True):
        assert (candidate.rss, candidate.log_likelihood) == pytest.approx((fit.ssr, fit.llf))
        assert (candidate.aic, candidate.bic) == pytest.approx((fit.aic + 2, fit.bic + np.log(60)))
        assert candidate.aicc == pytest.approx(fit.info_criteria("aicc", dk_params=1))
    best, chosen, details = min(fits, key=lambda fit: fit.aic), result.chosen, result.details(0.9)
    assert chosen.coefficients == pytest.approx([0] * (not intercept) + list(best.params))
    assert chosen.std_errors[not intercept :] == pytest.approx(best.bse)
    assert (chosen.rmse, chosen.r_squared) == pytest.approx((best.scale**0.5, best.rsquared))
    assert np.array([it[3:] for it in details.coefficients]) == pytest.approx(best.conf_int(0.1))
    for step, smaller, larger in zip(details.tests, fits[:-1], fits[1:], strict=True):
        assert (step.statistic, step.p) == pytest.approx(larger.compare_f_test(smaller)[:2])
    odds = np.exp([(best.aic - fit.aic) / 2 for fit in fits])
    assert [candidate.weight for candidate in result.candidates] == pytest.approx(odds / odds.sum())


def test_the_variance_can_be_left_out_of_k(curve):
    result = aicfit.select(curve, count_variance=False)
    assert result.candidates[1].aic == pytest.approx(wls(curve.x, curve.y, 2).aic)


def test_known_noise(curve):
    result, fit = aicfit.select(curve, sigma="w", max_degree=2), wls(curve.x, curve.y, 2, curve.w**-2)
    likelihood = stats.norm.logpdf(curve.y, fit.fittedvalues, curve.w).sum()
    assert result.candidates[1][4:7] == pytest.approx((likelihood, 6 - 2 * likelihood, 6 - 2 * likelihood))
    assert result.chosen.std_errors == pytest.approx(np.sqrt(np.diag(fit.normalized_cov_params)))
    assert result.details().tests[0].p == pytest.approx(stats.chi2.sf(result.candidates[0].rss - fit.ssr, 1))
    assert result.to_dict()["chosen"]["chi2_per_df"] == pytest.approx(fit.ssr / 57)


@pytest.mark.parametrize(
    ("n", "options", "criterion", "top"),
    [
        (3, {}, "aic", 1),
        (5, {}, "aic", 2),
        (7, {}, "aic", 3),
        (8, {}, "aicc", 4),
        (39, {}, "aicc", 10),
        (40, {}, "aic", 10),
        (40, {"max_degree": 12}, "aicc", 12),
        (20, {"sigma": 1}, "aic", 10),
        (6, {"max_degree": 9}, "aic", 4),
        (50, {"min_degree": 12}, "aic", 12),
    ],
)
def test_default_criterion_and_degrees(random, n, options, criterion, top):
    result = aicfit.select(np.arange(n), random.normal(size=n), **options)
    assert (result.criterion, result.candidates[-1].degree) == (criterion, top)
    assert ("max_degree_lowered" in codes(result)) == (top < options.get("max_degree", 0))


@given(st.integers(1, 5), st.sampled_from([0, 2000, 1.7e9]), st.sampled_from([9, 50, 3000]), st.sampled_from([0, 1e9]))
def test_an_exact_fit_takes_the_lowest_degree(degree, start, n, offset):
    steps = np.arange(n) / 10
    result = aicfit.select(start + steps, offset + np.polyval(np.arange(1, degree + 2), steps))
    assert (result.chosen.degree, result.chosen.exact, len(result.candidates)) == (degree, True, degree)
    assert result.candidates[-1][4:11] == (None, None, None, None, 0, 1, None)


@pytest.mark.parametrize(("x_offset", "y_offset"), [(0, 1e12), (1.7e15, 0)])
def test_small_noise_on_a_large_offset_is_not_exact(random, x_offset, y_offset):
    steps = np.arange(100.0)
    assert not aicfit.select(x_offset + steps, y_offset + steps + random.normal(0, 0.01, 100)).chosen.exact


def test_a_curve_through_every_distinct_x_is_left_out():
    result = aicfit.select([1, 2, 3, 4] * 3, [1.0, 2.1, 2.9, 4.2] * 3)
    assert [candidate.degree for candidate in result.candidates] == [1, 2]
    assert "interpolating_degree" in codes(result)


@pytest.mark.parametrize("layout", HARD_X)
@pytest.mark.parametrize("degree", [1, 3, 7])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_equation_gives_the_fitted_curve(random, layout, degree, intercept):
    x = HARD_X[layout](random)
    result = aicfit.select(x, random.normal(size=40), min_degree=degree, max_degree=degree, intercept=intercept)
    printed = {"x": x}
    exec(result.to_text().split("\n\n")[-1].rpartition("\nRMSE")[0], printed)
    for values in (eval(result.chosen.equation, {"x": x}), printed["y"]):
        assert values == pytest.approx(result.predict(x).y.to_numpy(), abs=result.chosen.rmse / 1000, rel=0)


def test_an_exact_equation_is_tidy():
    x = np.arange(20) / 10
    assert aicfit.select(x, x**3 - 0.5 * x).chosen.equation == "-0.5*x + 1*x**3"


def test_every_kind_of_data_gives_the_same_result(curve, write):
    expected = wls(curve.x, curve.y, 2).params
    gaps = pd.concat([curve, pd.DataFrame({"x": [None], "y": [1.0]})])
    for result in (
        aicfit.select(write(curve)),
        aicfit.select(curve.x, curve.y),
        aicfit.select(x=list(curve.x), y=tuple(curve.y)),
        aicfit.select(curve.to_dict("list")),
        aicfit.select(pa.table(curve)),
        aicfit.select(curve.astype(str)),
        aicfit.select(curve.set_index("x"), x="x"),
        aicfit.select(gaps),
        aicfit.select(gaps.astype("Float64")),
        aicfit.select(np.ma.masked_equal([*curve.x, -1], -1), [*curve.y, 5]),
    ):
        assert result.chosen.coefficients == pytest.approx(expected)


def test_the_result_is_frozen_and_travels(curve):
    result = aicfit.select(curve)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n = 0
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert list(result.to_frame().degree) == list(range(1, 11))
    assert "Degree 2 is best by AIC" in repr(result)


def test_x_range_takes_numbers_or_dates(curve):
    assert aicfit.select(curve, x_range=(2, 5)).n == curve.x.between(2, 5).sum()
    dated = aicfit.select(pd.date_range("2024-01-01", periods=60), curve.y, x_range=("2024-01-11", "2024-01-31"))
    assert (dated.n, dated.dropped, dated.x_origin) == (21, 0, "2024-01-11T00:00:00")


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2], [1, 2], {}, "needs 3 rows"),
        ([1] * 5, range(5), {}, "1 distinct value"),
        ([1, 2, 3], [1, 2], {}, "differ in length"),
        ([1, 2, 3], [1, np.inf, 2], {}, "row 2, column 'y'"),
        ([0, 1, 2], [1, 3, 2], {"weights": "1/x"}, "row 1.*x_range="),
        ([1, 2, 3], [1, 3, 2], {"weights": [1, 0, 1]}, "row 2.*positive"),
        ([1, 2, 3], [1, 3, 2], {"sigma": -1}, "positive"),
        ([1, 2, 3], [1, 3, 2], {"max_degree": 51}, "limit of 50"),
        ([1, 2, 3], [1, 3, 2], {"criterion": "aicc"}, "AICc is undefined"),
        ([1, 2, 3], [1e-200, 3e-200, 2e-200], {}, "Rescale"),
        (pd.date_range("2024", periods=3), [1, 3, 2], {"intercept": False}, "dates"),
    ],
)
def test_refusals(x, y, options, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.select(x, y, **options)


@given(st.integers(0, 99), st.sampled_from([90, 3000, 10**6]), st.booleans(), st.booleans())
def test_groups_equal_separate_fits_in_any_order_and_block_size(monkeypatch, seed, cells, weighted, intercept):
    monkeypatch.setattr(frames, "PIECE_CELLS", cells)
    monkeypatch.setattr(batching, "WAITING_CELLS", 10)
    random = np.random.default_rng(seed)
    keys = random.permutation(np.repeat(["007", "7", "NA", "big", "few"], [5, 9, 40, 700, 2]))
    frame = pd.DataFrame({"unit": keys, "x": random.uniform(1, 2, 756), "y": random.normal(size=756), "w": 1.0})
    frame["w"] = random.uniform(1, 9, 756) if weighted else 1.0
    groups = aicfit.select(
        frame, by="unit", weights="w" if weighted else None, intercept=intercept, max_degree=2, textbook=True
    )
    assert (list(groups), list(groups.errors)) == ([key for key in dict.fromkeys(keys) if key != "few"], ["few"])
    for key, result in groups.items():
        rows = frame[frame.unit == key]
        expected = [wls(rows.x, rows.y, degree, rows.w, intercept).llf for degree in (1, 2)]
        assert [candidate.log_likelihood for candidate in result.candidates] == pytest.approx(expected)


def test_large_groups_and_their_sample(random, monkeypatch):
    monkeypatch.setattr(frames, "PIECE_CELLS", 30_000)
    frame = pd.DataFrame({"unit": random.choice(["a", "b", None], 80_000), "x": random.normal(size=80_000)})
    frame["y"] = frame.x + random.normal(size=80_000)
    for key, result in aicfit.select(frame, by="unit").items():
        rows, sample = frame[frame.unit == key], result.model.sample
        assert result.candidates[0].rss == pytest.approx(wls(rows.x, rows.y, 1).ssr)
        assert (sample.x.min(), sample.x.max()) == (rows.x.min(), rows.x.max())
        assert 2_500 < len(sample.x) < 3_500
        assert set(sample.y) <= set(rows.y)
