import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import aicfit


@pytest.fixture
def frame(random):
    frame = pd.DataFrame(random.normal(5, 1, (80, 4)), columns=["a", "b (mg)", "c", "d"])
    return frame.assign(y=3 + frame.a - 2 * frame["b (mg)"] + random.normal(size=80), w=random.uniform(1, 4, 80))


@pytest.mark.parametrize("search", ["nested", "all"])
@pytest.mark.parametrize("intercept", [True, False])
def test_agrees_with_statsmodels(frame, search, intercept):
    def fit(terms):
        return sm.WLS(frame.y, frame.assign(one=1)[["one"] * intercept + list(terms)], frame.w).fit()

    result = aicfit.variables(frame, search=search, weights="w", intercept=intercept)
    assert [it.aic for it in result.candidates] == pytest.approx([fit(it.terms).aic + 2 for it in result.candidates])
    chosen, best = result.chosen, fit(result.chosen.terms)
    assert chosen.coefficients == pytest.approx([0] * (not intercept) + list(best.params))
    assert chosen.std_errors[not intercept :] == pytest.approx(list(best.bse))
    assert chosen.r_squared == pytest.approx(best.rsquared)
    values = eval(chosen.equation, {"x": frame})
    assert list(values) == pytest.approx(list(best.fittedvalues), abs=chosen.rmse / 1000)


def test_unusable_predictors_are_left_out_and_named(frame):
    frame.insert(2, "sum", frame.a + frame["b (mg)"])
    result = aicfit.variables(frame.assign(w=0.1, day=pd.Timestamp("2020-01-01")), search="nested")
    assert result.candidates[-1].terms == ("a", "b (mg)", "c", "d")
    assert [(it.code, it.message.split("'")[1]) for it in result.notices] == [
        ("columns_left_out", "day"),
        ("constant_predictor", "w"),
        ("dependent_predictor", "sum"),
    ]


def test_every_model_is_fitted_to_the_same_rows(frame):
    frame.loc[:9, "d"] = np.nan
    result = aicfit.variables(frame, search="nested")
    assert (result.n, result.dropped) == (70, 10)
    assert result.candidates[0].rss == pytest.approx(sm.OLS(frame.y[10:], sm.add_constant(frame.a[10:])).fit().ssr)


@pytest.mark.parametrize(("search", "terms"), [("nested", ("x1", "x2", "x3")), ("all", ("x1", "x3"))])
def test_an_exact_fit_takes_the_fewest_predictors(random, search, terms):
    x = random.normal(size=(30, 6))
    result = aicfit.variables(x, 1 + x[:, 0] - x[:, 2], search=search)
    assert (result.chosen.terms, result.chosen.exact, result.candidates[-1].terms) == (terms, True, terms)


@pytest.mark.parametrize(("n", "most"), [(3, 1), (4, 2), (6, 2), (7, 3), (10, 6)])
def test_few_rows_limit_the_size(random, n, most):
    assert len(aicfit.variables(random.normal(size=(n, 12)), random.normal(size=n), search="nested").candidates) == most


def test_the_search_reaches_late_predictors_when_there_are_more_than_rows(random):
    x = random.normal(size=(10, 14))
    assert "x14" in aicfit.variables(x, 9 * x[:, 13] + random.normal(size=10), search="all").chosen.terms


def test_the_search_names_the_choice_of_bic(frame):
    result = aicfit.variables(frame, search="all", top=32)
    assert result.bic_terms == min(result.candidates, key=lambda candidate: candidate.bic).terms
    assert () in [candidate.terms for candidate in result.candidates]
    assert "looks better than it is" in " ".join(repr(result).split())


@pytest.mark.parametrize("column", ["y", "a"])
def test_values_whose_squares_vanish_are_refused(frame, column):
    with pytest.raises(aicfit.AicfitError, match=f"'{column}'.*Rescale"):
        aicfit.variables(frame.assign(**{column: frame[column] * 1e-200}))


def test_a_name_is_not_reworded_in_a_notice(frame):
    frame.loc[0, "c"] = np.nan
    assert "'R and D'" in aicfit.variables(frame.rename(columns={"c": "R and D"})).notices[0].message
