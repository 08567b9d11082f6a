"""From the arguments that name data (paths, a frame or arrays) to a dataset, and to the noise that is given."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, repeat
from typing import NamedTuple, TypeGuard

import numpy as np

from aicfit.api.keywords import Data, Values
from aicfit.errors import exclusive, require
from aicfit.models.noise import Noise
from aicfit.models.noise.equal import Equal
from aicfit.models.noise.known import Sigma, SigmaColumn
from aicfit.models.noise.weighted import InverseX, InverseXSquared, WeightColumn
from aicfit.numerics.transform import IDENTITY, LN, Scales
from aicfit.options import MAX_VALUE, Options
from aicfit.read.columns import Name
from aicfit.read.dataset import Dataset
from aicfit.read.expressions import may_be_expression
from aicfit.read.roles import Wanted
from aicfit.read.sources import files_in
from aicfit.read.sources.frames import NamedColumns, named_columns
from aicfit.read.values.arguments import as_number
from aicfit.wording import option

_WEIGHT_RULES = {"1/x": InverseX, **dict.fromkeys(("1/x^2", "1/x**2", "1/x2", "1/x²"), InverseXSquared)}
_KINDS_OF_DATA = "Give a path, a data frame, or arrays x and y."


class GivenNoise(NamedTuple):
    model: Noise
    column: Values = None


class Columns(NamedTuple):
    """Each is a name, an array or None."""

    x: Sequence[Values]
    y: Values
    noise: GivenNoise
    by: Values = None


def given_noise(sigma: Values, weights: Values, plain_x: bool = True) -> GivenNoise:
    """Unless x is fitted as it stands, weights such as 1/x are read as an expression of its column."""
    if sigma is not None and weights is not None:
        raise exclusive(option("sigma"), option("weights"))
    if (value := as_number(sigma)) is not None:
        require(
            1 / MAX_VALUE < value < MAX_VALUE,
            f"{option('sigma')} must be a positive number or a column, not {value:g}.",
        )
        return GivenNoise(Sigma(value))
    if sigma is not None:
        return GivenNoise(SigmaColumn(), sigma)
    if isinstance(weights, str) and (rule := _WEIGHT_RULES.get(weights.lower().replace(" ", ""))):
        return GivenNoise(rule()) if plain_x else GivenNoise(WeightColumn(), rule.kind)
    return GivenNoise(Equal() if weights is None else WeightColumn(), weights)


def dataset_of(data: Data, columns: Columns, wanted: Wanted, options: Options) -> Dataset:
    """`wanted` says what the command takes. The columns' names are filled in here."""
    files = files_in(data)
    frame = None if files else named_columns(data)
    predictors = columns.x if files or frame is not None else _bare_predictors(data, columns, wanted)
    arrays: NamedColumns = frame or []
    y, more_y = _first_and_further(columns.y) if files or frame else (columns.y, ())

    def name_of(values: Values, role: str) -> Name | None:
        if values is None or is_name(values):
            return values
        require(not files, f"With a file, {role} must name a column.", "Or read the file into a data frame.")
        return _add_array(arrays, values, role)

    x_names = map(name_of, predictors, _x_roles(wanted))
    wanted = wanted._replace(
        x=tuple(name for name in x_names if name is not None),
        y=name_of(y, "y"),
        more_y=more_y,
        given=name_of(columns.noise.column, columns.noise.model.keyword),
        by=name_of(columns.by, "group"),
        scales=_logarithms(options),
        sigma_is_known=not columns.noise.model.scale_is_estimated,
        needs_zero=_needs_zero(columns.noise.model, options),
    )
    return Dataset(files or [arrays], wanted, options)


def _logarithms(options: Options) -> Scales:
    return Scales(LN if options.log_x else IDENTITY, LN if options.log_y else IDENTITY)


def _first_and_further(y: Values) -> tuple[Values, tuple[str, ...]]:
    return (y[0], tuple(y[1:])) if are_names(y) else (y, ())


def _x_roles(wanted: Wanted) -> Iterator[str]:
    """What arrays of x are called."""
    return repeat("x") if wanted.has_one_x else (f"x{at}" for at in count(1))


def one_x(keywords: Mapping[str, object]) -> list[Values]:
    return [] if keywords.get("x") is None else [keywords["x"]]


def is_x_plain(keywords: Mapping[str, object]) -> bool:
    return not (keywords.get("log_x") or may_be_expression(keywords.get("x")))


def is_name(values: Values) -> TypeGuard[Name]:
    return isinstance(values, str | int | np.integer)


def are_names(values: Values) -> TypeGuard[Sequence[str]]:
    """A list of numbers is data."""
    return isinstance(values, list | tuple) and bool(values) and all(isinstance(name, str) for name in values)


def _needs_zero(noise: Noise, options: Options) -> str:
    if isinstance(noise, InverseX):
        return option("weights", noise.kind)
    return "" if options.intercept else option("intercept", False)


def _bare_predictors(data: Data, columns: Columns, wanted: Wanted) -> Sequence[Values]:
    """Where there is neither a file nor a frame, the predictors are `x`, or else the data themselves."""
    require(data is not None or columns.x, "There are no data.", _KINDS_OF_DATA)
    require(data is None or not columns.x, "x is given twice.", _KINDS_OF_DATA)
    require(
        columns.y is not None and not is_name(columns.y), "y is missing.", "With an array of x, give an array of y."
    )
    if columns.x or wanted.has_one_x:
        return columns.x or [data]
    try:
        matrix = np.asanyarray(data)
    except ValueError:
        return [data]  # ragged, which is refused with the other faults of shape
    return list(matrix.T) if matrix.ndim == 2 else [data]


def _add_array(arrays: NamedColumns, values: Values, role: str) -> str:
    """An array joins the other columns under a name of its own."""
    own = getattr(values, "name", None)
    name = own if isinstance(own, str) and own else role
    while any(name == other for other, _ in arrays):
        name += "_"
    arrays.append((name, values))
    return name
