"""Which predictors belong in this regression?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

from aicfit.api.data import Columns, are_names, dataset_of, given_noise, is_name
from aicfit.api.keywords import Data, Values, VariablesKeywords
from aicfit.api.results import ComparisonResult
from aicfit.api.validation import options_from
from aicfit.errors import require
from aicfit.models.families.regressions import BestSubsets, PredictorSets
from aicfit.models.fitting import fit_regressions
from aicfit.models.noise.weighted import InverseX
from aicfit.options import MAX_PREDICTORS, MAX_SEARCHED_PREDICTORS
from aicfit.read.roles import Wanted
from aicfit.wording import option


@dataclass(frozen=True, repr=False)
class VariableSelection(ComparisonResult[PredictorSets]):
    """The sets of predictors that were compared, and the chosen one."""

    @property
    def bic_terms(self) -> tuple[str, ...] | None:
        """The choice of BIC, where all subsets were searched."""
        comparison = self._model.comparison
        return comparison.bic_terms if isinstance(comparison, BestSubsets) else None


def variables(data: Data = None, y: Values = None, **keywords: Unpack[VariablesKeywords]) -> VariableSelection:
    """Compare regressions of y on the first 1, 2, ... predictors or, with `search="all"`, find the best subsets.

    `data` is a path, a list of paths or a data frame, in which `y` and the list `x` name columns; or it is a matrix
    with a column for each predictor, and `y` is an array. The keywords are the options of `aicfit variables`.
    """
    options = options_from(keywords, VariablesKeywords)
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"))
    require(not isinstance(noise.model, InverseX), "1/x weights need a single x.", "Give a column of weights.")
    require(not are_names(y) or len(y) == 1, f"{option('y')} takes one column here.")
    x = keywords.get("x")
    if data is None and not isinstance(x, list | tuple):
        data, x = x, None
    wanted = Wanted("variables", most_predictors=MAX_SEARCHED_PREDICTORS if options.search == "all" else MAX_PREDICTORS)
    dataset = dataset_of(data, Columns(_each_predictor(x), y, noise), wanted, options)
    model = fit_regressions(dataset, noise.model)
    return VariableSelection._of(model, 0, dataset.notices)


def _each_predictor(x: Values) -> list[Values]:
    """`x` is one name or array, or a list of them."""
    holds_numbers = getattr(getattr(x, "dtype", None), "kind", "O") in "fiu"
    if isinstance(x, Iterable) and not (is_name(x) or holds_numbers):
        return list(x)
    return [] if x is None else [x]
