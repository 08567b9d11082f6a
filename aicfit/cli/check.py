from typing import Annotated, Any

from typer import Option

import aicfit
from aicfit.cli import session
from aicfit.cli.shared import FITTING, POLYNOMIAL, READING, Files, OutputFormat, given, option, taking

CHECKS = {
    "at_most": option(int | None, "Checks", "D", "Fail if a higher degree fits clearly better."),
    "at_least": option(int | None, "Checks", "D", "Fail unless degree D - 1 is clearly too low."),
    "degree": option(int | None, "Checks", "D", "Both of those."),
    "baseline": option(str | None, "Checks", "MODEL", "Fail if the curve has drifted from a saved one."),
    "alpha": option(float | None, "Checks", "P", "The rate of false alarms to allow (0.005)."),
    "tolerance": option(float | None, "Checks", "V", "Pass curves that differ by no more than V."),
    "min_rows": option(int | None, "Checks", "N", "Fail on fewer usable rows."),
    "max_dropped": option(int | None, "Checks", "N", "Fail on more rows with missing values."),
    "max_rmse": option(float | None, "Checks", "V", "Fail on a larger residual error."),
    "min_r2": option(float | None, "Checks", "V", "Fail on a smaller R²."),
}


@taking(CHECKS, POLYNOMIAL, FITTING, READING)
def check(
    files: Files = None,
    format: OutputFormat = "table",
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print nothing: the exit code tells.")] = False,
    junit: Annotated[str | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    **options: Any,
) -> int:
    """Do these data still have the shape I expect?

    Exits with 0 if they do, 1 if they do not, and 2 on bad input.

    \b
    Examples:
      aicfit check data.csv --at-most 1 --min-rows 20
      aicfit check today.csv --baseline model.json --tolerance 0.05
      aicfit check log.csv --by sensor --degree 2 --junit report.xml
    """
    files = session.inputs(files)
    session.check_destinations([*files, options["baseline"] or ""], junit)
    with session.progress_bar() as progress:
        result = aicfit.check(files, progress=progress, **given(options))
    if junit:
        result.save_junit(junit)
    if not quiet:
        session.show(result.report(), format)
    session.tell(result.notices)
    return int(not result.passed)
