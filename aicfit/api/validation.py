"""Checks the value of each keyword, and gathers them into one record of options."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from typing import Any, TypeAlias, get_args

from aicfit.errors import AicfitError, exclusive, require
from aicfit.options import (
    DEFAULT,
    LEVEL_HINT,
    MAX_DEGREE,
    MAX_DEGREE_WITHIN_ERROR,
    MAX_TOP,
    Criterion,
    Missing,
    NoiseChoice,
    Options,
    Search,
)
from aicfit.wording import listed, option, quoted

Rule: TypeAlias = Callable[[str, Any], object]
"""Takes an option's name and whatever was given for it, and returns the value to use."""

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
_DATE_SHORTHANDS = {"F": "%Y-%m-%d", "D": "%m/%d/%y", "T": "%H:%M:%S", "R": "%H:%M", "e": "%d", "h": "%b"}


def options_from(keywords: Mapping[str, object], allowed: type) -> Options:
    """`allowed` is the function's class in keywords.py. A keyword that is None takes its default."""
    if unknown := keywords.keys() - allowed.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    given = {
        name: _RULES[name](name, value) for name, value in keywords.items() if name in _RULES and value is not None
    }
    options = DEFAULT._replace(**given) if given else DEFAULT  # type: ignore[arg-type]
    if options.max_degree is not None and options.max_degree < options.min_degree:
        highest = option("max_degree", options.max_degree)
        raise AicfitError(f"{highest} is below the lowest degree, {options.min_degree}.", "Raise it.")
    _require_one_noise(options, keywords)
    return options


def with_degrees_asked(options: Options, keywords: Mapping[str, object]) -> Options:
    """Of a fit: with `degree` and `max_error` as the range of degrees that they stand for."""
    given = {name for name, value in keywords.items() if value is not None}
    for name, others in (("degree", {"min_degree", "max_degree", "max_error"}), ("max_error", {"criterion", "noise"})):
        for other in others & given if name in given else ():
            raise exclusive(option(name), option(other))
    if options.degree is not None:
        return options._replace(min_degree=options.degree, max_degree=options.degree)
    if options.max_error is None:
        return options
    highest = max(MAX_DEGREE_WITHIN_ERROR, options.min_degree) if options.max_degree is None else options.max_degree
    return options._replace(textbook=True, criterion="aic", max_degree=highest)


def real(name: str, value: object, low: float = 0, high: float = math.inf, hint: str = "") -> float:
    """A finite number from `low` to `high`."""
    if isinstance(value, Real) and low <= value <= high and abs(value) < 1e300:  # type: ignore[operator]
        return float(value)
    bounds = f"{low:,g} or more" if high == math.inf else f"from {low:,g} to {high:,g}"
    raise AicfitError(f"{option(name)} must be a number, {bounds}, not {_shown(value)}.", hint)


def whole(name: str, value: object, low: int = 0, high: int = 2**63 - 1) -> int:
    if isinstance(value, Real) and low <= value <= high and value % 1 == 0:  # type: ignore[operator]
        return int(value)  # type: ignore[call-overload]
    bounds = f"{low:,} or more" if high == 2**63 - 1 else f"from {low:,} to the limit of {high:,}"
    raise AicfitError(f"{option(name)} must be a whole number, {bounds}, not {_shown(value)}.")


def probability(name: str, value: object) -> float:
    if isinstance(value, Real) and 0 < value < 1:  # type: ignore[operator]
        return float(value)
    hint = LEVEL_HINT if name == "level" else ""
    raise AicfitError(f"{option(name)} must lie between 0 and 1, not {_shown(value)}.", hint)


def choice(name: str, value: object, among: object) -> str:
    """`among` is a Literal type."""
    if isinstance(value, str) and value in get_args(among):
        return value
    raise AicfitError(f"{option(name)} cannot be {_shown(value)}.", f"The choices are {listed(get_args(among))}.")


def pair(name: str, value: object) -> tuple[object, ...]:
    ends = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else ()
    require(len(ends) == 2, f"{option(name)} takes two values: the low end, then the high end.")
    return ends


