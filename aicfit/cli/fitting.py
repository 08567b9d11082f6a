"""What `select`, `curves` and `variables` do with their result."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias, cast

import aicfit
from aicfit import wording
from aicfit.cli import terminal
from aicfit.cli.parameters import POLYNOMIAL, Keywords, given, modelling, option
from aicfit.errors import require
from aicfit.options import DEFAULT, LEVEL_HINT, Format, PlotStyle
from aicfit.wording import printable

Fitted: TypeAlias = "aicfit.Selection | aicfit.GroupSelections | aicfit.VariableSelection | aicfit.GroupVariables"

showing = partial(option, panel="Output")

USUAL = {
    **{name: POLYNOMIAL[name] for name in ("x", "y", "by", "max_degree")},
    "plot": option(str, "FILE", "Draw a PNG, SVG or PDF; - draws here."),
    "save": option(str, "FILE", "Save the model, as for predict and invert."),
    "details": option(bool, None, "Add intervals, tests and diagnostics.", "--details"),
}
SHOWING = {
    "quiet": showing(bool, None, "Print only the choice.", "-q", "--quiet"),
    "standards": showing(bool, None, "Read the standards back, and give the limits of detection.", "--standards"),
    "residuals": showing(str, "FILE", "Write each row's residual and leverage as CSV."),
    "level": showing(float, "P", f"The level of the intervals of --details ({DEFAULT.level})."),
    "plot_style": showing(PlotStyle, "STYLE", "full, or paper for a figure to publish."),
    "x_label": showing(str, "TEXT", "The plot's x label."),
    "y_label": showing(str, "TEXT", "The plot's y label."),
}
DEGREE = {"degree": modelling(int, "D", "Fit only polynomials of this degree.")}


class Showing(NamedTuple):
    quiet: bool = False
    details: bool = False
    standards: bool = False
    residuals: str | None = None
    level: float = DEFAULT.level
    plot: str | None = None
    plot_style: PlotStyle = "full"
    x_label: str | None = None
    y_label: str | None = None
    save: str | None = None

    @property
    def picture(self) -> str | None:
        return None if self.plot == "-" else self.plot

    @property
    def needs_rows(self) -> bool:
        return bool(self.plot or self.details or self.standards or self.residuals)


def fit_and_show(fit: Callable[..., Fitted], files: list[str] | None, format: Format, keywords: Keywords) -> int:
    typed = given(keywords)
    for_output = {name: typed.pop(name) for name in Showing._fields if name in typed}
    shown = _checked(for_output, is_averaged="average" in typed)
    files = terminal.inputs(files)
    aicfit.require_writable(shown.save, shown.residuals, plot=shown.picture, inputs=files)
    with terminal.progress_bar() as progress:
        result = fit(files, keep_sample=shown.needs_rows or format == "html", progress=progress, **typed)
    has_failed = getattr(result, "within_error", None) is False
    _write_files(result, shown._replace(save=None) if has_failed else shown)
    if not (has_failed and shown.quiet):
        _print(result, format, shown)
    terminal.tell(result.notices)
    return 1 if has_failed or getattr(result, "errors", None) else 0


def _write_files(result: Fitted, shown: Showing) -> None:
    if shown.save is not None:
        result.save(shown.save)
    if shown.residuals is not None:
        cast("aicfit.Selection", result).save_residuals(shown.residuals)
    if shown.picture is not None:
        result.plot(shown.picture, style=shown.plot_style, x_label=shown.x_label, y_label=shown.y_label)


def _checked(typed: dict[str, Keywords], is_averaged: bool) -> Showing:
    """Before any work is done, or any file is written."""
    shown = Showing(**typed)
    for name in typed.keys() & {"plot_style", "x_label", "y_label"}:
        require(shown.picture, f"{wording.option(name)} needs --plot FILE.")
    asks_for_more = shown.details or shown.standards or is_averaged
    require(not (shown.quiet and asks_for_more), "-q prints only the choice.", "Leave it out.")
    require(0 < shown.level < 1, f"--level must lie between 0 and 1, not {shown.level:g}.", LEVEL_HINT)
    return shown


def _print(result: Fitted, format: Format, shown: Showing) -> None:
    if shown.quiet:
        terminal.print_for_programs(_choices(result))
    else:
        result.write(
            terminal.stdout(format), format, details=shown.details, standards=shown.standards, level=shown.level
        )
    if shown.plot == "-" and format == "table" and not shown.quiet:
        result.plot_text(sys.stdout)
    elif shown.plot == "-":
        with suppress(OSError):  # a stderr that cannot be written must not change the outcome
            result.plot_text(sys.stderr)


def _choices(result: Fitted) -> list[str]:
    if isinstance(result, Mapping):
        choices = result.choices.items()
        return [f"{printable(key)}\t{printable('' if choice is None else str(choice))}" for key, choice in choices]
    if isinstance(result.x, tuple):
        return list(map(printable, result.chosen.terms))
    return [str(result.chosen.name or result.chosen.degree)]
