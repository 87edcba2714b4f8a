"""Read a variable that is still on disk in slabs, decoding each stored chunk once."""

import itertools
import math
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
import xarray as xr

from ..inputs.source import Source
from .blocks import spans

SLAB_BYTES = 64 << 20

Box = tuple[slice, ...]


def in_memory(variable: xr.Variable) -> bool:
    # xarray has no public way to ask. Without the answer, reading in slabs is right for both.
    return getattr(variable, "_in_memory", False)


def _read(source: Source, variable: xr.Variable, box: Box = ()) -> np.ndarray:
    dims = source.sample_dims + source.dims
    variable = variable.isel(dict(zip(dims, box, strict=True))) if box else variable
    return variable.values.transpose([variable.dims.index(dim) for dim in dims])


def slabs(source: Source, waiting: Callable[[float], None]) -> Iterator[tuple[np.ndarray, int]]:
    """Arrays with the sample axes first, each with the number of its first row.

    `waiting` is told how many rows' worth of work was done ahead of the next slab.
    """
    variable = source.variable
    assert variable is not None
    if in_memory(variable):
        yield _read(source, variable), 0
        return
    stored = variable.encoding.get("preferred_chunks", {})
    most = max(1, SLAB_BYTES // (sum(source.treatment.chains) * variable.dtype.itemsize))
    align = tuple(stored.get(dim, 1) for dim in source.dims)
    for index, start, stop in spans(source.shape, most, align):
        # Indexing gives a new variable, so the caller's own does not cache what we read.
        part = variable.isel(dict(zip(source.dims, index, strict=False)))
        if stop - start <= 2 * most:
            yield _assembled(source, part), start
        else:
            yield from _regrouped(source, part, start, most, waiting)


def _assembled(source: Source, part: xr.Variable) -> np.ndarray:
    slab = np.empty([part.sizes[dim] for dim in source.sample_dims + source.dims], part.dtype)
    for box in _whole_chunks(source, slab.shape):
        slab[box] = _read(source, part, box)
    return slab


def _regrouped(
    source: Source, part: xr.Variable, start: int, most: int, waiting: Callable[[float], None]
) -> Iterator[tuple[np.ndarray, int]]:
    """Samplers store a few draws of all parameters a chunk. Regroup them in a temporary file.

    Reading each slab from the trace instead would decode every chunk once for each slab.
    """
    axes = len(source.sample_dims)
    shape = tuple(part.sizes[dim] for dim in source.sample_dims + source.dims)
    reads = _whole_chunks(source, shape)
    cuts = list(spans(shape[axes:], most))
    targets = [_box(shape, (slice(None),) * axes + index) for index, _, _ in cuts]
    # Unbuffered, so that a full disk shows when we write, and not again on closing.
    with tempfile.TemporaryFile(prefix="credibly-", buffering=0) as spill:
        positions = []
        for box in reads:
            positions.append(spill.tell())
            values = _read(source, part, box)
            for target in targets:
                _spill(values[_within(box, target)], spill, source, part.nbytes)
            waiting(values.size / math.prod(shape[:axes]))
            del values
        for target, (_, first, _) in zip(targets, cuts, strict=True):
            slab = np.empty([side.stop - side.start for side in target], part.dtype)
            for i, box in enumerate(reads):
                piece = slab[_within(target, box)]
                spill.seek(positions[i])
                piece[...] = np.fromfile(spill, piece.dtype, piece.size).reshape(piece.shape)
                positions[i] += piece.nbytes
            yield slab, start + first
            del slab, piece


def _whole_chunks(source: Source, shape: tuple[int, ...]) -> list[Box]:
    """Boxes that cut no stored chunk, and each decode few chunks, or one large one.

    Zarr decodes the chunks of one read side by side, and whole, however little of them we want.
    """
    assert source.variable is not None
    stored = source.variable.encoding.get("preferred_chunks", {})
    chunk = [stored.get(dim, 1) for dim in source.sample_dims + source.dims]
    steps = [min(step, size) for step, size in zip(chunk, shape, strict=True)]
    chunks_a_read = SLAB_BYTES // 4 // (math.prod(chunk) * source.variable.dtype.itemsize)
    most = chunks_a_read * math.prod(steps)
    for axis in reversed(range(len(shape))):
        steps[axis] = min(shape[axis], steps[axis] * max(1, most // math.prod(steps)))
    sides = [
        [slice(first, min(first + step, size)) for first in range(0, size, step)]
        for step, size in zip(steps, shape, strict=True)
    ]
    return list(itertools.product(*sides))


def _box(shape: tuple[int, ...], index: Box) -> Box:
    """An index with both ends of every axis written out."""
    index += (slice(None),) * (len(shape) - len(index))
    return tuple(slice(*side.indices(size)[:2]) for side, size in zip(index, shape, strict=True))


def _within(box: Box, other: Box) -> Box:
    """The part of `box` that lies in `other`, counted from the corner of `box`."""
    return tuple(
        slice(max(b.start - a.start, 0), max(b.stop - a.start, 0))
        for a, b in zip(box, other, strict=True)
    )


def _spill(piece: np.ndarray, spill: IO[bytes], source: Source, needed: int) -> None:
    try:
        np.ascontiguousarray(piece).tofile(spill)
    except OSError as error:
        raise OSError(
            f"Regrouping {str(source.name)!r} needs {needed / 1e9:.1f} GB in "
            f"{tempfile.gettempdir()}: {error}. Set TMPDIR to a larger disk."
        ) from error
