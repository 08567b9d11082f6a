"""The report of `select --by`: one row for each group."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from aicfit.errors import Notice
from aicfit.models.criteria import CRITERIA, CRITERION_KEYS, SWINGS, TOO_FEW_ROWS
from aicfit.models.details import Details
from aicfit.models.families.polynomials import Degrees
from aicfit.models.findings import NO_DEGREE
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats
from aicfit.report.document import BLANK, Column, Line, Part, Report, Table
from aicfit.report.views.comparison import comparison_document, comparison_report
from aicfit.report.views.findings import outlier_lines
from aicfit.report.views.heading import heading, notices_document
from aicfit.wording import counted, listed, option

NAMED_GROUPS = 5


def groups_report(
    model: Model[Degrees],
    errors: Mapping[str, str],
    notices: Sequence[Notice],
    details_of: Callable[[int], Details] | None,
) -> Report:
    """With details, every group's own report follows the table."""
    subject, comparison = model.subject, model.comparison
    table = _table(model, errors)
    parts: list[Part] = [
        heading(model, None),
        BLANK,
        table,
        BLANK,
        _counts(comparison),
        *_rules(model),
        *_outliers(model),
        *(Line(message, lead=f"{key}:", style="bold red") for key, message in errors.items()),
    ]
    if details_of:
        for group in np.flatnonzero(comparison.fitted).tolist():
            own = comparison_report(model, group, (), details_of(group))
            parts += [BLANK, Line("", lead=f"{subject.by} {subject.keys[group]}"), *own.parts]

    def entry(group: int, key: str) -> dict[str, object]:
        if key in errors:
            return {"group": key, "error": errors[key]}
        details = details_of(group) if details_of else None
        return {"group": key, **comparison_document(model, group, model.notices(group), details)}

    def document() -> dict[str, object]:
        groups = (entry(group, key) for group, key in enumerate(subject.keys))
        return {"by": subject.by, "groups": groups, "notices": notices_document(notices)}

    return Report(parts, table, document)


def _counts(comparison: Degrees) -> Line:
    by_degree = Counter(comparison.scores.best[comparison.fitted].tolist()).most_common()
    counts = [f"degree {degree} in {count:,}" for degree, count in by_degree]
    if unfitted := np.count_nonzero(~comparison.fitted):
        counts.append(f"no fit in {unfitted:,}")
    return Line(f"{listed(counts)}.", lead=f"{counted(len(comparison.n), 'group')}:")


def _rules(model: Model[Degrees]) -> list[Line]:
    ruled_out, textbook = model.comparison.scores.ruled_out, option("textbook", True)
    found = (
        ((ruled_out == SWINGS).any(1), "Degrees whose curves swing between the x values are ruled out in {}."),
        ((ruled_out == TOO_FEW_ROWS).any(1), "Degrees whose gain could be chance on so few rows are ruled out in {}."),
        (
            model.findings.textbook_degree != NO_DEGREE,
            f"The textbook rule ({textbook}) would choose otherwise in {{}}.",
        ),
    )
    return [Line(text.format(counted(int(some.sum()), "group"))) for some, text in found if some.any()]


def _outliers(model: Model[Degrees]) -> list[Line]:
    """Those of the groups with the worst."""
    outliers = model.findings.outliers
    worst_first = sorted(outliers, key=lambda group: -abs(outliers[group][0].sigmas or 0))
    lines = [
        line._replace(lead=f"{model.subject.keys[group]}: {line.lead.lower()}")
        for group in worst_first[:NAMED_GROUPS]
        for line in outlier_lines(model, group)
    ]
    if more := len(worst_first[NAMED_GROUPS:]):
        lines.append(Line(f"The JSON format has the outliers of {counted(more, 'more group')}."))
    return lines


def _findings(model: Model[Degrees]) -> list[Column]:
    """People see a column only if it has something to say."""
    count, findings = len(model.subject.keys), model.findings
    parts = model.comparison.noise.parts(count)
    kinds, outliers = np.empty(count, object), np.zeros(count, np.intp)
    for groups, noise in parts:
        kinds[groups] = noise.kind
    kinds[~model.comparison.fitted] = None
    outliers[list(findings.outliers)] = [len(points) for points in findings.outliers.values()]
    textbook = [None if degree == NO_DEGREE else degree for degree in findings.textbook_degree.tolist()]
    return [
        Column("noise", "noise" if len(parts) > 1 else None, kinds.tolist()),
        Column("outliers", "outliers" if findings.outliers else None, outliers, "d"),
        Column("textbook_degree", None, textbook),
    ]


def _table(model: Model[Degrees], errors: Mapping[str, str]) -> Table:
    subject, comparison = model.subject, model.comparison
    scores, best, fitted = comparison.scores, comparison.best, comparison.fitted
    criteria = np.where(fitted, np.array(CRITERION_KEYS)[scores.criterion], "").tolist()
    exact = best.exact & fitted

    def defined(values: Floats) -> Floats:
        return np.where(fitted & np.isfinite(values), values, np.nan)

    def of_best(key: str) -> Floats:
        return defined(getattr(scores, key)[np.arange(len(fitted)), scores.best])

    return Table(
        [
            Column("group", subject.by, list(subject.keys)),
            Column("n", "rows", comparison.n, "d"),
            Column("dropped", "dropped" if subject.dropped.any() else None, subject.dropped, "d", optional="dropped"),
            Column("degree", "degree", comparison.chosen_degrees(), "d"),
            Column("exact", "exact" if exact.any() else None, exact),
            Column("criterion", None, criteria),
            Column(None, "criterion", [CRITERIA.get(key, "(no fit)") for key in criteria]),
            *(Column(key, None, of_best(key)) for key in ("log_likelihood", *CRITERIA)),
            Column("weight", "weight", of_best("weight"), ".3f", optional="weight"),
            Column(best.spread.key, best.spread.title, defined(best.spread.value), "#.4g"),
            Column("r_squared", comparison.noise.labelled("R²"), defined(best.r_squared), ".5f", optional="R²"),
            *(Column(f"b{power}", None, values) for power, values in enumerate(best.estimates.coefficients.T)),
            Column("error", None, [errors.get(key, "") for key in subject.keys]),
            *_findings(model),
        ]
    )
