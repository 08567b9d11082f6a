"""Which kind of curve do these data support?"""

from typing import Unpack, overload

from aicfit.api.data import Columns, dataset_of, given_noise, one_x
from aicfit.api.keywords import CurvesKeywords, Data, Values
from aicfit.api.selection import GroupSelections, Selection, selection_of
from aicfit.api.validation import options_from, with_degrees_asked
from aicfit.errors import require
from aicfit.models.curve_fitting import fit_curves
from aicfit.read.roles import Wanted
from aicfit.wording import option


@overload
def curves(data: Data = ..., y: Values = ..., *, by: None = ..., **keywords: Unpack[CurvesKeywords]) -> Selection: ...


@overload
def curves(data: Data = ..., y: Values = ..., *, by: Values, **keywords: Unpack[CurvesKeywords]) -> GroupSelections: ...


def curves(
    data: Data = None, y: Values = None, *, by: Values = None, **keywords: Unpack[CurvesKeywords]
) -> Selection | GroupSelections:
    """Compare the best polynomial on each scale with named curves, such as exponentials and dose-response curves.

    The data and the keywords are those of `select`. `model` is a name or a list of them, such as "4pl" or "log-log".
    """
    options = with_degrees_asked(options_from(keywords, CurvesKeywords), keywords)
    require(
        options.scheduler is None,
        "Curves are fitted in memory, and need no cluster.",
        f"Leave out {option('scheduler')}.",
    )
    noise = given_noise(keywords.get("sigma"), keywords.get("weights"), plain_x=False)
    dataset = dataset_of(data, Columns(one_x(keywords), y, noise, by), Wanted("curves"), options)
    model = fit_curves(dataset, noise.model)
    if not model.subject.by and not model.comparison.fitted[0]:
        raise model.comparison.why_unfitted(0, model.subject.dropped[0]).at(dataset.name)
    return selection_of(model, dataset.notices)
