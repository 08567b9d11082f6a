from collections.abc import Callable, Iterable
from typing import Annotated

from typer import Option, Typer

import aicfit
from aicfit.cli import terminal
from aicfit.cli.parameters import Command, Keywords, OutputFormat, given, option, taking
from aicfit.errors import AicfitError
from aicfit.options import FORMAT, Format, Simulated
from aicfit.wording import quoted

simulate = Typer(help="What does AIC estimate, and how often is it right?")


def _typed(numbers: Iterable[float], separator: str = ",") -> str:
    return separator.join(f"{number:g}" for number in numbers)


Plot = Annotated[str | None, Option(metavar="FILE", help="Draw a PNG, SVG or PDF.")]
SEED = {"seed": option(int, "N", "The same seed gives the same output.")}
TRIALS = {"trials": option(int, "N", f"How many samples to draw ({Simulated.TRIALS}).")}
ROWS = {"n": option(int, "N", f"Rows in a sample ({Simulated.ROWS}).", "-n")}
CURVE = {
    "coefficients": option(str, "B0,B1,...", f"The true polynomial, from its constant up ({_typed(Simulated.CURVE)})."),
    "noise": option(float, "SD", f"The standard deviation of the noise ({Simulated.CURVE_NOISE:g})."),
    "x_range": option(
        tuple[float, float], "LOW HIGH", f"The range of x ({_typed(Simulated.X_RANGE, ' ')}).", "--range"
    ),
}
SIZES = {
    "n": option(list[int], "N", f"Rows in a sample ({Simulated.ROWS}); repeat it.", "-n"),
    "max_degree": option(int, "K", f"The highest degree to try ({Simulated.MAX_DEGREE}).", "-k", "--max-degree"),
}
REGRESSION = {
    "coefficients": option(str, "B0,B1,...", f"The true intercept and first slopes ({_typed(Simulated.REGRESSION)})."),
    "predictors": option(int, "N", f"How many predictors there are ({Simulated.PREDICTORS})."),
    "noise": option(float, "SD", f"The standard deviation of the noise ({Simulated.REGRESSION_NOISE:g})."),
}


@simulate.command(cls=Command)
@taking(ROWS, CURVE, SEED)
def data(format: OutputFormat = "csv", **keywords: Keywords) -> None:
    """Print one noisy sample of a polynomial.

    \b
    Example:
      aicfit simulate data -n 50 --coefficients 1,2,0.5 --seed 1 | aicfit select
    """
    terminal.print_listing(aicfit.simulate.data_listing(**_arguments(keywords)), format)


@simulate.command(cls=Command)
@taking(SIZES, TRIALS, CURVE, SEED)
def degree(format: OutputFormat = FORMAT, plot: Plot = None, **keywords: Keywords) -> None:
    """How often do AIC, AICc and BIC pick each degree?

    \b
    Example:
      aicfit simulate degree -n 20 -n 100 -n 10000 --plot degree.png
    """
    _study(aicfit.simulate.degree, keywords, format, plot)


@simulate.command(cls=Command)
@taking(ROWS, TRIALS, REGRESSION, SEED)
def risk(format: OutputFormat = FORMAT, plot: Plot = None, **keywords: Keywords) -> None:
    """How well do the likelihood and AIC estimate the loss on new data?

    \b
    Example:
      aicfit simulate risk --trials 10000 --plot risk.png
    """
    _study(aicfit.simulate.risk, keywords, format, plot)


def _study(
    run: Callable[..., "aicfit.simulate.DegreeResult | aicfit.simulate.RiskResult"],
    keywords: dict[str, Keywords],
    format: Format,
    plot: str | None,
) -> None:
    aicfit.require_writable(plot=plot)
    with terminal.progress_bar() as progress:
        result = run(progress=progress, **_arguments(keywords))
    if plot is not None:
        result.plot(plot)
    result.write(terminal.stdout(format), format)


def _arguments(keywords: dict[str, Keywords]) -> dict[str, Keywords]:
    arguments = given(keywords)
    if (text := arguments.get("coefficients")) is not None:
        try:
            arguments["coefficients"] = [float(part) for part in text.split(",")]
        except ValueError:
            message = f"--coefficients {quoted(text)} is not a list of numbers."
            raise AicfitError(message, "Write it like 4,-5,-10,1.") from None
    return arguments
