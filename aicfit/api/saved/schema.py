"""The file's own names and types. They are a promise to users: nothing else in the code decides them."""

from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta, Struct

FORMAT = "aicfit-model"
VERSION: Final = 2

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**62)]
Degree: TypeAlias = Annotated[int, Meta(ge=0, le=50)]
Number: TypeAlias = Annotated[float, Meta(gt=-1e150, lt=1e150)]
Reason: TypeAlias = Literal["swings", "too_few_rows"]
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
    nodes: Annotated[list[Number], Meta(min_length=1, max_length=52)]
    scales: list[Number]
    factor: list[Number]  # the upper triangle, row by row
    shift: Number
    effects: list[Number]
    leftover: SumOfSquares


class SavedPoint(Struct, omit_defaults=True):
    x: Number | None  # an omitted row may lack a value
    y: Number | None
    file: str | None = None
    line: Count | None = None
    row: Count | None = None
    sigmas: Number | None = None


class EstimatedNoise(Struct):
    kind: str
    values: dict[str, Number]


class SavedGroup(Struct, omit_defaults=True):
    """The members with defaults came with version 2."""

    group: str | None
    degree: Degree | None
    dropped: Count
    summary: SavedSummary
    noise: EstimatedNoise | None = None
    ruled_out: dict[Degree, Reason] = {}
    textbook_degree: Degree | None = None
    outliers: list[SavedPoint] = []
    degree_without_outliers: Degree | None = None
    omitted: list[SavedPoint] = []
    robust_summaries: list[SavedSummary] = []  # one for each degree from 0


class SavedNoise(Struct):
    kind: str
    column: str | None
    sigma: Annotated[float, Meta(gt=0)] | None


class SavedModel(Struct, kw_only=True):
    format: str
    version: Literal[1, 2]
    about: list[str] = []  # for people, and never read back
    x: str
    y: str
    x_origin: str | None
    x_zoned: bool | None = None
    by: str | None
    by_file: bool = False
    noise: SavedNoise
    intercept: bool
    min_degree: Degree
    max_degree: Degree | None
    criterion: Literal["auto", "aic", "aicc", "bic"]
    count_variance: bool
    textbook: bool = True  # as every model of version 1 is
    several_files: bool = False
    groups: Annotated[list[SavedGroup], Meta(min_length=1)]
