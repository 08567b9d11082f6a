"""The one law of reducers: how the rows are cut and grouped for merging does not change the result."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aicfit.fold.run import fold_rows
from aicfit.fold.sample import Sample
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.families.regressions import Regressions
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.weighted import WeightColumn
from aicfit.options import Options
from aicfit.read.rows import Rows

ROWS, GROUPS = 300, 4
SAMPLE = Sample(20)

# Each reducer, and the figures of its state that must not depend on the cuts.
REDUCERS = {
    "polynomials": (Polynomials(Options(max_degree=3)).reducer(Equal()), lambda state: state.of_all(GROUPS).rss),
    "weighted": (Polynomials(Options(max_degree=3)).reducer(WeightColumn()), lambda state: state.of_all(GROUPS).rss),
    "regressions": (Regressions(None).reducer(Equal()), lambda state: state.of_all(GROUPS).upper[:, -1, -1] ** 2),
    "sample": (SAMPLE, lambda state: np.sort(SAMPLE.rows_of(state).place)),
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
    workers = [reducer.renumber(fold_rows(some, reducer), codes) for some in (blocks[:split], blocks[split:]) if some]
    assert figures(reduce(reducer.merge, workers)) == pytest.approx(figures(fold_rows([rows], reducer)), rel=1e-9)
