"""Records whose fields share a leading batch axis, and the packing of ragged groups into such batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from aicfit.numerics.arrays import Flags, Index, Integers

Batched = TypeVar("Batched", bound=tuple[Any, ...])

BATCH_ROWS = 65_536
_POSITION_BITS = 40


def take(record: Batched, index: Index | tuple[Index, Index]) -> Batched:
    """A field that is no array is the same for all entries."""
    return type(record)(*(field[index] if isinstance(field, np.ndarray) else field for field in record))


def put(record: Batched, index: Index, values: Batched) -> None:
    for field, value in zip(record, values, strict=True):
        if isinstance(field, np.ndarray):
            field[index] = value


def joined(*records: Batched) -> Batched:
    return type(records[0])(*map(np.concatenate, zip(*records, strict=True)))


def blank_like(record: Batched, length: int) -> Batched:
    """A record of zeros."""
    return type(record)(*(np.zeros((length, *field.shape[1:]), field.dtype) for field in record))


def slices(length: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, length, step))


def positions_in(starts: Integers, stops: Integers) -> Integers:
    """All those of each range, one range after another."""
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)


def laid_out(entries: Integers) -> tuple[Integers, tuple[int, int]]:
    """For points that each have an entry: the batch, and the shape of their matrix.

    One entry takes all the points at once; several take one point each.
    """
    is_one = len(entries) and (not entries.strides[0] or entries.min() == entries.max())
    return (entries[:1], (1, len(entries))) if is_one else (entries, (len(entries), 1))


class Packing(NamedTuple):
    """Groups of like size, each as one row of a matrix. The shorter ones are padded by repeating their last row."""

    groups: Integers
    rows: Integers  # (group, position): where each row is in the data
    real: Flags | None  # which positions are not padding; None if all are


def pack_groups(codes: Integers) -> Iterator[Packing]:
    """`codes` gives each row's group. Rows keep their order within a group."""
    counts = np.bincount(codes)
    order = _order_by_group(codes)
    starts = counts.cumsum() - counts
    by_size = np.argsort(counts, kind="stable")
    sizes = counts[by_size]
    first = int(np.searchsorted(sizes, 1))
    while first < len(sizes):
        smallest = int(sizes[first])
        end_of_alike = int(np.searchsorted(sizes, 1.25 * smallest + 4))
        end_of_batch = first + 1 + BATCH_ROWS // (smallest + 16)
        groups = by_size[first : min(end_of_alike, end_of_batch)]
        positions = np.arange(counts[groups[-1]])
        last = counts[groups, None] - 1
        rows = order[starts[groups, None] + np.minimum(positions, last)]
        yield Packing(groups, rows, positions <= last if len(positions) > smallest else None)
        first += len(groups)


def rows_by_group(codes: Integers) -> Iterator[tuple[int, Index]]:
    """Each code that occurs, with its rows."""
    if len(codes) and codes.min() == codes.max():
        return iter([(int(codes[0]), slice(None))])
    order = _order_by_group(codes.astype(np.int64))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-np.inf))
    return zip(codes[order[starts]].tolist(), np.split(order, starts[1:]), strict=False)


def _order_by_group(codes: Integers) -> Integers:
    """A stable sort. numpy sorts values several times faster than it ranks them, so each carries its own position."""
    keys = codes << _POSITION_BITS
    keys |= np.arange(len(codes))
    keys.sort()
    keys &= (1 << _POSITION_BITS) - 1
    return keys
