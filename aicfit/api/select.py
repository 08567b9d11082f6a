"""Which polynomial degree do these data support?"""

from typing import Unpack, overload

from aicfit.api.data import Columns, dataset_of, given_noise
from aicfit.api.keywords import Data, Path, SelectKeywords, Values
from aicfit.api.saved import model_of
from aicfit.api.selection import GroupSelections, Selection, selection_of
from aicfit.api.validation import options_from
from aicfit.errors import AicfitError
from aicfit.models.families.polynomials import Polynomials
from aicfit.models.fitting import fit_polynomials
from aicfit.read.roles import Wanted
from aicfit.wording import option


@overload
def select(data: Data = ..., y: Values = ..., *, by: None = ..., **keywords: Unpack[SelectKeywords]) -> Selection: ...


@overload
def select(data: Data = ..., y: Values = ..., *, by: Values, **keywords: Unpack[SelectKeywords]) -> GroupSelections: ...


def select(
    data: Data = None, y: Values = None, *, by: Values = None, **keywords: Unpack[SelectKeywords]
) -> Selection | GroupSelections:
    """Fit polynomials of each degree and choose among them.

    `data` is a path, a list of paths or a data frame, in which `x` and `y` name columns; or it is an array of x, and
    `y` is one too. The keywords are the options of `aicfit select`, such as `max_degree`, `criterion`, `weights`,
    `sigma` and `x_range`. `keep_sample=False` keeps no rows for `.plot`.
    """
    options = options_from(keywords, SelectKeywords)
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"))
    x = keywords.get("x")
    dataset = dataset_of(data, Columns([] if x is None else [x], y, noise, by), Wanted("select"), options)
    model = fit_polynomials(dataset, Polynomials(options), noise.model)
    if by is None and not model.comparison.fitted[0]:
        error = model.comparison.why_unfitted(0, model.subject.dropped[0])
        raise AicfitError(error.message, f"Widen {option('x_range')}." if options.x_range else error.hint, dataset.name)
    return selection_of(model, dataset.notices)


def load(path: Path) -> Selection | GroupSelections:
    """A saved model, as the result that it was saved from (less the rows for plotting)."""
    return selection_of(model_of(path), [])
