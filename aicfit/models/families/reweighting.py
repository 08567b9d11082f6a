"""Polynomials of every degree under robust noise, by iteratively reweighted least squares."""

from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.fold.batch import Batch
from aicfit.fold.groups import PerGroup
from aicfit.fold.passes import Passes
from aicfit.fold.reducer import Each
from aicfit.models.families.degree_summaries import OwnSummaries, SharedSummary
from aicfit.models.noise.robust import DF, Robust, highest_bounded_degree, weights_of
from aicfit.numerics import polynomial
from aicfit.numerics.arrays import Floats, Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.curves import Curves, curves_of
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.whitening import Whitening

MOST_ROUNDS = 500
LAST_GAIN = 1e-9  # in ln L for a row or, beyond a thousand rows, for a thousand
SMALLEST_SCALE = 1e-13  # of y's size, for rows that lie exactly on a curve but for some wild ones


class Start(NamedTuple):
    """The fit that a round takes its weights from."""

    curves: Curves
    scale: Floats


def reweighted(rows: Passes, equal: SharedSummary, top: Integers) -> OwnSummaries:
    """Up to one degree above each group's `top`, which the rule for swings asks about."""
    n = equal.data.n
    highest = np.minimum(np.minimum(top + 1, equal.highest), highest_bounded_degree(n, equal.intercept))
    own = [polynomial.truncate(equal.data, degree) for degree in range(max(int(highest.max()), 0) + 1)]
    own = [Summary._make(field.copy() for field in summary) for summary in own]
    floor = np.maximum(SMALLEST_SCALE * np.hypot(equal.data.shift, equal.data.spread / np.sqrt(n + 1)), 1e-140)
    for passes in dict.fromkeys([rows.sample, rows]):  # a sample gives a start that spares most passes over long files
        _converge(passes, own, highest, floor, equal.intercept)
    return OwnSummaries(equal.data, equal.intercept, own, highest)


def _converge(rows: Passes, own: list[Summary], highest: Integers, floor: Floats, intercept: bool) -> None:
    """Improves `own` in place, until no degree's likelihood rises."""
    likelihood = np.full((len(own), rows.count), -np.inf)
    moving = np.arange(len(own))[:, None] <= highest
    groups, some = np.zeros(0, np.intp), rows
    for _ in range(MOST_ROUNDS):
        if not len(active := np.flatnonzero(moving.any(0))):
            return
        if not 0.5 * len(groups) < len(active) <= len(groups):  # packing the groups anew pays only now and then
            groups, some = active, rows.only(active)
        degrees = np.flatnonzero(moving.any(1)).tolist()
        starts = [_start(take(own[degree], groups), floor[groups], intercept) for degree in degrees]
        states = some.fold(Each([PerGroup(partial(_summarise, start), polynomial.merge) for start in starts]))
        for degree, start, state in zip(degrees, starts, states, strict=True):
            summary, reached = _at_its_start(state.of_all(len(groups)), start.scale, intercept)
            going = moving[degree, groups]
            put(own[degree], groups[going], take(summary, going))
            moving[degree, groups] &= reached - likelihood[degree, groups] > LAST_GAIN * np.maximum(summary.n / 1000, 1)
            likelihood[degree, groups] = reached


def _start(summary: Summary, floor: Floats, intercept: bool) -> Start:
    """Dividing the RSS by the sum of the weights, and not by n, reaches the same maximum in fewer rounds."""
    constrained = summary if intercept else polynomial.through_origin(summary)
    degree = np.full(len(floor), summary.nodes.shape[1] - 1)
    return Start(
        curves_of(constrained, degree), np.maximum(np.sqrt(constrained.leftover) / summary.root_total_weight, floor)
    )


def _summarise(start: Start, batch: Batch) -> Summary:
    curves = take(start.curves, batch.groups)
    weights = weights_of((batch.y - curves.at(batch.x)) / start.scale[batch.groups, None])
    return polynomial.summarise(batch.x, batch.y, Whitening(batch.padded(np.sqrt(weights))), curves.nodes.shape[1] - 1)


def _at_its_start(summary: Summary, scale: Floats, intercept: bool) -> tuple[Summary, Floats]:
    """The summary, made to give the exact ln L of the fit that its weights came from, and that ln L.

    `Robust.log_likelihood` takes the scale from the RSS, which is right only in the limit. Σ ln w makes up for it.
    """
    constrained = summary if intercept else polynomial.through_origin(summary)
    n = summary.n
    lacking = np.maximum(1e-6 * n * scale**2 - constrained.leftover, 0)  # an RSS of zero would hide the scale
    rss = constrained.leftover + lacking
    log_weight = summary.log_weight + n / (DF + 1) * np.log(rss / (n * scale**2))
    adjusted = summary._replace(log_weight=log_weight, leftover=summary.leftover + lacking)
    return adjusted, Robust().log_likelihood(rss, n, log_weight)
