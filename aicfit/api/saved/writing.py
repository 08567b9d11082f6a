"""A model as a file."""

import msgspec
import numpy as np

from aicfit.api.saved.schema import (
    FORMAT,
    VERSION,
    EstimatedNoise,
    Reason,
    SavedGroup,
    SavedModel,
    SavedNoise,
    SavedPoint,
    SavedSummary,
)
from aicfit.models.criteria import SWINGS, TOO_FEW_ROWS
from aicfit.models.families.degree_summaries import OwnSummaries
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import Point
from aicfit.models.model import Model
from aicfit.models.noise import KINDS
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.estimated import Estimated
from aicfit.numerics.polynomial import Summary, truncate
from aicfit.report.views.about import about

_REASONS: dict[int, Reason] = {SWINGS: "swings", TOO_FEW_ROWS: "too_few_rows"}


def encode_model(model: Model[Degrees]) -> bytes:
    subject, comparison = model.subject, model.comparison
    options, noise = comparison.family.options, comparison.noise
    given = noise if noise.kind in KINDS and not isinstance(noise, Estimated) else Equal()
    saved = SavedModel(
        format=FORMAT,
        version=VERSION,
        about=about(model),
        x=subject.x,
        y=subject.y,
        x_origin=subject.x_origin,
        x_zoned=subject.zoned,
        by=subject.by,
        by_file=subject.by_file,
        noise=SavedNoise(kind=given.kind, column=given.column, sigma=getattr(given, "sigma", None)),
        intercept=options.intercept,
        min_degree=options.min_degree,
        max_degree=options.max_degree,
        criterion=options.criterion,
        count_variance=options.count_variance,
        textbook=options.textbook,
        several_files=subject.has_several_files,
        groups=_saved_groups(model),
    )
    return _laid_out(saved)


def _laid_out(saved: SavedModel) -> bytes:
    """Each group has one line, so that a diff stays short."""
    groups = b",\n    ".join(map(msgspec.json.encode, saved.groups))
    head = msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(saved, groups=[])))
    return b"%s[\n    %s\n  ]\n}\n" % (head.removesuffix(b"[]\n}"), groups)


def _saved_groups(model: Model[Degrees]) -> list[SavedGroup]:
    subject, comparison, findings = model.subject, model.comparison, model.findings
    highest = int(comparison.kept_degrees.max(initial=0))
    summaries = _saved_summaries(truncate(comparison.summaries.data, highest))
    groups = [
        SavedGroup(
            group=subject.keys[group] if subject.by else None,
            degree=degree,
            dropped=int(subject.dropped[group]),
            summary=summaries[group],
            textbook_degree=findings.textbook_choice(group),
            outliers=list(map(_saved_point, findings.outliers.get(group, ()))),
            degree_without_outliers=findings.degree_without_outliers.get(group),
            omitted=list(map(_saved_point, findings.omitted.get(group, ()))),
        )
        for group, degree in enumerate(comparison.chosen_degrees())
    ]
    _add_noise(groups, comparison, highest)
    for group, degree in np.argwhere(comparison.scores.ruled_out).tolist():
        groups[group].ruled_out[degree] = _REASONS[comparison.scores.ruled_out[group, degree]]
    return groups


def _add_noise(groups: list[SavedGroup], comparison: Degrees, highest: int) -> None:
    for members, noise in comparison.noise.parts(len(groups)):
        if isinstance(noise, Estimated):
            for group, values in zip(members.tolist(), noise.values.tolist(), strict=True):
                groups[group].noise = EstimatedNoise(noise.kind, dict(zip(noise.keys, values, strict=True)))
    if isinstance(summaries := comparison.summaries, OwnSummaries):
        by_degree = [_saved_summaries(summary) for summary in summaries.own[: highest + 1]]
        for group, own in enumerate(zip(*by_degree, strict=True)):
            groups[group].robust_summaries = list(own)


def _saved_point(point: Point) -> SavedPoint:
    return SavedPoint(x=point.x, y=point.y, file=point.file, line=point.line, row=point.row, sigmas=point.sigmas)


def _saved_summaries(summary: Summary) -> list[SavedSummary]:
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
