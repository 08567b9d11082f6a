"""The lines that say what the data support, and whatever decides how to read that."""

import numpy as np

from aicfit.models.comparison import Comparison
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
        labels = [
            comparison.label(group, at) for at in np.flatnonzero(comparison.scores.ruled_out[group] == reason).tolist()
        ]
        if labels and comparison.scores.was_in_the_running(group, reason, RIVAL_DELTA):
            why = f"is ruled out: {for_one}" if len(labels) == 1 else f"are ruled out: {for_several}"
            lines.append(Line(f"{comparison.name_rivals(labels).capitalize()} {why}."))
    return lines


def _standing(comparison: Comparison, group: int) -> str:
    criterion = CRITERIA[comparison.criterion_of(group)]
    is_exact = comparison.best.exact[group]
    if comparison.is_alone(group):
        return "fits exactly, up to rounding." if is_exact else "is the only one that was tried."
    if is_exact:
        return f"fits exactly, up to rounding, so {criterion} is unbounded and prefers it."
    is_best = f"is {'best' if comparison.is_proven(group) else 'the best found'} by {criterion}"
    if margin := _margin(comparison, group):
        return is_best + margin
    if comparison.scores.ruled_out[group].any():
        return "is the only one that is not ruled out."
    return f"is the only one that {criterion} scored." if comparison.is_nested else f"{is_best}."


def _margin(comparison: Comparison, group: int) -> str:
    """How the others stand to the best, if there are any."""
    deltas = comparison.scores.delta[group]
    others = np.flatnonzero(np.isfinite(deltas) & (np.arange(len(deltas)) != comparison.scores.best[group]))
    if not len(others):
        return ""
    if not comparison.is_nested:
        others = others[np.argsort(deltas[others], kind="stable")]
    if rivals := [comparison.label(group, at) for at in others[deltas[others] <= RIVAL_DELTA].tolist()]:
        return f"; {comparison.name_rivals(rivals)} {'is' if len(rivals) == 1 else 'are'} within {RIVAL_DELTA} of it."
    lead = deltas[others].min()
    return f", ahead of the next by {lead:{',.1f' if lead < 1e9 else '.3g'}}."
