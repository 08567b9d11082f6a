"""The report of `select --by`: one row for each group."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import cast

import numpy as np

from aicfit.errors import Notice
from aicfit.models.comparison import Comparison, CurveComparison
from aicfit.models.criteria import CRITERIA, CRITERION_KEYS, SWINGS, TOO_FEW_ROWS
from aicfit.models.details import Details
from aicfit.models.families.polynomial_fit import PolynomialFit
from aicfit.models.findings import NO_DEGREE
from aicfit.models.model import Model
from aicfit.numerics.arrays import Floats, Integers
from aicfit.report.document import BLANK, Column, Line, Part, Report, Table
from aicfit.report.views.comparison import chosen_row, comparison_document, comparison_report
from aicfit.report.views.details import Extras, standards_table
from aicfit.report.views.findings import outlier_lines
from aicfit.report.views.heading import heading, notices_document
from aicfit.wording import command, counted, listed, option

NAMED_GROUPS = 5


def groups_report(
    model: Model[Comparison],
    errors: Mapping[str, str],
    notices: Sequence[Notice],
    extras_of: Callable[[int], Extras] | None,
) -> Report:
    """With extras, every group's own report follows the table."""
    subject, comparison = model.subject, model.comparison
    extras = {group: extras_of(group) for group in np.flatnonzero(comparison.fitted).tolist()} if extras_of else {}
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

    def own_parts() -> Iterator[Part]:
        for group, own in extras.items():
            yield from (BLANK, Line("", lead=f"{subject.by} {subject.keys[group]}"))
            yield from comparison_report(model, group, (), own).parts

    def entry(group: int, key: str) -> dict[str, object]:
        if key in errors:
            return {"group": key, "error": errors[key]}
        return {"group": key, **comparison_document(model, group, model.notices(group), extras.get(group, Extras()))}

    def document() -> dict[str, object]:
        groups = (entry(group, key) for group, key in enumerate(subject.keys))
        return {"by": subject.by, "groups": groups, "notices": notices_document(notices)}

    return Report(chain(parts, own_parts()), _with_extras(table, model, extras), document, notices)


def _with_extras(table: Table, model: Model[Comparison], extras: Mapping[int, Extras]) -> Table:
    """For CSV."""
    if not extras:
        return table
    keys, choices = model.subject.keys, model.comparison.choices()
    if standards := [(keys[group], own.standards) for group, own in extras.items() if own.standards]:
        return standards_table(standards)
    rows = {
        group: {**_errors_of_choice(details, choices[group]), **chosen_row(model.comparison, group, details)}
        for group, (details, _) in extras.items()
    }
    further = dict.fromkeys(chain(*rows.values()))
    columns = (Column(key, None, [rows.get(group, {}).get(key) for group in range(len(keys))]) for key in further)
    return Table([*table.columns, *columns])


def _errors_of_choice(details: Details | None, choice: int | str | None) -> dict[str, float | None]:
    if not details or choice is None or choice not in details.max_error:
        return {}
    return {"loo_rmse": details.loo_rmse[choice], "max_error": details.max_error[choice]}


def _slope(comparison: Comparison) -> list[Column]:
    if not isinstance(fit := comparison.best, PolynomialFit):
        return []
    return [Column("slope", "slope" if comparison.scores.best.max() <= 1 else "mean slope", fit.mean_slopes(), "#.4g")]


def _counts(comparison: Comparison) -> Line:
    choices = Counter(choice for choice in comparison.choices() if choice is not None).most_common()
    counts = [f"{'degree ' * isinstance(choice, int)}{choice} in {count:,}" for choice, count in choices]
    if not comparison.has_one_x:
        terms = Counter(
            term for group in np.flatnonzero(comparison.fitted).tolist() for term in comparison.chosen(group).terms
        )
        counts = [f"{term} in {count:,}" for term, count in terms.most_common()] or ["no predictor in any"]
    if unfitted := np.count_nonzero(~comparison.fitted):
        counts.append(f"no fit in {unfitted:,}")
    return Line(f"{listed(counts)}.", lead=f"{counted(len(comparison.n), 'group')}:")


def _rules(model: Model[Comparison]) -> list[Line]:
    ruled_out, textbook = model.comparison.scores.ruled_out, option("textbook", True)
    if model.comparison.identity == "name":
        return []
    cure = command("curves") if model.comparison.has_one_x else option("log_y", True)
    rescaled = np.isin(np.arange(len(ruled_out)), list(model.findings.better_scale))
    found = (
        (rescaled, f"A logarithmic scale fits far better in {{}}: try {cure}."),
        ((ruled_out == SWINGS).any(1), "Degrees whose curves swing between the x values are ruled out in {}."),
        ((ruled_out == TOO_FEW_ROWS).any(1), "Degrees whose gain could be chance on so few rows are ruled out in {}."),
        (
            model.findings.textbook_degree != NO_DEGREE,
            f"The textbook rule ({textbook}) would choose otherwise in {{}}.",
        ),
    )
    return [Line(text.format(counted(int(some.sum()), "group"))) for some, text in found if some.any()]


