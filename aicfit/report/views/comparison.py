"""The report of `select` and of `variables`, for one group."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from aicfit.errors import Notice
from aicfit.models.comparison import Candidate, Comparison
from aicfit.models.criteria import CRITERIA
from aicfit.models.details import Details
from aicfit.models.equations import with_names
from aicfit.models.model import Model
from aicfit.report.document import BLANK, Code, Column, Line, Part, Report, Table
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

_LABELS = {"degree": ["degree"], "terms": ["terms"], "name": ["name", "degree"]}
_SHORT_REASONS = {"swings": "swings", "too_few_rows": "chance"}


def comparison_report(model: Model[Comparison], group: int, notices: Sequence[Notice], extras: Extras) -> Report:
    comparison, subject, (details, standards) = model.comparison, model.subject, extras
    table = _with_errors(_candidates(comparison, group), model, group, details)
    x_name = subject.x if comparison.has_one_x and subject.origin is None else None
    is_named = comparison.chosen(group).degree is None
    parts = [
        heading(model, group),
        BLANK,
        table,
        BLANK,
        *verdict(model, group),
        BLANK,
        Code(with_names(comparison.best.equation(group), x_name, subject.y)),
        _quality(model, group),
        *(_parameters(comparison, group) if is_named and not details else []),
        *(
            details_parts(details, comparison.noise.statistic_name, x_name and subject.scales.x.text(x_name))
            if details
            else []
        ),
        *(standards_parts(standards, subject.x) if standards else []),
    ]
    rows = standards_table([(None, standards)]) if standards else table
    return Report(parts, rows, lambda: comparison_document(model, group, notices, extras), notices)


def comparison_document(
    model: Model[Comparison], group: int, notices: Sequence[Notice], extras: Extras
) -> dict[str, object]:
    subject, comparison, (details, standards) = model.subject, model.comparison, extras
    keys = [*_LABELS[comparison.identity], *Candidate._fields[2:-2], *["reason"] * (comparison.identity == "name")]
    candidates = [{key: getattr(candidate, key) for key in keys} for candidate in comparison.candidates(group)]
    document: dict[str, object] = {"x": subject.x if comparison.has_one_x else subject.predictors, "y": subject.y}
    document |= {f"{axis}_scale": scale.text(axis) for axis, scale in subject.scales._asdict().items() if scale}
    if subject.x_origin:
        document["x_origin"] = subject.x_origin
    document |= {
        "n": comparison.n[group],
        "dropped": subject.dropped[group],
        "criterion": comparison.criterion_of(group),
        "chosen": _chosen_document(comparison, group),
        "candidates": candidates,
        "noise": comparison.noise.of([group]).document(),
        **(findings_document(model, group) if comparison.has_one_x else {}),
        **comparison.further_results(group),
    }
    for key, by_candidate in _errors(model, group, details).items():
        for candidate in candidates:
            candidate[key] = by_candidate.get(candidate[comparison.identity])
    document |= {"details": details_document(details)} if details else {}
    document |= standards_document(standards) if standards else {}
    return document | {"notices": notices_document(notices)}


def _chosen_document(comparison: Comparison, group: int) -> dict[str, object]:
    chosen, spread = comparison.chosen(group), comparison.best.spread
    return {
        **{key: getattr(chosen, key) for key in _LABELS[comparison.identity]},
        **({"parameters": [parameter._asdict() for parameter in chosen.parameters]} if chosen.name else {}),
        "exact": chosen.exact,
        "coefficients": chosen.coefficients,
        "std_errors": chosen.std_errors,
        "equation": chosen.equation,
        "rmse": chosen.rmse,
        "r_squared": chosen.r_squared,
        spread.key: spread.value[group],
    }


def _candidates(comparison: Comparison, group: int) -> Table:
    candidates, criterion = comparison.candidates(group), comparison.criterion_of(group)
    chosen = comparison.chosen(group)
    best = [(candidate.name, candidate.terms) for candidate in candidates].index((chosen.name, chosen.terms))
    reasons = [candidate.ruled_out or "" for candidate in candidates]
    style = _style_of_criteria(candidates)

    def column(key: str, title: str | None, style: str, optional: str = "") -> Column:
        return Column(key, title, [getattr(candidate, key) for candidate in candidates], style, optional)

    columns = [
        *_labels(comparison, candidates),
        column("k", "k", "d"),
        column("rss", None, "g"),
        column("log_likelihood", "log-likelihood", style),
        *(column(key, name, style, optional="" if key == criterion else name) for key, name in CRITERIA.items()),
        column("delta", "delta", style),
        column("weight", "weight", ".3f")._replace(
            instead=[] if chosen.name else list(map(_SHORT_REASONS.get, reasons))
        ),
        Column("criterion", None, [criterion] * len(candidates)),
        Column("chosen", None, np.arange(len(candidates)) == best),
        Column("ruled_out", None, reasons),
    ]
    if chosen.name:
        return _of_kinds(columns, candidates)
    return Table(columns, marked=best, struck={row for row, reason in enumerate(reasons) if reason})


def _style_of_criteria(candidates: Sequence[Candidate]) -> str:
    largest = max(abs(value or 0) for it in candidates for value in (it.bic, it.aicc, it.delta))
    return ".3f" if largest < 1e5 else ".1f" if largest < 1e12 else ".6e"


def _of_kinds(columns: list[Column], candidates: Sequence[Candidate]) -> Table:
    """People see those that are in the running, which come first. The verdict has the others."""
    running = sum(not candidate.ruled_out for candidate in candidates)
    return Table([*columns, Column("reason", None, [it.reason or "" for it in candidates])], marked=0, shown=running)


def _labels(comparison: Comparison, candidates: Sequence[Candidate]) -> list[Column]:
    """For people, each nested regression is shown by the term that it adds."""
    degrees = [candidate.degree for candidate in candidates]
    if comparison.identity == "degree":
        return [Column("degree", "degree", degrees, "d")]
    if comparison.identity == "name":
        shown = [f"{it.name}" if it.degree is None else f"{it.name}, degree {it.degree}" for it in candidates]
        names = [str(candidate.name) for candidate in candidates]
        return [Column("name", None, names), Column("degree", None, degrees, "d"), Column(None, "curve", shown)]
    terms = [candidate.terms for candidate in candidates]
    whole = [" + ".join(each) for each in terms]
    if comparison.is_nested:
        shown = [whole[0], *(f"+ {each[-1]}" for each in terms[1:])]
    else:
        shown = [each or "(none)" for each in whole]
    return [Column("terms", None, whole), Column(None, "terms", shown)]


def _parameters(comparison: Comparison, group: int) -> list[Part]:
    names, estimates, errors = zip(*comparison.chosen(group).parameters, strict=True)
    columns = Column(None, "parameter", names), Column(None, "estimate", estimates, ".6g")
    return [BLANK, Table([*columns, Column(None, "std. error", errors, ".3g")])]


def _quality(model: Model[Comparison], group: int) -> Line:
    comparison, y_scale = model.comparison, model.scales_of(group).y
    scale = f", on the scale of {y_scale.text(model.subject.y)}" if y_scale else ""
    chosen, noise = comparison.chosen(group), comparison.noise.of([group])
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
    names = [getattr(candidate, comparison.identity) for candidate in comparison.candidates(group)]
    columns = [it._replace(title=None) if is_within and it.key != "degree" else it for it in table.columns]
    for key, by_candidate in _errors(model, group, details).items():
        title = "largest residual" if is_within and key == "max_error" else None
        columns.append(Column(key, title, [by_candidate.get(name) for name in names], "#.3g"))
    if details:
        unadded = [None] * (len(names) - len(details.tests))
        columns += [
            Column(key, None, unadded + [getattr(it, key) for it in details.tests])
            for key in ("statistic", "p")
            if details.tests
        ]
        for key, value in details_row(details).items():
            columns.append(Column(key, None, [value if at == table.marked else None for at in range(len(names))]))
    return table._replace(columns=columns, shown=(table.marked or 0) + 3 if is_within else table.shown)
