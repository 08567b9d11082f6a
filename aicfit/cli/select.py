import sys
from typing import Annotated, Any

from typer import Option

import aicfit
from aicfit.cli import session
from aicfit.cli.shared import FITTING, POLYNOMIAL, READING, Details, Files, Level, OutputFormat, given, taking
from aicfit.errors import printable
from aicfit.options import require_level


@taking(POLYNOMIAL, FITTING, READING)
def select(
    files: Files = None,
    format: OutputFormat = "table",
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the chosen degree.")] = False,
    details: Details = False,
    level: Level = 0.95,
    plot: Annotated[str | None, Option(metavar="FILE", help="Draw a PNG, SVG or PDF; - draws here.")] = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Save the model for predict, invert and check.")] = None,
    **options: Any,
) -> int:
    """Which polynomial degree do these data support?

    \b
    Examples:
      aicfit select data.csv
      aicfit select run.xlsx -x conc -y signal --weights 1/x^2 --save model.json
      aicfit select log.csv --by sensor --format csv
    """
    files, picture = session.inputs(files), None if plot == "-" else plot
    require_level(level)
    session.check_destinations(files, save, plot=picture)
    with session.progress_bar() as progress:
        result: Any = aicfit.select(files, keep_sample=plot is not None, progress=progress, **given(options))
    if save:
        result.save(save)
    if picture:
        result.plot(picture)
    model = result.model
    if quiet:
        degrees = ("" if degree < 0 else degree for degree in model.fits.degree.tolist())
        labels = [f"{printable(key)}\t" for key in model.keys] if model.by else [""]
        session.print_for_programs(f"{label}{degree}" for label, degree in zip(labels, degrees, strict=True))
    else:
        session.show(result.report(level if details else None), format)
    if plot == "-":
        from aicfit.report.text_plot import draw_in_terminal

        draw_in_terminal(model, sys.stdout if format == "table" and not quiet else sys.stderr)
    session.tell(result.notices)
    return int((model.fits.degree < 0).any())
