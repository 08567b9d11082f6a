"""Rows that are worked out a block at a time, so that any number of them takes little memory."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, TextIO

import numpy as np

from aicfit.api.keywords import Path
from aicfit.api.outputs import writing_whole
from aicfit.api.validation import choice
from aicfit.errors import Notice
from aicfit.fold.threads import THREADS, ordered_map
from aicfit.numerics.arrays import Numbers
from aicfit.options import FORMAT, Format
from aicfit.report import formats
from aicfit.report.views.listing import Block, Titles, listing_report

if TYPE_CHECKING:
    import pandas as pd


class Listing:
    """It can be used once: iterate over its blocks, write it, or make a frame of it. `notices` is then complete."""

    def __init__(
        self, name: str, heading: str, blocks: Iterator[Block], notices: list[Notice], titles: Titles | None = None
    ) -> None:
        """`name` is the key of the rows in JSON. `titles` may be filled in until the first block is there."""
        self._titles = {} if titles is None else titles
        self._name = name
        self._heading = heading
        self._blocks = blocks
        self.notices = notices

    def __iter__(self) -> Iterator[Block]:
        """Each block maps the columns' names to their values."""
        return self._blocks

    def write(self, out: TextIO, format: Format = FORMAT) -> None:
        choice("format", format, Format)
        formats.write(listing_report(self._name, self._heading, self._blocks, self.notices, self._titles), format, out)

    def save(self, path: Path, inputs: Iterable[str] = ()) -> None:
        """As CSV, whole or not at all, and never over one of the inputs."""
        with writing_whole(path, inputs) as file:
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
            self.write(text, "csv")
            text.detach()

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        blocks = list(self._blocks)
        columns = ordered_map(
            lambda name: _joined([block[name] for block in blocks]), blocks[0], min(len(blocks), THREADS)
        )
        return pd.DataFrame(dict(zip(blocks[0], columns, strict=True)), copy=False)


def _joined(parts: list[Numbers | list[str]]) -> Numbers | list[str]:
    """Text stays in lists: an array would pad every cell to the longest."""
    return list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts)
