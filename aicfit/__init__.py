"""Which polynomial degree, or which predictors, do your data support?

>>> import aicfit
>>> aicfit.select("sample_data/cubic.csv").chosen.degree
3
"""

from importlib import import_module
from typing import TYPE_CHECKING

from aicfit.errors import AicfitError, Notice
from aicfit.version import VERSION

if TYPE_CHECKING:
    from aicfit.api import simulate
    from aicfit.api.check import CheckResult, check
    from aicfit.api.curves import curves
    from aicfit.api.export import export
    from aicfit.api.extrema import extrema
    from aicfit.api.invert import invert, solutions
    from aicfit.api.listing import Listing
    from aicfit.api.load import load
    from aicfit.api.outputs import require_writable
    from aicfit.api.predict import predict, predictions
    from aicfit.api.results import Result
    from aicfit.api.select import select
    from aicfit.api.selection import GroupSelections, Selection
    from aicfit.api.variables import GroupVariables, VariableSelection, variables

__version__ = VERSION
__all__ = [
    "AicfitError",
    "CheckResult",
    "GroupSelections",
    "GroupVariables",
    "Listing",
    "Notice",
    "Result",
    "Selection",
    "VariableSelection",
    "check",
    "curves",
    "export",
    "extrema",
    "invert",
    "load",
    "predict",
    "predictions",
    "require_writable",
    "select",
    "simulate",
    "solutions",
    "variables",
]

# The file in api/ that has each name, where that is not the name itself.
_HOMES = {
    "CheckResult": "check",
    "GroupSelections": "selection",
    "GroupVariables": "variables",
    "Listing": "listing",
    "Result": "results",
    "Selection": "selection",
    "VariableSelection": "variables",
    "predictions": "predict",
    "require_writable": "outputs",
    "solutions": "invert",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads each part when it is first used, so that the command starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'aicfit' has no attribute {name!r}")
        module = import_module(f"aicfit.api.{_HOMES.get(name, name)}")
        globals()[name] = module if name == "simulate" else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
