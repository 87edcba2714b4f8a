"""The one mapper: it blocks, threads and streams any statistic over a selection."""

import math
import threading
from contextlib import closing
from copy import copy
from dataclasses import replace

import numpy as np

from ..inputs.source import Selection, Source
from .blocks import BLOCK_VALUES, Block, add_blocks
from .cautions import caution
from .evaluate import DRAWS, Columns, Statistic, evaluate, evaluate_law
from .streaming import SLAB_BYTES, in_memory, slabs
from .workers import Progress, run_all

# Once it has freed an array this large, glibc keeps smaller ones for reuse. Otherwise it hands each
# block's scratch back to the system, and faulting that in again doubles the time of a summary.
np.empty(30 << 20, np.uint8)

#: An interval alone is so little work that larger blocks pay.
LIGHT_BLOCK = 1 << 19


def least_draws(prob: float | np.ndarray = 0.5) -> int:
    """Fewer draws than this are `few draws`: 100, or what leaves two outside the interval."""
    return max(100, math.ceil(2 / (1 - np.max(prob)) - 1e-9))


def map_rows(
    selection: Selection,
    statistic: Statistic,
    arguments: Columns | None = None,
    *,
    enough: int = least_draws(),
    quiet: bool = False,
    block_values: int = BLOCK_VALUES,
) -> Columns:
    """The statistic's answers for all rows of the selection; lazy if any draws are dask's.

    `arguments` hold one value for each row. Fewer draws than `enough` get a warning.
    """
    arguments = arguments or {}
    if not any(_is_lazy(source) for source in selection):
        result = _map_now(selection.sources, statistic, arguments, selection.size, block_values)
        if not quiet and result[DRAWS].min() < enough:
            caution([(source.name, result[DRAWS][source.rows]) for source in selection], enough)
        return result

    import dask.array

    from .lazy import map_lazily

    parts = []
    for source in selection:
        alone = replace(selection, sources=[copy(source)])
        own = {name: values[source.rows] for name, values in arguments.items()}
        if _is_lazy(source):
            parts.append(map_lazily(alone.sources[0], statistic, own, enough, quiet))
        else:
            parts.append(map_rows(alone, statistic, own, enough=enough, quiet=quiet))
    return {name: dask.array.concatenate([part[name] for part in parts]) for name in parts[0]}


def _is_lazy(source: Source) -> bool:
    variable = source.variable if source.law is None else None
    # Asking for the chunks is slow, and a table can have thousands of variables.
    return variable is not None and not in_memory(variable) and variable.chunks is not None


def _map_now(
    sources: list[Source], statistic: Statistic, arguments: Columns, size: int, block_values: int
) -> Columns:
    result: Columns = {}
    lock = threading.Lock()

    def store(rows: slice, found: Columns) -> None:
        with lock:
            for name, values in found.items():
                if name not in result:
                    result[name] = np.empty((size, *values.shape[1:]))
                result[name][rows] = values
            progress.computed += rows.stop - rows.start

    def within(rows: slice) -> Columns:
        return {name: values[rows] for name, values in arguments.items()}

    def work(block: Block) -> None:
        rows = slice(block.start, block.start + block.size)
        store(rows, evaluate(block, statistic, within(rows)))

    with closing(Progress(size)) as progress:
        blocks: list[Block] = []
        held = 0
        for source in sources:
            assert source.variable is not None
            if source.law is not None:
                store(source.rows, evaluate_law(source, statistic, within(source.rows)))
                progress.show()
                continue
            for slab, offset in slabs(source, progress.prepare):
                add_blocks(blocks, source, slab, offset, block_values)
                held += 0 if in_memory(source.variable) else slab.nbytes
                del slab
                if held > SLAB_BYTES / 4:
                    run_all(work, blocks, progress.show)
                    blocks, held = [], 0
        run_all(work, blocks, progress.show)
    return result
