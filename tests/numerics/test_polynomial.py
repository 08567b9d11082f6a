from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import HARD_X, exact_rss

from aicfit.numerics import polynomial
from aicfit.numerics.batches import pack_groups
from aicfit.numerics.polynomial import merge, summarise, through_origin, truncate, without_rows
from aicfit.numerics.whitening import Whitening


def summary_of(x, y, weights=None, degree=6):
    return summarise(x[None], y[None], Whitening(None if weights is None else np.sqrt(weights)[None]), degree)


@pytest.mark.parametrize("layout", HARD_X)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("block", [40, 1])
def test_rss_equals_exact_arithmetic(random, layout, weighted, block):
    x = HARD_X[layout](random)
    y = np.round(8 * random.normal(size=40)) / 8 + (x - x[0]) / 2
    weights = 4.0 ** random.integers(-8, 8, 40) if weighted else None
    blocks = (slice(start, start + block) for start in range(0, 40, block))
    summary = reduce(merge, (summary_of(x[at], y[at], weights[at] if weighted else None) for at in blocks))
    assert summary.rss[0] == pytest.approx(exact_rss(x, y, range(7), weights), rel=1e-7)
    assert through_origin(summary).rss[0, 1:] == pytest.approx(exact_rss(x, y, range(1, 7), weights), rel=1e-7)


@given(st.sampled_from(list(HARD_X)), st.permutations(range(40)), st.sets(st.integers(1, 39), max_size=8), st.randoms())
def test_row_order_block_size_and_merge_order_do_not_matter(layout, order, cuts, shuffler):
    random = np.random.default_rng(1)
    x, y = HARD_X[layout](random), random.normal(size=40)
    parts = [summary_of(x[rows], y[rows], degree=10) for rows in np.split(np.array(order), sorted(cuts))]
    while len(parts) > 1:
        shuffler.shuffle(parts)
        parts.append(merge(parts.pop(), parts.pop()))
    whole = summary_of(x, y, degree=10)
    assert parts[0].rss == pytest.approx(whole.rss, rel=1e-9)
    assert np.array_equal(parts[0][:5], whole[:5])


def test_slices_of_a_long_block_merge_to_the_whole(random, monkeypatch):
    x, y, weights = random.integers(1, 99, (3, 50)).astype(float)
    monkeypatch.setattr(polynomial, "SLICE_ROWS", 7)
    assert summary_of(x, y, weights).rss[0] == pytest.approx(exact_rss(x, y, range(7), weights), rel=1e-10)


@pytest.mark.parametrize("levels", [1, 2, 7, 8, 9])
def test_distinct_x_are_counted_up_to_one_more_than_the_nodes(random, levels):
    x = np.tile(np.arange(levels) * 0.1, 3)
    assert summary_of(x, random.normal(size=len(x))).distinct == [min(levels, 8)]


def test_degree_fifty_agrees_with_a_chebyshev_fit(random):
    x, y = np.cos(np.linspace(0, np.pi, 300)), random.normal(size=300)
    expected = np.polynomial.Chebyshev.fit(x, y, 50, full=True)[1][0][0]
    assert summary_of(x, y, degree=50).rss[0, 50] == pytest.approx(expected, rel=1e-10)


def test_a_truncated_summary_still_merges(random):
    x, y = random.integers(1, 99, (2, 30)).astype(float)
    merged = merge(truncate(summary_of(x[:20], y[:20]), 2), summary_of(x[20:], y[20:], degree=2))
    assert merged.rss[0] == pytest.approx(exact_rss(x, y, range(3)))


@given(st.lists(st.sampled_from([0, 1, 2, 3, 9, 65_536, 65_537, 70_000]), min_size=1, max_size=80))
def test_group_batches_hold_each_row_once_in_order(codes):
    found = {}
    for groups, rows, real in pack_groups(np.array(codes)):
        for at, group in enumerate(groups):
            found[group] = list(rows[at] if real is None else rows[at][real[at]])
    assert found == {code: [row for row, each in enumerate(codes) if each == code] for code in codes}


@pytest.mark.parametrize("weighted", [False, True])
def test_rows_taken_off_a_summary_leave_that_of_the_others(random, weighted):
    x, y, weights = random.integers(1, 99, (3, 60)).astype(float)
    weights = weights if weighted else np.ones(60)
    y[:3] += 900
    rest = without_rows(summary_of(x, y, weights), x[None, :3], y[None, :3], Whitening(np.sqrt(weights)[None, :3]))
    assert rest.rss[0] == pytest.approx(exact_rss(x[3:], y[3:], range(7), weights[3:]), rel=1e-9)
    assert (rest.n[0], rest.log_weight[0]) == (57, pytest.approx(np.log(weights[3:]).sum()))


@pytest.mark.parametrize("row", [(50, 1e12), (1e4, 0)])
def test_a_row_that_holds_most_of_a_summary_is_not_taken_off(random, row):
    x, y = np.column_stack([row, random.uniform(1, 99, (2, 60))])
    assert without_rows(summary_of(x, y), x[None, :1], y[None, :1], Whitening()) is None
