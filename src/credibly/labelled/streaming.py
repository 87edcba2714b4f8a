"""Read a variable that is still on disk in slabs, decoding each stored chunk once."""

import math
import tempfile
from collections.abc import Callable, Iterator

import numpy as np
import xarray as xr

from .blocks import spans
from .source import Source

SLAB_BYTES = 128 << 20


def in_memory(variable: xr.Variable) -> bool:
    return variable._in_memory


def _read(source: Source, variable: xr.Variable) -> np.ndarray:
    axes = [variable.dims.index(dim) for dim in source.sample_dims + source.dims]
    return variable.values.transpose(axes)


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
            yield _read(source, part), start
        else:
            for slab, first in _regrouped(source, part, stop - start, most, waiting):
                yield slab, start + first


def _regrouped(
    source: Source, part: xr.Variable, rows: int, most: int, waiting: Callable[[float], None]
) -> Iterator[tuple[np.ndarray, int]]:
    """Samplers store a few draws of all parameters a chunk. Regroup them in a temporary file.

    Reading each slab from the trace instead would decode every chunk once for each slab.
    """
    assert source.variable is not None
    stored = source.variable.encoding.get("preferred_chunks", {})
    shape = tuple(part.sizes[dim] for dim in source.sample_dims)
    n, itemsize = math.prod(shape), part.dtype.itemsize
    at_once = max(1, SLAB_BYTES // (rows * itemsize))
    align = tuple(stored.get(dim, 1) for dim in source.sample_dims)
    if max(stop - start for _, start, stop in spans(shape, at_once, align)) > 2 * at_once:
        align = ()
    with tempfile.TemporaryFile(prefix="credibly-") as spill:
        for index, start, stop in spans(shape, at_once, align):
            draws = _read(source, part.isel(dict(zip(source.sample_dims, index, strict=False))))
            draws = draws.reshape(stop - start, rows)
            for first in range(0, rows, most):
                columns = np.ascontiguousarray(draws[:, first : first + most])
                spill.seek((first * n + start * columns.shape[1]) * itemsize)
                try:
                    spill.write(columns.data)
                except OSError as error:
                    raise OSError(
                        f"Regrouping {str(source.name)!r} needs {rows * n * itemsize / 1e9:.1f} GB "
                        f"in {tempfile.gettempdir()}: {error}. Set TMPDIR to a larger disk."
                    ) from error
            waiting(rows * (stop - start) / n)
        del draws, columns
        spill.seek(0)
        for first in range(0, rows, most):
            slab = np.empty((*shape, min(most, rows - first)), part.dtype)
            spill.readinto(slab.data)
            yield slab, first
