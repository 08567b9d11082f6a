"""The first lines of a saved model, which let a reviewer read it in a diff."""

from aicfit.models.comparison import Comparison
from aicfit.models.model import Model
from aicfit.report.views.heading import heading
from aicfit.wording import counted


def about(model: Model[Comparison]) -> list[str]:
    title = heading(model, None)
    return [f"{title.lead} {title.text}", *(_of_group(model, group) for group in range(len(model.subject.keys)))]


def _of_group(model: Model[Comparison], group: int) -> str:
    comparison, fit = model.comparison, model.comparison.best
    start = f"{model.subject.keys[group]}: {counted(int(comparison.n[group]), 'row')}; " if model.subject.by else ""
    if not comparison.fitted[group]:
        return f"{start}no fit"
    noise = comparison.noise.of([group])
    spread = noise.spread(fit.rmse[[group]])
    facts = f"y = {fit.equation(group)}", noise.describe() or "equal noise", f"{spread.title} {spread.value[0]:.4g}"
    return start + "; ".join(filter(None, [comparison.label(group, comparison.scores.best[group]).name, *facts]))
