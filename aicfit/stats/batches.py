"""Records whose fields share a leading batch axis, and the packing of ragged groups into such batches."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from aicfit.stats.linear import Flags, Integers

Batched = TypeVar("Batched", bound=tuple[Any, ...])

BATCH_ROWS = 32_768


def take(record: Batched, index: Any) -> Batched:
    return type(record)(*(field[index] for field in record))


def put(record: Batched, index: Any, values: Batched) -> None:
    for field, value in zip(record, values, strict=True):
        field[index] = value


def joined(*records: Batched) -> Batched:
    return type(records[0])(*map(np.concatenate, zip(*records, strict=True)))


def resized(record: Batched, length: int) -> Batched:
    """A copy with zeros added at the end."""
    result = type(record)(*(np.zeros((length, *field.shape[1:]), field.dtype) for field in record))
    put(result, slice(len(record[0])), record)
    return result


def group_batches(codes: Integers) -> Iterator[tuple[Integers, Integers, Flags | None]]:
    """Groups of like size, as (their codes, a matrix of row numbers, which of those are not padding)."""
    counts = np.bincount(codes)
    order = np.argsort(codes.astype(np.uint16), kind="stable")  # numpy sorts 16-bit keys in linear time
    if len(counts) > 1 << 16:
        order = order[np.argsort((codes[order] >> 16).astype(np.uint16), kind="stable")]
    starts = counts.cumsum() - counts
    by_size = np.argsort(counts, kind="stable")
    sizes = counts[by_size]
    first = int(np.searchsorted(sizes, 1))
    while first < len(sizes):
        smallest = int(sizes[first])
        alike = int(np.searchsorted(sizes, 1.25 * smallest + 4))
        groups = by_size[first : min(alike, first + 1 + BATCH_ROWS // (smallest + 16))]
        steps, last = np.arange(counts[groups[-1]]), counts[groups, None] - 1
        rows = order[starts[groups, None] + np.minimum(steps, last)]
        yield groups, rows, steps <= last if len(steps) > smallest else None
        first += len(groups)
