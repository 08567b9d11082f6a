"""A saved model as a result."""

from typing import cast

from aicfit.api.keywords import Path
from aicfit.api.saved import model_of
from aicfit.api.selection import GroupSelections, Selection, selection_of
from aicfit.api.variables import GroupVariables, VariableSelection, variables_of
from aicfit.models.comparison import CurveComparison
from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.model import Model


def load(path: Path) -> Selection | GroupSelections | VariableSelection | GroupVariables:
    """The result that the model was saved from, less the rows for plotting."""
    model = model_of(path)
    if isinstance(model.comparison, PredictorSets):
        return variables_of(cast(Model[PredictorSets], model), [])
    return selection_of(cast(Model[CurveComparison], model), [])
