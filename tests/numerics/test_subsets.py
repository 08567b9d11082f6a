"""Each search against a fit of every subset by `lstsq`."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aicfit
from aicfit.models.families.regression import search
from aicfit.numerics.subsets import bounded, every

TROUBLES = st.sets(st.sampled_from(["categories", "sum", "nested", "overlapping"]))
CRITERIA = st.sampled_from(["aic", "aicc", "bic"])


def table(seed, n, troubles, common=0.5, strength=0.5):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 4)) + common * random.normal(size=(n, 1)), columns=list("abcd"))
    y = frame.to_numpy() @ random.normal(strength, strength, 4) + random.normal(size=n)
    town = random.permutation(n) % 4
    if troubles - {"sum"}:
        frame["town"] = np.array(list("pqrs"))[town]
        y = y + strength * random.normal(size=4)[town]
    if "categories" in troubles:
        frame["flag"] = random.permutation(n) % 2 == 0
    if "sum" in troubles:
        frame["total"] = frame.a + frame.b + frame.c
    if "nested" in troubles:
        frame["county"] = np.where(town < 2, "north", "south")
    if "overlapping" in troubles:  # one of its levels is one of the town's
        frame["crew"] = np.where(town == 0, "own", np.where(random.permutation(n) % 2, "early", "late"))
    return frame.assign(y=y)


def matrix(frame, terms, intercept=True):
    parts = [pd.get_dummies(frame[it]) if frame[it].dtype != float else frame[it] for it in terms]
    return np.column_stack([np.ones((len(frame), int(intercept))), *parts]).astype(float)


def brute_force(frame, criterion, keep=(), known=False, intercept=True):
    """The criterion of every subset in which no term is idle."""
    n, names, fits = len(frame), list(frame.columns[:-1]), {}
    columns = {name: matrix(frame, [name], False) for name in names}
    for terms in (it for size in range(len(names) + 1) for it in combinations(names, size) if set(keep) <= set(it)):
        design = np.column_stack([np.ones((n, int(intercept))), *map(columns.get, terms)])
        coefficients, _, rank, _ = np.linalg.lstsq(design, frame.y, rcond=1e-10)
        fits[terms] = np.sum((frame.y.to_numpy() - design @ coefficients) ** 2), rank
    costs = {}
    for terms, (rss, rank) in fits.items():
        is_lean = all(fits[tuple(it for it in terms if it != term)][1] < rank for term in set(terms) - set(keep))
        if is_lean and rank - intercept <= n - 4:
            k = rank + (not known)
            fit = n * np.log(2 * np.pi) + (rss if known else n * np.log(rss / n) + n)
            penalty = {"aic": 2 * k, "aicc": 2 * k + (not known) * 2 * k * (k + 1) / (n - k - 1), "bic": k * np.log(n)}
            costs[terms] = fit + penalty[criterion]
    return costs


@pytest.mark.parametrize("is_bounded", [False, True])
@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    n=st.sampled_from([9, 12, 25, 300]),
    troubles=TROUBLES,
    common=st.sampled_from([0, 0.6, 3, 1000]),
    strength=st.sampled_from([0, 0.1, 1]),
    criterion=CRITERIA,
    keep=st.sampled_from([(), (), ("d",), ("a", "town")]),
    known=st.booleans(),
    intercept=st.sampled_from([True, True, False]),
    top=st.sampled_from([1, 5, 30]),
)
def test_search_equals_brute_force(
    monkeypatch, is_bounded, seed, n, troubles, common, strength, criterion, keep, known, intercept, top
):
    monkeypatch.setattr(search, "MAX_WEIGHED_TERMS", -1 if is_bounded else 20)
    monkeypatch.setattr(bounded, "BATCH_NODES", 2)  # else the first descent would cover so small a tree unpruned
    monkeypatch.setattr(every, "CACHED_CELLS", 300)
    frame = table(seed, n, troubles, common, strength)
    keep = [name for name in keep if name in frame]
    expected = brute_force(frame, criterion, keep, known, intercept)
    result = aicfit.variables(
        frame, criterion=criterion, keep=keep, sigma=1 if known else None, intercept=intercept, top=top, search="all"
    )
    found = {it.terms: getattr(it, criterion) for it in result.candidates}
    assert list(found.values()) == pytest.approx(sorted(expected.values())[:top], abs=1e-6)
    assert found == pytest.approx({terms: expected[terms] for terms in found}, abs=1e-6)
    assert result.chosen.terms == result.candidates[0].terms
    if not is_bounded:
        odds = np.exp((min(expected.values()) - np.array(list(expected.values()))) / 2)
        assert result.candidates[0].weight == pytest.approx(1 / odds.sum())


@given(seed=st.integers(0, 999), n=st.sampled_from([12, 40, 300]), troubles=TROUBLES, criterion=CRITERIA)
def test_no_single_step_improves_a_stepwise_choice(seed, n, troubles, criterion):
    frame = table(seed, n, troubles)
    costs = brute_force(frame, criterion)
    result = aicfit.variables(frame, criterion=criterion, search="stepwise")
    chosen = result.chosen.terms
    assert getattr(result.candidates[0], criterion) == pytest.approx(costs[chosen])
    assert all(cost > costs[chosen] - 1e-6 for terms, cost in costs.items() if len(set(terms) ^ set(chosen)) == 1)


@pytest.mark.parametrize("options", [{}, {"keep": "b"}, {"intercept": False, "omit": "flag"}, {"search": "stepwise"}])
def test_averages_equal_those_of_a_loop_of_fits(monkeypatch, options):
    import statsmodels.api as sm

    monkeypatch.setattr(every, "CACHED_CELLS", 300)
    frame, intercept = table(3, 30, {"categories"}, strength=0.3), options.get("intercept", True)
    result = aicfit.variables(frame, top=64, **options)
    weights = np.array([it.weight for it in result.candidates])
    assert weights.sum() == pytest.approx(1)

    def fit(terms):
        design = pd.get_dummies(
            frame[list(terms)].astype({"flag": str} if "flag" in terms else {}).assign(one=1.0),
            drop_first=intercept,
            dtype=float,
        )
        names = {name: "{}[{}]".format(*name.lower().split("_")) for name in design if "_" in name}
        design = design.rename(columns={**names, "one": "intercept"}).drop(columns=[] if intercept else "intercept")
        return sm.OLS(frame.y, design).fit() if design.shape[1] else None

    fits = [fit(it.terms) for it in result.candidates]
    for name, averaged in result.averaged.items():
        estimates, errors = np.array([(it.params.get(name, 0), it.bse.get(name, 0)) if it else (0, 0) for it in fits]).T
        mean = weights @ estimates
        assert averaged[1:] == pytest.approx((mean, np.sqrt(weights @ (errors**2 + (estimates - mean) ** 2))))
    having = {term: sum(it.weight for it in result.candidates if term in it.terms) for term in result.importance}
    assert result.importance == pytest.approx(having)


def test_past_its_budget_the_default_steps_and_says_so(monkeypatch, random):
    monkeypatch.setattr(search, "MOST_BOUNDED_WORK", 1e4)
    x, y = random.normal(size=(80, 25)), random.normal(size=80)
    assert "not proven best" in " ".join(repr(aicfit.variables(x, y)).split())
    assert aicfit.variables(x, y, search="all").to_dict()["search"] == "all"


@pytest.mark.parametrize(("rows", "terms", "words"), [(99, 41, "limit is 40"), (20, 25, "On 20 rows")])
def test_an_exact_search_that_cannot_end_is_refused_and_the_default_steps(random, rows, terms, words):
    x, y = random.normal(size=(rows, terms)), random.normal(size=rows)
    with pytest.raises(aicfit.AicfitError, match=f"{words}.*stepwise"):
        aicfit.variables(x, y, search="all")
    assert aicfit.variables(x, y).to_frame().search[0] == "stepwise"


def test_a_list_that_is_too_long_for_so_few_rows_is_refused(random):
    with pytest.raises(aicfit.AicfitError, match="can list 100 subsets"):
        aicfit.variables(random.normal(size=(42, 40)), random.normal(size=42), top=10_000)


def test_among_more_predictors_than_rows_few_of_no_effect_are_chosen(random):
    x = random.normal(size=(100, 300))
    terms = aicfit.variables(x, x[:, :3].sum(1) + random.normal(size=100)).chosen.terms
    assert terms[:3] == ("x1", "x2", "x3") and len(terms) < 6


def test_importance_beyond_20_terms_does_not_depend_on_how_many_are_listed(random):
    x, y = random.normal(size=(200, 22)), random.normal(size=200)
    assert aicfit.variables(x, y, top=1).importance == pytest.approx(aicfit.variables(x, y, top=100).importance)
