import aicfit
from aicfit.cli.fitting import DEGREE, SHOWING, USUAL, fit_and_show
from aicfit.cli.parameters import FITTING, POLYNOMIAL, READING, Files, Keywords, OutputFormat, modelling, taking
from aicfit.options import FORMAT

WITHIN = {"max_error": modelling(float, "V", "The lowest degree whose residuals are all within V.")}


@taking(USUAL, SHOWING, DEGREE, WITHIN, POLYNOMIAL, FITTING, READING)
def select(files: Files = None, format: OutputFormat = FORMAT, **keywords: Keywords) -> int:
    """Which polynomial degree do these data support?

    \b
    Examples:
      aicfit select data.csv
      aicfit select run.xlsx -x conc -y signal --weights 1/x^2 --save model.json
      aicfit select log.csv --by sensor --format csv
    """
    return fit_and_show(aicfit.select, files, format, keywords)
