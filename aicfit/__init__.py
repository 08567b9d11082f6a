"""Which polynomial degree, or which predictors, do your data support?

>>> import aicfit
>>> aicfit.select("sample_data/cubic.csv").chosen.degree
3
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aicfit.errors import AicfitError, Notice

if TYPE_CHECKING:
    from aicfit.api import simulate
    from aicfit.api.check import CheckResult, check
    from aicfit.api.invert import invert
    from aicfit.api.predict import predict
    from aicfit.api.select import load, select
    from aicfit.api.selection import GroupSelections, Selection
    from aicfit.api.variables import VariableSelection, variables

__version__ = "0.1.0"
__all__ = [
    "AicfitError",
    "CheckResult",
    "GroupSelections",
    "Notice",
    "Selection",
    "VariableSelection",
    "check",
    "invert",
    "load",
    "predict",
    "select",
    "simulate",
    "variables",
]

_HOMES = {
    "CheckResult": "check",
    "GroupSelections": "selection",
    "Selection": "selection",
    "load": "select",
    "VariableSelection": "variables",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Loads each part when it is first used, so that the command starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'aicfit' has no attribute {name!r}")
        module = import_module(f"aicfit.api.{_HOMES.get(name, name)}")
        globals()[name] = module if name == "simulate" else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
