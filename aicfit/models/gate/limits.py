"""The checks that hold a figure to a limit. Fits are under the noise that is given, so the RMSE is in y's units."""

from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.models.families.polynomials import Degrees
from aicfit.models.gate.outcome import Outcome
from aicfit.models.model import Model
from aicfit.numerics.arrays import Flags, Floats, Integers, Numbers
from aicfit.wording import counted


class Limited(NamedTuple):
    """The degree in each group that the limits on the fit apply to."""

    degree: Integers
    whose: str


def min_rows(model: Model[Degrees], rows: int) -> Outcome:
    n, expected = model.comparison.n, f"at least {counted(rows, 'row')}"
    return Outcome("min-rows", n >= rows, lambda group: _count(expected, n[group], rows), _figures(n, rows))


def max_dropped(model: Model[Degrees], rows: int) -> Outcome:
    dropped, expected = model.subject.dropped, f"at most {counted(rows, 'row')} dropped"
    figures = _figures(dropped, rows)
    return Outcome("max-dropped", dropped <= rows, lambda group: _count(expected, dropped[group], rows), figures)


def max_rmse(model: Model[Degrees], limited: Limited, limit: float) -> Outcome:
    rmse = model.comparison.fit(_within_summary(model, limited)).rmse
    return _limit_on_fit(model, limited, "max-rmse", "RMSE at most", found=rmse, limit=limit, holds=rmse <= limit)


def min_r2(model: Model[Degrees], limited: Limited, limit: float) -> Outcome:
    r_squared = model.comparison.fit(_within_summary(model, limited)).r_squared
    return _limit_on_fit(
        model, limited, "min-r2", "R² at least", found=r_squared, limit=limit, holds=r_squared >= limit
    )


def _within_summary(model: Model[Degrees], limited: Limited) -> Integers:
    return np.clip(limited.degree, 0, model.comparison.rss.shape[1] - 1)


def _limit_on_fit(
    model: Model[Degrees], limited: Limited, name: str, expected: str, *, found: Floats, limit: float, holds: Flags
) -> Outcome:
    degree, subject = limited.degree, model.subject
    can_fit = (degree == _within_summary(model, limited)) & (degree <= model.comparison.range.carried)

    def say(group: int) -> str:
        margin = _margin(found[group], limit, ".3g")
        scale = f", on the scale of {subject.scales.y.text(subject.y)}" if subject.scales.y else ""
        where = f"at the {limited.whose} degree {degree[group]}{scale}"
        return f"expected {expected} {limit:g} {where}; found {found[group]:.6g}{margin}"

    def why(group: int) -> AicfitError:
        if can_fit[group]:
            return AicfitError("y is constant, so R² is undefined.", "Check the data.")
        needed = max(degree[group], model.comparison.family.options.min_degree)
        return model.comparison.why_not(group, needed, model.subject.dropped[group])

    return Outcome(name, holds, say, _figures(found, limit), can_fit & ~np.isnan(found), why)


def _figures(found: Numbers, limit: float) -> dict[str, Numbers]:
    return {"value": found, "limit": np.full(len(found), limit)}


def _count(expected: str, found: int, limit: int) -> str:
    return f"expected {expected}; found {found:,}{_margin(found, limit, ',d')}"


def _margin(found: float, limit: float, style: str) -> str:
    return "" if found == limit else f" ({abs(found - limit):{style}} {'over' if found > limit else 'under'})"
