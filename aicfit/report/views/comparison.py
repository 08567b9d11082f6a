"""The report of `select`, `curves` or `variables`, for one group."""

import math
from collections.abc import Mapping, Sequence
from itertools import compress, count
from operator import attrgetter
from typing import TYPE_CHECKING, cast

import numpy as np

from aicfit.errors import Notice
from aicfit.models.comparison import Candidate, Comparison, Step
from aicfit.models.criteria import CRITERIA
from aicfit.models.details import Details
from aicfit.models.equations import with_names
from aicfit.models.model import Model
from aicfit.report.document import BLANK, Code, Column, Line, Part, Report, Table
from aicfit.report.grid import NARROWEST_TEXT
from aicfit.report.views.details import (
    Extras,
    details_document,
    details_parts,
    details_row,
    standards_document,
    standards_parts,
    standards_table,
)
from aicfit.report.views.findings import findings_document
from aicfit.report.views.heading import heading, notices_document
from aicfit.report.views.verdict import verdict
from aicfit.wording import counted

if TYPE_CHECKING:
    from aicfit.models.families.regression.comparison import PredictorSets

_LABELS = {"degree": ["degree"], "terms": ["terms"], "name": ["name", "degree"]}
_FIGURES = ("k", "rss", "log_likelihood", "aic", "aicc", "bic", "delta", "weight", "ruled_out")
_SHORT_REASONS = {"swings": "swings", "too_few_rows": "few rows"}


def comparison_report(model: Model[Comparison], group: int, notices: Sequence[Notice], extras: Extras) -> Report:
    comparison, subject, (details, standards) = model.comparison, model.subject, extras
    table = _with_errors(_candidates(comparison, group), model, group, details)
    table = _with_row(table, chosen_row(comparison, group, details))
    x_name = subject.x if comparison.has_one_x and subject.origin is None else None
    parts: list[Part] = [
        heading(model, group),
        BLANK,
        table,
        BLANK,
        *verdict(model, group),
        BLANK,
        Code(with_names(comparison.best.equation(group), x_name, subject.y)),
        _quality(model, group),
    ]
    if details:
        parts += details_parts(details, x_name and subject.scales.x.text(x_name))
    elif comparison.chosen(group).degree is None:
        parts += _parameters(comparison, group)
    if comparison.is_averaged:
        from aicfit.report.views.subsets import averaging_parts

        parts += averaging_parts(cast("PredictorSets", comparison), group)
    if standards:
        parts += standards_parts(standards, subject.x)
    rows = standards_table([(None, standards)]) if standards else table
    return Report(parts, rows, lambda: comparison_document(model, group, notices, extras), notices)


def comparison_document(
    model: Model[Comparison], group: int, notices: Sequence[Notice], extras: Extras
) -> dict[str, object]:
    comparison, (details, standards) = model.comparison, extras
    return {
        **_subject_document(model),
        "n": comparison.n[group],
        "dropped": model.subject.dropped[group],
        "criterion": comparison.criterion_of(group),
        "chosen": _chosen_document(comparison, group),
        "candidates": _candidate_documents(model, group, details),
        "noise": comparison.noise.of([group]).document(),
        **findings_document(model, group),
        **comparison.further_results(group),
        **({"details": details_document(details)} if details else {}),
        **(standards_document(standards) if standards else {}),
        "notices": notices_document(notices),
    }


def chosen_row(comparison: Comparison, group: int, details: Details | None) -> dict[str, float]:
    """The figures of the chosen model that CSV has as further columns."""
    row = details_row(details) if details else {}
    if comparison.is_averaged:
        from aicfit.report.views.subsets import averaging_row

        row |= averaging_row(cast("PredictorSets", comparison), group)
    return row


def _subject_document(model: Model[Comparison]) -> dict[str, object]:
    subject = model.subject
    return {
        "x": subject.x if model.comparison.has_one_x else subject.predictors,
        "y": subject.y,
        **{f"{axis}_scale": scale.text(axis) for axis, scale in subject.scales._asdict().items() if scale},
        **({"x_origin": subject.x_origin} if subject.x_origin else {}),
    }


