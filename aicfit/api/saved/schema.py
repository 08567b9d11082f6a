"""The file's own names and types. They are a promise to users: nothing else in the code decides them."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

FORMAT = "aicfit-model"
VERSION = 1

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**62)]
Degree: TypeAlias = Annotated[int, Meta(ge=0, le=50)]
Number: TypeAlias = Annotated[float, Meta(gt=-1e150, lt=1e150)]
SumOfSquares: TypeAlias = Annotated[float, Meta(ge=0, lt=1e290)]


class Header(Struct):
    """What every version starts with."""

    format: object = None
    version: object = None


class SavedSummary(Struct):
    n: Count
    log_weight: Number
    low: Number
    high: Number
    distinct: Count
    nodes: Annotated[list[Number], Meta(min_length=1, max_length=51)]
    scales: list[Number]
    factor: list[Number]  # the upper triangle, row by row
    shift: Number
    effects: list[Number]
    leftover: SumOfSquares


class SavedGroup(Struct):
    group: str | None
    degree: Degree | None
    dropped: Count
    summary: SavedSummary


class SavedNoise(Struct):
    kind: str
    column: str | None
    sigma: Annotated[float, Meta(gt=0)] | None


class SavedModel(Struct):
    format: str
    version: Literal[1]
    x: str
    y: str
    x_origin: str | None
    by: str | None
    noise: SavedNoise
    intercept: bool
    min_degree: Degree
    max_degree: Degree | None
    criterion: Literal["auto", "aic", "aicc", "bic"]
    count_variance: bool
    groups: Annotated[list[SavedGroup], Meta(min_length=1)]
