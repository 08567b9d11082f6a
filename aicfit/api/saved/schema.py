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
    family: str | None = None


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


class SavedScale(Struct):
    name: Literal["log-x", "log-y", "log-log"]
    degree: Degree | None
    gain: float | None


class AnyGroup(Struct, kw_only=True, omit_defaults=True):
    """In any group, the members with defaults came with version 2."""

    group: str | None
    dropped: Count
    log_jacobian: Number = 0
    noise: EstimatedNoise | None = None
    better_scale: SavedScale | None = None
    outliers: list[SavedPoint] = []
    omitted: list[SavedPoint] = []


class SavedGroup(AnyGroup, kw_only=True):
    degree: Degree | None
    summary: SavedSummary
    ruled_out: dict[Degree, Reason] = {}
    textbook_degree: Degree | None = None
    degree_without_outliers: Degree | None = None
    max_errors: list[float | None] = []  # by degree
    robust_summaries: list[SavedSummary] = []  # one for each degree from 0


class SavedCandidate(Struct):
    degree: Degree | None
    k: Count
    rss: float | None
    log_likelihood: float | None
    exact: bool
    ruled_out: str | None


class SavedShape(Struct):
    origin: Number
    unit: Annotated[float, Meta(gt=0)]
    amplitudes: list[Number]
    inner: list[Number]
    inverse: list[list[Number]]


class SavedCurve(Struct, omit_defaults=True):
    rss: SumOfSquares
    null_rss: SumOfSquares
    low: Number
    high: Number
    weight: float  # of a typical row, or for a named curve Σ ln w. It decides only the digits of the equation
    summary: SavedSummary | None = None  # of a polynomial
    shape: SavedShape | None = None  # of a named curve


class SavedKindsGroup(AnyGroup, kw_only=True):
    name: str | None
    n: Count
    criterion: str
    candidates: list[SavedCandidate]
    curve: SavedCurve | None


class SavedTerm(Struct, omit_defaults=True):
    column: str
    scale: str = "x"
    levels: list[str] = []  # the reference first
    kept: bool = False


class SavedFactor(Struct):
    n: Count
    log_weight: Number
    low: list[Number]  # of each term
    high: list[Number]
    shift: list[Number]  # of each column, and of y
    upper: list[Number]  # the triangle, row by row


class SavedSubsets(Struct):
    search: Literal["every", "bounded", "stepwise", "nested"]
    terms: Annotated[list[list[Count]], Meta(min_length=1)]  # of each subset, by number
    rss: list[SumOfSquares]
    size: list[Count]
    exact: list[bool]
    weight: Annotated[float, Meta(ge=0, lt=1.01)]
    bic_terms: list[Count] | None


class SavedTermsGroup(AnyGroup, kw_only=True):
    subsets: SavedSubsets | None
    error: str | None = None
    factor: SavedFactor


class SavedNoise(Struct, omit_defaults=True):
    kind: str
    column: str | None
    sigma: Annotated[float, Meta(gt=0)] | None
    rule: str | None = None  # an expression of w, which stands for x, y or the column
    rule_of: Literal["x", "y", "column"] = "column"


class AnyModel(Struct, kw_only=True):
    format: str
    version: Literal[1, 2]
    about: list[str] = []  # for people, and never read back
    x: str
    y: str
    x_scale: str = "x"
    y_scale: str = "y"
    x_origin: str | None
    x_zoned: bool | None = None
    units: dict[str, str] = {}
    by: str | None
    by_file: bool = False
    several_y: list[str] = []
    several_files: bool = False
    noise: SavedNoise
    intercept: bool
    criterion: Literal["auto", "aic", "aicc", "bic"]
    count_variance: bool


class SavedModel(AnyModel, kw_only=True):
    min_degree: Degree
    max_degree: Degree | None
    max_error: float | None = None
    textbook: bool = True  # as every model of version 1 is
    groups: Annotated[list[SavedGroup], Meta(min_length=1)]


class SavedCurves(AnyModel, kw_only=True):
    family: Literal["curves"] = "curves"
    names: Annotated[list[str], Meta(min_length=1)]  # of the candidates
    needs: list[str]  # what each needs of the data, in words
    groups: Annotated[list[SavedKindsGroup], Meta(min_length=1)]


class SavedRegressions(AnyModel, kw_only=True):
    """Its `x` is the name of the first term."""

    family: Literal["variables"] = "variables"
    terms: Annotated[list[SavedTerm], Meta(min_length=1)]
    average: bool
    groups: Annotated[list[SavedTermsGroup], Meta(min_length=1)]


Family: TypeAlias = SavedModel | SavedCurves | SavedRegressions
FAMILIES: dict[str | None, type[Family]] = {None: SavedModel, "curves": SavedCurves, "variables": SavedRegressions}
