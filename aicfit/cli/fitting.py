"""What `select` and `curves` do with their result."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import LEVEL, Keywords, given, option
from aicfit.options import DEFAULT, Format
from aicfit.wording import printable

Fitted: TypeAlias = "aicfit.Selection | aicfit.GroupSelections"

SHOWING = {
    "quiet": option(bool, None, "Print only the choice.", "-q", "--quiet"),
    "details": option(bool, None, "Add standard errors, intervals and tests.", "--details"),
    "level": LEVEL,
    "plot": option(str, "FILE", "Draw a PNG, SVG or PDF; - draws here."),
    "save": option(str, "FILE", "Save the model for predict, invert and check."),
}


class Showing(NamedTuple):
    quiet: bool = False
    details: bool = False
    level: float = DEFAULT.level
    plot: str | None = None
    save: str | None = None


def fit_and_show(fit: Callable[..., Fitted], files: list[str] | None, format: Format, keywords: Keywords) -> int:
    typed = given(keywords)
    showing = Showing(**{name: typed.pop(name) for name in SHOWING if name in typed})
    files = terminal.inputs(files)
    picture = None if showing.plot == "-" else showing.plot
    aicfit.require_writable(showing.save, plot=picture, inputs=files)
    with terminal.progress_bar() as progress:
        result = fit(files, keep_sample=showing.plot is not None, progress=progress, **typed)
    if showing.save is not None:
        result.save(showing.save)
    if picture is not None:
        result.plot(picture)
    _print(result, format, showing)
    terminal.tell(result.notices)
    return 1 if isinstance(result, aicfit.GroupSelections) and result.errors else 0


def _print(result: Fitted, format: Format, showing: Showing) -> None:
    if showing.quiet:
        terminal.print_for_programs(_choices(result))
    else:
        result.write(terminal.stdout(format), format, details=showing.details, level=showing.level)
    if showing.plot == "-" and format == "table" and not showing.quiet:
        result.plot_text(sys.stdout)
    elif showing.plot == "-":
        with suppress(OSError):  # a stderr that cannot be written must not change the outcome
            result.plot_text(sys.stderr)


def _choices(result: Fitted) -> list[str]:
    if isinstance(result, aicfit.Selection):
        return [str(result.chosen.name or result.chosen.degree)]
    return [f"{printable(key)}\t{'' if choice is None else choice}" for key, choice in result.choices.items()]
