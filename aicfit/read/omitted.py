"""The rows that the user asks to leave out, by their line."""

import os
from collections.abc import Sequence

import numpy as np

from aicfit.errors import require
from aicfit.numerics.arrays import Integers
from aicfit.read.rows import LINE_BITS
from aicfit.read.sources import File, Source
from aicfit.wording import option, quoted


def omitted_places(lines: Sequence[str], sources: Sequence[Source]) -> Integers:
    """Each of the `lines` is a number or, among several files, FILE:NUMBER."""
    return np.array([_place(line, sources) for line in lines], np.intp)


def _place(line: str, sources: Sequence[Source]) -> int:
    name, _, number = line.rpartition(":")
    is_line = number.isascii() and number.isdigit() and len(number) < 12 and int(number) > 0
    require(is_line, f"{option('omit_line')} takes a line's number, not {quoted(line)}.")
    if not name and len(sources) == 1:
        return int(number)
    paths = [os.path.abspath(source.path) if isinstance(source, File) else None for source in sources]
    first = sources[0].name if isinstance(sources[0], File) else "FILE"
    hint = f"Name one of the files too, as in {option('omit_line', f'{first}:{number}')}."
    path = os.path.abspath(os.path.expanduser(name))
    require(name and path in paths, f"It is not clear which file {quoted(line)} is a line of.", hint)
    return (paths.index(path) << LINE_BITS) + int(number)
