import aicfit
from aicfit.cli.fitting import SHOWING, fit_and_show
from aicfit.cli.parameters import (
    FITTING,
    POLYNOMIAL,
    READING,
    Files,
    Keywords,
    OutputFormat,
    modelling,
    option,
    taking,
)
from aicfit.options import DEFAULT, FORMAT, MAX_SEARCHED_TERMS, Search

USUAL = {
    "y": option(str, "COL", "The response: a name, a number from 1, or such as ln(price).", "-y"),
    "x": option(list[str], "COL", "A predictor; repeat it. By default, all other columns.", "-x"),
    "keep": option(list[str], "COL", "Have this predictor in every model; repeat it."),
    "omit": option(list[str], "COL", "Never use this column; repeat it."),
    "category": option(list[str], "COL", "Take this column's numbers as levels; repeat it."),
    "by": POLYNOMIAL["by"],
    "average": option(bool, None, "Add each term's importance, and averaged coefficients.", "--average"),
    "plot": option(str, "FILE", "Draw a PNG, SVG or PDF; - draws here."),
    "save": option(str, "FILE", "Save the model for predict."),
    "details": option(bool, None, "Add intervals and tests.", "--details"),
}
OTHERS = {
    **{name: SHOWING[name] for name in ("quiet", "level")},
    "search": modelling(Search, "HOW", f"all subsets (to {MAX_SEARCHED_TERMS} terms), stepwise (beyond), or nested."),
    "top": modelling(int, "N", f"How many subsets to list ({DEFAULT.top})."),
    **{name: POLYNOMIAL[name] for name in ("by_file", "omit_line")},
}
WEIGHTS = {"weights": modelling(str, "COL|RULE", "Relative weights: a column, or such as 1/y.")}


@taking(USUAL, OTHERS, FITTING, WEIGHTS, READING)
def variables(files: Files = None, format: OutputFormat = FORMAT, **keywords: Keywords) -> int:
    """Which predictors belong in this regression?

    \b
    Examples:
      aicfit variables data.csv -y yield
      aicfit variables data.csv -y yield --keep dose --omit id --average
      aicfit variables data.csv -y yield -x temp -x 'ln(time)' -x site --save model.json
    """
    return fit_and_show(aicfit.variables, files, format, keywords)
