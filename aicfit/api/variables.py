"""Which predictors belong in this regression?"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack, overload

from aicfit.api.data import Columns, are_names, dataset_of, given_noise, is_name
from aicfit.api.fitted import FittedModel, Grouped
from aicfit.api.keywords import Data, Values, VariablesKeywords
from aicfit.api.results import Additions, ComparisonResult
from aicfit.api.validation import options_from
from aicfit.errors import Notice, require
from aicfit.models.comparison import Parameter
from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.families.regression.fitting import fit_regressions
from aicfit.models.model import Model, one_group
from aicfit.models.noise.weighted import InverseX
from aicfit.options import PlotStyle
from aicfit.read.roles import Wanted
from aicfit.report.document import Report
from aicfit.report.views.details import Extras
from aicfit.wording import option

if TYPE_CHECKING:
    from aicfit.report.plots.figure import Labels, Plot


class FittedRegressions(FittedModel):
    def _figure(self, style: PlotStyle, labels: "Labels") -> "Plot":
        from aicfit.report.plots.regression import regression_figure

        require(style == "full", f"{option('style', style)} is for curves.", "Leave it out.")
        return regression_figure(self.model, labels)


@dataclass(frozen=True, repr=False)
class VariableSelection(ComparisonResult[PredictorSets], FittedRegressions):
    """The sets of predictors that were compared on one data set or group, and the chosen one."""

    @cached_property
    def model(self) -> Model[PredictorSets]:
        return one_group(self._model, self._group)

    @property
    def bic_terms(self) -> tuple[str, ...] | None:
        """The choice of BIC, unless the search was nested."""
        return self._model.comparison.bic_terms(self._group)

    @property
    def importance(self) -> dict[str, float]:
        """For each term, the summed weight of the models that have it."""
        return self._model.comparison.importance(self._group)

    @property
    def averaged(self) -> dict[str, Parameter]:
        """Each coefficient, averaged over the models by their weights, and counted as zero where it is absent."""
        return {it.name: it for it in self._model.comparison.averaged_parameters(self._group)}

    def _report(self, additions: Additions) -> Report:
        return self._with_figure(super()._report(additions))


class GroupVariables(Grouped[PredictorSets, VariableSelection], FittedRegressions):
    """A selection of variables for each group that could be fitted, by key."""

    def _member(self, group: int) -> VariableSelection:
        return VariableSelection._of(self._model, group, [])

    def _extras_of(self, additions: Additions, group: int) -> Extras:
        return self._member(group)._extras(additions)


@overload
def variables(
    data: Data = ..., y: Values = ..., *, by: None = ..., **keywords: Unpack[VariablesKeywords]
) -> VariableSelection: ...


@overload
def variables(
    data: Data = ..., y: Values = ..., *, by: Values, **keywords: Unpack[VariablesKeywords]
) -> GroupVariables: ...


def variables(
    data: Data = None, y: Values = None, *, by: Values = None, **keywords: Unpack[VariablesKeywords]
) -> VariableSelection | GroupVariables:
    """Compare the regressions of y on every subset of the predictors, which may be numbers or categories.

    `data` is a path, a list of paths or a data frame, in which `y` and the list `x` name columns; or it is a matrix
    with a column for each predictor, and `y` is an array. The keywords are the options of `aicfit variables`, such as
    `keep`, `omit`, `category`, `search` and `top`.
    """
    options = options_from(keywords, VariablesKeywords)
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"))
    require(not isinstance(noise.model, InverseX), "1/x weights need a single x.", "Give a column of weights.")
    require(not are_names(y) or len(y) == 1, f"{option('y')} takes one column here.")
    lists_all = f"{option('search', 'nested')} lists all its models."
    require(options.search != "nested" or keywords.get("top") is None, lists_all, f"Leave out {option('top')}.")
    x = keywords.get("x")
    if data is None and not isinstance(x, list | tuple):
        data, x = x, None
    dataset = dataset_of(data, Columns(_each_predictor(x), y, noise, by), Wanted("variables"), options)
    model = fit_regressions(dataset, noise.model)
    if not model.subject.by and not model.comparison.fitted[0]:
        raise model.why_unfitted(0).at(dataset.name)
    return variables_of(model, dataset.notices)


def variables_of(model: Model[PredictorSets], notices: list[Notice]) -> VariableSelection | GroupVariables:
    return GroupVariables(model, notices) if model.subject.by else VariableSelection._of(model, 0, notices)


def _each_predictor(x: Values) -> list[Values]:
    """`x` is one name or array, or a list of them."""
    holds_numbers = getattr(getattr(x, "dtype", None), "kind", "O") in "fiu"
    if isinstance(x, Iterable) and not (is_name(x) or holds_numbers):
        return list(x)
    return [] if x is None else [x]
