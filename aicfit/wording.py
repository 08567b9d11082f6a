"""The parts that messages are made of: users' text, counts, lists and the names of options."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

# Control characters, line separators, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LONGEST_QUOTE = 60

_naming_flags = ContextVar("naming_flags", default=False)


def printable(text: str) -> str:
    """Users' text with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str) -> str:
    return f"'{text[:_LONGEST_QUOTE]}...'" if len(text) > _LONGEST_QUOTE else f"'{text}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {plural(noun, number)}"


def plural(noun: str, number: int) -> str:
    return noun if number == 1 else f"{noun}s"


def listed(words: Sequence[object], most: int = 20, last: str = "and") -> str:
    """'a, b and c', cut short after `most` words."""
    shown = [str(word) for word in words[:most]]
    if len(words) > most:
        shown.append(f"{len(words) - most:,} more")
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def option(name: str, value: object = None) -> str:
    """An option as its user types it: `--max-degree 5` in the command, and `max_degree=5` in the library."""
    if not names_flags():
        return f"{name}=" if value is None else f"{name}={value!r}"
    if value is False:
        name = f"no_{name}"
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    if value is None or isinstance(value, bool):
        return flag
    return f"{flag} {shlex.quote(str(value))}"


def options(*settings: tuple[str, object]) -> str:
    """Several options that go together."""
    separator = " " if names_flags() else ", "
    return separator.join(option(name, value) for name, value in settings)


def command(name: str) -> str:
    return f"aicfit {name}" if names_flags() else f"aicfit.{name}"


def names_flags() -> bool:
    return _naming_flags.get()


@contextmanager
def naming_flags(wanted: bool = True) -> Iterator[None]:
    """Inside this, messages name the command's flags, and not the library's keywords."""
    token = _naming_flags.set(wanted)
    try:
        yield
    finally:
        _naming_flags.reset(token)
