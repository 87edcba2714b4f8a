"""Cut variables into blocks that fit the cache, and pack small variables together."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..inputs.source import Source, Treatment
from .workers import thread_count

BLOCK_VALUES = 3 << 17
#: Less work than this does not repay a thread.
_LEAST_TO_SHARE = 1 << 18

Span = tuple[tuple[slice, ...], int, int]


@dataclass
class Block:
    """Neighbouring rows of a selection. Each piece has its sample axes first."""

    treatment: Treatment
    start: int
    pieces: list[np.ndarray]
    size: int
    weights: np.ndarray | None


def spans(
    shape: tuple[int, ...], most: int, align: tuple[int, ...] | None = None
) -> Iterator[Span]:
    """Boxes of about `most` cells that are unbroken in C order: index, first and last + 1.

    With `align`, the chunk shape of a file, no box cuts a chunk, even if it must be larger.
    """
    if math.prod(shape) <= most:
        yield (), 0, math.prod(shape)
        return
    axis = next(a for a in range(len(shape)) if math.prod(shape[a + 1 :]) <= most)
    unit = 1
    if align:
        axis = next((a for a in range(axis) if align[a] > 1), axis)
        unit = align[axis]
    inner, start = math.prod(shape[axis + 1 :]), 0
    step = math.ceil(shape[axis] / math.ceil(shape[axis] / max(most // inner, 1)))
    step = max(step // unit, 1) * unit
    for outer in itertools.product(*map(range, shape[:axis])):
        for first in range(0, shape[axis], step):
            stop = start + (min(first + step, shape[axis]) - first) * inner
            yield (*(slice(i, i + 1) for i in outer), slice(first, first + step)), start, stop
            start = stop


def weights_of(weights: np.ndarray | None, rows: slice | list[int]) -> np.ndarray | None:
    return weights if weights is None or len(weights) == 1 else weights[rows]


def add_blocks(
    blocks: list[Block], source: Source, slab: np.ndarray, offset: int, most: int
) -> None:
    """Append the blocks of a slab, which holds the rows of `source` from `offset` on."""
    treatment, axes = source.treatment, len(source.sample_dims)
    n = sum(treatment.chains)
    # Gathering one row reads its neighbours' cache lines too, so very long rows go in threes.
    most = max(most // n, 3 if n <= 2 * most else 1)
    # So many blocks that the threads finish together.
    rows = math.prod(slab.shape[axes:])
    threads = min(thread_count(), shares) if (shares := rows * n // _LEAST_TO_SHARE) > 1 else 1
    count = threads * math.ceil(rows / (threads * most))
    for index, start, stop in spans(slab.shape[axes:], math.ceil(rows / max(count, 1))):
        piece = slab[(slice(None),) * axes + index]
        weights = weights_of(treatment.weights, slice(offset + start, offset + stop))
        first, size = source.start + offset + start, stop - start
        last = blocks[-1] if blocks else None
        if (
            last is not None
            and last.treatment is treatment
            and last.weights is weights
            and last.start + last.size == first
            and last.size + size <= most
            and not start
        ):
            last.pieces.append(piece)
            last.size += size
        else:
            blocks.append(Block(treatment, first, [piece], size, weights))
