from typing import Annotated

from typer import Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import SavedModel
from aicfit.options import Language


def export(
    model: SavedModel,
    language: Annotated[Language, Option("--as", metavar="LANGUAGE", help="python, c, excel or latex.")] = "python",
    group: Annotated[str | None, Option(metavar="KEY", help="The group of a model saved with --by.")] = None,
) -> None:
    """What do I paste into my firmware, spreadsheet or paper?

    \b
    Examples:
      aicfit export model.json --as c > curve.c
      aicfit export model.json --as excel
    """
    terminal.print_for_programs(aicfit.export(model, language, group=group).splitlines())
