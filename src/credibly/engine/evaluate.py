"""Apply a statistic to one block, under the one rule for missing draws."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from ..inputs.source import Source, Treatment
from ..kernels.rows import GATHERED_TYPES, gather
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..marginals.draws import Draws
from ..marginals.forms import of_law
from ..marginals.uncopied import LEAST_UNCOPIED, MissingDraws, UncopiedDraws
from ..marginals.weighted import GridPoints, WeightedDraws
from .blocks import Block, weights_of

Columns = dict[str, np.ndarray]
#: Takes a marginal, and one array for each per-row argument. Returns float arrays, rows first.
Statistic = Callable[..., Columns]

#: Added to every result: whether the row had a NaN, and how many draws it rests on (0: none).
MISSING, DRAWS = "missing", "draws"


def _answer(
    statistic: Statistic, marginal: Marginal, circular: float, arguments: Columns
) -> Columns:
    marginal = Circular.of(marginal, circular) if circular else marginal
    found = statistic(marginal, **arguments)
    return found | {MISSING: np.zeros(marginal.size), DRAWS: np.full(marginal.size, marginal.draws)}


def evaluate_law(source: Source, statistic: Statistic, arguments: Columns) -> Columns:
    assert source.law is not None
    assert source.variable is not None
    # A law cannot be sliced, so rows that `coords` left out are computed and dropped.
    rows = source.variable.values.ravel() if source.dims else np.zeros(1, int)
    padded = {name: np.full(source.law.size, np.nan) for name in arguments}
    for name, values in arguments.items():
        padded[name][rows] = values
    with np.errstate(all="ignore"):
        marginal = of_law(source.law, source.treatment.transform)
        found = _answer(statistic, marginal, source.treatment.circular, padded)
    return {name: values[rows] for name, values in found.items()}


def _check_resolved(integers: np.ndarray, n: int) -> None:
    """Refuse whole numbers so large that float64 would blur their differences."""
    columns = integers.reshape(n, -1)
    least, most = columns.min(axis=0), columns.max(axis=0)
    spread = (most - least).astype(np.uint64)
    size = np.abs(most.astype(float))
    if ((spread > 0) & (spread <= size * np.where(size > 2**53, 1e-12, 2e-15))).any():
        raise ValueError(
            f"Draws near {size.max():.3g} differ by too little for floating-point numbers to tell "
            "them apart. Subtract a round number from them first."
        )


def _gathered(block: Block) -> tuple[np.ndarray, bool]:
    """The block's draws as our own float64 rows, in chain order and transformed; any NaN?"""
    treatment, n = block.treatment, sum(block.treatment.chains)
    rows, start, any_missing = np.empty((block.size, n)), 0, False
    for piece in block.pieces:
        columns = (piece if piece.dtype in GATHERED_TYPES else piece.astype(float)).reshape(n, -1)
        any_missing |= gather(columns, own := rows[start : start + columns.shape[1]])
        if piece.dtype.kind in "iu" and max(own.max(), -own.min()) >= 2**48:
            _check_resolved(piece, n)
        start += columns.shape[1]
    if treatment.order is not None:
        rows = rows.take(treatment.order, axis=1)
    if treatment.on_grid:
        # 0.3 - 0.2 and 0.2 - 0.1 are the same point of a grid.
        for row in rows:
            size = np.abs(row).max(initial=1e-200, where=np.isfinite(row))
            row[:] = row.round(13 - int(np.log10(size))) + 0.0
    if treatment.transform is not None:
        rows = np.ascontiguousarray(treatment.transform(rows), float) + 0.0
        any_missing = bool(np.isnan(rows.max()))
    return rows, any_missing


def _uncopied(block: Block) -> UncopiedDraws | None:
    """A very long run that needs no treatment."""
    treatment, (piece, *others) = block.treatment, block.pieces
    n, treated = sum(treatment.chains), (block.weights, treatment.order, treatment.transform)
    if n < LEAST_UNCOPIED or others or treatment.on_grid or piece.dtype not in GATHERED_TYPES[:2]:
        return None
    if any(step is not None for step in treated):
        return None
    chains = treatment.chains if treatment.chained else ()
    return UncopiedDraws(piece.reshape(n, -1), chains, treatment.single)


def evaluate(block: Block, statistic: Statistic, arguments: Columns) -> Columns:
    with np.errstate(all="ignore"):
        treatment, weights = block.treatment, block.weights
        if uncopied := _uncopied(block):
            with suppress(MissingDraws):
                found = _answer(statistic, uncopied, treatment.circular, arguments)
                uncopied.check_complete()
                return found
        rows, any_missing = _gathered(block)
        if weights is not None and treatment.order is not None:
            weights = weights.take(treatment.order, axis=1)
        if not any_missing and (weights is None or weights.all()):
            marginal = _marginal(rows, weights, treatment.chains, treatment)
            return _answer(statistic, marginal, treatment.circular, arguments)

        counted = np.broadcast_to(True if weights is None else weights > 0, rows.shape)
        missing = (np.isnan(rows) & counted).any(axis=1)
        usable = counted & ~np.isnan(rows) & (treatment.skipna | ~missing[:, None])
        result = blank(statistic, arguments, block.size)
        starts = np.cumsum(treatment.chains) - treatment.chains
        for members, kept in _by_pattern(usable):
            chains = tuple(filter(None, np.add.reduceat(kept, starts, dtype=int).tolist()))
            own = weights_of(weights, members)
            own = own if own is None else own.compress(kept, axis=1)
            marginal = _marginal(rows[members].compress(kept, axis=1), own, chains, treatment)
            picked = {name: values[members] for name, values in arguments.items()}
            for name, values in _answer(statistic, marginal, treatment.circular, picked).items():
                result[name][members] = values
        result[MISSING] = missing.astype(float)
        return result


def _marginal(
    rows: np.ndarray, weights: np.ndarray | None, chains: tuple[int, ...], treatment: Treatment
) -> Marginal:
    chains = chains if treatment.chained else ()
    if treatment.on_grid and weights is not None:
        return GridPoints(rows, np.ascontiguousarray(weights), ())
    if weights is None or (weights == weights[:, :1]).all():
        return Draws(rows, chains, treatment.single)
    return WeightedDraws(rows, np.ascontiguousarray(weights), chains, treatment.single)


def _by_pattern(usable: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """Rows that keep the same draws are computed together, as with chains padded with NaN."""
    patterns: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(usable.any(axis=1)).tolist():
        patterns.setdefault(usable[row].tobytes(), []).append(row)
    return ((members, usable[members[0]]) for members in patterns.values())


def blank(statistic: Statistic, arguments: Columns, size: int) -> Columns:
    """NaN in the shape of the statistic's answer, which a stand-in row of draws shows."""
    stand_in = Draws(np.zeros((1, 2)), (2,))
    with np.errstate(all="ignore"):
        found = _answer(statistic, stand_in, False, {name: np.zeros(1) for name in arguments})
    result = {name: np.full((size, *values.shape[1:]), np.nan) for name, values in found.items()}
    return result | {DRAWS: np.zeros(size)}
