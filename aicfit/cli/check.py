from functools import partial
from typing import Annotated

from typer import Option

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import FITTING, POLYNOMIAL, READING, Files, Keywords, OutputFormat, given, option, taking
from aicfit.options import DEFAULT, FORMAT

checking = partial(option, panel="Checks")

CHECKS = {
    "at_most": checking(int, "D", "Fail if a higher degree fits clearly better."),
    "at_least": checking(int, "D", "Fail unless degree D - 1 is clearly too low."),
    "degree": checking(int, "D", "Both of those."),
    "baseline": checking(str, "MODEL", "Fail if the curve, noise or groups differ from saved ones."),
    "alpha": checking(float, "P", f"The rate of false alarms to allow ({DEFAULT.alpha})."),
    "tolerance": checking(float, "V", "Pass curves that differ by no more than V."),
    "allow_missing_groups": checking(bool, None, "Pass data that lack a saved group.", "--allow-missing-groups"),
    "min_rows": checking(int, "N", "Fail on fewer usable rows."),
    "max_dropped": checking(int, "N", "Fail on more rows with missing values."),
    "max_rmse": checking(float, "V", "Fail on a larger residual error."),
    "min_r2": checking(float, "V", "Fail on a smaller R²."),
}


@taking(CHECKS, POLYNOMIAL, FITTING, READING)
def check(
    files: Files = None,
    format: OutputFormat = FORMAT,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print nothing: the exit code tells.")] = False,
    junit: Annotated[str | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    plot: Annotated[str | None, Option(metavar="FILE", help="Draw what failed, as PNG, SVG or PDF.")] = None,
    **keywords: Keywords,
) -> int:
    """Do these data still have the shape I expect?

    Exits with 0 if they do, 1 if they do not, and 2 on bad input.

    \b
    Examples:
      aicfit check data.csv --at-most 1 --min-rows 20
      aicfit check today.csv --baseline model.json --tolerance 0.05
      aicfit check log.csv --by sensor --degree 2 --junit report.xml
    """
    files = terminal.inputs(files)
    aicfit.require_writable(junit, plot=plot, inputs=[*files, keywords["baseline"] or ""])
    with terminal.progress_bar() as progress:
        result = aicfit.check(files, keep_sample=plot is not None, progress=progress, **given(keywords))
    if junit is not None:
        result.save_junit(junit)
    if plot is not None:
        result.plot(plot)
    if not quiet:
        result.write(terminal.stdout(format), format)
    terminal.tell(result.notices)
    return 0 if result.passed else 1