def _candidate_documents(model: Model[Comparison], group: int, details: Details | None) -> list[dict[str, object]]:
    identity = model.comparison.identity
    keys = [*_LABELS[identity], *_FIGURES, *(["reason"] if identity == "name" else [])]
    values = map(attrgetter(*keys), model.comparison.candidates(group))
    documents = [dict(zip(keys, own, strict=True)) for own in values]
    for key, by_candidate in _errors(model, group, details).items():
        for document in documents:
            document[key] = by_candidate.get(document[identity])
    return documents


def _chosen_document(comparison: Comparison, group: int) -> dict[str, object]:
    chosen, spread = comparison.chosen(group), comparison.best.spread
    document = {key: getattr(chosen, key) for key in _LABELS[comparison.identity]}
    if comparison.identity != "degree":
        document["parameters"] = [parameter._asdict() for parameter in chosen.parameters]
    return document | {
        "exact": chosen.exact,
        "coefficients": chosen.coefficients,
        "std_errors": chosen.std_errors,
        "equation": chosen.equation,
        "rmse": chosen.rmse,
        "r_squared": chosen.r_squared,
        spread.key: spread.value[group],
    }


def _candidates(comparison: Comparison, group: int) -> Table:
    candidates = comparison.candidates(group)
    chosen = comparison.chosen(group)
    best = next(at for at, it in enumerate(candidates) if (it.name, it.terms) == (chosen.name, chosen.terms))
    reasons = [it.ruled_out or "" for it in candidates]
    labels = _labels(comparison, candidates)
    # Long lists of terms need the room more than the criteria that do not decide.
    is_crowded = comparison.identity == "terms" and max(map(len, map(str, labels[-1].values))) > NARROWEST_TEXT
    *figures, weight = _figures(candidates, comparison.criterion_of(group), is_crowded)
    columns = [
        *labels,
        *figures,
        weight if chosen.name else weight._replace(instead=list(map(_SHORT_REASONS.get, reasons))),
        Column("criterion", None, [comparison.criterion_of(group)] * len(candidates)),
        Column("chosen", None, np.arange(len(candidates)) == best),
        Column("ruled_out", None, reasons),
        *(Column(key, None, [text] * len(candidates)) for key, text in comparison.circumstances(group).items()),
    ]
    if chosen.name:
        return _of_kinds(columns, candidates)
    return Table(columns, marked=best, struck=set(compress(count(), reasons)))


def _figures(candidates: Sequence[Candidate], criterion: str, is_crowded: bool) -> list[Column]:
    fields = dict(zip(Candidate._fields, zip(*candidates, strict=True), strict=True))
    style = _style_of_criteria([*fields["bic"], *fields["aicc"], *fields["delta"]])

    def column(key: str, title: str | None, style: str, optional: str = "") -> Column:
        return Column(key, title, fields[key], style, optional)

    criteria = {key: column(key, None if is_crowded else name, style, optional=name) for key, name in CRITERIA.items()}
    criteria[criterion] = column(criterion, CRITERIA[criterion], style)
    return [
        column("k", "k", "d"),
        column("rss", None, "g"),
        column("log_likelihood", "log-likelihood", style),
        *criteria.values(),
        column("delta", "delta", style),
        column("weight", "weight", ".3f"),
    ]


def _style_of_criteria(values: Sequence[float | None]) -> str:
    largest = max(map(abs, filter(None, values)), default=0)
    return ".3f" if largest < 1e5 else ".1f" if largest < 1e12 else ".6e"


def _of_kinds(columns: list[Column], candidates: Sequence[Candidate]) -> Table:
    """People see those that are in the running, which come first. The verdict has the others."""
    running = sum(not candidate.ruled_out for candidate in candidates)
    return Table([*columns, Column("reason", None, [it.reason or "" for it in candidates])], marked=0, shown=running)


