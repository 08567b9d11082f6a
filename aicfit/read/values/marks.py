"""Settles whether a column's points and commas start decimals or group thousands."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from aicfit.errors import AicfitError
from aicfit.read.values.cells import NUMBER, OTHER_MARK, split_unit
from aicfit.read.values.words import CURRENCIES
from aicfit.wording import option, quoted

if TYPE_CHECKING:
    from aicfit.read.table import Column, Table

_ALIKE_BUT_ZERO = str.maketrans("23456789", "1" * 8)


class DecimalMark(NamedTuple):
    mark: str = "."
    lone_groups: bool = False  # whether 1,234 (1.234 with decimal commas) is a thousand or an error
    is_proven: bool = False  # whether some cell can have no other decimal mark
    assumed: str = ""  # a cell that would be another number with the other mark, where none is proven


class _Evidence(NamedTuple):
    mark: str  # the one that most cells prove to be the decimal mark, or ""
    thousands: bool  # whether the column has thousands separators, or values of a size that may need them
    unsettled: list[str]  # cells with a mark that proves nothing


def decimal_mark(table: "Table", column: "Column", used: Sequence["Column"], earlier: DecimalMark) -> DecimalMark:
    """The column's own cells settle it, in this file or in those before."""
    own = _own_evidence(table, column)
    if own.mark:
        if earlier.assumed and earlier.mark != own.mark:
            raise _two_ways(earlier.assumed, table, column, " in an earlier file")
        return DecimalMark(own.mark, lone_groups=own.thousands, is_proven=True)
    if earlier.is_proven and not (earlier.mark == "," == table.separator):
        _refuse_other_locale(table, column, own.unsettled, earlier)
        return earlier
    return _unproven(table, column, own.unsettled, used) if column.cells else DecimalMark()


def _own_evidence(table: "Table", column: "Column") -> _Evidence:
    own = _evidence(column.cells)
    is_open = not own.mark or (own.unsettled and not own.thousands)
    return _evidence(table.first_block(column)) if column.cells and is_open and table.may_hold_commas() else own


def _refuse_other_locale(table: "Table", column: "Column", unsettled: list[str], earlier: DecimalMark) -> None:
    """This file may come from another locale than the one that proved the mark."""
    if unsettled and OTHER_MARK[earlier.mark] in _marks_of_others(table, column, unsettled).values():
        raise _two_ways(unsettled[0], table, column)
    for cell in unsettled:
        if earlier.mark not in cell and not earlier.lone_groups:
            raise _two_ways(cell, table, column)


def _unproven(table: "Table", column: "Column", unsettled: list[str], used: Sequence["Column"]) -> DecimalMark:
    """A point starts decimals, unless the other columns in use show commas. Any column can raise a doubt."""
    shown = _marks_of_others(table, column, unsettled)
    in_use = {shown.get(other.position, "") for other in used} - {""}
    mark = "," if in_use == {","} else "."
    if not unsettled:
        return DecimalMark(mark, lone_groups=bool(in_use))
    # Where commas separate cells, a quoted "1,2" is too easily a list to turn another column's points into thousands.
    is_disputed = OTHER_MARK[mark] in shown.values() or mark == "," == table.separator
    if is_disputed or _is_doubtful(table, column, unsettled, mark, is_backed=bool(in_use)):
        raise _two_ways(max(unsettled, key=lambda cell: cell.count(".")), table, column)
    return DecimalMark(mark, lone_groups=bool(in_use), assumed=unsettled[0])


def _is_doubtful(table: "Table", column: "Column", unsettled: list[str], mark: str, is_backed: bool) -> bool:
    """`is_backed` says that another column in use proves this mark."""
    present = set("".join(unsettled)) & {".", ","}
    # Several points and no comma is also what a spreadsheet in the wrong locale makes of a decimal number.
    if len(present) > 1 or any(cell.count(".") > 1 for cell in unsettled):
        return True
    is_money = re.search(CURRENCIES, column.cells[0])  # which seldom has three decimals
    if ("," in present or is_money) and not is_backed:
        return True
    return mark in present and _may_be_hundreds(column, unsettled, table.separator)


def _may_be_hundreds(column: "Column", unsettled: list[str], separator: str | None) -> bool:
    """As 950 is beside 1.050. In an ordinary CSV, 100 beside 75.125 has only lost its zeros."""
    whole = [found[1] for cell in column.cells if (found := re.fullmatch(r"\D?(\d{2,3})", cell.strip()))]
    if not whole or separator != "," or any(cell.endswith("0") for cell in unsettled):
        return bool(whole)
    largest = max(int(re.findall(r"\d+", cell)[0]) for cell in unsettled) + 1
    return min(map(int, whole)) > 3 * largest


def _marks_of_others(table: "Table", column: "Column", unsettled: list[str]) -> dict[int, str]:
    """By position. More than their first cells are looked at only where the answer matters."""
    if not table.may_hold_commas():
        return {}
    others = [other for other in table.columns if other.kind == "number" and other != column]
    shown = {other.position: _evidence(other.cells).mark for other in others}
    if unsettled and not any(shown.values()):
        return {other.position: _evidence(table.first_block(other)).mark for other in others}
    return shown


def _evidence(cells: Sequence[str]) -> _Evidence:
    proofs: dict[str, list[str]] = {".": [], ",": [], "": []}
    for cell in cells:
        if "." in cell or "," in cell or not cell.isascii():
            number = split_unit(cell)[0]
            if (proven := _proven_by(number.translate(_ALIKE_BUT_ZERO))) is not None:
                proofs[proven].append(number)
    mark = max(".,", key=lambda mark: len(proofs[mark]))
    if not proofs[mark]:
        return _Evidence("", False, proofs[""])
    return _Evidence(mark, _has_thousands(proofs[mark], proofs[""], mark), proofs[""])


@lru_cache(maxsize=1_000)
def _proven_by(number: str) -> str | None:
    """The decimal mark; "" where its marks prove nothing, and None where it has none or is no number."""
    readings = [mark for mark in ".," if NUMBER[mark].fullmatch(number)]
    if not readings or not ("." in number or "," in number):
        return None
    return "" if len(readings) == 2 or (readings == [","] and "," not in number) else readings[0]


def _has_thousands(proofs: list[str], unsettled: list[str], mark: str) -> bool:
    """Beside 950.5, a 1,020 is a thousand. Beside 0.5 it is more likely a slip."""
    longest = max(_whole_digits(cell, mark) for cell in proofs)
    shortest_grouped = min((_whole_digits(cell, mark) for cell in unsettled if mark not in cell), default=4)
    return any(OTHER_MARK[mark] in cell for cell in proofs) or shortest_grouped <= longest + 1


def _whole_digits(cell: str, mark: str) -> int:
    return sum(map(str.isdigit, cell.partition(mark)[0]))


def _two_ways(cell: str, table: "Table", column: "Column", where: str = "") -> AicfitError:
    cause = "the mark may group thousands or start decimals"
    marks = f"{option('decimal', '.')} or {option('decimal', ',')}"
    hint = f"Name the decimal mark with {marks} (and check that a spreadsheet has not lost it)."
    message = f"Values like {quoted(cell)}{where} can be read in two ways: {cause}."
    return AicfitError(message, hint, table.place_of(column))
