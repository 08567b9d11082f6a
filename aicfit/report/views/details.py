"""What `--details` and `--standards` add to a report."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from aicfit.models.details import Details
from aicfit.report.document import BLANK, Column, Line, Part, Table
from aicfit.wording import listed

if TYPE_CHECKING:
    from aicfit.models.diagnostics.standards import Standards

POOR_FIT = 0.01  # a p below this is put into words


class Extras(NamedTuple):
    details: Details | None = None
    standards: "Standards | None" = None


def details_parts(details: Details, x_name: str | None = None) -> list[Part]:
    level = f"{100 * details.level:g}%"
    exact = f".{details.digits}g"
    figures = (("estimate", exact), ("std. error", ".3g"), (f"{level} low", ".6g"), (f"{level} high", ".6g"))
    parts: list[Part] = []
    if details.coefficients:
        coefficients = [it._replace(term=_named(it.term, x_name)) for it in details.coefficients]
        parts += [BLANK, _table(coefficients, ("term", ""), *figures)]
    if details.tests:
        parts += [BLANK, _tests(details, x_name)]
    if details.max_error:
        rows = [(str(key), details.loo_rmse[key], largest) for key, largest in details.max_error.items()]
        name = "degree" if isinstance(next(iter(details.max_error)), int) else "curve"
        parts += [BLANK, _table(rows, (name, ""), ("leave-one-out RMSE", "#.5g"), ("largest residual", "#.5g"))]
    lines = [*_tests_of_fit(details), *_noises(details)]
    return [*parts, BLANK, *lines] if lines else parts


def details_document(details: Details) -> dict[str, object]:
    return {
        "level": details.level,
        "coefficients": [coefficient._asdict() for coefficient in details.coefficients],
        "tests": [step._asdict() for step in details.tests],
        "covariance": details.covariance,
        "lack_of_fit": details.lack_of_fit and details.lack_of_fit._asdict(),
        "chi2": details.chi2 and details.chi2._asdict(),
        "aic_by_noise": dict(details.aic_by_noise),
    }


def details_row(details: Details) -> dict[str, float]:
    """The chosen model's figures, as further columns of CSV."""
    row = {f"{it.term}_{key}": value for it in details.coefficients for key, value in list(it._asdict().items())[1:]}
    for name, test in (("lack_of_fit", details.lack_of_fit), ("chi2", details.chi2)):
        row |= {f"{name}_{key}": value for key, value in (test._asdict() if test else {}).items()}
    return row | {f"aic_{name}": value for name, value in details.aic_by_noise.items()}


def standards_parts(standards: "Standards", x_name: str) -> list[Part]:
    heads = (x_name, ".10g"), ("n", "d"), ("read back", "#.4g"), ("recovery %", ".1f"), ("CV %", ".1f")
    limits = [f"{name} {value:.3g}" for name, value in standards.limits._asdict().items() if value is not None]
    words = f"{listed(limits)}." if limits else "none, since the curve or its noise is not known at a blank."
    if limits and standards.limits.quantification is None:
        words += " No x in the range is precise enough to be quantified."
    lines = [Line(words, lead="Limits at 1%:")]
    if any(level.read_back is None for level in standards.levels):
        lines.append(Line("A level has no figures if the curve never reaches one of its readings."))
    return [BLANK, _table(standards.levels, *heads), BLANK, *lines]


def standards_document(standards: "Standards") -> dict[str, object]:
    return {"standards": [level._asdict() for level in standards.levels], "limits": standards.limits._asdict()}


def standards_table(by_key: "Sequence[tuple[str | None, Standards]]") -> Table:
    """For CSV: a row for each level, with its group's limits."""
    rows = [
        ({} if key is None else {"group": key}) | level._asdict() | standards.limits._asdict()
        for key, standards in by_key
        for level in standards.levels
    ]
    return Table([Column(key, None, [row[key] for row in rows]) for key in (rows[0] if rows else ["group"])])


def _named(term: str, x_name: str | None) -> str:
    """With the column's own name for x, if that is short and plain."""
    is_plain = x_name and re.fullmatch(r"\w+(\(\w+\))?", x_name)
    return re.sub(r"\bx\b", x_name, term) if x_name and is_plain else term


def _tests(details: Details, x_name: str | None) -> Table:
    rows = [(_named(it.term, x_name), it.df, it.statistic, it.residual_df, it.p) for it in details.tests]
    return _table(
        rows,
        ("dropping" if details.drops_terms else "adding", ""),
        ("df" if any(it.df > 1 for it in details.tests) else None, "d"),
        ("χ²" if details.chi2 else "F", ".5g"),
        ("residual df", "d"),
        ("p", ".3g"),
    )


def _tests_of_fit(details: Details) -> list[Line]:
    lines = []
    if test := details.lack_of_fit:
        verdict = "The curve misses the replicates' means" if test.p < POOR_FIT else "There is no clear lack of fit"
        figures = f"F = {test.f:.4g} on {test.df:,} and {test.pure_error_df:,} degrees of freedom, p = {test.p:.2g}"
        lines.append(Line(f"{figures}. {verdict}.", lead="Lack of fit:"))
    if chi2 := details.chi2:
        doubt = "The curve is wrong, or the sigmas too small." if chi2.p < POOR_FIT else ""
        doubt = "The sigmas look too large." if chi2.p > 1 - POOR_FIT else doubt
        lines.append(Line(f"{chi2.value:.5g} on {chi2.df:,} degrees of freedom, p = {chi2.p:.2g}. {doubt}", lead="χ²:"))
    return lines


def _noises(details: Details) -> list[Line]:
    if not details.aic_by_noise:
        return []
    aics = ", ".join(f"{name} {value:,.1f}" for name, value in details.aic_by_noise.items())
    best = min(details.aic_by_noise, key=details.aic_by_noise.__getitem__)
    return [Line(f"{aics}. The lowest is {best}.", lead="AIC by noise, at this degree:")]


def _table(rows: Sequence[tuple[object, ...]], *heads: tuple[str | None, str]) -> Table:
    by_column = zip(heads, zip(*rows, strict=True), strict=False)
    return Table([Column(None, title, values, style) for (title, style), values in by_column])
