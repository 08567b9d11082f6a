"""The parts that every kind of saved model has, to the file and back."""

from collections.abc import Sequence

import numpy as np

from aicfit.api.saved.schema import AnyGroup, EstimatedNoise, SavedNoise, SavedPoint, SavedSummary
from aicfit.errors import require
from aicfit.models.findings import Point
from aicfit.models.noise import ESTIMATED, KINDS, Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import Estimated
from aicfit.models.noise.known import Sigma
from aicfit.models.noise.mixed import mixed
from aicfit.models.noise.weighted import WeightRule
from aicfit.numerics.arrays import Numbers
from aicfit.numerics.polynomial import Summary
from aicfit.numerics.transform import IDENTITY, Transform
from aicfit.read.expressions import parse_expression


def saved_noise(noise: Noise) -> SavedNoise:
    """That which the user gave."""
    if isinstance(noise, WeightRule):
        return SavedNoise(noise.kind, noise.name, None, rule=noise.rule.text("w"), rule_of=noise.of_role)
    given = Equal() if noise.is_shaped else noise
    return SavedNoise(given.kind, given.column, getattr(given, "sigma", None))


def given_noise_of(saved: SavedNoise, x_scale: Transform) -> Noise:
    if saved.kind == WeightRule.kind:
        expect(saved.rule and saved.column, "noise")
        return WeightRule(transform_of(str(saved.rule), "w"), saved.rule_of, str(saved.column), x_scale)
    expect(saved.kind in KINDS and KINDS[saved.kind] not in ESTIMATED, "noise")
    expect((saved.kind == Sigma.kind) == (saved.sigma is not None), "noise")
    return Sigma(saved.sigma) if saved.sigma else KINDS[saved.kind]().with_column(saved.column)


def estimated_noises(noise: Noise, count: int) -> dict[int, EstimatedNoise]:
    """By group."""
    return {
        group: EstimatedNoise(own.kind, dict(zip(own.keys, values, strict=True)))
        for groups, own in noise.parts(count)
        if isinstance(own, Estimated)
        for group, values in zip(groups.tolist(), own.values.tolist(), strict=True)
    }


def noise_of(groups: Sequence[AnyGroup], given: Noise) -> Noise:
    parts = [(np.arange(len(groups)), given)]
    estimated = {at: group.noise for at, group in enumerate(groups) if group.noise}
    for kind in ESTIMATED:
        if values := {at: noise.values for at, noise in estimated.items() if noise.kind == kind.kind}:
            noise = kind(np.array([[own[key] for key in kind.keys] for own in values.values()]))
            expect(noise.is_valid(), "noise")
            parts.append((np.array(list(values)), noise))
    expect(sum(len(members) for members, _ in parts[1:]) == len(estimated), "noise")
    return mixed(parts, len(groups))


def transform_of(text: str, variable: str) -> Transform:
    found = (variable, IDENTITY) if text == variable else parse_expression(text, [variable])
    expect(found, f"{variable}_scale")
    return found[1] if found else IDENTITY


def saved_points(points: Sequence[Point]) -> list[SavedPoint]:
    return [SavedPoint(x=it.x, y=it.y, file=it.file, line=it.line, row=it.row, sigmas=it.sigmas) for it in points]


def points_of(saved: list[list[SavedPoint]]) -> dict[int, tuple[Point, ...]]:
    def point(it: SavedPoint) -> Point:
        x, y = (np.nan if value is None else value for value in (it.x, it.y))
        return Point(file=it.file, line=it.line, row=it.row, x=x, y=y, sigmas=it.sigmas)

    return {group: tuple(map(point, points)) for group, points in enumerate(saved) if points}


def saved_summaries(summary: Summary) -> list[SavedSummary]:
    columns = {
        "n": summary.n,
        "log_weight": summary.log_weight,
        "low": summary.low,
        "high": summary.high,
        "distinct": summary.distinct,
        "nodes": summary.nodes,
        "scales": summary.scales,
        "factor": summary.factor[:, *np.triu_indices(summary.nodes.shape[1])],
        "shift": summary.shift,
        "effects": summary.effects,
        "leftover": summary.leftover,
    }
    by_group = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [SavedSummary(**dict(zip(columns, values, strict=True))) for values in by_group]


def summary_of(saved: list[SavedSummary], intercept: bool = True) -> Summary:
    """Without an intercept, it is one that is already through the origin."""
    size = len(saved[0].nodes)
    expect(all(len(it.nodes) == len(it.scales) == len(it.effects) == size for it in saved), "summary")
    expect(all(len(it.factor) == size * (size + 1) // 2 for it in saved), "factor")
    summary = _as_arrays(saved, size)
    is_ordered = (summary.low <= summary.high) & (summary.distinct <= summary.n + (not intercept))
    used = np.arange(size) < summary.distinct[:, None]
    has_pivot = (summary.factor.diagonal(0, 1, 2) > 0) | ((np.arange(size) == 0) & (not intercept))
    expect(is_ordered.all() and (used == has_pivot).all(), "summary")
    expect(summary.scales[used].all(), "scales")
    return summary


def _as_arrays(saved: list[SavedSummary], size: int) -> Summary:
    def each(key: str) -> Numbers:
        return np.array([getattr(summary, key) for summary in saved])

    factor = np.zeros((len(saved), size, size))
    factor[:, *np.triu_indices(size)] = each("factor")
    return Summary(
        n=each("n"),
        log_weight=each("log_weight"),
        low=each("low"),
        high=each("high"),
        distinct=each("distinct"),
        nodes=each("nodes"),
        scales=each("scales"),
        factor=factor,
        shift=each("shift"),
        effects=each("effects"),
        leftover=each("leftover"),
    )


def expect(holds: object, key: str) -> None:
    require(holds, f"'{key}' is not valid.")
