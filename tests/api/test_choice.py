"""The rules for swings and few rows, and outliers, against their definitions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from reference import powers_of, wls
from series import drifting, shrink_limits

import aicfit


def swing_margin(x, y, degree):
    """Above 1 if the degree is ruled out by the definition, by evaluating densely."""
    levels = np.unique(x)
    grid = np.linspace(levels[:-1], levels[1:], 201, axis=1)
    values = np.polynomial.Chebyshev.fit(x, y, degree)(grid)
    ends = values[:, [0, -1]]
    beyond = np.maximum(values - ends.max(1, keepdims=True), ends.min(1, keepdims=True) - values)
    worst = np.arange(len(grid)), beyond.argmax(1)
    size = beyond[worst] / (0.1 * np.ptp(y))
    if degree + 1 >= len(levels):
        return size.max()
    change = abs(np.polynomial.Chebyshev.fit(x, y, degree + 1)(grid) - values)[worst]
    return np.minimum(size, change / (0.1 * beyond[worst] + 1e-300)).max()


@given(st.integers(0, 999), st.sampled_from([12, 30, 200]), st.sampled_from([0.1, 0.5, 0.8]))
def test_swings_are_those_of_the_definition(seed, n, skew):
    random = np.random.default_rng(seed)
    x = random.lognormal(0, skew, n)
    y = np.log(x) + 0.3 * skew * random.normal(size=n)
    for candidate in aicfit.select(x, y, noise="equal", max_degree=7).candidates:
        margin = swing_margin(x, y, candidate.degree) if candidate.degree > 2 else 0
        if abs(margin - 1) > 0.1:
            assert (candidate.ruled_out == "swings") == (margin > 1)


@pytest.fixture
def saturating(random):
    x = np.repeat(0.05 * 2.0 ** np.arange(9), 2)
    return pd.DataFrame({"x": x, "y": 2 * x / (3 + x) + 0.002 * random.normal(size=18)})


def test_a_ruled_out_degree_keeps_its_figures_but_has_no_say(saturating):
    result, textbook = aicfit.select(saturating, noise="equal"), aicfit.select(saturating, textbook=True)
    out = [it for it in result.candidates if it.ruled_out]
    assert [it.aic for it in result.candidates] == pytest.approx([it.aic for it in textbook.candidates])
    assert textbook.chosen.degree == result.textbook_degree in [it.degree for it in out]
    assert {(it.delta, it.weight) for it in out} == {(None, None)}
    assert sum(it.weight or 0 for it in result.candidates) == pytest.approx(1)
    kept = [it for it in result.candidates if not it.ruled_out]
    mean = sum(
        it.weight * wls(saturating.x, saturating.y, it.degree).predict(powers_of([10], it.degree)) for it in kept
    )
    assert result.predict(10, average=True).y[0] == pytest.approx(mean[0])
    assert f"(textbook=True) would choose degree {textbook.chosen.degree}" in repr(result)
    assert f"~~{out[0].degree}~~" in result.to_text("markdown")


def test_the_lowest_candidate_and_exact_fits_are_never_ruled_out(saturating):
    assert aicfit.select(saturating, min_degree=7, noise="equal").candidates[0].ruled_out is None
    x = np.array([0, 0.1, 0.2, 0.3, 9, 9.1, 9.2, 9.3])
    assert aicfit.select(x, (x - 1) * (x - 5) * (x - 9)).chosen.degree == 3


@given(st.integers(0, 999), st.integers(4, 7), st.sampled_from([0, 0.3, 1]))
def test_on_few_rows_a_higher_degree_must_pass_its_f_test(seed, n, bend):
    x = np.arange(float(n))
    y = x + bend * x**2 + 0.3 * np.random.default_rng(seed).normal(size=n)
    result = aicfit.select(x, y)
    fits, best = {it.degree: wls(x, y, it.degree) for it in result.candidates if it.ruled_out != "swings"}, 1
    for degree, fit in list(fits.items())[1:]:
        if fit.aic < fits[best].aic and fit.compare_f_test(fits[best])[1] < 0.05 / (len(result.candidates) - best):
            best = degree
    assert result.chosen.degree == best
    assert aicfit.select(x, y, sigma=0.3).textbook_degree is None


def test_ordinary_data_get_the_textbooks_screen(curve):
    assert repr(aicfit.select(curve)) == repr(aicfit.select(curve, textbook=True))


@given(
    st.integers(0, 999),
    st.sampled_from([8, 30, 300]),
    st.sampled_from([0, 6, 30, 1e4]),
    st.sampled_from([1, 4]),
    st.booleans(),
)
def test_an_outlier_is_a_row_whose_studentised_residual_is_extreme(seed, n, size, degree, weighted):
    random = np.random.default_rng(seed)
    x, weights = random.lognormal(0, 0.5, n), random.uniform(1, 9, n) if weighted else np.ones(n)
    y = x + (random.normal(size=n) + size * (np.arange(n) == 2)) / np.sqrt(weights)
    options = {"weights": weights} if weighted else {"noise": "equal"}
    found = aicfit.select(x, y, min_degree=degree, max_degree=degree, **options).outliers
    root = np.sqrt(weights)
    tests = sm.OLS(y * root, powers_of(x, degree) * root[:, None]).fit().outlier_test()
    worst = abs(tests[:, 0]).argmax()
    assert bool(found) == (tests[worst, 1] < 0.001 / n)
    if found:
        assert (found[0].row, found[0].sigmas) == (worst + 1, pytest.approx(tests[worst, 0], rel=1e-3))
        assert all(tests[it.row - 1, 1] < 0.001 / n for it in found)


def test_a_row_that_a_typo_drags_along_is_not_blamed(random):
    x = np.tile(np.arange(20.0), 2)
    y = x + 0.01 * random.normal(size=40) + 5 * (np.arange(40) == 38)
    result = aicfit.select(x, y, min_degree=10)
    assert [it.row for it in result.outliers] == [39]


def test_in_a_series_a_wild_row_is_judged_by_its_neighbours(random):
    x, y = drifting(random, 200, rho=0.95)
    y[50] += 2.5  # within the spread of the series, and far from the rows on either side
    result = aicfit.select(x, y, max_degree=1)
    covariance = result.noise.rho ** abs(x[:, None] - x)
    own_parameter = sm.GLS(y, np.column_stack([powers_of(x, 1), x == 50]), covariance).fit()
    assert [(it.row, it.sigmas) for it in result.outliers] == [(51, pytest.approx(own_parameter.tvalues[-1]))]


@pytest.mark.parametrize("long", [False, True])
def test_outliers_are_named_by_file_and_line_and_the_advice_works(cli, write, random, monkeypatch, long):
    if long:
        shrink_limits(monkeypatch)
    n = 6_000 if long else 30
    x = np.linspace(0, 1, n)
    frame = pd.DataFrame({"x": x, "y": x + 0.01 * random.normal(size=n) + 9 * (np.arange(n) == n - 3)})
    files = write(frame[:10], "a.csv"), write("Title\n\n" + frame[10:].to_csv(index=False), "b.csv")
    found = cli("select", *files, "--format", "json").json
    assert [(it["file"], it["line"]) for it in found["outliers"]] == [(str(files[1]), n - 9)]
    advice = cli("select", *files).out.split("give")[1].split()[:2]
    again = cli("select", *files, advice[0], advice[1].rstrip("."), "--format", "json").json
    assert (again["n"], again["outliers"], again["chosen"]["degree"]) == (n - 1, [], found["degree_without_outliers"])


def test_an_omitted_row_is_shown_in_the_heading_and_the_plot(curve, tmp_path):
    result = aicfit.select(curve, omit_line=[3, 5])
    assert result.candidates[0].rss == pytest.approx(wls(*curve.drop([2, 4])[["x", "y"]].T.values, 1).ssr)
    result.save(tmp_path / "model.json")
    assert repr(aicfit.load(tmp_path / "model.json")).startswith("y against x: 58 rows (row 3 and row 5 omitted)")
    (marks,) = (line for line in result.plot().axes[0].lines if line.get_label() == "omitted")
    assert list(marks.get_xdata()) == list(curve.x[[2, 4]])


@pytest.mark.parametrize(
    ("line", "message"), [("1", "line 1: There is no row"), ("two", "number"), ("c.csv:2", "which file")]
)
def test_a_line_that_is_no_row_cannot_be_omitted(write, curve, line, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.select(write(curve), omit_line=line)
