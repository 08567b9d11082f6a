import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import (
    FITTING,
    POLYNOMIAL,
    READING,
    Details,
    Files,
    Keywords,
    Level,
    OutputFormat,
    given,
    taking,
)
from aicfit.options import DEFAULT, FORMAT
from aicfit.wording import printable


@taking(POLYNOMIAL, FITTING, READING)
def select(
    files: Files = None,
    format: OutputFormat = FORMAT,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the chosen degree.")] = False,
    details: Details = False,
    level: Level = DEFAULT.level,
    plot: Annotated[str | None, Option(metavar="FILE", help="Draw a PNG, SVG or PDF; - draws here.")] = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Save the model for predict, invert and check.")] = None,
    **keywords: Keywords,
) -> int:
    """Which polynomial degree do these data support?

    \b
    Examples:
      aicfit select data.csv
      aicfit select run.xlsx -x conc -y signal --weights 1/x^2 --save model.json
      aicfit select log.csv --by sensor --format csv
    """
    files = terminal.inputs(files)
    picture = None if plot == "-" else plot
    aicfit.require_writable(save, plot=picture, inputs=files)
    result: aicfit.Selection | aicfit.GroupSelections
    with terminal.progress_bar() as progress:
        result = aicfit.select(files, keep_sample=plot is not None, progress=progress, **given(keywords))
    if save is not None:
        result.save(save)
    if picture is not None:
        result.plot(picture)
    if quiet:
        terminal.print_for_programs(_degrees(result))
    else:
        result.write(terminal.stdout(format), format, details=details, level=level)
    if plot == "-" and format == "table" and not quiet:
        result.plot_text(sys.stdout)
    elif plot == "-":
        with suppress(OSError):  # a stderr that cannot be written must not change the outcome
            result.plot_text(sys.stderr)
    terminal.tell(result.notices)
    return 1 if isinstance(result, aicfit.GroupSelections) and result.errors else 0


def _degrees(result: "aicfit.Selection | aicfit.GroupSelections") -> list[str]:
    if isinstance(result, aicfit.Selection):
        return [str(result.chosen.degree)]
    return [f"{printable(key)}\t{'' if degree is None else degree}" for key, degree in result.degrees.items()]
