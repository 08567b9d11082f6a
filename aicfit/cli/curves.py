import aicfit
from aicfit.cli.fitting import DEGREE, SHOWING, USUAL, fit_and_show
from aicfit.cli.parameters import FITTING, POLYNOMIAL, READING, Files, Keywords, OutputFormat, option, taking
from aicfit.options import FORMAT

KINDS = (
    "polynomial, log-x, log-y, log-log, exponential, rise, two-exponentials, power, michaelis-menten, hill, logistic, "
    "gaussian or 4pl; +c adds a baseline. Repeat it (all)."
)
LOCAL_FITTING = {name: parameter for name, parameter in FITTING.items() if name != "scheduler"}


@taking({"model": option(list[str], "NAME", KINDS)}, USUAL, SHOWING, DEGREE, POLYNOMIAL, LOCAL_FITTING, READING)
def curves(files: Files = None, format: OutputFormat = FORMAT, **keywords: Keywords) -> int:
    """Which kind of curve do these data support?

    \b
    Examples:
      aicfit curves data.csv
      aicfit curves elisa.csv --model 4pl --save model.json
      aicfit curves plates.csv --by compound --model 4pl --format csv
    """
    return fit_and_show(aicfit.curves, files, format, keywords)
