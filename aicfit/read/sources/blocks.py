"""Cuts a stream of text into blocks of whole rows, each of which knows its first line."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.options import MAX_LINE_BYTES
from aicfit.read.layout.dialect import Dialect
from aicfit.wording import option

FOOTER_BYTES = 1 << 20  # the last block is at least this long, so that it holds any footer whole
FILLER = b",;\t\r\n "  # spreadsheets can end a file with any number of empty rows


class Block(NamedTuple):
    data: bytes
    line: int
    lines: int
    last: bool


class NotText(Exception):
    """A chunk is not in the file's encoding. Whoever counts the lines says where."""

    def __init__(self, encoding: str, lines_before: int) -> None:
        super().__init__(encoding, lines_before)
        self.encoding = encoding
        self.lines_before = lines_before

    def explained(self, name: str, chunks_line: int) -> AicfitError:
        hint = (
            f"Name its encoding, such as {option('encoding', 'cp1252')}. Compressed files, workbooks and Parquet "
            "must be files named .gz, .bz2, .zst, .xlsx or .parquet."
        )
        return AicfitError(
            f"This is not text in {self.encoding}.", hint, f"{name}, line {chunks_line + self.lines_before}"
        )


def next_chunk(chunks: Iterator[bytes], name: str, pending: bytes, pending_line: int) -> bytes | None:
    """It follows the `pending` text, which starts on this line."""
    try:
        return next(chunks, None)
    except NotText as fault:
        raise fault.explained(name, pending_line + count_lines(pending)) from None


def count_lines(data: bytes) -> int:
    """Several times quicker than `bytes.count`, and it lets other threads run. Slices keep it in the cache."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + (1 << 20)] == 10)) for at in range(0, len(codes), 1 << 20))


def first_lines(chunks: Iterator[bytes], name: str) -> bytes:
    """The first chunk, made longer where it does not hold two whole lines."""
    data = next_chunk(chunks, name, b"", 1) or b""
    while data.find(b"\n", data.find(b"\n") + 1) < 0 and (more := next_chunk(chunks, name, data, 1)) is not None:
        data += more
        if len(data) - data.rfind(b"\n") > MAX_LINE_BYTES:
            raise _too_long(data[data.rfind(b"\n") + 1 :], f"{name}, line {count_lines(data) + 1}")
    return data


def up_to_line(chunks: Iterator[bytes], last_line: int) -> Iterator[bytes]:
    left = last_line
    for chunk in chunks:
        if (lines := count_lines(chunk)) >= left:
            yield b"".join(islice(io.BytesIO(chunk), left))
            return
        left -= lines
        yield chunk


def cut_blocks(start: bytes, chunks: Iterator[bytes], dialect: Dialect, line: int, name: str) -> Iterator[Block]:
    data = start
    while (chunk := next_chunk(chunks, name, data, line)) is not None:
        # A short chunk may be the last, so the rows before it wait for it.
        filled = len(chunk) if chunk[-99:].strip(FILLER) else len(chunk.rstrip(FILLER))
        if filled < FOOTER_BYTES and len(data) < MAX_LINE_BYTES:
            data += chunk
            continue
        end = dialect.end_of_rows(data)
        if len(data) - end + (chunk.find(b"\n") if b"\n" in chunk else len(chunk)) > MAX_LINE_BYTES:
            raise _too_long(data[end:], f"{name}, line {line + count_lines(data[:end])}")
        if end:
            block = Block(whole := data[:end], line, count_lines(whole), last=False)
            yield block
            line += block.lines
        data = data[end:] + chunk
    data = data if data.endswith(b"\n") else data + b"\n"
    if (end := dialect.end_of_rows(data)) < len(data):
        raise unclosed_quote(f"{name}, line {line + count_lines(data[:end])}")
    yield Block(data, line, count_lines(data), last=True)


def unclosed_quote(place: str) -> AicfitError:
    return AicfitError("A quote opens a cell here and does not close it.", "Close the quote, or remove it.", place)


def _too_long(row: bytes, place: str) -> AicfitError:
    if b"\n" in row:
        return unclosed_quote(place)
    limit = MAX_LINE_BYTES // 1_000_000
    return AicfitError(f"This line is longer than the limit of {limit} MB.", "Check that this is a text table.", place)
