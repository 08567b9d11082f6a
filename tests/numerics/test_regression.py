from functools import reduce
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import exact_rss

import aicfit
from aicfit.numerics import regression, subsets
from aicfit.numerics.design import design_of, independent, regress


def factor_of(table):
    return regression.summarise(list(table.T[:, None]), None)


def lstsq_rss(table, terms):
    design = np.column_stack([np.ones(len(table)), table[:, list(terms)]])
    return np.sum((table[:, -1] - design @ np.linalg.lstsq(design, table[:, -1])[0]) ** 2)


@given(st.permutations(range(30)), st.sets(st.integers(1, 29), max_size=8))
def test_row_order_and_block_size_do_not_matter(order, cuts):
    table = np.random.default_rng(0).integers(0, 99, (30, 4)).astype(float)
    shifted = table + np.array([1e12, 0, -1e9, 1e6])
    merged = reduce(regression.merge, (factor_of(shifted[rows]) for rows in np.split(np.array(order), sorted(cuts))))
    expected = [lstsq_rss(table, range(size)) for size in range(4)]
    assert regress(design_of(merged, True), [0, 1, 2]).rss == pytest.approx(expected, rel=1e-9)


@given(
    seed=st.integers(0, 999),
    n=st.sampled_from([8, 11, 15, 60, 500]),
    common=st.sampled_from([0, 0.6, 3, 1000]),
    strength=st.sampled_from([0, 0.1, 1]),
    criterion=st.integers(0, 2),
    known=st.booleans(),
    top=st.sampled_from([1, 5, 30]),
)
def test_search_equals_brute_force(monkeypatch, seed, n, common, strength, criterion, known, top):
    monkeypatch.setattr(subsets, "BATCH_NODES", 2)  # else the first descent would cover so small a tree unpruned
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 9)) + common * random.normal(size=(n, 1))
    table = np.column_stack([x, x @ random.normal(strength, strength, 9) + random.normal(size=n)])

    def cost(terms):
        rss, k = lstsq_rss(table, terms), len(terms) + 2 - known
        penalties = 2 * k, 2 * k + (0 if known else 2 * k * (k + 1) / (n - k - 1)), k * np.log(n)
        return (rss if known else n * np.log(rss)) + penalties[criterion]

    every = [list(terms) for size in range(min(n - 4, 9) + 1) for terms in combinations(range(9), size)]
    options = {"criterion": ("aic", "aicc", "bic")[criterion], "sigma": 1 if known else None, "top": top}
    result = aicfit.variables(table[:, :-1], table[:, -1], search="all", **options)
    found = [[int(term[1:]) - 1 for term in candidate.terms] for candidate in result.candidates]
    assert found == sorted(every, key=cost)[:top]


@pytest.mark.parametrize("noise", [1, 0.03, 1e-4, 1e-8])
def test_close_fits_keep_their_digits(random, monkeypatch, noise):
    monkeypatch.setattr(regression, "SLICE_CELLS", 50)
    x = np.arange(100.0) - 50
    y = x / 30 + noise * random.normal(size=100)
    found = regress(design_of(factor_of(np.column_stack([x, x**2, y])), True), [0, 1]).rss
    assert found == pytest.approx(exact_rss(x, y, range(3)), rel=1e-12 / min(1, 1e3 * noise), abs=0)


def test_dependence_is_found_through_the_rounding_of_large_offsets(random):
    start, duration, other = 1.7e9 + random.uniform(0, 1e3, 50), random.uniform(0, 1, 50), random.normal(size=50)
    close = other + 1e-7 * random.normal(size=50)
    table = np.column_stack([start, start + duration, duration, np.full(50, 0.1), other, close, other])
    assert independent(design_of(factor_of(table), True), range(6)) == [0, 1, 4, 5]
