"""The single pass of a regression. A category has a column for each level, which joins when the level is first met."""

from typing import NamedTuple, TypeAlias

import numpy as np

from aicfit.errors import require
from aicfit.fold.batch import Batch
from aicfit.fold.groups import ByGroup, merge_groups, renumber_groups
from aicfit.fold.reducer import Reducer
from aicfit.models.noise import Noise
from aicfit.numerics import regression
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.regression import Factor
from aicfit.options import MAX_COEFFICIENTS, MAX_LEVELS
from aicfit.wording import option

Key: TypeAlias = tuple[int, int]
"""Which column of the factor: the predictor's number, and the code of its level or else zero."""
Y: Key = (1 << 30, 0)
LOG_Y: Key = (1 << 30, 1)


class Ranges(NamedTuple):
    low: Floats  # (group, predictor)
    high: Floats
    log_y: Floats  # the sum of ln y; NaN unless every y is positive


class Gathered(NamedTuple):
    keys: list[Key]  # in ascending order
    factors: ByGroup[Factor]
    ranges: ByGroup[Ranges]
    crowded: frozenset[int]  # the categories that have too many levels, and so no columns

    def with_keys(self, keys: list[Key]) -> "Gathered":
        if keys == self.keys:
            return self
        places = {key: at for at, key in enumerate(self.keys)}
        records = regression.rearranged(self.factors.records, [places.get(key, -1) for key in keys])
        return self._replace(keys=keys, factors=self.factors._replace(records=records))


class RegressionReducer(Reducer[Gathered]):
    def __init__(self, noise: Noise) -> None:
        self.noise = noise

    def summarise(self, batch: Batch) -> Gathered:
        columns, references, crowded = self._predictor_columns(batch)
        columns[Y] = batch.y
        is_positive = batch.y.min(1) > 0
        log_y = np.log(np.where(batch.y > 0, batch.y, 1))
        slope = np.zeros(len(batch.groups))
        if is_positive.any():
            # ln y is nearly a multiple of y. Only the rest of it is summarised, so that Cholesky stays safe.
            slope = 1 / np.where(is_positive, batch.y.mean(1), np.inf)
            columns[LOG_Y] = log_y - slope[:, None] * batch.y
        _require_room(len(columns))
        factor = regression.summarise(list(columns.values()), self.noise.whitening(batch).root_weight)
        ranges = Ranges(
            low=np.column_stack([x.min(1) for x in batch.rows.predictors]).astype(float),
            high=np.column_stack([x.max(1) for x in batch.rows.predictors]).astype(float),
            log_y=np.where(is_positive, batch.zero_padding(log_y).sum(1), np.nan),
        )
        keys, factor = _completed(list(columns), factor, references, slope)
        return Gathered(keys, ByGroup(batch.groups, factor), ByGroup(batch.groups, ranges), frozenset(crowded))

    def merge(self, earlier: Gathered, later: Gathered) -> Gathered:
        keys = sorted({*earlier.keys, *later.keys})
        owners = [predictor for predictor, _ in keys]
        crowded = earlier.crowded | later.crowded | {it for it in set(owners) if owners.count(it) > MAX_LEVELS}
        keys = [key for key in keys if key[0] not in crowded]
        _require_room(len(keys))
        factors = merge_groups(earlier.with_keys(keys).factors, later.with_keys(keys).factors, regression.merge)
        return Gathered(keys, factors, merge_groups(earlier.ranges, later.ranges, _widened), crowded)

    def renumber(self, state: Gathered, codes: Integers) -> Gathered:
        factors = renumber_groups(state.factors, codes)
        ranges = renumber_groups(state.ranges, codes)
        return state._replace(factors=factors, ranges=ranges)

    def _predictor_columns(self, batch: Batch) -> tuple[dict[Key, Floats], list[Key], set[int]]:
        """One level of each category gets no column here, since the levels add up to the column of ones."""
        columns, references, crowded = {}, [], set()
        for at, x in enumerate(batch.rows.predictors):
            if x.dtype.kind == "f":
                columns[at, 0] = x
                continue
            codes, counts = np.unique_counts(x)
            if len(codes) > MAX_LEVELS:
                crowded.add(at)
            elif len(codes):
                commonest = int(codes[counts.argmax()])
                references.append((at, commonest))
                columns |= {(at, code): x == code for code in codes.tolist() if code != commonest}
        return columns, references, crowded


def _completed(keys: list[Key], factor: Factor, references: list[Key], slope: Floats) -> tuple[list[Key], Factor]:
    """With the columns of the reference levels and of ln y itself, and all in order."""
    shares = np.zeros((len(slope), len(keys), len(references) + 1))
    is_of_same_category = np.equal.outer([at for at, _ in keys], [at for at, _ in references])
    shares[..., :-1] = np.where(is_of_same_category, -1, 0)  # a reference level is one, less the other levels
    if LOG_Y in keys:
        shares[:, keys.index(Y), -1] = slope
        shares[:, keys.index(LOG_Y), -1] = 1
    factor = regression.with_combinations(factor, np.append(np.ones(len(references)), 0), shares)
    places = {key: at for at, key in enumerate([*keys, *references, LOG_Y])}
    return sorted(places), regression.rearranged(factor, [places[key] for key in sorted(places)])


def _widened(first: Ranges, second: Ranges) -> Ranges:
    return Ranges(np.minimum(first.low, second.low), np.maximum(first.high, second.high), first.log_y + second.log_y)


def _require_room(columns: int) -> None:
    message = f"The numbers and the levels of the categories are over {MAX_COEFFICIENTS:,} in all."
    require(columns <= MAX_COEFFICIENTS + 2, message, f"Choose fewer with {option('x')} or {option('omit')}.")
