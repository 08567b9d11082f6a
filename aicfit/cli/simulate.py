from typing import Annotated, Any

from typer import Option, Typer

import aicfit
from aicfit.cli import session
from aicfit.cli.shared import OutputFormat, given, option, taking
from aicfit.errors import AicfitError, quoted

simulate = Typer(help="What does AIC estimate, and how often is it right?")

Plot = Annotated[str | None, Option(metavar="FILE", help="Draw a PNG, SVG or PDF.")]
SEED = {"seed": option(int | None, None, "N", "The same seed gives the same output.")}
TRIALS = {"trials": option(int | None, None, "N", "How many samples to draw (1000).")}
ROWS = {"n": option(int | None, None, "N", "Rows in a sample (100).", "-n")}
CURVE = {
    "coefficients": option(str | None, None, "B0,B1,...", "The true polynomial, from its constant up (4,-5,-10,1)."),
    "noise": option(float | None, None, "SD", "The standard deviation of the noise (10)."),
    "x_range": option(tuple[float, float] | None, None, "LOW HIGH", "The range of x (0 10).", "--range"),
}
SIZES = {
    "n": option(list[int] | None, None, "N", "Rows in a sample (100); repeat it.", "-n"),
    "max_degree": option(int | None, None, "K", "The highest degree to try (7).", "-k", "--max-degree"),
}
REGRESSION = {
    "coefficients": option(str | None, None, "B0,B1,...", "The true intercept and slopes; the rest are 0 (1,1,1,1)."),
    "predictors": option(int | None, None, "N", "How many predictors there are (20)."),
    "noise": option(float | None, None, "SD", "The standard deviation of the noise (1)."),
}


@simulate.command()
@taking(ROWS, CURVE, SEED)
def data(format: OutputFormat = "csv", **options: Any) -> None:
    """Print one noisy sample of a polynomial.

    \b
    Example:
      aicfit simulate data -n 50 --coefficients 1,2,0.5 --seed 1 | aicfit select
    """
    session.stream(aicfit.simulate.data_listing(**_arguments(options)), format)


@simulate.command()
@taking(SIZES, TRIALS, CURVE, SEED)
def degree(format: OutputFormat = "table", plot: Plot = None, **options: Any) -> None:
    """How often do AIC, AICc and BIC pick each degree?

    \b
    Example:
      aicfit simulate degree -n 20 -n 100 -n 10000 --plot degree.png
    """
    _study(aicfit.simulate.degree, options, format, plot)


@simulate.command()
@taking(ROWS, TRIALS, REGRESSION, SEED)
def risk(format: OutputFormat = "table", plot: Plot = None, **options: Any) -> None:
    """How well do the likelihood and AIC estimate the loss on new data?

    \b
    Example:
      aicfit simulate risk --trials 10000 --plot risk.png
    """
    _study(aicfit.simulate.risk, options, format, plot)


def _study(run: Any, options: dict[str, Any], format: OutputFormat, plot: str | None) -> None:
    session.check_destinations([], plot=plot)
    with session.progress_bar() as progress:
        result = run(progress=progress, **_arguments(options))
    if plot:
        result.plot(plot)
    session.show(result.report(), format)


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    if (text := options["coefficients"]) is not None:
        try:
            options["coefficients"] = [float(part) for part in text.split(",")]
        except ValueError:
            message = f"--coefficients {quoted(text)} is not a list of numbers."
            raise AicfitError(message, "Write it like 4,-5,-10,1.") from None
    return given(options)
