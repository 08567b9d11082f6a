from typing import Annotated

from typer import Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import (
    FITTING,
    READING,
    Details,
    Files,
    Keywords,
    Level,
    OutputFormat,
    column,
    given,
    modelling,
    taking,
)
from aicfit.options import DEFAULT, FORMAT, Search
from aicfit.wording import printable

PREDICTORS = {
    "y": column(str, "COL", "The response: a name, or a number from 1.", "-y"),
    "x": column(list[str], "COL", "A predictor; repeat it. Default: all other numbers.", "-x"),
    "search": modelling(Search, "HOW", f"nested: the first 1, 2, ... predictors; or all subsets ({DEFAULT.search})."),
    "top": modelling(int, "N", f"How many subsets --search all lists ({DEFAULT.top})."),
}
WEIGHTS = {"weights": modelling(str, "COL", "Relative weights.")}


@taking(PREDICTORS, FITTING, WEIGHTS, READING)
def variables(
    files: Files = None,
    format: OutputFormat = FORMAT,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the chosen predictors, one a line.")] = False,
    details: Details = False,
    level: Level = DEFAULT.level,
    **keywords: Keywords,
) -> None:
    """Which predictors belong in this regression?

    \b
    Examples:
      aicfit variables data.csv -y yield
      aicfit variables data.csv -y yield --search all --criterion bic
      aicfit variables data.csv -y yield -x temp -x time -x ph
    """
    with terminal.progress_bar() as progress:
        result = aicfit.variables(terminal.inputs(files), progress=progress, **given(keywords))
    if quiet:
        terminal.print_for_programs(map(printable, result.chosen.terms))
    else:
        result.write(terminal.stdout(format), format, details=details, level=level)
    terminal.tell(result.notices)
