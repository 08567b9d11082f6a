"""From the arguments that name data (paths, a frame or arrays) to their summary."""

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from aicfit.data.columns import Name, Wanted
from aicfit.data.fold import Folded, Job, fold
from aicfit.data.memory import Named, named_columns
from aicfit.data.sources import File, Source, checked_reading, paths_in
from aicfit.errors import AicfitError, Notice, counted, listed, quoted
from aicfit.options import MAX_VALUE, Progress, Reading, require
from aicfit.records import DAY, Noise
from aicfit.stats.batches import take
from aicfit.stats.linear import Floats, Integers
from aicfit.stats.polynomial import Summary, rescale_x
from aicfit.stats.sample import Sample

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Any
"""A path, a list of paths, a data frame, a mapping of names to arrays, or an array of x."""
Values: TypeAlias = Any
"""A column's name or 1-based number, or an array."""

MOST_FILE_NOTICES = 6


class Request(NamedTuple):
    sources: Sequence[Source]
    wanted: Wanted
    noise: Noise
    reading: Reading

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(
            it.path if it.path == "-" else os.path.abspath(it.path) for it in self.sources if isinstance(it, File)
        )

    @property
    def place(self) -> str:
        return listed([source.name for source in self.sources if isinstance(source, File)], 3)


class Dataset(NamedTuple):
    x: tuple[str, ...]
    y: str
    noise: Noise
    by: str | None
    dated: bool
    keys: tuple[str, ...]
    summary: Any
    dropped: Integers
    keyless: int  # rows dropped for want of a group key
    sample: Sample | None
    notices: list[Notice]


def request_for(
    command: str,
    data: Data,
    x: Sequence[Values],
    y: Values,
    sigma: Values,
    weights: Values,
    by: Values,
    reading: Reading,
    most_x: int = 1,
) -> Request:
    noise, noise_column = noise_of(sigma, weights)
    files = paths_in(data)
    named = None if files else named_columns(data, [name for name in x if is_name(name)])
    if not files and named is None:
        require(data is not None or bool(x), "There are no data.", "Give a path, a data frame, or arrays x and y.")
        require(data is None or not x, "x is given twice.", "Give a path, a data frame, or arrays x and y.")
        require(y is not None and not is_name(y), "y is missing.", "With an array of x, give an array of y.")
        x = x or ([data] if most_x == 1 or np.ndim(data) == 1 else list(np.asarray(data).T))
    columns: Named = named or []

    def name_of(values: Values, default: str) -> Name | None:
        """An array joins the other columns under a name of its own."""
        if values is None or is_name(values):
            return values  # type: ignore[no-any-return]
        require(not files, f"With a file, {default} must name a column.", "Or read the file into a data frame.")
        name = own if isinstance(own := getattr(values, "name", None), str) and own else default
        while any(name == other for other, _ in columns):
            name += "_"
        columns.append((name, values))
        return name

    x_names = [name_of(values, "x" if most_x == 1 else f"x{at}") for at, values in enumerate(x, 1)]
    others = name_of(y, "y"), name_of(noise_column, "sigma" if noise.known else "weights"), name_of(by, "group")
    wanted = Wanted(command, tuple(name for name in x_names if name is not None), *others, most_x)
    return Request(files or [columns], wanted, noise, checked_reading(reading))


def is_name(values: Values) -> bool:
    return isinstance(values, str | int | np.integer)


def noise_of(sigma: Values, weights: Values) -> tuple[Noise, Values]:
    """The noise model, and the column that it needs, if any."""
    require(sigma is None or weights is None, "--sigma and --weights exclude each other.", "Give one of them.")
    if sigma is not None:
        value = as_number(sigma)
        if value is None:
            return Noise("sigma column"), sigma
        require(1 / MAX_VALUE < value < MAX_VALUE, f"--sigma must be a positive number or a column, not {value:g}.")
        return Noise("sigma", sigma=value), None
    rule = weights.lower().replace(" ", "") if isinstance(weights, str) else None
    if rule in ("1/x", "1/x^2", "1/x**2", "1/x2", "1/x²"):
        return Noise("1/x" if rule == "1/x" else "1/x^2"), None
    return Noise("equal" if weights is None else "weight column"), weights


