"""The rows that the reader gives, before any statistics."""

from operator import call

from aicfit.api.data import Columns, dataset_of, given_noise
from aicfit.api.keywords import SelectKeywords
from aicfit.api.validation import options_from
from aicfit.read.roles import Wanted
from aicfit.read.rows import join_rows


def dataset_for(data, x=None, y=None, by=None, **keywords):
    columns = Columns([] if x is None else [x], y, given_noise(None, None), by)
    return dataset_of(data, columns, Wanted("select"), options_from(keywords, SelectKeywords))


def all_rows(dataset):
    return join_rows([dataset.census.admit(block) for block in map(call, dataset.readers())])


def pairs(data, **keywords):
    """Each row's x and y. Dates are in microseconds since 1970."""
    rows = all_rows(dataset_for(data, **keywords))
    return list(zip(rows.x.tolist(), rows.y.tolist(), strict=True))
