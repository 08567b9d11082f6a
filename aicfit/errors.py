"""The one error type, and the notice record for what does not stop the work."""

from typing import NamedTuple

from aicfit.wording import printable


class AicfitError(ValueError):
    """Bad usage or bad input: what is wrong, how to fix it, and where it is."""

    def __init__(self, message: str, hint: str = "", place: str = "") -> None:
        super().__init__(message, hint, place)
        self.message = message
        self.hint = hint
        self.place = place

    def __str__(self) -> str:
        fault = f"{self.place}: {self.message}" if self.place else self.message
        return printable(f"{fault} {self.hint}".strip())

    def at(self, place: str) -> "AicfitError":
        return AicfitError(self.message, self.hint, place)


class Notice(NamedTuple):
    """Something that the user should know about a result. `code` is stable; `message` is for people."""

    code: str
    message: str


class NoRows(AicfitError):
    """A file is empty, which among several is no error."""


def exclusive(one: str, other: str) -> AicfitError:
    return AicfitError(f"{one} and {other} exclude each other.", "Give one of them.")


def require(holds: object, message: str, hint: str = "") -> None:
    if not holds:
        raise AicfitError(message, hint)