def as_number(value: object) -> float | None:
    try:
        return float(value) if isinstance(value, str | int | float | np.number) else None
    except ValueError:
        return None


def summarise(
    request: Request,
    degree: int | None,
    x_range: tuple[Any, Any] | None,
    intercept: bool,
    sampled: bool,
    scheduler: Any,
    progress: Progress | None,
) -> Dataset:
    """`degree` is the highest to cover, or None for a regression."""
    job = Job(request.wanted, request.reading, request.noise, degree, x_range, intercept, sampled)
    if scheduler is None:
        return _dataset(fold(request.sources, job, progress))
    from aicfit.data.cluster import fold_on_cluster

    return _dataset(fold_on_cluster(request.sources, job, progress, scheduler))


def in_days(dataset: Dataset, origin: float | None = None) -> tuple[Summary, Sample | None, float | None]:
    """Dates as days since the origin, which is by default the earliest."""
    summary, sample = dataset.summary, dataset.sample
    if not dataset.dated:
        return summary, sample, None
    origin = float(min(summary.low[summary.n > 0], default=0)) if origin is None else origin
    return rescale_x(summary, origin, DAY), sample and sample._replace(x=(sample.x - origin) / DAY), origin


def _dataset(folded: Folded) -> Dataset:
    roles, total, notices = folded.plan.roles, folded.total, folded.notices
    keys, summary, dropped, sample, keyless = total.keys or [""], total.summary, total.dropped, total.sample, 0
    if len(notices) > MOST_FILE_NOTICES:
        more = Notice(
            "more_notices", f"{len(notices) - MOST_FILE_NOTICES + 1:,} more notices like these are not shown."
        )
        notices = [*notices[: MOST_FILE_NOTICES - 1], more]
    if total.comments:
        notices.append(Notice("comments", f"Skipped {counted(total.comments, 'comment line')} among the data."))
    if missing := int(dropped.sum()):
        labels = [quoted(field.column.label) for field in roles.fields] + ([quoted(roles.by.label)] if roles.by else [])
        where = listed(labels, 6, "or")
        notices.append(Notice("dropped_rows", f"Dropped {counted(missing, 'row')} with no value for {where}."))
    if total.outside:
        notices.append(Notice("outside_range", f"Left out {counted(total.outside, 'row')} outside --x-range."))
    if roles.by and "" in keys:
        blank = keys.index("")
        others, keyless = np.arange(len(keys)) != blank, int(dropped[blank])
        keys, summary, dropped = [key for key in keys if key], take(summary, others), dropped[others]
        sample = sample and sample._replace(group=sample.group - (sample.group > blank))
        require(
            bool(keys), f"Column {quoted(roles.by.label)} has no group keys.", "Check that --by names the right one."
        )
    if isinstance(summary, Summary):
        _refuse_extreme_scale(summary.effects, roles.y.column.label)
    else:
        for at, field in enumerate([*roles.x, roles.y], 1):
            _refuse_extreme_scale(summary.upper[..., at], field.column.label)
    noise = folded.plan.job.noise._replace(column=roles.noise and roles.noise.column.label)
    x, y, by = tuple(field.column.label for field in roles.x), roles.y.column.label, roles.by and roles.by.label
    return Dataset(x, y, noise, by, roles.dated, tuple(keys), summary, dropped, keyless, sample, notices)


def _refuse_extreme_scale(coordinates: Floats, name: str) -> None:
    size = float(abs(coordinates).max())
    if not math.isfinite(size) or size > 1e140 or 0 < size < 1e-140:
        raise AicfitError(f"The squares of {quoted(name)} are beyond floating point.", "Rescale it, or the weights.")
