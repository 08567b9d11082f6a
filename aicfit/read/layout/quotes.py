"""Where the rows and cells of a block end, found for the whole block at once. That needs every quote to be in order."""

from typing import NamedTuple

import numpy as np

from aicfit.numerics.arrays import Integers, Numbers

QUOTE, LINE_FEED, RETURN = b'"\n\r'


class Cuts(NamedTuple):
    """Positions in the text, outside quotes."""

    separators: Integers
    ends: Integers  # of the rows: their line feeds, or the carriage returns before those
    starts: Integers


def orderly_quotes(data: bytes, separator: str) -> Integers | None:
    """Their positions, if each opens a cell, closes one or is doubled, and no cell starts with a line break."""
    if b'"' not in data:
        return np.zeros(0, np.intp)
    codes = np.frombuffer(data + b"\n", np.uint8)  # so that a line feed also comes before the first byte
    quotes = np.flatnonzero(codes == QUOTE)
    is_edge = np.zeros(256, bool)
    is_edge[[ord(separator), QUOTE, LINE_FEED, RETURN]] = True
    before = codes[quotes[::2] - 1]
    after = codes[quotes[1::2] + 1]
    first = codes[quotes[::2] + 1]
    is_ditto = ((first == LINE_FEED) | (first == RETURN)) & (before != QUOTE)
    is_orderly = len(quotes) % 2 == 0 and is_edge[before].all() and is_edge[after].all() and not is_ditto.any()
    return quotes if is_orderly else None


def cuts_of(data: bytes, separator: str) -> Cuts | None:
    """The text ends with a line feed."""
    if (quotes := orderly_quotes(data, separator)) is None:
        return None
    codes = np.frombuffer(data, np.uint8)
    line_feeds = _unquoted(codes, LINE_FEED, quotes)
    ends = line_feeds - (codes[line_feeds - 1] == RETURN)
    return Cuts(_unquoted(codes, ord(separator), quotes), ends, np.append(0, line_feeds[:-1] + 1))


def _unquoted(codes: Numbers, code: int, quotes: Integers) -> Integers:
    places = np.flatnonzero(codes == code)
    return places[np.searchsorted(quotes, places) & 1 == 0] if len(quotes) else places
