"""Which polynomial degree do these data support?"""

from typing import Unpack, overload

from aicfit.api.data import Columns, dataset_of, given_noise, is_x_plain, one_x
from aicfit.api.keywords import Data, SelectKeywords, Values
from aicfit.api.selection import GroupSelections, Selection, selection_of
from aicfit.api.validation import options_from, with_degrees_asked
from aicfit.errors import AicfitError, Notice
from aicfit.models.families.polynomials import Degrees, Polynomials
from aicfit.models.fitting import fit_polynomials
from aicfit.models.model import Model
from aicfit.models.noise import ESTIMATED
from aicfit.models.noise.estimated import FEWEST_ROWS
from aicfit.read.dataset import Dataset
from aicfit.read.roles import Wanted
from aicfit.wording import counted, option


@overload
def select(data: Data = ..., y: Values = ..., *, by: None = ..., **keywords: Unpack[SelectKeywords]) -> Selection: ...


@overload
def select(data: Data = ..., y: Values = ..., *, by: Values, **keywords: Unpack[SelectKeywords]) -> GroupSelections: ...


def select(
    data: Data = None, y: Values = None, *, by: Values = None, **keywords: Unpack[SelectKeywords]
) -> Selection | GroupSelections:
    """Fit polynomials of each degree and choose among them.

    `data` is a path, a list of paths or a data frame, in which `x` and `y` name columns; or it is an array of x, and
    `y` is one too. A list of names for `y` gives a result for each, as groups do. The keywords are the options of
    `aicfit select`, such as `max_degree`, `weights` and `x_range`. `keep_sample=False` keeps no rows for `.plot`,
    `.residuals` and the details that need them.
    """
    options = with_degrees_asked(options_from(keywords, SelectKeywords), keywords)
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"), is_x_plain(keywords))
    dataset = dataset_of(data, Columns(one_x(keywords), y, noise, by), Wanted("select"), options)
    model, notices = fit_polynomials(dataset, Polynomials(options), noise.model)
    if not model.subject.by and not model.comparison.fitted[0]:
        error = model.comparison.why_unfitted(0, model.subject.dropped[0])
        raise AicfitError(error.message, f"Widen {option('x_range')}." if options.x_range else error.hint, dataset.name)
    return selection_of(model, [*dataset.notices, *notices, *_unestimated(model, dataset)])


def _unestimated(model: Model[Degrees], dataset: Dataset) -> list[Notice]:
    """Noise that is asked for cannot be estimated on very few rows."""
    comparison, asked = model.comparison, dataset.options.noise
    too_few = int((comparison.fitted & (comparison.n < FEWEST_ROWS)).sum())
    if not too_few or asked not in [kind.kind for kind in ESTIMATED]:
        return []
    needs = f"{option('noise', asked)} needs {FEWEST_ROWS} rows"
    if not model.subject.by:
        hint = f"Add data, or give the noise with {option('weights')} or {option('sigma')}."
        raise AicfitError(f"{needs}, and there are {comparison.n[0]}.", hint, dataset.name)
    return [Notice("noise_not_estimated", f"{needs}, so the noise is taken as equal in {counted(too_few, 'group')}.")]
