from typing import Annotated

from typer import Argument, Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import NEW_READINGS, READING, Keywords, OutputFormat, SavedModel, given, option, taking
from aicfit.errors import require
from aicfit.options import FORMAT

PREDICTING = {
    "x": option(str, "COL", "The file's x column.", "-x"),
    "y": option(str, "COL", "The file's y column, for residuals.", "-y"),
    "slope": option(bool, None, "Add the slope, with its interval.", "--slope"),
    "average": option(bool, None, "Average all models by their Akaike weights.", "--average"),
}


@taking(PREDICTING, NEW_READINGS, READING)
def predict(
    model: SavedModel,
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A file with x, or the predictors; - for a pipe.")
    ] = None,
    at: Annotated[list[str] | None, Option(metavar="X", help="An x, or a date; repeat it.")] = None,
    extrema: Annotated[bool, Option("--extrema", help="List the minima and maxima, in place of values.")] = False,
    format: OutputFormat = FORMAT,
    **keywords: Keywords,
) -> int:
    """What is y at this x?

    \b
    Examples:
      aicfit predict model.json --at 2.5 --at 7
      aicfit predict model.json new.csv --format csv
      aicfit predict model.json --extrema
    """
    if extrema:
        typed = given(keywords)
        require(not (at or file or typed.keys() - {"level", "group"}), "--extrema takes only --level and --group.")
        return terminal.print_listing(aicfit.extrema(model, **typed), format)
    return terminal.print_listing(
        aicfit.predictions(model, terminal.values_or_file(at, file), **given(keywords)), format
    )
