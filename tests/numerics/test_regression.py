from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import exact_rss

from aicfit.numerics import regression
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
