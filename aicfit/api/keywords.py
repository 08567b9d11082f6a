"""The keywords of the library's functions, for type checkers. options.py has their defaults."""

import os
from collections.abc import Sequence
from typing import TypeAlias, TypedDict

from aicfit.options import Criterion, Missing, NoiseChoice, Progress, Search

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = object
"""A path, a list of paths, a data frame, a mapping of names to arrays, or an array of x."""
Values: TypeAlias = object
"""A column's name or its number from 1, or an array."""
Names: TypeAlias = Sequence[str | int] | str | int | None


class ReadingKeywords(TypedDict, total=False):
    delimiter: str | None
    decimal: str | None
    skip_rows: int | None
    last_line: int | None
    header: bool | None
    encoding: str | None
    sheet: str | int | None
    date_format: str | None
    na: Sequence[str | float] | str | float | None
    not_na: Sequence[str | float] | str | float | None
    missing: Missing
    sigma: Values
    weights: Values


class FittingKeywords(ReadingKeywords, total=False):
    x: Values
    log_y: bool
    by_file: bool
    omit_line: Sequence[int | str] | int | str | None
    keep_sample: bool
    criterion: Criterion
    count_variance: bool
    intercept: bool
    scheduler: object
    progress: Progress | None


class VariablesKeywords(FittingKeywords, total=False):
    search: Search | None
    top: int
    keep: Names
    omit: Names
    category: Names
    average: bool


class PolynomialKeywords(FittingKeywords, total=False):
    degree: int | None
    min_degree: int
    max_degree: int | None
    x_range: tuple[object, object] | None
    log_x: bool
    noise: NoiseChoice
    textbook: bool


class SelectKeywords(PolynomialKeywords, total=False):
    max_error: float | None


class CurvesKeywords(PolynomialKeywords, total=False):
    model: Sequence[str] | str | None


class CheckKeywords(PolynomialKeywords, total=False):
    at_most: int | None
    at_least: int | None
    alpha: float
    tolerance: float | None
    allow_missing_groups: bool
    min_rows: int | None
    max_dropped: int | None
    max_rmse: float | None
    min_r2: float | None


class NewRowsKeywords(ReadingKeywords, total=False):
    level: float
    y: str | int | None
    group: str | None


class PredictKeywords(NewRowsKeywords, total=False):
    x: str | int | None
    average: bool
    slope: bool


class InvertKeywords(NewRowsKeywords, total=False):
    replicates: int
    known_y: bool
