"""The report of `select` and of `variables`."""

import math
from collections.abc import Sequence
from typing import Any

from aicfit.errors import counted, listed
from aicfit.records import Candidate, Comparison, Details
from aicfit.report.document import CRITERION_NAMES, Code, Column, Line, Report, Table, heading
from aicfit.stats.criteria import FEW_ROWS

RIVAL_DELTA = 2


def comparison_report(result: Comparison, details: Details | None) -> Report:
    table = _candidates(result)
    against = result.x if isinstance(result.x, str) else counted(len(result.x), "predictor")
    parts = [
        heading(
            f"{result.y} against {against}", result.n, result.dropped, result.x_origin, result.noise, result.intercept
        ),
        None,
        table,
        None,
        *_verdict(result),
        None,
        Code(f"y = {result.chosen.equation}"),
        Line(_quality(result)),
        *(_details(result, details) if details else []),
    ]
    return Report(parts, table, lambda: comparison_document(result, details))


def _candidates(result: Comparison) -> Table:
    rows = result.candidates
    best = [it.terms for it in rows].index(result.chosen.terms)
    largest = max(abs(value or 0) for it in rows for value in (it.bic, it.aicc, it.delta))
    style = ".3f" if largest < 1e5 else ".1f" if largest < 1e12 else ".6e"

    def column(key: str, title: str | None, style: str, optional: str = "") -> Column:
        return Column(key, title, [getattr(it, key) for it in rows], style, optional)

    if result.search == "degree":
        identity = [column("degree", "degree", "d")]
    else:
        nested = result.search == "nested"
        added = [("+ " if at else "") + it.terms[-1] for at, it in enumerate(rows)] if nested else None
        names = [" + ".join(it.terms) for it in rows]
        identity = [Column("terms", None, names), Column(None, "terms", added or [it or "(none)" for it in names])]
    columns = [
        *identity,
        column("k", "k", "d"),
        column("rss", None, "g"),
        column("log_likelihood", "log-likelihood", style),
        *(column(key, name, style, optional=name * (key != result.criterion)) for key, name in CRITERION_NAMES.items()),
        column("delta", "delta", style),
        column("weight", "weight", ".3f"),
        Column("criterion", None, [result.criterion] * len(rows)),
        Column("chosen", None, [at == best for at in range(len(rows))]),
    ]
    return Table(columns, best)


def _verdict(result: Comparison) -> list[Line]:
    criterion, chosen = CRITERION_NAMES[result.criterion], result.chosen
    others = [it for it in result.candidates if it.terms != chosen.terms and it.delta is not None]
    rivals = [it for it in others if (it.delta or 0) <= RIVAL_DELTA]
    name = f"Degree {chosen.degree}" if result.search == "degree" else _terms(chosen.terms, result.search)
    if chosen.exact:
        verdict = f"fits exactly, up to rounding, so {criterion} is unbounded and prefers it."
    elif rivals:
        verdict = f"is best by {criterion}; {_rivals(rivals, result.search)} within {RIVAL_DELTA} of it."
    elif others:
        lead = min(it.delta or 0 for it in others)
        verdict = f"is best by {criterion}, ahead of the next by {lead:{',.1f' if lead < 1e9 else '.3g'}}."
    else:
        verdict = f"is best by {criterion}." if result.search == "all" else f"is the only one that {criterion} scored."
    if result.n < FEW_ROWS:
        verdict += f" So few rows ({result.n}) settle little."
    lines = [Line(verdict, name, "bold green")]
    if result.bic_terms is not None:
        bic = (
            "agrees"
            if result.bic_terms == chosen.terms
            else f"chooses {' + '.join(result.bic_terms) or 'no predictor'}"
        )
        caution = "The best of many subsets looks better than it is: chance alone lets some in."
        lines += [Line(f"BIC {bic}. {caution} Weights are over the {counted(len(result.candidates), 'model')} listed.")]
    return lines


def _terms(terms: Sequence[str], search: str) -> str:
    if search == "nested" and len(terms) > 6:
        return f"The model with the first {len(terms)} predictors (to {terms[-1]})"
    return " + ".join(terms) or "The model with no predictor"


def _rivals(rivals: Sequence[Candidate], search: str) -> str:
    many = len(rivals) > 1
    if search == "degree":
        names = f"degree{'s' * many} {listed([it.degree for it in rivals])}"
    elif search == "nested":
        names = f"the model{'s' * many} up to {listed([it.terms[-1] for it in rivals], 8)}"
    else:
        names = f"the next {len(rivals)} listed" if many else "the next one"
    return f"{names} {'are' if many else 'is'}"


def _quality(result: Comparison) -> str:
    chosen = result.chosen
    nines = len(text := f"{chosen.r_squared:.12f}"[2:]) - len(text.lstrip("9"))
    spread = f"χ²/df {chosen.rmse**2:.4g}" if result.noise.known else f"RMSE {chosen.rmse:.5g}"
    freedom = f"{counted(chosen.residual_df, 'degree')} of freedom"
    r_squared = "undefined" if math.isnan(chosen.r_squared) else f"{chosen.r_squared:.{max(4, nines + 2)}f}"
    return f"{spread} on {freedom}, R² {r_squared}"


def _details(result: Comparison, details: Details) -> list[Table | None]:
    def table(rows: Sequence[Any], *heads: tuple[str, str]) -> Table:
        return Table([Column(None, title, [row[at] for row in rows], style) for at, (title, style) in enumerate(heads)])

    level = f"{100 * details.level:g}%"
    figures = (("estimate", ".7g"), ("std. error", ".4g"), (f"{level} low", ".7g"), (f"{level} high", ".7g"))
    parts = [None, table(details.coefficients, ("term", ""), *figures)]
    statistic = "χ²" if result.noise.known else "F"
    tests = table(details.tests, ("adding", ""), (statistic, ".5g"), ("residual df", "d"), ("p", ".3g"))
    return [*parts, None, tests] if details.tests else parts


def comparison_document(result: Comparison, details: Details | None) -> dict[str, Any]:
    chosen = result.chosen
    key, other = ("degree", "terms") if result.search == "degree" else ("terms", "degree")
    candidates = [it._asdict() for it in result.candidates]
    for candidate in candidates:
        del candidate[other]
    document = {
        "x": result.x,
        "y": result.y,
        **({"x_origin": result.x_origin} if result.x_origin else {}),
        "n": result.n,
        "dropped": result.dropped,
        "criterion": result.criterion,
        "chosen": {
            key: getattr(chosen, key),
            "exact": chosen.exact,
            "coefficients": chosen.coefficients,
            "std_errors": chosen.std_errors,
            "equation": chosen.equation,
            "rmse": chosen.rmse,
            "r_squared": chosen.r_squared,
            **({"chi2_per_df": chosen.rmse**2} if result.noise.known else {}),
        },
        "candidates": candidates,
    }
    if result.bic_terms is not None:
        document |= {"bic_terms": result.bic_terms, "weights_over": "listed models"}
    if details:
        coefficients, tests = ([it._asdict() for it in rows] for rows in (details.coefficients, details.tests))
        document["details"] = {"level": details.level, "coefficients": coefficients, "tests": tests}
    return document | {"notices": [notice._asdict() for notice in result.notices]}
