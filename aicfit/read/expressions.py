"""An expression of one column, such as 1/(T + 273.15), as a transform. It is parsed, and never executed."""

import ast
import math
import re
import warnings
from collections.abc import Sequence

import numpy as np

from aicfit.errors import AicfitError, require
from aicfit.numerics.transform import IDENTITY, Step, Transform
from aicfit.wording import listed, quoted

FUNCTIONS = ("ln", "log10", "log2", "exp", "sqrt")
LONGEST, DEEPEST = 500, 20
HOW = f"An expression takes one column once, with numbers, + - * / ^, and {listed(FUNCTIONS, last='or')}."

_VARIABLE = "_column_"
_WITH_CONSTANT_AFTER = {ast.Add: "plus", ast.Sub: "plus", ast.Mult: "times", ast.Div: "over", ast.Pow: "power"}
_WITH_CONSTANT_BEFORE = {ast.Add: "plus", ast.Sub: "from", ast.Mult: "times", ast.Div: "into", ast.Pow: "base"}


def may_be_expression(text: object) -> bool:
    return isinstance(text, str) and bool(re.search(r"[-+*/^(²³]", text))


def parse_expression(text: str, names: Sequence[str]) -> tuple[str, Transform] | None:
    """The name that it uses, and what it does to it. None if it is no expression of these names."""
    require(len(text) <= LONGEST, f"{quoted(text)} is longer than the limit of {LONGEST} characters.")
    code, used = _with_variable(text, names)
    if not used or not (tree := _tree(code)):
        return None
    try:
        require(len(used) == 1, f"It uses {listed([quoted(name) for name in used])}.", HOW)
        transform = _evaluated(tree, DEEPEST)
    except AicfitError as error:
        raise AicfitError(
            f"{quoted(text)} is no column, and no usable expression. {error.message}", error.hint
        ) from None
    return (used[0], transform) if isinstance(transform, Transform) else None


def _with_variable(text: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """A name may hold spaces and signs, so the longest is looked for first. It may differ in letter case."""
    usable = sorted({name for name in names if re.search(r"[^\d.\s]", name)}, key=len, reverse=True)
    spellings = {name.casefold(): name for name in reversed(usable)} | {name: name for name in usable}
    if not usable:
        return text, []
    pattern = re.compile(rf"(?i)(?<![\w.])(?:{'|'.join(map(re.escape, usable))})(?![^\W²³]|\s*\()")
    used = [spellings.get(found) or spellings.get(found.casefold(), found) for found in pattern.findall(text)]
    return pattern.sub(_VARIABLE, text), used


def _tree(code: str) -> ast.expr | None:
    for typed, python in (("^", "**"), ("²", "**2"), ("³", "**3"), ("−", "-")):
        code = code.replace(typed, python)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _evaluated(node: ast.expr, depth: int) -> Transform | float:
    require(depth, f"It is nested more than {DEEPEST} deep.")
    match node:
        case ast.Name(id=name):
            require(name == _VARIABLE, f"There is no column {quoted(name)}.", HOW)
            return IDENTITY
        case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
            return float(number)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _applied(Step("times", -1 if isinstance(sign, ast.USub) else 1), _evaluated(operand, depth - 1))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            require(name != "log", "log may be to the base e or 10.", "Write ln or log10.")
            require(name in FUNCTIONS, f"There is no function {quoted(name)}.", HOW)
            return _applied(Step(name), _evaluated(argument, depth - 1))
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _WITH_CONSTANT_AFTER:
            return _combined(_evaluated(left, depth - 1), operator, _evaluated(right, depth - 1))
    raise AicfitError(HOW)


def _combined(left: Transform | float, operator: ast.operator, right: Transform | float) -> Transform | float:
    if not isinstance(right, Transform):
        return _applied(
            Step(_WITH_CONSTANT_AFTER[type(operator)], -right if isinstance(operator, ast.Sub) else right), left
        )
    if isinstance(left, Transform):
        raise AicfitError(HOW)
    return _applied(Step(_WITH_CONSTANT_BEFORE[type(operator)], left), right)


def _applied(step: Step, operand: Transform | float) -> Transform | float:
    if not isinstance(operand, Transform):
        value = float(Transform((step,))(np.array(operand)))
        require(math.isfinite(value), "A part of it is not a number.")
        return value
    is_flat = step.constant == 0 and step.name in ("times", "over", "into", "power")
    require(not (is_flat or (step.name == "base" and (step.constant <= 0 or step.constant == 1))), "It does not vary.")
    return operand.then(Transform((step,)))
