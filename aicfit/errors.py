"""The one error type, and the notice record for what does not stop the work."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Control characters, line separators, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class AicfitError(ValueError):
    """Bad usage or bad input: what is wrong, how to fix it, and where it is."""

    def __init__(self, message: str, hint: str = "", place: str = "") -> None:
        super().__init__(message, hint, place)
        self.message, self.hint, self.place = message, hint, place

    def __str__(self) -> str:
        return printable(f"{self.place}{': ' if self.place else ''}{self.message} {self.hint}".strip())


class Notice(NamedTuple):
    """Something that the user should know about a result. `code` is stable; `message` is for people."""

    code: str
    message: str


def printable(text: str) -> str:
    """Users' text with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str) -> str:
    return f"'{text[:60]}...'" if len(text) > 60 else f"'{text}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[object], most: int = 20, last: str = "and") -> str:
    """'a, b and c', cut short after `most` words."""
    shown = [str(word) for word in words[:most]]
    if len(words) > most:
        shown.append(f"{len(words) - most:,} more")
    return f" {last} ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
