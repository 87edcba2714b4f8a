"""Levels, and the values that may differ by variable, row or label: nulls, thresholds, ROPEs."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..messages import listed, unknown
from .labels import matched
from .source import Selection, Source

#: The attribute in which a variable carries a null other than 0, as a ratio does.
CARRIED_NULL = "null"


def levels(prob: Any, keyword: str = "prob") -> np.ndarray:
    """One level as a 0-d array, or several as a 1-d array."""
    try:
        values = np.array(prob, float)
    except (TypeError, ValueError):
        raise ValueError(f"`{keyword}` must be a number such as 0.95, got {prob!r}.") from None
    if values.ndim > 1 or not values.size or len(set(values.flat)) < values.size:
        raise ValueError(f"`{keyword}` must be one level or a list of different levels.")
    for value in values.flat:
        if not 0 < value < 1:
            hint = f"Did you mean {value / 100:.10g}?" if 1 < value < 100 else "Try 0.95."
            raise ValueError(f"`{keyword}` must lie between 0 and 1, got {value:g}. {hint}")
    return values


def one_level(prob: Any, keyword: str = "prob") -> float:
    if levels(prob, keyword).ndim:
        raise ValueError(f"`{keyword}` must be one level here, such as 0.95.")
    return float(prob)


def _addressed(
    selection: Selection, given: Any, keyword: str
) -> Iterator[tuple[Source, np.ndarray | slice, Any, bool]]:
    """For each part of an argument: the variable, its rows, the value, and if it was named."""
    if not isinstance(given, Mapping):
        yield from ((source, slice(None), given, False) for source in selection)
        return
    by_name = {source.name: source for source in selection}
    known = set(selection.known)
    yield from ((by_name[k], slice(None), given[k], True) for k in given if k in by_name)
    # Row labels come second, so that they win over their variable's value.
    row_keys = [key for key in given if key not in known]
    used: set[Hashable] = set()
    for source in selection:
        keys = [key for key in row_keys if str(key).startswith(f"{source.name}[")]
        if not keys:
            continue
        pooled = pd.Index(source.labels(pooled=True))
        copies = len(pooled) * np.arange(source.size // len(pooled))[:, None]
        used |= set(keys) & set(source.labels(pooled=True, whole=True))
        for key in keys:
            if key in pooled:
                yield source, (pooled.get_indexer_for([key]) + copies).ravel(), given[key], True
    unselected = tuple(f"{name}[" for name in known - set(by_name))
    for key in row_keys:
        if key not in used and not str(key).startswith(unselected):
            near = [s for s in selection if str(key).startswith(f"{s.name}[") or s.size < 100]
            rows = [label for s in near for label in s.labels(pooled=True, whole=True)]
            raise unknown(f"name in `{keyword}`:", key, [*selection.known, *rows])


def _over_rows(source: Source, value: Any, keyword: str, named: bool) -> np.ndarray | None:
    """The value for each row, or None if it varies along a dim that this variable lacks."""
    if isinstance(value, xr.DataArray):
        lacking = [dim for dim in value.dims if dim not in source.dims]
        if lacking and named:
            raise unknown(f"dim of {str(source.name)!r} in `{keyword}`:", lacking[0], source.dims)
        if lacking:
            return None
        values = source.per_row(matched(value, source.dataset, source.whole, f"`{keyword}`"))
    elif isinstance(value, Real) or (isinstance(value, np.ndarray) and value.ndim == 0):
        values = np.full(source.size, float(value))
    else:
        raise ValueError(
            f"`{keyword}` takes a number, a DataArray with labels, or a dict of them keyed by "
            f"variable or row; got {value!r}."
        )
    if np.isnan(values).any():
        raise ValueError(
            f"`{keyword}` is NaN for {str(source.name)!r}. Give a number; an open end is np.inf."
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
            f"`{keyword}` varies along {listed(dims)}, and no variable has that. "
            f"The variables have the dims {listed({d: 0 for s in selection for d in s.dims})}."
        )
    return result


def per_row(selection: Selection, given: Any, keyword: str) -> np.ndarray:
    """One value for each row of the selection; NaN where none was given."""
    return _spread(selection, given, keyword, lambda value: (value,), 1)[0]


def nulls(selection: Selection, null: Any) -> np.ndarray:
    """The null of each row. Left out, it is 0 or the one carried, moved by any transform."""
    values = per_row(selection, null, "null")
    for source in selection:
        assert source.variable is not None
        default = np.full((1, 1), float(source.variable.attrs.get(CARRIED_NULL, 0.0)))
        if source.treatment.transform is not None:
            with np.errstate(all="ignore"):
                default = np.asarray(source.treatment.transform(default), float)
        own = values[source.rows]
        own[np.isnan(own)] = default.item()
    return values


def _ends(rope: Any) -> tuple[Any, Any]:
    if isinstance(rope, xr.DataArray) and "ci_bound" in rope.dims:
        return rope.isel(ci_bound=0, drop=True), rope.isel(ci_bound=1, drop=True)
    rope = rope.tolist() if isinstance(rope, np.ndarray) else rope
    if isinstance(rope, tuple | list) and len(rope) == 2:
        return rope[0], rope[1]
    raise ValueError(f"A ROPE is a pair (low, high), such as (-0.1, 0.1); got {rope!r}.")


def ropes(selection: Selection, rope: Any) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each row's ROPE; NaN where it has none."""
    low, high = _spread(selection, rope, "rope", _ends, 2)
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
