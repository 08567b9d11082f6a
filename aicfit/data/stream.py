"""A file or a pipe as chunks of UTF-8, in which every line ends with a line feed."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from aicfit.errors import AicfitError

BLOCK_BYTES = 4 << 20
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932"]


def read_chunks(file: BinaryIO, name: str, suffix: str, encoding: str | None) -> Iterator[bytes]:
    chunks = _raw_chunks(file, name, COMPRESSIONS.get(suffix))
    first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    encoding, chunks = encoding or _encoding_of(first), chain([first], chunks)
    if not encoding.lower().startswith("utf-8"):
        chunks = _transcoded(chunks, name, encoding)
    return _with_line_feeds(chunks)


def _raw_chunks(file: BinaryIO, name: str, compression: str | None) -> Iterator[bytes]:
    try:
        source = pa.CompressedInputStream(file, compression) if compression else file
        seekable = not compression and file.seekable()
        while chunk := source.read(_to_line_end(file) if seekable else BLOCK_BYTES):
            yield chunk
    except OSError as error:
        hint = f"Check that it is a whole {compression} file." if compression else ""
        raise AicfitError(f"The file cannot be read ({error}).", hint, name) from None


def _to_line_end(file: BinaryIO) -> int:
    """The size of a chunk that ends with a line, and so becomes a block without being copied."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    rest = len(file.readline(4096))
    file.seek(start)
    return BLOCK_BYTES + rest


def _encoding_of(first: bytes) -> str:
    if first.isascii() and b"\0" not in first:
        return "utf-8"
    import chardet

    # Lines of plain ASCII are the same in all these encodings, and would drown the few that tell them apart.
    telling = b"".join(line for line in first.splitlines(keepends=True) if not line.isascii() or b"\0" in line)
    return chardet.detect(telling, include_encodings=ENCODINGS, max_bytes=20_000)["encoding"] or "utf-8"


def _transcoded(chunks: Iterator[bytes], name: str, encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding, errors="replace"):
            yield text.encode()
    except UnicodeError as error:
        raise AicfitError(
            f"The file is not {encoding} ({error}).", "Name its encoding with --encoding.", name
        ) from None


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        if held or b"\r" in chunk:
            chunk = held + chunk
            chunk, held = (chunk[:-1], b"\r") if chunk.endswith(b"\r") else (chunk, b"")  # its line feed may follow
            codes = np.frombuffer(chunk, np.uint8)
            if chunk.endswith(b"\r") or ((codes[:-1] == 13) & (codes[1:] != 10)).any():
                chunk = re.sub(rb"\r\n?", b"\n", chunk)
        yield chunk
