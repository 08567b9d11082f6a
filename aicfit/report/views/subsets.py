"""The parts of a report that are particular to `variables`."""

import math
from collections.abc import Sequence
from itertools import pairwise, starmap

from aicfit.models.families.regression.comparison import PredictorSets, difference, written
from aicfit.report.document import BLANK, Column, Line, Part, Table

LONGEST_REPEATED = 4  # terms of the best model. With more, the others are shown by how they differ from it
MOST_COMPARED = 1_000


def term_columns(subsets: Sequence[tuple[str, ...]], is_nested: bool) -> list[Column]:
    """One for machines and one for people."""
    whole = list(map(" + ".join, subsets))
    if is_nested:
        shown = [whole[0], *starmap(_added, pairwise(subsets))]
    elif len(subsets[0]) > LONGEST_REPEATED and len(subsets) <= MOST_COMPARED:
        shown = [whole[0], *(min(difference(terms, subsets[0]), written(terms), key=len) for terms in subsets[1:])]
    else:
        shown = [text or written(()) for text in whole]
    return [Column("terms", None, whole), Column(None, "terms", shown)]


def _added(earlier: tuple[str, ...], later: tuple[str, ...]) -> str:
    return f"+ {written([term for term in later if term not in earlier])}"


def averaging_parts(comparison: PredictorSets, group: int) -> list[Part]:
    """The most important term comes first."""
    importance = comparison.importance(group)
    of_intercept: list[float | None] = [None] if comparison.intercept else []
    of_each = of_intercept + [importance[term] for term in comparison.averaged_terms(group)]
    rows = list(zip(of_each, comparison.averaged_parameters(group), strict=True))
    rows.sort(key=lambda row: math.inf if row[0] is None else row[0], reverse=True)
    weights, parameters = zip(*rows, strict=True)
    names, estimates, errors = zip(*parameters, strict=True)
    columns = [
        Column(None, "term", names),
        Column(None, "importance", weights, ".3f"),
        Column(None, "estimate", estimates, ".5g"),
        Column(None, "std. error", errors, ".3g"),
    ]
    over = comparison.averaged_over(group)
    return [
        BLANK,
        Line("with a term as zero where it is absent:", lead=f"Averaged over {over},"),
        BLANK,
        Table(columns),
    ]


def averaging_row(comparison: PredictorSets, group: int) -> dict[str, float]:
    """As further columns of CSV."""
    row = {f"{name}_importance": weight for name, weight in comparison.importance(group).items()}
    for name, estimate, std_error in comparison.averaged_parameters(group):
        row |= {f"{name}_averaged": estimate, f"{name}_averaged_se": std_error}
    return row
