"""A model as a file."""

from typing import TYPE_CHECKING, cast

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from aicfit.api.saved.parts import estimated_noises, saved_noise, saved_points, saved_summaries
from aicfit.api.saved.schema import (
    FORMAT,
    VERSION,
    AnyGroup,
    AnyModel,
    Family,
    Reason,
    SavedCurves,
    SavedGroup,
    SavedKindsGroup,
    SavedModel,
    SavedScale,
)
from aicfit.models.comparison import Comparison
from aicfit.models.criteria import SWINGS, TOO_FEW_ROWS
from aicfit.models.families.degree_summaries import OwnSummaries
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import Findings
from aicfit.models.model import Model
from aicfit.numerics.polynomial import truncate
from aicfit.report.views.about import about

if TYPE_CHECKING:
    from aicfit.models.families.kinds import CurveKinds
    from aicfit.models.families.regression.comparison import PredictorSets

_REASONS: dict[int, Reason] = {SWINGS: "swings", TOO_FEW_ROWS: "too_few_rows"}


def encode_model(model: Model[Comparison]) -> bytes:
    """Each group has one line, so that a diff stays short."""
    comparison, head, groups = model.comparison, _head(model), _groups(model)
    saved: Family
    if isinstance(comparison, Degrees):
        saved = _of_degrees(comparison, model.findings, head, groups)
    elif comparison.has_one_x:
        saved = _of_kinds(cast("CurveKinds", comparison), head, groups)
    else:
        from aicfit.api.saved.regressions import saved_regressions

        saved = saved_regressions(cast("PredictorSets", comparison), head, groups)
    lines = b",\n    ".join(map(msgspec.json.encode, saved.groups))
    start = msgspec.json.format(msgspec.json.encode(replace(saved, groups=[])))
    return b"%s[\n    %s\n  ]\n}\n" % (start.removesuffix(b"[]\n}"), lines)


def _head(model: Model[Comparison]) -> AnyModel:
    subject, scoring = model.subject, model.comparison.scoring
    return AnyModel(
        format=FORMAT,
        version=VERSION,
        about=about(model),
        x=subject.x,
        y=subject.y,
        x_scale=subject.scales.x.text("x"),
        y_scale=subject.scales.y.text("y"),
        x_origin=subject.x_origin,
        x_zoned=subject.zoned,
        units=dict(subject.units),
        by=subject.by,
        by_file=subject.by_file,
        several_y=list(subject.several_y),
        several_files=subject.has_several_files,
        noise=saved_noise(scoring.noise),
        intercept=model.comparison.intercept,
        criterion=scoring.criterion,
        count_variance=scoring.count_variance,
    )


def _groups(model: Model[Comparison]) -> list[AnyGroup]:
    subject, findings = model.subject, model.findings
    noises = estimated_noises(model.comparison.noise, len(subject.keys))
    scales = {group: msgspec.convert(it._asdict(), SavedScale) for group, it in findings.better_scale.items()}
    return [
        AnyGroup(
            group=key if subject.by else None,
            dropped=int(subject.dropped[group]),
            log_jacobian=float(subject.log_jacobian[group]) or 0,
            noise=noises.get(group),
            better_scale=scales.get(group),
            outliers=saved_points(findings.outliers.get(group, ())),
            omitted=saved_points(findings.omitted.get(group, ())),
        )
        for group, key in enumerate(subject.keys)
    ]


def _of_degrees(comparison: Degrees, findings: Findings, head: AnyModel, common: list[AnyGroup]) -> SavedModel:
    options = comparison.family.options
    highest = int(comparison.kept_degrees.max(initial=0))
    summaries = saved_summaries(truncate(comparison.summaries.data, highest))
    groups = [
        SavedGroup(
            **asdict(common[group]),
            degree=degree,
            summary=summaries[group],
            textbook_degree=findings.textbook_choice(group),
            degree_without_outliers=findings.degree_without_outliers.get(group),
        )
        for group, degree in enumerate(comparison.chosen_degrees())
    ]
    for group, within in findings.within.items():
        groups[group].max_errors = list(within.errors)
    for group, degree in np.argwhere(comparison.scores.ruled_out).tolist():
        groups[group].ruled_out[degree] = _REASONS[comparison.scores.ruled_out[group, degree]]
    if isinstance(comparison.summaries, OwnSummaries):
        by_degree = map(saved_summaries, comparison.summaries.own[: highest + 1])
        for saved, own in zip(groups, zip(*by_degree, strict=True), strict=True):
            saved.robust_summaries = list(own)
    return SavedModel(
        **asdict(head),
        min_degree=options.min_degree,
        max_degree=options.max_degree,
        max_error=options.max_error,
        textbook=options.textbook,
        groups=groups,
    )


def _of_kinds(comparison: "CurveKinds", head: AnyModel, common: list[AnyGroup]) -> SavedCurves:
    from aicfit.api.saved.curves import saved_candidates, saved_curve

    curves, which, entries = comparison.chosen_curves()
    groups = [
        SavedKindsGroup(
            **asdict(common[group]),
            name=str(name) if name else None,
            n=int(comparison.n[group]),
            criterion=comparison.criterion_of(group),
            candidates=saved_candidates(comparison, group),
            curve=saved_curve(curves[which[group]], entries[group]) if name else None,
        )
        for group, name in enumerate(comparison.choices())
    ]
    names = [member.name for member in comparison.members]
    needs = [member.needs for member in comparison.members]
    return SavedCurves(**asdict(head), names=names, needs=needs, groups=groups)
