import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aicfit.numerics.roots import crossings, search_grid

GRID = search_grid(np.array([-10.0, 0, 10]))


@given(st.sets(st.integers(-300, 300), min_size=1, max_size=6))
def test_every_root_of_a_factored_polynomial_is_found(tenths):
    roots = np.array(sorted(tenths)) / 10 + 0.003
    grid = search_grid(np.linspace(-31, 31, 12))
    found = crossings(lambda x: np.prod(x[:, None] - roots, 1), grid, np.zeros(1))[0]
    assert found[~np.isnan(found)] == pytest.approx(roots, abs=1e-11)


def test_a_touch_is_one_root_and_a_miss_is_none():
    found = crossings(lambda x: (x - 1.2345) ** 2, GRID, np.array([0, -1e-3, 1e-6]), resolution=1e-14)
    assert [list(row[~np.isnan(row)]) for row in found] == [
        [pytest.approx(1.2345)],
        [],
        [pytest.approx(1.2335), pytest.approx(1.2355)],
    ]


def test_a_flat_function_has_no_root():
    assert np.isnan(crossings(np.ones_like, GRID, np.array([1.0, 2.0]))).all()
