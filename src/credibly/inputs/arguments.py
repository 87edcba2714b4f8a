"""Levels, and the values that may differ by variable, row or label: nulls, thresholds, ROPEs."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from ..messages import listed, spelt, unknown
from .labels import matched, variable_of
from .source import Selection, Source
from .types import Levels, PerRow, Rope


def levels(prob: Levels, keyword: str = "prob") -> np.ndarray:
    """One level as a 0-d array, or several as a 1-d array."""
    try:
        values = np.array(prob, float)
    except (TypeError, ValueError):
        raise ValueError(f"{spelt(keyword)} must be a number such as 0.95, got {prob!r}.") from None
    if values.ndim > 1 or not values.size or len(set(values.flat)) < values.size:
        raise ValueError(f"{spelt(keyword)} must be one level or a list of different levels.")
    for value in values.flat:
        if not 0 < value < 1:
            hint = f"Did you mean {value / 100:.10g}?" if 1 < value < 100 else "Try 0.95."
            raise ValueError(f"{spelt(keyword)} must lie between 0 and 1, got {value:g}. {hint}")
    return values


def one_level(prob: Any, keyword: str = "prob") -> float:
    if levels(prob, keyword).ndim:
        raise ValueError(f"{spelt(keyword)} must be one level here, such as 0.95.")
    return float(prob)


def _addressed(
    selection: Selection, given: Any, keyword: str
) -> Iterator[tuple[Source, np.ndarray | slice, Any, bool]]:
    """For each part of an argument: the variable, its rows, the value, and if it was named."""
    if not isinstance(given, Mapping):
        yield from ((source, slice(None), given, False) for source in selection)
        return
    by_name, known = {source.name: source for source in selection}, set(selection.known)
    # Row labels come second, so that they win over their variable's value.
    for key in sorted(given, key=lambda key: key not in known):
        name = variable_of(key, known)
        if name is None:
            rows = [label for s in selection if s.size < 100 for label in s.labels(pooled=True)]
            raise unknown(f"name in {spelt(keyword)}:", key, [*selection.known, *rows])
        if name in by_name:
            source = by_name[name]
            own = slice(None) if key == name else source.rows_named(key, spelt(keyword))
            yield source, own, given[key], True


def _over_rows(source: Source, value: Any, keyword: str, named: bool) -> np.ndarray | None:
    """The value for each row, or None if it varies along a dim that this variable lacks."""
    if isinstance(value, xr.DataArray):
        lacking = [dim for dim in value.dims if dim not in source.dims]
        if lacking and named:
            raise unknown(
                f"dim of {str(source.name)!r} in {spelt(keyword)}:", lacking[0], source.dims
            )
        if lacking:
            return None
        values = source.per_row(matched(value, source.dataset, source.whole, f"{spelt(keyword)}"))
    elif isinstance(value, Real) or (isinstance(value, np.ndarray) and value.ndim == 0):
        values = np.full(source.size, float(value))
    else:
        raise ValueError(
            f"{spelt(keyword)} takes a number, a DataArray with labels, or a dict of them keyed by "
            f"variable or row; got {value!r}."
        )
    if np.isnan(values).any():
        raise ValueError(
            f"{spelt(keyword)} is NaN for {str(source.name)!r}. Give a number; an open end is "
            "infinity."
        )
    return values


def _spread(
    selection: Selection, given: Any, keyword: str, split: Callable[[Any], tuple[Any, ...]], k: int
) -> np.ndarray:
    result = np.full((k, selection.size), np.nan)
    if given is None:
        return result
    for source, rows, value, named in _addressed(selection, given, keyword):
        if value is None:
            result[:, source.rows][:, rows] = np.nan
            continue
        parts = [_over_rows(source, part, keyword, named) for part in split(value)]
        if all(part is not None for part in parts):
            result[:, source.rows][:, rows] = np.array(parts)[:, rows]
    if np.isnan(result).all() and not isinstance(given, Mapping):
        dims = {d for part in split(given) if isinstance(part, xr.DataArray) for d in part.dims}
        raise ValueError(
            f"{spelt(keyword)} varies along {listed(dims)}, and no variable has that. "
            f"The variables have the dims {listed({d: 0 for s in selection for d in s.dims})}."
        )
    return result


def per_row(selection: Selection, given: Any, keyword: str) -> np.ndarray:
    """One value for each row of the selection; NaN where none was given."""
    return _spread(selection, given, keyword, lambda value: (value,), 1)[0]


def nulls(selection: Selection, null: PerRow | None) -> np.ndarray:
    """The null of each row. By default it is the variable's own, moved by any transform."""
    values = per_row(selection, null, "null")
    for source in selection:
        own = values[source.rows]
        own[np.isnan(own)] = source.null
    return values


def _ends(rope: Any) -> tuple[Any, Any]:
    if isinstance(rope, xr.DataArray) and "ci_bound" in rope.dims:
        return rope.isel(ci_bound=0, drop=True), rope.isel(ci_bound=1, drop=True)
    rope = rope.tolist() if isinstance(rope, np.ndarray) else rope
    if isinstance(rope, tuple | list) and len(rope) == 2:
        return rope[0], rope[1]
    raise ValueError(f"A ROPE is a pair (low, high), such as (-0.1, 0.1); got {rope!r}.")


def lower_end(low: Any, ratio: Any, kind: str | None) -> np.ndarray:
    """A ratio's ROPE from 0 is open, and so must hold the infinite end of an upper limit."""
    return np.where(ratio & (low == 0) & (kind == "upper"), -np.inf, low)


def ropes(
    selection: Selection, rope: Rope | None, kind: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each row's ROPE; NaN where it has none. `kind` is the interval that meets it."""
    low, high = _spread(selection, rope, "rope", _ends, 2)
    ratios = [s.quantity.ratio or s.quantity.exponentiated for s in selection]
    low = lower_end(low, np.repeat(ratios, [s.size for s in selection]), kind)
    for source in selection if (low > high).any() else ():
        reversed_rows = np.flatnonzero(low[source.rows] > high[source.rows]) + source.start
        # On a circle, such a ROPE passes through the seam.
        if len(reversed_rows) and not source.treatment.circular:
            first, second = low[reversed_rows[0]], high[reversed_rows[0]]
            raise ValueError(
                f"The ROPE of {str(source.name)!r} is reversed: ({first:g}, {second:g}). "
                f"Give the lower end first: ({second:g}, {first:g})."
            )
    return low, high
