"""A file or a pipe as chunks of UTF-8, in which every line ends with a line feed."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import charset_normalizer
import numpy as np
import pyarrow as pa

from aicfit.errors import AicfitError
from aicfit.read.sources.blocks import NotText

BLOCK_BYTES = 4 << 20
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp932"]  # the likelier first


class TextStream:
    def __init__(self, file: BinaryIO, name: str, suffix: str, encoding: str | None) -> None:
        self._file = file
        self._name = name
        self._compression = COMPRESSIONS.get(suffix)
        self._encoding = encoding
        self._size = _size_of(file)

    def chunks(self) -> Iterator[bytes]:
        raw = self._raw_chunks()
        first = next(raw, b"")
        decoded = _as_utf8(chain([first], raw), self._encoding or _encoding_of(first))
        yield from _with_line_feeds(chain([next(decoded, b"").removeprefix(codecs.BOM_UTF8)], decoded))

    def share_read(self) -> float | None:
        if not self._size:
            return None
        return 1 if self._file.closed else self._file.tell() / self._size

    def _raw_chunks(self) -> Iterator[bytes]:
        try:
            source = pa.CompressedInputStream(self._file, self._compression) if self._compression else self._file
            can_look_ahead = self._size and not self._compression
            while chunk := source.read(_to_line_end(self._file) if can_look_ahead else BLOCK_BYTES):
                yield chunk
        except OSError as error:
            hint = f"Check that it is a whole {self._compression} file." if self._compression else ""
            raise AicfitError(f"The file cannot be read ({error}).", hint, self._name) from None


def _as_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            yield chunk if is_utf8 else text.encode()
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        raise NotText(codecs.lookup(encoding).name, lines_before=before.count(b"\n")) from None


def _encoding_of(head: bytes) -> str:
    may_be_cut = len(head) >= BLOCK_BYTES or b"\0" in head
    if may_be_cut and (end := head.rfind(b"\n")) > 0:
        head = head[: end + end % 2]  # a chunk can end within a character, but a line cannot
    # A table's words are at its top, and have symbols such as ± and µ that the usual threshold takes for damage.
    matches = charset_normalizer.from_bytes(
        head, steps=1, chunk_size=2048, threshold=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    # The library's own ranking favours multi-byte encodings, and so reads °C as Japanese.
    best = min(matches, key=lambda it: (it.encoding != "utf_8", it.chaos, ENCODINGS.index(it.encoding)), default=None)
    return "utf_8" if best is None or best.encoding == "ascii" else best.encoding


def _size_of(file: BinaryIO) -> int:
    """Zero for a pipe."""
    try:
        return os.fstat(file.fileno()).st_size if file.seekable() else 0
    except OSError:
        return 0


def _to_line_end(file: BinaryIO) -> int:
    """The size of a chunk that ends with a line, and so becomes a block without being copied."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    rest = len(file.readline(4096))
    file.seek(start)
    return BLOCK_BYTES + rest


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A carriage return on its own becomes a line feed."""
    held = b""
    for chunk in chunks:
        if held or b"\r" in chunk:
            chunk = held + chunk
            held = b"\r" if chunk.endswith(b"\r") else b""  # its line feed may start the next chunk
            chunk = chunk.removesuffix(held)
            codes = np.frombuffer(chunk, np.uint8)
            if chunk.endswith(b"\r") or ((codes[:-1] == 13) & (codes[1:] != 10)).any():
                chunk = re.sub(rb"\r\n?", b"\n", chunk)
        yield chunk
