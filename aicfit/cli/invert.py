from typing import Annotated, Any

from typer import Argument, Option

from aicfit.cli import session
from aicfit.cli.shared import NEW_READINGS, READING, Level, OutputFormat, SavedModel, given, taking


@taking(NEW_READINGS, READING)
def invert(
    model: SavedModel,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="A file with a column of y; - for a pipe.")] = None,
    at: Annotated[list[str] | None, Option(metavar="Y", help="A y; repeat it.")] = None,
    y: Annotated[str | None, Option("-y", metavar="COL", help="The file's y column.")] = None,
    replicates: Annotated[int, Option(metavar="N", help="Each y is the mean of N readings.")] = 1,
    level: Level = 0.95,
    format: OutputFormat = "table",
    **options: Any,
) -> int:
    """Which x gave this y?

    \b
    Examples:
      aicfit invert model.json --at 0.42 --replicates 3
      aicfit invert model.json unknowns.csv --format csv
    """
    from aicfit.api.invert import solutions
    from aicfit.api.questions import Questions, model_of

    questions = Questions(model_of(model), "y", session.values_or_file(at, file), y, **given(options))
    return session.stream(solutions(questions, level, replicates).listing(), format)
