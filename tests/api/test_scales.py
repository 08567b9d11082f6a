"""Expressions of a column: how they are parsed, and what they do to the likelihood and to every answer."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from reference import wls
from scipy import stats

import aicfit
from aicfit.read.expressions import parse_expression

FORMS = ["ln({})", "log10({})", "log2({})", "exp({})", "sqrt({})", "-{}", "({})^3", "({})^-0.5", "2^({})"]
FORMS += ["({}) + 1.5", "7 - ({})", "3*({})", "({})/(1 + 1)", "2/({})", "({}) - 1e-3"]
NAMES = vars(math) | {"ln": math.log}


@pytest.fixture
def growth(random):
    t = np.linspace(1, 9, 30)
    return pd.DataFrame({"t": t, "count": 5 * np.exp(0.4 * t + random.normal(0, 0.1, 30))})


@given(forms=st.lists(st.sampled_from(FORMS), min_size=1, max_size=4), value=st.floats(0.3, 3))
def test_an_expression_has_pythons_value_and_its_own_slope_inverse_and_text(forms, value):
    text = "Flow (m/s)"
    for form in forms:
        text = form.format(f"({text})" if form == "-{}" else text)
    _, transform = parse_expression(text, ["Flow (m/s)", "Flow", "m"])
    at = np.array([value])
    assume(abs(transform(at)) < 1e6 and 1e-3 < abs(transform.slope(at)) < 1e3)
    python = text.replace("Flow (m/s)", "v").replace("^", "**")
    assert transform(at)[0] == pytest.approx(eval(python, NAMES | {"v": value}))
    assert transform.slope(at) == pytest.approx((transform(at + 1e-7) - transform(at - 1e-7)) / 2e-7, rel=1e-3)
    assert transform.inverse(transform(at)) == pytest.approx(at)
    assert parse_expression(transform.text("v"), ["v"])[1](at) == pytest.approx(transform(at))


@given(st.text("t+-*/^() .019elnog_'[]", max_size=14))
def test_any_text_is_an_expression_or_is_refused(text):
    try:
        found = parse_expression(text, ["t"])
    except aicfit.AicfitError:
        return
    assert found is None or found[0] == "t"


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ("log(t)", "ln or log10"),
        ("t*t", "one column once"),
        ("t/count", "uses 't' and 'count'"),
        ("open(t)", "no function 'open'"),
        ("0*t", "does not vary"),
        ("(" * 30 + "t" + "+1)" * 30, "nested"),
        ("t" + "+1" * 300, "limit of 500"),
        ("ln(t - 2)", r"row 1, column 't': 1 is outside the domain of ln\(t - 2\)"),
        ("(t - 5)^2", "folded"),
        ("ln(time)", "no column"),
    ],
)
def test_refusals(growth, x, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.select(growth, "count", x=x)


def test_a_column_of_that_name_comes_first(growth):
    assert aicfit.select(growth.assign(**{"ln(t)": 3 * growth.t}), "t", x="ln(t)").chosen.exact


def test_the_likelihood_is_that_of_the_lognormal(growth):
    fit = wls(growth.t, np.log(growth["count"]), 1)
    expected = stats.lognorm.logpdf(growth["count"], np.sqrt(fit.ssr / 30), scale=np.exp(fit.fittedvalues)).sum()
    for y in ({"log_y": True}, {"y": "log10(count/7)"}):
        assert aicfit.select(growth, x="t", **y, max_degree=1, noise="equal").candidates[
            0
        ].log_likelihood == pytest.approx(expected)
    regression = aicfit.variables(growth, "count", x=["t", "t^2"], log_y=True, search="nested")
    assert regression.candidates[0].log_likelihood == pytest.approx(expected)


def test_answers_are_in_the_files_units_after_saving(growth, tmp_path):
    aicfit.select(growth, "1/count", x="sqrt(t)", max_degree=2, min_degree=2, textbook=True).save(tmp_path / "m.json")
    model, fit = aicfit.load(tmp_path / "m.json"), wls(np.sqrt(growth.t), 1 / growth["count"], 2)
    found = model.predict([2.0]).iloc[0]
    low, high = fit.get_prediction([[1, 2**0.5, 2]]).conf_int(obs=True)[0]
    assert (found.pred_low, found.pred_high) == pytest.approx((1 / high, 1 / low))
    assert eval(model.chosen.equation, vars(math) | {"x": 2}) == pytest.approx(found.y, rel=1e-4)
    assert model.invert([found.y]).x[0] == pytest.approx(2)
    assert np.isnan(model.predict([9]).pred_high[0])  # the band of 1/count takes in zero
    assert model.predict([-1]).attrs["notices"][0].code == "outside_domain"


def test_a_known_sigma_stays_in_the_units_of_y(growth):
    y = growth["count"]
    result = aicfit.select(growth, log_y=True, sigma=2, max_degree=1)
    assert result.chosen.coefficients == pytest.approx(wls(growth.t, np.log(y), 1, (y / 2) ** 2).params)
    found = result.predict([5]).iloc[0]
    variances = np.log([found.pred_high / found.y, found.conf_high / found.y]) ** 2 / stats.norm.ppf(0.975) ** 2
    assert variances[0] - variances[1] == pytest.approx((2 / found.y) ** 2)


@pytest.mark.parametrize(
    ("rule", "column", "power"), [("1/y^2", "count", -2), ("1/x", "t", -1), ("1/sqrt(w)", "w", -0.5)]
)
def test_weights_are_an_expression_in_the_files_units(growth, tmp_path, rule, column, power):
    data = growth.assign(w=np.arange(1.0, 31))
    aicfit.select(data, "count", x="ln(t)", weights=rule, max_degree=1).save(tmp_path / "m.json")
    model, fit = aicfit.load(tmp_path / "m.json"), wls(np.log(data.t), data["count"], 1, data[column] ** power)
    found = model.predict(data[["t", "w"]][20:21]).iloc[0]
    weight = {"count": found.y, "t": found.t, "w": found.w}[column] ** power
    expected = fit.get_prediction([[1, np.log(found.t)]], weights=weight).conf_int(obs=True)[0]
    assert (found.pred_low, found.pred_high) == pytest.approx(expected)
    assert aicfit.check(data, baseline=model, weights=rule).checks[0].passed


def test_a_far_better_scale_is_named_with_its_gain(growth):
    def aicc(result):
        return next(it.aicc for it in result.candidates if it.delta == 0)

    data = growth.assign(count=growth["count"] ** 4)
    plain, logged = aicfit.select(data), aicfit.select(data, log_y=True)
    assert plain.better_scale == ("log-y", logged.chosen.degree, pytest.approx(aicc(plain) - aicc(logged)))
    assert ("log_y=True" in repr(plain), logged.better_scale, plain.notices) == (True, None, ())


def test_a_baseline_keeps_its_scale_and_measures_the_gap_in_y(growth):
    baseline = aicfit.select(growth, log_y=True, max_degree=1)
    drift = aicfit.check(growth.assign(count=1.5 * growth["count"]), baseline=baseline).checks[0]
    assert (drift.passed, drift.gap) == (False, pytest.approx(baseline.predict([9]).y[0] / 2))
    with pytest.raises(aicfit.AicfitError, match=r"fitted to ln\(count\)"):
        aicfit.check(growth, "sqrt(count)", baseline=baseline)
