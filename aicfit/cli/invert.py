from typing import Annotated

from typer import Argument, Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import NEW_READINGS, READING, Keywords, OutputFormat, SavedModel, given, option, taking
from aicfit.options import DEFAULT, FORMAT

INVERTING = {
    "y": option(str, "COL", "The file's y column.", "-y"),
    "known_y": option(bool, None, "y has no noise: where does the curve itself cross it?", "--known-y"),
    "replicates": option(int, "N", f"Each y is the mean of N readings ({DEFAULT.replicates})."),
}


@taking(INVERTING, NEW_READINGS, READING)
def invert(
    model: SavedModel,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="A file with a column of y; - for a pipe.")] = None,
    at: Annotated[list[str] | None, Option(metavar="Y", help="A y; repeat it.")] = None,
    format: OutputFormat = FORMAT,
    **keywords: Keywords,
) -> int:
    """Which x gave this y?

    \b
    Examples:
      aicfit invert model.json --at 0.42 --replicates 3
      aicfit invert model.json unknowns.csv --format csv
    """
    return terminal.print_listing(aicfit.solutions(model, terminal.values_or_file(at, file), **given(keywords)), format)
