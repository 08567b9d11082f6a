"""The lines that say what the data support, and whatever decides how to read that."""

import math

import numpy as np

from aicfit.models.comparison import Comparison, Label
from aicfit.models.criteria import CRITERIA, FEW_ROWS, SWINGS, TOO_FEW_ROWS
from aicfit.models.findings import Within
from aicfit.models.model import Model
from aicfit.report.document import Line
from aicfit.report.views.findings import outlier_lines, scale_lines, textbook_lines

RIVAL_DELTA = 2

_REASONS = {
    SWINGS: ("its curve swings between the x values", "their curves swing between the x values"),
    TOO_FEW_ROWS: ("on so few rows, its gain could be chance", "on so few rows, their gain could be chance"),
}


def verdict(model: Model[Comparison], group: int) -> list[Line]:
    comparison = model.comparison
    if within := model.findings.within.get(group):
        return [_within(within, int(comparison.scores.best[group]))]
    standing = _standing(comparison, group)
    if (n := comparison.n[group]) < FEW_ROWS and comparison.scores.tried[group].sum() > 1:
        standing += f" So few rows ({n}) settle little."
    title = comparison.title(comparison.label(group, comparison.scores.best[group]))
    return [
        Line(standing, lead=title, style="bold green"),
        *map(Line, comparison.remarks(group)),
        *([] if comparison.identity == "name" else _ruled_out(comparison, group)),
        *textbook_lines(model, group),
        *outlier_lines(model, group),
        *scale_lines(model, group),
    ]


def _within(within: Within, degree: int) -> Line:
    if not within.is_met:
        return Line(within.shortfall, lead="No degree", style="bold red")
    words = f"is the lowest within {within.limit:g}: its largest residual is {within.errors[degree]:.3g}."
    return Line(words, lead=f"Degree {degree}", style="bold green")


def _ruled_out(comparison: Comparison, group: int) -> list[Line]:
    """The table says why of each. The verdict does too, where one would have been the best or close to it."""
    lines = []
    for reason, (for_one, for_several) in _REASONS.items():
        labels = [comparison.labels[at] for at in np.flatnonzero(comparison.scores.ruled_out[group] == reason).tolist()]
        if labels and comparison.scores.was_in_the_running(group, reason, RIVAL_DELTA):
            why = f"is ruled out: {for_one}" if len(labels) == 1 else f"are ruled out: {for_several}"
            lines.append(Line(f"{comparison.name_rivals(labels).capitalize()} {why}."))
    return lines


def _standing(comparison: Comparison, group: int) -> str:
    criterion = CRITERIA[comparison.criterion_of(group)]
    if comparison.scores.tried[group].sum() == 1 and not comparison.scores.ruled_out[group].any():
        return "fits exactly, up to rounding." if comparison.best.exact[group] else "is the only one that was tried."
    if comparison.best.exact[group]:
        return f"fits exactly, up to rounding, so {criterion} is unbounded and prefers it."
    deltas = _deltas_of_others(comparison, group)
    if rivals := [label for label, delta in deltas.items() if delta <= RIVAL_DELTA]:
        verb = "is" if len(rivals) == 1 else "are"
        return f"is best by {criterion}; {comparison.name_rivals(rivals)} {verb} within {RIVAL_DELTA} of it."
    if deltas:
        lead = min(deltas.values())
        return f"is best by {criterion}, ahead of the next by {lead:{',.1f' if lead < 1e9 else '.3g'}}."
    if comparison.scores.ruled_out[group].any():
        return "is the only one that is not ruled out."
    return f"is the only one that {criterion} scored." if comparison.is_nested else f"is best by {criterion}."


def _deltas_of_others(comparison: Comparison, group: int) -> dict[Label, float]:
    deltas = enumerate(comparison.scores.delta[group].tolist())
    best = comparison.scores.best[group]
    others = [(at, delta) for at, delta in deltas if at != best and math.isfinite(delta)]
    if comparison.identity == "name":
        others.sort(key=lambda pair: pair[1])
    return {comparison.labels[at]: delta for at, delta in others}
