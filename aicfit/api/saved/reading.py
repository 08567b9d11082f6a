"""A file as a model. One that is damaged, or newer than this code, is refused."""

import codecs
import os

import msgspec
import numpy as np

from aicfit.api.saved.schema import (
    FORMAT,
    VERSION,
    Header,
    SavedGroup,
    SavedModel,
    SavedNoise,
    SavedPoint,
    SavedSummary,
)
from aicfit.errors import AicfitError, require
from aicfit.models.criteria import NOT_RULED_OUT, REASONS, SWINGS, TOO_FEW_ROWS
from aicfit.models.families.degree_summaries import OwnSummaries
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.findings import NO_DEGREE, Findings, Point
from aicfit.models.model import Model, Subject
from aicfit.models.noise import ESTIMATED, KINDS, Noise
from aicfit.models.noise.known import Sigma
from aicfit.models.noise.mixed import mixed
from aicfit.models.noise.robust import Robust, highest_bounded_degree
from aicfit.numerics.polynomial import Summary
from aicfit.options import Options
from aicfit.read.values.arguments import moment

_HOW_TO_SAVE = "aicfit select FILE --save MODEL"


def read_model(name: str) -> Model[Degrees]:
    path = os.path.abspath(os.path.expanduser(name))
    content = _content(path, name)
    try:
        _require_readable(msgspec.json.decode(content, type=Header), name)
        with np.errstate(all="raise", under="ignore"):
            return _model(msgspec.json.decode(content, type=SavedModel), path)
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


def _model(saved: SavedModel, path: str) -> Model[Degrees]:
    keys = tuple(group.group or "" for group in saved.groups)
    _expect(len(set(keys)) == len(keys) and (all(keys) if saved.by else len(keys) == 1), "groups")
    subject = Subject(
        predictors=(saved.x,),
        y=saved.y,
        by=saved.by,
        by_file=saved.by_file,
        origin=None if saved.x_origin is None else moment(saved.x_origin, "x_origin"),
        zoned=saved.x_zoned,
        keys=keys,
        dropped=np.array([group.dropped for group in saved.groups]),
        sources=(path,),
        has_several_files=saved.several_files,
    )
    return Model(subject, _with_saved_choice(_comparison(saved), saved), _findings(saved.groups))


def _comparison(saved: SavedModel) -> Degrees:
    options = Options(
        intercept=saved.intercept,
        min_degree=saved.min_degree,
        max_degree=saved.max_degree,
        criterion=saved.criterion,
        count_variance=saved.count_variance,
        textbook=saved.textbook,
    )
    family, summary = Polynomials(options), _summary([group.summary for group in saved.groups])
    if saved.noise.kind != Robust.kind:
        return family.compare(summary, _noise(saved))
    own = [_summary(list(each)) for each in zip(*(group.robust_summaries for group in saved.groups), strict=True)]
    _expect([each.nodes.shape[1] for each in own] == list(range(1, len(own) + 1)), "robust_summaries")
    highest = np.minimum(highest_bounded_degree(summary.n, saved.intercept), len(own) - 1)
    return Degrees(family, OwnSummaries(summary, saved.intercept, own, highest), Robust())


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
    _expect((has_degree == comparison.fitted).all() and is_candidate[has_degree].all(), "degree")
    _expect(saved.by or has_degree[0], "degree")
    return comparison.with_scores(comparison.scores._replace(best=degree))


def _noise(saved: SavedModel) -> Noise:
    count = len(saved.groups)
    parts = [(np.arange(count), _given_noise(saved.noise))]
    estimated = {at: group.noise for at, group in enumerate(saved.groups) if group.noise}
    for kind in ESTIMATED:
        if values := {at: noise.values for at, noise in estimated.items() if noise.kind == kind.kind}:
            noise = kind(np.array([[own[key] for key in kind.keys] for own in values.values()]))
            _expect(noise.is_valid(), "noise")
            parts.append((np.array(list(values)), noise))
    _expect(sum(len(groups) for groups, _ in parts[1:]) == len(estimated), "noise")
    return mixed(parts, count)


def _given_noise(saved: SavedNoise) -> Noise:
    _expect(saved.kind in KINDS and KINDS[saved.kind] not in ESTIMATED, "noise")
    _expect((saved.kind == Sigma.kind) == (saved.sigma is not None), "noise")
    return Sigma(saved.sigma) if saved.sigma else KINDS[saved.kind]().with_column(saved.column)


def _findings(groups: list[SavedGroup]) -> Findings:
    without = {at: group.degree_without_outliers for at, group in enumerate(groups)}
    return Findings(
        textbook_degree=np.array([NO_DEGREE if it.textbook_degree is None else it.textbook_degree for it in groups]),
        outliers=_points_by_group([group.outliers for group in groups]),
        degree_without_outliers={at: degree for at, degree in without.items() if degree is not None},
        omitted=_points_by_group([group.omitted for group in groups]),
    )


def _points_by_group(saved: list[list[SavedPoint]]) -> dict[int, tuple[Point, ...]]:
    def point(it: SavedPoint) -> Point:
        x, y = (np.nan if value is None else value for value in (it.x, it.y))
        return Point(file=it.file, line=it.line, row=it.row, x=x, y=y, sigmas=it.sigmas)

    return {group: tuple(map(point, points)) for group, points in enumerate(saved) if points}


def _summary(saved: list[SavedSummary]) -> Summary:
    size = len(saved[0].nodes)
    _expect(all(len(it.nodes) == len(it.scales) == len(it.effects) == size for it in saved), "summary")
    _expect(all(len(it.factor) == size * (size + 1) // 2 for it in saved), "factor")
    summary = _as_arrays(saved, size)
    is_ordered = (summary.low <= summary.high) & (summary.distinct <= summary.n)
    used = np.arange(size) < summary.distinct[:, None]
    _expect(is_ordered.all() and (used == (summary.factor.diagonal(0, 1, 2) > 0)).all(), "summary")
    _expect(summary.scales[used].all(), "scales")
    return summary


def _as_arrays(saved: list[SavedSummary], size: int) -> Summary:
    def each(key: str) -> np.ndarray:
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


def _expect(holds: object, key: str) -> None:
    require(holds, f"'{key}' is not valid.")