def _labels(comparison: Comparison, candidates: Sequence[Candidate]) -> list[Column]:
    if comparison.identity == "terms":
        from aicfit.report.views.subsets import term_columns

        return term_columns([candidate.terms for candidate in candidates], comparison.is_nested)
    degrees = [candidate.degree for candidate in candidates]
    if comparison.identity == "degree":
        return [Column("degree", "degree", degrees, "d")]
    shown = [f"{it.name}" if it.degree is None else f"{it.name}, degree {it.degree}" for it in candidates]
    names = [str(candidate.name) for candidate in candidates]
    return [Column("name", None, names), Column("degree", None, degrees, "d"), Column(None, "curve", shown)]


def _parameters(comparison: Comparison, group: int) -> list[Part]:
    names, estimates, errors = zip(*comparison.chosen(group).parameters, strict=True)
    columns = Column(None, "parameter", names), Column(None, "estimate", estimates, ".6g")
    return [BLANK, Table([*columns, Column(None, "std. error", errors, ".3g")])]


def _quality(model: Model[Comparison], group: int) -> Line:
    comparison, y_scale = model.comparison, model.scales_of(group).y
    scale = f", on the scale of {y_scale.text(model.subject.y)}" if y_scale else ""
    chosen = comparison.chosen(group)
    noise = comparison.noise.of([group])
    spread = noise.spread(comparison.best.rmse[[group]])
    decimals = f"{chosen.r_squared:.12f}"[2:]
    leading_nines = len(decimals) - len(decimals.lstrip("9"))
    r_squared = "undefined" if math.isnan(chosen.r_squared) else f"{chosen.r_squared:.{max(4, leading_nines + 2)}f}"
    title = spread.title.replace("weighted", "Weighted")
    freedom = f"{counted(chosen.residual_df, 'degree')} of freedom"
    return Line(f"{title} {spread.value[0]:.5g} on {freedom}, {noise.labelled('R²')} {r_squared}{scale}")


def _errors(model: Model[Comparison], group: int, details: Details | None) -> dict[str, Mapping[int | str, float]]:
    """By degree or name."""
    if details and details.max_error:
        return {"loo_rmse": details.loo_rmse, "max_error": details.max_error}
    within = model.findings.within.get(group)
    return {"max_error": dict(enumerate(within.errors))} if within else {}


def _with_errors(table: Table, model: Model[Comparison], group: int, details: Details | None) -> Table:
    """Further columns for machines. Where the largest residual chooses, people see that in place of the criteria."""
    comparison, is_within = model.comparison, bool(model.findings.within)
    if is_within:
        table = _without_criteria(table)
    further = _tests(details.tests, len(comparison.candidates(group))) if details and comparison.is_nested else []
    errors = []
    for key, by_candidate in _errors(model, group, details).items():
        values = [by_candidate.get(getattr(it, comparison.identity)) for it in comparison.candidates(group)]
        errors.append(Column(key, "largest residual" if is_within and key == "max_error" else None, values, "#.3g"))
    return table._replace(columns=[*table.columns, *errors, *further])


def _without_criteria(table: Table) -> Table:
    """People see the degrees, up to two beyond the chosen one."""
    columns = [it if it.key == "degree" else it._replace(title=None) for it in table.columns]
    return table._replace(columns=columns, shown=(table.marked or 0) + 3)


def _tests(steps: Sequence[Step], rows: int) -> list[Column]:
    """Each beside the candidate that it is the step to."""
    unadded = [None] * (rows - len(steps))
    return [Column(key, None, unadded + [getattr(it, key) for it in steps]) for key in ("statistic", "p") if steps]


def _with_row(table: Table, figures: Mapping[str, float]) -> Table:
    """As columns that have a value in the chosen row alone."""
    before = table.marked or 0
    after = len(table.columns[0].values) - (table.marked or 0) - 1
    further = [Column(key, None, [*[None] * before, value, *[None] * after]) for key, value in figures.items()]
    return table._replace(columns=[*table.columns, *further])
