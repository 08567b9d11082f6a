from typing import Annotated, Any

from typer import Argument, Option

from aicfit.cli import session
from aicfit.cli.shared import NEW_READINGS, READING, Level, OutputFormat, SavedModel, given, taking


@taking(NEW_READINGS, READING)
def predict(
    model: SavedModel,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="A file with a column of x; - for a pipe.")] = None,
    at: Annotated[list[str] | None, Option(metavar="X", help="An x, or a date; repeat it.")] = None,
    x: Annotated[str | None, Option("-x", metavar="COL", help="The file's x column.")] = None,
    y: Annotated[str | None, Option("-y", metavar="COL", help="The file's y column, for residuals.")] = None,
    average: Annotated[bool, Option("--average", help="Average all degrees by their Akaike weights.")] = False,
    level: Level = 0.95,
    format: OutputFormat = "table",
    **options: Any,
) -> int:
    """What is y at this x?

    \b
    Examples:
      aicfit predict model.json --at 2.5 --at 7
      aicfit predict model.json new.csv --format csv
    """
    from aicfit.api.predict import predictions
    from aicfit.api.questions import Questions, model_of

    questions = Questions(model_of(model), "x", session.values_or_file(at, file), x, y, **given(options))
    return session.stream(predictions(questions, level, average).listing(), format)
