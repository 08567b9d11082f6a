"""A curve, given as a Python expression, in the languages that `export` writes."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from aicfit.options import Language
from aicfit.wording import printable

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)  # how tightly a text binds
_BINDS = {ast.Add: SUM, ast.Sub: SUM, ast.Mult: PRODUCT, ast.Div: PRODUCT, ast.Pow: POWER}
_LATEX_TEXT = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


class Source(NamedTuple):
    """A curve in two steps, so that a change of x is written once."""

    u: str  # in x
    y: str  # in u
    readable: str  # in x, to as many digits as people need
    x_name: str
    y_name: str
    remarks: list[str]


class _Syntax(NamedTuple):
    """Each form has the places of its operands, and says how tightly they must bind."""

    number: Callable[[float], str]
    names: Mapping[str, str]
    functions: Mapping[str, str]
    operators: Mapping[type, tuple[str, int, int]]
    brackets: str = "({})"
    sign_needs: int = ATOM  # Excel takes -x^2 as (-x)^2


def _operators(
    times: str, power: tuple[str, int, int], over: tuple[str, int, int], gap: str = " "
) -> dict[type, tuple[str, int, int]]:
    return {
        ast.Add: (f"{{}}{gap}+{gap}{{}}", SUM, PRODUCT),
        ast.Sub: (f"{{}}{gap}-{gap}{{}}", SUM, PRODUCT),
        ast.Mult: (times, PRODUCT, POWER),
        ast.Div: over,
        ast.Pow: power,
    }


def written(source: Source, language: Language) -> str:
    return {"python": _python, "c": _c, "excel": _excel, "latex": _latex}[language](source)


def _python(source: Source) -> str:
    used = sorted(set(re.findall(r"([a-z]\w+)\(", f"{source.u} {source.y}")))
    imports = [f"from math import {', '.join(used)}", "", ""] if used else []
    remarks = [f"    # {printable(remark)}" for remark in source.remarks]
    return "\n".join([*imports, "def curve(x):", *remarks, f"    u = {source.u}", f"    return {source.y}", ""])


def _c(source: Source) -> str:
    functions = {name: f"{name}({{}})" for name in ("exp", "log", "log10", "log2", "sqrt")}
    operators = _operators("{} * {}", power=("pow({}, {})", SUM, SUM), over=("{} / {}", PRODUCT, POWER))
    u, y = (_in(_Syntax(repr, {}, functions, operators), text) for text in (source.u, source.y))
    include = ["#include <math.h>", ""] if re.search(r"\w\(", f"{u} {y}") else []
    remarks = ["/* " + printable(remark).replace("*/", "* /").replace("/*", "/ *") + " */" for remark in source.remarks]
    unused = [] if re.search(r"\bu\b", y) else ["    (void)u;"]
    body = [f"    const double u = {u};", *unused, f"    return {y};"]
    return "\n".join([*include, *remarks, "double curve(double x)", "{", *body, "}", ""])


def _excel(source: Source) -> str:
    functions = {"exp": "EXP({})", "log": "LN({})", "log10": "LOG10({})", "log2": "LN({})/LN(2)", "sqrt": "SQRT({})"}
    functions["log2"] = f"({functions['log2']})"
    operators = _operators("{}*{}", power=("{}^{}", ATOM, ATOM), over=("{}/{}", PRODUCT, POWER), gap="")
    syntax = _Syntax(lambda value: f"{value:.15G}", {"x": "A2"}, functions, operators)
    u = _in(syntax, source.u, needs=ATOM)
    return f"={_in(syntax._replace(names={'u': u}), source.y)}\n"


def _latex(source: Source) -> str:
    names = {"exp": r"\exp", "log": r"\ln", "log10": r"\log_{{10}}", "log2": r"\log_{{2}}"}
    functions = {name: rf"{own}\left({{}}\right)" for name, own in names.items()} | {"sqrt": r"\sqrt{{{}}}"}
    operators = _operators(r"{}\,{}", power=("{}^{{{}}}", ATOM, SUM), over=(r"\frac{{{}}}{{{}}}", SUM, SUM))
    syntax = _Syntax(
        _latex_number, {"x": _latex_name(source.x_name)}, functions, operators, r"\left({}\right)", PRODUCT
    )
    text = re.sub(r"\\,(?=\d)", r" \\cdot ", _in(syntax, source.readable))
    return f"{_latex_name(source.y_name)} = {text}\n"


def _latex_number(value: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", repr(value).removesuffix(".0"))


def _latex_name(name: str) -> str:
    if re.fullmatch("[A-Za-z]", name):
        return name
    escaped = re.sub(r"[\\^~#$%&_{}]", lambda found: _LATEX_TEXT.get(found[0], f"\\{found[0]}"), printable(name))
    return rf"\text{{{escaped}}}"


def _in(syntax: _Syntax, python: str, needs: int = SUM) -> str:
    return _text(syntax, ast.parse(python, mode="eval").body, needs)


def _text(syntax: _Syntax, node: ast.expr, needs: int) -> str:
    binds = ATOM
    match node:
        case ast.Name(id=name):
            text = syntax.names.get(name, name)
        case ast.Constant(value=int(value) | float(value)):
            text = syntax.number(float(value))
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            text = syntax.functions[name].format(_text(syntax, argument, SUM))
        case ast.UnaryOp(operand=operand):
            text, binds = f"-{_text(syntax, operand, syntax.sign_needs)}", SIGN
        case ast.BinOp(left=left, op=operator, right=right):
            form, left_needs, right_needs = syntax.operators[type(operator)]
            text = form.format(_text(syntax, left, left_needs), _text(syntax, right, right_needs))
            binds = _BINDS[type(operator)]
    return syntax.brackets.format(text) if binds < needs else text
