"""Keeps the rows of a pipe in a temporary file, for further passes."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from aicfit.errors import AicfitError
from aicfit.read.rows import Rows


class Spool:
    """The file has no name, so the system removes it however the process ends."""

    def __init__(self) -> None:
        self._file: BinaryIO | None = None
        self._blocks = 0
        self._fault: OSError | None = None

    def recording(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        """A full disk is no error yet: most data need no further pass."""
        for rows in blocks:
            if not self._fault:
                try:
                    self._file = self._file or tempfile.TemporaryFile(prefix="aicfit-")  # noqa: SIM115
                    pickle.dump(_packed(rows), self._file, protocol=5)
                    self._file.flush()
                    self._blocks += 1
                except OSError as error:
                    self._fault = error
                    self.close()
            yield rows

    def replay(self) -> Iterator[Rows]:
        if self._fault or not self._file:
            message = f"These piped rows must be read twice, and a temporary copy could not be kept ({self._fault})."
            raise AicfitError(message, "Give a file, or set TMPDIR to a folder with more room.")
        self._file.seek(0)
        return (_unpacked(pickle.load(self._file)) for _ in range(self._blocks))

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # it would try once more to write what did not fit
                self._file.close()


def _packed(rows: Rows) -> Rows:
    """Rows on consecutive lines need only the first one's place."""
    place = rows.place
    are_consecutive = len(place) and place[-1] - place[0] == len(place) - 1
    return rows._replace(place=place[:1]) if are_consecutive else rows


def _unpacked(rows: Rows) -> Rows:
    return rows if len(rows.place) == rows.size else rows._replace(place=rows.place[0] + np.arange(rows.size))
