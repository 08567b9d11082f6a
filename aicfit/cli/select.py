import aicfit
from aicfit.cli.fitting import SHOWING, fit_and_show
from aicfit.cli.parameters import FITTING, POLYNOMIAL, READING, Files, Keywords, OutputFormat, taking
from aicfit.options import FORMAT


@taking(SHOWING, POLYNOMIAL, FITTING, READING)
def select(files: Files = None, format: OutputFormat = FORMAT, **keywords: Keywords) -> int:
    """Which polynomial degree do these data support?

    \b
    Examples:
      aicfit select data.csv
      aicfit select run.xlsx -x conc -y signal --weights 1/x^2 --save model.json
      aicfit select log.csv --by sensor --format csv
    """
    return fit_and_show(aicfit.select, files, format, keywords)
