"""Which polynomial degree do these data support?"""

from typing import Any, Unpack, overload

from aicfit.api.dataset import Data, Path, Values, in_days, request_for, summarise
from aicfit.api.degrees import rules_of, scoring_of, why_unfit
from aicfit.api.selection import GroupSelections, Selection, result_of
from aicfit.errors import AicfitError
from aicfit.options import Criterion, Progress, Reading
from aicfit.records import Model
from aicfit.stats.degrees import fit_degrees


@overload
def select(
    data: Data = ...,
    y: Values = ...,
    *,
    by: None = ...,
    **options: Any,
) -> Selection: ...


@overload
def select(data: Data = ..., y: Values = ..., *, by: Values, **options: Any) -> GroupSelections: ...


def select(  # type: ignore[misc]
    data: Data = None,
    y: Values = None,
    *,
    x: Values = None,
    by: Values = None,
    min_degree: int = 1,
    max_degree: int | None = None,
    criterion: Criterion = "auto",
    count_variance: bool = True,
    sigma: Values = None,
    weights: Values = None,
    x_range: tuple[Any, Any] | None = None,
    intercept: bool = True,
    keep_sample: bool = True,
    scheduler: Any = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Selection | GroupSelections:
    """Fit polynomials of each degree and choose among them.

    `data` is a path, a list of paths or a data frame, in which `x` and `y` name columns; or it is an array of x, and
    `y` is one too. The options are those of `aicfit select`. `keep_sample` keeps a few thousand rows for `.plot`.
    """
    request = request_for("select", data, [] if x is None else [x], y, sigma, weights, by, reading)
    rules = rules_of(min_degree, max_degree, intercept, scoring_of(criterion, request.noise.known, count_variance))
    found = summarise(request, rules.highest_degree, x_range, intercept, keep_sample, scheduler, progress)
    summary, sample, origin = in_days(found)
    fits = fit_degrees(summary, rules)
    model = Model(
        found.x[0], found.y, origin, found.noise, found.by, found.keys, found.dropped, fits, sample, request.paths
    )
    if not found.by and fits.degree[0] < 0:
        error = why_unfit(fits, 0, rules.min_degree, found.dropped[0])
        raise AicfitError(error.message, "Widen --x-range." if x_range else error.hint, request.place)
    return result_of(model, found.notices)


def load(path: Path) -> Selection | GroupSelections:
    """A saved model, as the result that it was saved from (less the rows for plotting)."""
    from aicfit.data.model_file import read_model

    return result_of(read_model(path), [])
