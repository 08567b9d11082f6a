"""Every option's default, and the choices and limits. Standard library only, so that help starts quickly."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

Criterion: TypeAlias = Literal["auto", "aic", "aicc", "bic"]
Search: TypeAlias = Literal["all", "stepwise", "nested"]
NoiseChoice: TypeAlias = Literal["auto", "equal", "unequal", "correlated", "robust"]
Missing: TypeAlias = Literal["drop", "error"]
Format: TypeAlias = Literal["table", "json", "csv", "markdown", "html"]
PlotStyle: TypeAlias = Literal["full", "paper"]
Language: TypeAlias = Literal["python", "c", "excel", "latex"]

Progress: TypeAlias = Callable[[str, float | None], None]
"""Told what is being done, and the share of it that is finished where that is known."""

LEVEL_HINT = "For 95% intervals give 0.95."
MAX_DEGREE = 50
MAX_LINE_BYTES = 16_000_000
MAX_COLUMNS = 100_000
MAX_PREDICTORS = 1_000
MAX_LEVELS = 50
MAX_COEFFICIENTS = 2_000
MAX_WEIGHED_TERMS = 20  # up to which every subset is fitted
MAX_SEARCHED_TERMS = 40
MAX_TOP = 2**MAX_WEIGHED_TERMS
MAX_SHEET_CELLS = 50_000_000
MAX_CURVE_ROWS = 10_000_000
MAX_GROUPS = 1_000_000
MAX_VALUE = 1e100  # and its inverse: sums of weighted squares must stay within floating point

USUAL_MAX_DEGREE = 10
MAX_DEGREE_WITHIN_ERROR = 20
FORMAT: Format = "table"


class Options(NamedTuple):
    """The options of one call, checked. None is an option that was left out, to be worked out or to do nothing."""

    # Reading
    delimiter: str | None = None
    decimal: str | None = None
    skip_rows: int = 0
    last_line: int | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    date_format: str | None = None
    na: tuple[str, ...] = ()
    not_na: tuple[str, ...] = ()
    missing: Missing = "drop"
    x_range: tuple[object, object] | None = None
    by_file: bool = False
    omit_line: tuple[str, ...] = ()
    # Fitting
    log_x: bool = False
    log_y: bool = False
    model: tuple[str, ...] = ()
    noise: NoiseChoice = "auto"
    textbook: bool = False
    criterion: Criterion = "auto"
    count_variance: bool = True
    intercept: bool = True
    min_degree: int = 1
    max_degree: int | None = None
    max_error: float | None = None
    search: Search | None = None
    top: int = 10
    keep: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    keep_sample: bool = True
    # Checking
    degree: int | None = None
    at_most: int | None = None
    at_least: int | None = None
    alpha: float = 0.005
    tolerance: float | None = None
    allow_missing_groups: bool = False
    min_rows: int | None = None
    max_dropped: int | None = None
    max_rmse: float | None = None
    min_r2: float | None = None
    # Predicting
    level: float = 0.95
    average: bool = False
    slope: bool = False
    known_y: bool = False
    replicates: float = 1
    group: str | None = None
    # Running
    scheduler: object = None
    progress: Progress | None = None


DEFAULT = Options()


class Simulated:
    """The defaults of `simulate`."""

    ROWS = 100
    TRIALS = 1000
    CURVE = (4.0, -5.0, -10.0, 1.0)
    CURVE_NOISE = 10.0
    X_RANGE = (0.0, 10.0)
    MAX_DEGREE = 7
    REGRESSION = (1.0, 1.0, 1.0, 1.0)
    REGRESSION_NOISE = 1.0
    PREDICTORS = 20
