"""The one law of reducers: how the rows are cut and grouped for merging does not change the result."""

from copy import deepcopy
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aicfit.fold.run import fold_rows
from aicfit.fold.sample import Sample
from aicfit.models.families.polynomial_reducer import PolynomialReducer
from aicfit.models.families.regression.reducer import RegressionReducer
from aicfit.models.noise.correlated import Correlated
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.weighted import WeightColumn
from aicfit.read.rows import Rows

ROWS, GROUPS = 300, 4


def polynomials_under(noise):
    reducer = PolynomialReducer(noise, degree=3)
    return reducer, lambda state: reducer.finish(state, GROUPS)[0].rss


# Each reducer, and the figures of its state that must not depend on the cuts.
REDUCERS = {
    **{
        noise.kind: polynomials_under(noise)
        for noise in (Equal(), WeightColumn(), Correlated(np.tile([0.8, 1 / 7], (GROUPS, 1))))
    },
    "regressions": (RegressionReducer(Equal()), lambda state: state.factors.of_all(GROUPS).upper[:, 2, 2] ** 2),
    "sample": (Sample(20), lambda state: np.sort(Sample(20).rows_of(state).place)),
}


def some_rows():
    random = np.random.default_rng(0)
    x, y, weights = np.arange(ROWS) / 7, random.normal(size=ROWS), random.uniform(1, 4, ROWS)
    return Rows((x,), y, weights, np.arange(1, ROWS + 1), random.choice(GROUPS, ROWS, p=[0.5, 0.25, 0.2, 0.05]))


@pytest.mark.parametrize("name", REDUCERS)
@given(cuts=st.sets(st.integers(0, ROWS), max_size=8), split=st.integers(1, 8), codes=st.permutations(range(GROUPS)))
def test_cuts_merge_order_and_group_numbers_do_not_matter(name, cuts, split, codes):
    reducer, figures = REDUCERS[name]
    rows, codes = some_rows(), np.array(codes)
    renamed = rows._replace(group=np.argsort(codes)[rows.group])
    blocks = [renamed.take(part) for part in np.split(np.arange(ROWS), sorted(cuts))]
    shares = [some for some in (blocks[:split], blocks[split:]) if some]
    workers = [reducer.renumber(fold_rows(some, deepcopy(reducer)), codes) for some in shares]
    assert figures(reduce(deepcopy(reducer).merge, workers)) == pytest.approx(
        figures(fold_rows([rows], deepcopy(reducer))), rel=1e-9
    )
