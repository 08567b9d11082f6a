"""Options that several commands take, declared once. Their names are those of the library's arguments."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from aicfit.options import Criterion, Format, Missing

Command = TypeVar("Command", bound=Callable[..., Any])

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="CSV or other text, xlsx or Parquet. With - or none, standard input."),
]
SavedModel = Annotated[str, Argument(metavar="MODEL", help="A file from select --save.")]
OutputFormat = Annotated[Format, Option("--format", metavar="FORMAT", help="table, json, csv or markdown.")]
Level = Annotated[float, Option(metavar="P", help="The level of the intervals.")]
Details = Annotated[bool, Option("--details", help="Add standard errors, intervals and tests.")]


def option(kind: Any, panel: str | None, metavar: str | None, text: str, *flags: str) -> Any:
    return Annotated[kind, Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)]


def _reading(kind: Any, metavar: str | None, text: str, *flags: str) -> Any:
    return option(kind, "Reading files (worked out unless given)", metavar, text, *flags)


def _model(kind: Any, metavar: str | None, text: str, *flags: str) -> Any:
    return option(kind, "Model", metavar, text, *flags)


READING = {
    "delimiter": _reading(str | None, "CHAR", "A character, tab or space."),
    "decimal": _reading(str | None, "MARK", "A point or a comma."),
    "skip_rows": _reading(int | None, "N", "Ignore the first N lines."),
    "header": _reading(bool | None, None, "Whether a row names the columns.", "--header/--no-header"),
    "na": _reading(list[str] | None, "TEXT", "One more marker of a missing value."),
    "missing": _reading(Missing | None, "WHAT", "drop such rows (default), or error."),
    "date_format": _reading(str | None, "FORMAT", "As in strptime: %d/%m/%Y."),
    "encoding": _reading(str | None, "NAME", "utf-8, utf-16, cp1252, cp932, ..."),
    "sheet": _reading(str | None, "NAME", "A workbook's sheet, by name or number."),
}
FITTING = {
    "criterion": _model(Criterion | None, "NAME", "aic, aicc, bic, or auto (default): AICc on few rows, else AIC."),
    "sigma": _model(str | None, "VALUE|COL", "The known standard deviation of y."),
    "weights": _model(str | None, "COL|RULE", "Relative weights: a column, 1/x or 1/x^2."),
    "no_intercept": _model(bool | None, None, "Fit through the origin.", "--no-intercept"),
    "no_count_variance": _model(
        bool | None, None, "Leave the variance out of k, like statsmodels.", "--no-count-variance"
    ),
    "scheduler": option(str | None, "Many machines", "ADDRESS", "Read the files on a Dask cluster, or local."),
}
POLYNOMIAL = {
    "x": option(str | None, "Columns", "COL", "The x column: a name, or a number from 1.", "-x"),
    "y": option(str | None, "Columns", "COL", "The y column.", "-y"),
    "by": option(str | None, "Columns", "COL", "Treat each group in this column on its own."),
    "x_range": option(tuple[str, str] | None, "Columns", "LOW HIGH", "Use only the rows with x in this range."),
    "max_degree": _model(int | None, "K", "The highest degree (n - 4, kept from 2 to 10).", "-k", "--max-degree"),
    "min_degree": _model(int | None, "K", "The lowest degree (1; 0 is allowed)."),
}
NEW_READINGS = {
    "group": option(str | None, None, "KEY", "Use only this group of a model saved with --by."),
    "sigma": option(str | None, None, "VALUE|COL", "A new reading's σ, for a model with --sigma."),
    "weights": option(str | None, None, "VALUE|COL", "A new reading's weight, for one with --weights."),
}


def taking(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Adds these options to a command, which receives them as `**options`."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [it for it in signature.parameters.values() if it.kind != it.VAR_KEYWORD]
        added = {name: kind for group in groups for name, kind in group.items()}
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added.items()]
        command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only what the user typed, so that each default is the library's own. --no-THING is THING=False."""
    typed = ((name, value) for name, value in options.items() if value is not None)
    return dict((name[3:], False) if name.startswith("no_") else (name, value) for name, value in typed)
