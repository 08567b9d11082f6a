"""Options that several commands take, declared once. Their names are those of the library's keywords."""

import inspect
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

from typer import Argument, Option
from typer.core import TyperCommand

from aicfit.errors import AicfitError
from aicfit.options import DEFAULT, USUAL_MAX_DEGREE, Criterion, Format, Missing, NoiseChoice
from aicfit.wording import listed

Function = TypeVar("Function", bound=Callable[..., object])
Parameter: TypeAlias = object  # a type, annotated for typer
Keywords: TypeAlias = Any  # typer passes these by name, each of the type that its declaration gives


Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="CSV or other text, xlsx, JSON or Parquet. With - or none, standard input."),
]
SavedModel = Annotated[str, Argument(metavar="MODEL", help="A file from --save.")]
OutputFormat = Annotated[Format, Option("--format", metavar="FORMAT", help=f"{listed(get_args(Format), last='or')}.")]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses an option that takes one value and is given twice, of which typer would keep the last."""
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        for parameter, times in Counter(in_order).items():
            if times > 1 and not (parameter.multiple or getattr(parameter, "is_flag", True)):
                raise AicfitError(f"{parameter.opts[-1]} takes one value, and is given {times} times.", "Give it once.")
        return super().parse_args(ctx, args)


def option(kind: Any, metavar: str | None, text: str, *flags: str, panel: str | None = None) -> Parameter:
    """An option that is None unless it is given, so that its default is the library's."""
    return Annotated[kind | None, Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)]


def reading(kind: object, metavar: str | None, text: str, *flags: str) -> Parameter:
    return option(kind, metavar, text, *flags, panel="Reading files (worked out unless given)")


def modelling(kind: object, metavar: str | None, text: str, *flags: str) -> Parameter:
    return option(kind, metavar, text, *flags, panel="Model")


def column(kind: object, metavar: str | None, text: str, *flags: str) -> Parameter:
    return option(kind, metavar, text, *flags, panel="Columns")


READING = {
    "delimiter": reading(str, "CHAR", "A character, tab or space."),
    "decimal": reading(str, "MARK", "A point or a comma."),
    "skip_rows": reading(int, "N", "Ignore the first N lines."),
    "last_line": reading(int, "N", "Ignore the lines after this one."),
    "header": reading(bool, None, "Whether a row names the columns.", "--header/--no-header"),
    "na": reading(list[str], "TEXT", "One more marker of a missing value."),
    "not_na": reading(list[str], "VALUE", "A value such as -99 that was measured."),
    "missing": reading(Missing, "WHAT", f"drop such rows, or error ({DEFAULT.missing})."),
    "date_format": reading(str, "FORMAT", "As in strptime: %d/%m/%Y."),
    "encoding": reading(str, "NAME", "utf-8, utf-16, cp1252, cp932, ..."),
    "sheet": reading(str, "NAME", "A workbook's sheet, by name or number."),
}
FITTING = {
    "criterion": modelling(
        Criterion, "NAME", f"aic, aicc, bic, or auto: AICc on few rows, else AIC ({DEFAULT.criterion})."
    ),
    "log_y": column(bool, None, "Fit ln(y).", "--log-y"),
    "sigma": modelling(str, "VALUE|COL", "The known standard deviation of y."),
    "weights": modelling(str, "COL|RULE", "Relative weights: a column, or such as 1/x^2 or 1/y."),
    "no_intercept": modelling(bool, None, "Fit through the origin.", "--no-intercept"),
    "no_count_variance": modelling(bool, None, "Leave the variance out of k, like statsmodels.", "--no-count-variance"),
    "scheduler": option(str, "ADDRESS", "Read the files on a Dask cluster, or local.", panel="Many machines"),
}
POLYNOMIAL = {
    "x": option(str, "COL", "x: a name, a number from 1, or such as 1/(T+273).", "-x"),
    "y": option(list[str], "COL", "The y column; repeat it for a result each.", "-y"),
    "log_x": column(bool, None, "Fit against ln(x).", "--log-x"),
    "by": option(str, "COL", "Treat each group in this column on its own."),
    "by_file": column(bool, None, "Treat each file as a group.", "--by-file"),
    "x_range": column(tuple[str, str], "LOW HIGH", "Use only the rows with x in this range."),
    "max_degree": option(
        int, "K", f"The highest degree (n - 4, kept from 2 to {USUAL_MAX_DEGREE}).", "-k", "--max-degree"
    ),
    "min_degree": modelling(int, "K", f"The lowest degree ({DEFAULT.min_degree}; 0 is allowed)."),
    "omit_line": column(list[str], "N", "Leave out the row on this line, or FILE:N; repeat it."),
    "noise": modelling(NoiseChoice, "KIND", f"{listed(get_args(NoiseChoice), last='or')} ({DEFAULT.noise})."),
    "textbook": modelling(bool, None, "Take the noise as equal, and rule nothing out.", "--textbook"),
}
NEW_READINGS = {
    "level": option(float, "P", f"The level of the intervals ({DEFAULT.level})."),
    "group": option(str, "KEY", "Use only this group of a model saved with --by."),
    "sigma": option(str, "VALUE|COL", "A new reading's σ, for a model with --sigma."),
    "weights": option(str, "VALUE|COL", "A new reading's weight, for one with --weights."),
}


def taking(*groups: dict[str, Parameter]) -> Callable[[Function], Function]:
    """Adds these options to a command, which receives them as `**keywords`."""

    def decorate(command: Function) -> Function:
        signature = inspect.signature(command)
        own = [it for it in signature.parameters.values() if it.kind != it.VAR_KEYWORD]
        added = {name: kind for group in groups for name, kind in group.items()}
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added.items()]
        command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        return command

    return decorate


def given(keywords: dict[str, Keywords]) -> dict[str, Keywords]:
    """Only what the user typed. --no-THING is THING=False."""
    typed = {name: value for name, value in keywords.items() if value is not None}
    return {name.removeprefix("no_"): False if name.startswith("no_") else value for name, value in typed.items()}
