"""A fitted curve as code to paste."""

from typing import cast

from aicfit.api.saved import Saved, curve_of, group_of
from aicfit.api.validation import choice
from aicfit.models.equations import two_steps
from aicfit.options import Language
from aicfit.report.languages import Source, written


def export(model: Saved, language: Language = "python", *, group: str | None = None) -> str:
    """The curve in the file's own units: a function `curve(x)` in python or c, a formula in A2 for excel, or latex."""
    language = cast(Language, choice("as", language, Language))
    fitted = curve_of(model)
    subject, comparison = fitted.subject, fitted.comparison
    at = group_of(fitted, group)
    curves, which, entries = comparison.chosen_curves()
    curve, entry = curves[which[at]], int(entries[at])
    low, high = sorted(curve.scales.x.undone(values[[entry]])[0] for values in (curve.low, curve.high))
    x_name = subject.x if subject.origin is None else f"days since {subject.x_origin}"
    remarks = [
        f"{subject.y} from {x_name}{'' if group is None else f', for {group}'}",
        f"Fitted for x from {low:.10g} to {high:.10g}",
    ]
    equation, zero = curve.exact_equation(entry)
    u, y = two_steps(equation, zero, curve.scales)
    return written(Source(u, y, curve.equation(entry), x_name, subject.y, remarks), language)
