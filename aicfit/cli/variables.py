from typing import Annotated, Any

from typer import Option

import aicfit
from aicfit.cli import session
from aicfit.cli.shared import FITTING, READING, Details, Files, Level, OutputFormat, given, option, taking
from aicfit.errors import printable
from aicfit.options import Search, require_level

PREDICTORS = {
    "y": option(str | None, "Columns", "COL", "The response: a name, or a number from 1.", "-y"),
    "x": option(list[str] | None, "Columns", "COL", "A predictor; repeat it. Default: all other numbers.", "-x"),
    "search": option(Search | None, "Model", "HOW", "nested (default): the first 1, 2, ... predictors; or all."),
    "top": option(int | None, "Model", "N", "How many subsets --search all lists (10)."),
    "weights": option(str | None, "Model", "COL", "Relative weights."),
}


@taking(PREDICTORS, FITTING | PREDICTORS, READING)
def variables(
    files: Files = None,
    format: OutputFormat = "table",
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the chosen predictors, one a line.")] = False,
    details: Details = False,
    level: Level = 0.95,
    **options: Any,
) -> None:
    """Which predictors belong in this regression?

    \b
    Examples:
      aicfit variables data.csv -y yield
      aicfit variables data.csv -y yield --search all --criterion bic
      aicfit variables data.csv -y yield -x temp -x time -x ph
    """
    require_level(level)
    with session.progress_bar() as progress:
        result = aicfit.variables(session.inputs(files), progress=progress, **given(options))
    if quiet:
        session.print_for_programs(map(printable, result.chosen.terms))
    else:
        session.show(result.report(level if details else None), format)
    session.tell(result.notices)
