import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from aicfit.numerics.distributions import is_significant, t_quantile
from aicfit.numerics.linear import invert_upper
from aicfit.numerics.minimum import minimise


@given(st.integers(1, 5), st.sampled_from([1, 2, 3, 7, 50, 10**4, 10**8]), st.sampled_from([0.05, 1e-4, 1e-12]))
def test_significance_flips_where_scipy_says(added, df, limit):
    edge = np.exp(optimize.brentq(lambda log_f: stats.f.sf(np.exp(log_f), added, df) / limit - 1, 0, 70))
    found = is_significant(edge * np.array([0, 0.9999, 1.0001, np.inf]), added, np.full(4, df), np.full(4, limit))
    assert list(found) == [False, False, True, True]


def test_a_minimum_is_found_inside_the_bracket_or_at_an_end():
    centres = np.array([-1, 0.3, 2.71, 9])
    found = minimise(lambda x: np.cosh(x - centres), np.zeros(4), np.full(4, 5.0), steps=9)
    assert found == pytest.approx([0, 0.3, 2.71, 5], abs=1e-3)


def test_many_triangles_invert_as_numpy_inverts_each(random):
    upper = np.triu(random.uniform(1, 2, (200, 6, 6)))
    assert invert_upper(upper) == pytest.approx(np.linalg.inv(upper))


@pytest.mark.parametrize("share", [0.5001, 0.6, 0.75, 0.9, 0.975, 0.995, 1 - 1e-6, 1 - 1e-12])
def test_the_quantile_of_t_equals_scipys(share):
    df = np.array([1, 1.5, 2, 3, 4.2, 7, 30, 200, 1999, 2000, 1e4, 1e9, np.inf])
    assert t_quantile(share, df) == pytest.approx(stats.t.isf(1 - share, df), rel=1e-10)