def _require_one_noise(options: Options, keywords: Mapping[str, object]) -> None:
    if options.noise == "auto":
        return
    noise = option("noise", options.noise)
    for name in ("weights", "sigma"):
        require(keywords.get(name) is None, f"With {option(name)} the noise is as given.", f"Leave out {noise}.")
    textbook = option("textbook", True)
    require(
        options.noise == "equal" or not options.textbook,
        f"{textbook} takes the noise as equal.",
        f"Give either it or {noise}.",
    )


def _flag(name: str, value: object) -> bool:
    require(str(value) in ("True", "False", "1", "0"), f"{option(name)} must be True or False, not {_shown(value)}.")
    return str(value) in ("True", "1")


def _text(name: str, value: object) -> str:
    return str(value)


def _function(name: str, value: object) -> object:
    require(callable(value), f"{option(name)} must be a function.")
    return value


def _texts(name: str, value: object) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(str(each).strip() for each in values)


def _decimal(name: str, value: object) -> str:
    require(str(value) in (".", ","), f"{option(name)} must be a point or a comma.")
    return str(value)


def _delimiter(name: str, value: object) -> str:
    mark = _DELIMITER_NAMES.get(str(value).lower(), str(value))
    usable = len(mark) == 1 and mark.isascii() and not mark.isalnum() and mark not in '"\r\n\0'
    require(usable, f"{option(name)} cannot be {quoted(mark)}.", "Give one punctuation mark, tab or space.")
    return mark


def _encoding(name: str, value: object) -> str:
    try:
        "".encode(str(value))  # unlike a look-up, this also refuses codecs that are not for text
    except (LookupError, ValueError):
        hint = "Usual ones are utf-8, utf-16, cp1252 and cp932."
        raise AicfitError(f"{option(name)} cannot be {quoted(str(value))}.", hint) from None
    return codecs.lookup(str(value)).name


def _date_format(name: str, value: object) -> str:
    require("%" in str(value), f"{option(name)} takes strptime codes.", "For example %d/%m/%Y.")
    spelled_out = re.sub("%-?(.)", lambda code: _DATE_SHORTHANDS.get(code[1], f"%{code[1]}"), str(value))
    for code in re.findall("%(.?)", spelled_out):
        message = f"{option(name)} has %{code}, which strptime does not know."
        require(code in list("aAbBcdfGHIjmMpSuUVwWxXyYzZ%"), message, "The usual codes are %Y %m %d %H %M %S.")
    return spelled_out


def _shown(value: object) -> str:
    return quoted(value) if isinstance(value, str) else str(value)[:60]


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("header", "count_variance", "intercept", "keep_sample", "average", "textbook"), _flag),
    **dict.fromkeys(("slope", "known_y", "by_file", "log_x", "log_y", "allow_missing_groups"), _flag),
    **dict.fromkeys(("min_degree", "max_degree", "degree", "at_most", "at_least"), partial(whole, high=MAX_DEGREE)),
    **dict.fromkeys(("skip_rows", "min_rows", "max_dropped"), whole),
    **dict.fromkeys(("tolerance", "max_rmse", "max_error"), real),
    **dict.fromkeys(("alpha", "level"), probability),
    **dict.fromkeys(("sheet", "group"), _text),
    "delimiter": _delimiter,
    "decimal": _decimal,
    "encoding": _encoding,
    "date_format": _date_format,
    **dict.fromkeys(("na", "not_na", "omit_line", "model", "keep", "omit", "category"), _texts),
    "noise": partial(choice, among=NoiseChoice),
    "missing": partial(choice, among=Missing),
    "criterion": partial(choice, among=Criterion),
    "search": partial(choice, among=Search),
    "x_range": pair,
    "last_line": partial(whole, low=1),
    "top": partial(whole, low=1, high=MAX_TOP),
    "min_r2": partial(real, high=1, hint="For 99% give 0.99."),
    "replicates": partial(real, low=1),
    "scheduler": lambda name, value: value,
    "progress": _function,
}
