"""A file as a model. One that is damaged, or newer than this code, is refused."""

import codecs
import os
from dataclasses import replace

import msgspec
import numpy as np

from aicfit.api.saved.parts import expect, given_noise_of, noise_of, points_of, summary_of, transform_of
from aicfit.api.saved.schema import FAMILIES, FORMAT, VERSION, Family, Header, SavedCurves, SavedModel, SavedRegressions
from aicfit.errors import AicfitError, require
from aicfit.models.comparison import Comparison
from aicfit.models.criteria import NOT_RULED_OUT, REASONS, SWINGS, TOO_FEW_ROWS
from aicfit.models.families.degree_summaries import OwnSummaries
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.findings import NO_DEGREE, BetterScale, Findings, Within, no_findings
from aicfit.models.model import Model, Subject
from aicfit.models.noise import Noise
from aicfit.models.noise.robust import highest_bounded_degree
from aicfit.numerics.transform import Scales
from aicfit.options import Options
from aicfit.read.values.arguments import date_argument

_HOW_TO_SAVE = "aicfit select FILE --save MODEL"


def read_model(name: str) -> Model[Comparison]:
    path = os.path.abspath(os.path.expanduser(name))
    content = _content(path, name)
    try:
        _require_readable(header := msgspec.json.decode(content, type=Header), name)
        with np.errstate(all="raise", under="ignore"):
            return _model(msgspec.json.decode(content, type=FAMILIES[header.family]), path)
    except AicfitError as error:
        if error.place:
            raise
        cause = error.message
    except msgspec.DecodeError as error:
        cause = f"{error}."
    except (ValueError, LookupError, ArithmeticError):
        cause = "Its parts do not fit together."
    raise AicfitError(f"The model is damaged. {cause}", f"Make it again with {_HOW_TO_SAVE}.", name)


def _content(path: str, name: str) -> bytes:
    require("\0" not in path, "A path cannot hold a null character.")
    try:
        with open(path, "rb") as file:
            start = file.read(4096).removeprefix(codecs.BOM_UTF8)
            if not start.lstrip().startswith(b"{"):  # so that a large data file is not read whole
                raise _not_a_model(name)
            return start + file.read()
    except OSError as error:
        raise AicfitError(f"The model cannot be opened: {error.strerror}.", "Check the path.", name) from None


def _require_readable(header: Header, name: str) -> None:
    if header.format != FORMAT:
        raise _not_a_model(name)
    if isinstance(header.version, int) and header.version > VERSION:
        message = f"The model has format version {header.version}, which is newer than this aicfit reads ({VERSION})."
        raise AicfitError(message, "Upgrade aicfit.", name)


def _not_a_model(name: str) -> AicfitError:
    return AicfitError("This is not a saved model.", f"Make one with {_HOW_TO_SAVE}.", name)


def _model(saved: Family, path: str) -> Model[Comparison]:
    subject = _subject(saved, path)
    given = given_noise_of(saved.noise, subject.scales.x)
    noise = noise_of(saved.groups, given)
    scales = {at: group.better_scale for at, group in enumerate(saved.groups)}
    findings = no_findings(len(saved.groups))._replace(
        better_scale={at: BetterScale(it.name, it.degree, it.gain) for at, it in scales.items() if it},
        outliers=points_of([group.outliers for group in saved.groups]),
        omitted=points_of([group.omitted for group in saved.groups]),
    )
    if isinstance(saved, SavedCurves):
        from aicfit.api.saved.curves import kinds_of

        return Model(subject, kinds_of(saved, given, noise, subject.scales), findings)
    if isinstance(saved, SavedRegressions):
        from aicfit.api.saved.regressions import regressions_of

        regressions = regressions_of(saved, noise, subject)
        names = tuple(term.name for term in regressions.regressors.terms)
        return Model(replace(subject, predictors=names), regressions, findings)
    comparison = _with_saved_choice(_comparison(saved, noise, subject.scales), saved)
    return Model(subject, comparison.with_jacobian(subject.log_jacobian), _with_other_choices(findings, saved))


def _subject(saved: Family, path: str) -> Subject:
    keys = tuple(group.group or "" for group in saved.groups)
    expect(len(set(keys)) == len(keys) and (all(keys) if saved.by else len(keys) == 1), "groups")
    return Subject(
        predictors=(saved.x,),
        y=saved.y,
        scales=Scales(transform_of(saved.x_scale, "x"), transform_of(saved.y_scale, "y")),
        by=saved.by,
        by_file=saved.by_file,
        several_y=tuple(saved.several_y),
        origin=None if saved.x_origin is None else date_argument(saved.x_origin, "x_origin"),
        zoned=saved.x_zoned,
        units=saved.units,
        keys=keys,
        dropped=np.array([group.dropped for group in saved.groups]),
        log_jacobian=np.array([group.log_jacobian for group in saved.groups], float),
        sources=(path,),
        has_several_files=saved.several_files,
    )


def _comparison(saved: SavedModel, noise: Noise, scales: Scales) -> Degrees:
    options = Options(
        intercept=saved.intercept,
        min_degree=saved.min_degree,
        max_degree=saved.max_degree,
        criterion=saved.criterion,
        count_variance=saved.count_variance,
        max_error=saved.max_error,
        textbook=saved.textbook,
    )
    family = Polynomials(options, scales=scales)
    summary = summary_of([group.summary for group in saved.groups])
    if noise.is_gaussian:
        return family.compare(summary, noise)
    own = [summary_of(list(each)) for each in zip(*(group.robust_summaries for group in saved.groups), strict=True)]
    expect([each.nodes.shape[1] for each in own] == list(range(1, len(own) + 1)), "robust_summaries")
    highest = np.minimum(highest_bounded_degree(summary.n, saved.intercept), len(own) - 1)
    return Degrees(family, OwnSummaries(summary, saved.intercept, own, highest), noise)


def _with_saved_choice(comparison: Degrees, saved: SavedModel) -> Degrees:
    """Whatever today's rules would make of the summaries."""
    reasons = np.zeros(comparison.rss.shape, np.intp)
    for at, group in enumerate(saved.groups):
        for ruled_out, reason in group.ruled_out.items():
            reasons[at, ruled_out] = REASONS.index(reason)
    for code in (SWINGS, TOO_FEW_ROWS):
        comparison = comparison.ruling_out(reasons == code, code)
    has_degree = np.array([group.degree is not None for group in saved.groups])
    degree = np.array([group.degree or 0 for group in saved.groups])
    is_candidate = (comparison.scores.tried & (reasons == NOT_RULED_OUT))[np.arange(len(degree)), degree]
    expect(
        (saved.max_error is not None or (has_degree == comparison.fitted).all()) and is_candidate[has_degree].all(),
        "degree",
    )
    expect(saved.by or has_degree[0], "degree")
    return comparison.with_scores(comparison.scores._replace(best=degree, has_best=has_degree))


def _with_other_choices(findings: Findings, saved: SavedModel) -> Findings:
    groups, limit = saved.groups, saved.max_error
    errors = (tuple(np.array(group.max_errors, float).tolist()) for group in groups)
    without = {at: group.degree_without_outliers for at, group in enumerate(groups)}
    return findings._replace(
        textbook_degree=np.array([NO_DEGREE if it.textbook_degree is None else it.textbook_degree for it in groups]),
        degree_without_outliers={at: degree for at, degree in without.items() if degree is not None},
        within={} if limit is None else {at: Within(limit, own) for at, own in enumerate(errors)},
    )