def _outliers(model: Model[Comparison]) -> list[Line]:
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


def _findings(model: Model[Comparison]) -> list[Column]:
    """People see a column only if it has something to say."""
    count, findings = len(model.subject.keys), model.findings
    parts = model.comparison.noise.parts(count)
    kinds = np.empty(count, object)
    outliers = np.zeros(count, np.intp)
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


def _circumstances(comparison: Comparison) -> list[Column]:
    each = [comparison.circumstances(group) if fitted else {} for group, fitted in enumerate(comparison.fitted)]
    return [Column(key, None, [own.get(key, "") for own in each]) for key in dict.fromkeys(chain(*each))]


def _choices(comparison: Comparison) -> list[Column]:
    choices = comparison.choices()
    if comparison.identity == "degree":
        return [Column("degree", "degree", cast(list[int | None], choices), "d")]
    names = [str(name or "") for name in choices]
    if comparison.identity == "terms":
        return [Column("terms", "terms", names)]
    labels = [comparison.label(group, best) for group, best in enumerate(comparison.scores.best.tolist())]
    degrees = [label.degree if name else None for label, name in zip(labels, choices, strict=True)]
    return [Column("name", "curve", names), Column("degree", "degree" if any(degrees) else None, degrees, "d")]


def _estimates(comparison: Comparison) -> tuple[list[Column], list[Column]]:
    """A column for each parameter that some group has, and one for its standard error."""
    best = comparison.best
    alike = best.by_parameter_names(np.flatnonzero(comparison.fitted))
    prefix = "" if comparison.has_one_x else "b_"  # a predictor may be called n or weight
    is_shown = len(alike) == 1 and comparison.identity == "name"
    estimates, errors = (_by_parameter(values, alike) for values in best.estimates)
    return (
        [Column(prefix + name, name if is_shown else None, own, "#.4g") for name, own in estimates.items()],
        [Column(f"{prefix}{name}_se", None, own) for name, own in errors.items()],
    )


def _by_parameter(values: Floats, alike: Mapping[tuple[str, ...], Integers]) -> dict[str, Floats]:
    """`alike` has the groups whose parameters have the same names. Those of polynomials come first."""
    columns: dict[str, Floats] = {}
    for names in sorted(alike, key=lambda names: (names[0] != "b0", -len(names))):
        groups = alike[names]
        for at, name in enumerate(names):
            columns.setdefault(name, np.full(len(values), np.nan))[groups] = values[groups, at]
    return columns


def _has_one_scale(comparison: Comparison) -> bool:
    curves = comparison.chosen_curves()[0] if isinstance(comparison, CurveComparison) else []
    return len({curve.scales.y for curve in curves}) < 2


def _table(model: Model[Comparison], errors: Mapping[str, str]) -> Table:
    subject, comparison = model.subject, model.comparison
    scores, best, fitted = comparison.scores, comparison.best, comparison.fitted
    criteria = np.array([*CRITERION_KEYS, ""], object)[np.where(fitted, scores.criterion, -1)].tolist()
    exact = best.exact & fitted
    has_one_scale = _has_one_scale(comparison)
    estimates, std_errors = _estimates(comparison)

    def defined(values: Floats) -> Floats:
        return np.where(fitted & np.isfinite(values), values, np.nan)

    def of_best(key: str) -> Floats:
        return defined(getattr(scores, key)[np.arange(len(fitted)), scores.best])

    return Table(
        [
            Column("group", subject.by, list(subject.keys)),
            Column("n", "rows", comparison.n, "d"),
            Column("dropped", "dropped" if subject.dropped.any() else None, subject.dropped, "d", optional="dropped"),
            *_choices(comparison),
            Column("exact", "exact" if exact.any() else None, exact),
            Column("criterion", None, criteria),
            Column(None, "criterion", [CRITERIA.get(key, "(no fit)") for key in criteria], optional="criterion"),
            *(Column(key, None, of_best(key)) for key in ("log_likelihood", *CRITERIA)),
            Column("weight", "weight", of_best("weight"), ".3f", optional="weight"),
            Column(best.spread.key, best.spread.title if has_one_scale else None, defined(best.spread.value), "#.4g"),
            Column(
                "r_squared",
                comparison.noise.labelled("R²") if has_one_scale else None,
                defined(best.r_squared),
                ".5f",
                optional="R²",
            ),
            *estimates,
            Column("error", None, [errors.get(key, "") for key in subject.keys] if errors else [""] * len(fitted)),
            *(_findings(model) if comparison.has_one_x else _circumstances(comparison)),
            *std_errors,
            *_slope(comparison),
        ]
    )
