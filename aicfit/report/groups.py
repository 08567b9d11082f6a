"""The report of `select --by`: one row for each group."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from aicfit.errors import Notice, counted, listed
from aicfit.records import Comparison, Details, Model
from aicfit.report.comparison import comparison_document, comparison_report
from aicfit.report.document import CRITERION_NAMES, Code, Column, Line, Report, Table, heading
from aicfit.stats.criteria import CRITERIA
from aicfit.stats.linear import Numbers


def groups_report(
    model: Model,
    errors: Mapping[str, str],
    notices: Sequence[Notice],
    results: Mapping[str, Comparison],
    details_of: Callable[[str], Details] | None,
) -> Report:
    """With details, every group's own report follows the table."""
    fits, table = model.fits, _table(model, errors)
    n, dropped = int(fits.data.n.sum()), int(model.dropped.sum())
    subject = f"{model.y} against {model.x}, by {model.by}"
    counts = Counter(fits.degree[fits.degree >= 0].tolist()).most_common()
    tally = [f"degree {degree} in {count:,}" for degree, count in counts] + [f"no fit in {len(errors):,}"] * bool(
        errors
    )
    parts: list[Line | Table | Code | None] = [
        heading(subject, n, dropped, model.x_origin, model.noise, fits.rules.intercept)
    ]
    parts += [None, table, None, Line(f"{listed(tally)}.", f"{counted(len(model.keys), 'group')}:", "bold")]
    parts += [Line(message, f"{key}:", "bold red") for key, message in errors.items()]
    if details_of:
        for key, result in results.items():
            parts += [None, Line("", f"{model.by} {key}", "bold"), *comparison_report(result, details_of(key)).parts]

    def entry(key: str) -> dict[str, Any]:
        if key in errors:
            return {"group": key, "error": errors[key]}
        return {"group": key, **comparison_document(results[key], details_of(key) if details_of else None)}

    def document() -> dict[str, Any]:
        return {"by": model.by, "groups": map(entry, model.keys), "notices": [it._asdict() for it in notices]}

    return Report(parts, table, document)


def _table(model: Model, errors: Mapping[str, str]) -> Table:
    fits, fitted = model.fits, model.fits.degree >= 0
    chosen = np.arange(len(fitted)), fits.degree
    criteria = [CRITERIA[at] if ok else "" for at, ok in zip(fits.criterion.tolist(), fitted.tolist(), strict=True)]

    def figures(values: Numbers) -> Numbers:
        return np.where(fitted & np.isfinite(values), values, np.nan)

    spread = ("chi2_per_df", "χ²/df", 2) if model.noise.known else ("rmse", "RMSE", 1)
    return Table(
        [
            Column("group", model.by, list(model.keys)),
            Column("n", "rows", fits.data.n, "d"),
            Column("dropped", "dropped" if model.dropped.any() else None, model.dropped, "d", optional="dropped"),
            Column("degree", "degree", [None if degree < 0 else degree for degree in fits.degree.tolist()], "d"),
            Column("exact", "exact" if (exact := fits.exact[chosen] & fitted).any() else None, exact),
            Column("criterion", None, criteria),
            Column(None, "criterion", [CRITERION_NAMES.get(name, "(no fit)") for name in criteria]),
            *(Column(key, None, figures(getattr(fits.scores, key)[chosen])) for key in ("log_likelihood", *CRITERIA)),
            Column("weight", "weight", figures(fits.scores.weight[chosen]), ".3f"),
            Column(spread[0], spread[1], figures(model.quality.rmse ** spread[2]), "#.4g"),
            Column("r_squared", "R²", figures(model.quality.r_squared), ".5f", optional="R²"),
            *(Column(f"b{power}", None, values) for power, values in enumerate(model.powers[0].T)),
            Column("error", None, [errors.get(key, "") for key in model.keys]),
        ]
    )
