import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aicfit.numerics.roots import Table, crossings, search_grid


def roots_of(function, landmarks, curves, targets, resolution=0.0):
    """For each target, a list."""
    grid = search_grid(np.array(landmarks, float))
    table = Table.of(grid, np.array([function(row, np.full(len(row), at)) for at, row in enumerate(grid)]))
    found = crossings(function, table, np.array(curves), np.array(targets, float), np.full(len(grid), resolution))
    return [list(found.x[found.target == at]) for at in range(len(targets))]


@given(st.lists(st.sets(st.integers(-300, 300), min_size=1, max_size=6), min_size=1, max_size=4))
def test_every_root_of_some_factored_polynomials_is_found(tenths):
    roots = [np.array(sorted(some)) / 10 + 0.003 for some in tenths]
    padded = np.array([np.pad(some, (0, 6 - len(some)), constant_values=np.nan) for some in roots])
    curves = list(reversed(range(len(roots))))
    landmarks = [np.linspace(-31, 31, 12)] * len(roots)
    found = roots_of(lambda x, at: np.nanprod(x[:, None] - padded[at], 1), landmarks, curves, [0] * len(roots))
    assert found == [pytest.approx(list(roots[at]), abs=1e-11) for at in curves]


def test_a_touch_is_one_root_and_a_miss_is_none():
    found = roots_of(lambda x, _: (x - 1.2345) ** 2, [[-10, 0, 10]], [0, 0, 0], [0, -1e-3, 1e-6], resolution=1e-14)
    assert found == [[pytest.approx(1.2345)], [], [pytest.approx(1.2335), pytest.approx(1.2355)]]


def test_a_flat_function_has_no_root():
    assert roots_of(lambda x, _: np.ones_like(x), [[-10, 0, 10]], [0, 0], [1, 2]) == [[], []]
