"""The results of `bambi.interpret` as labelled draws.

A result holds a summary and the predictions that it was made from, but not the call. So the draws
are worked out again, and are used only if their means are the summary's estimates.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from .carried import describe
from .quantity import Quantity

_OBSERVATION, _ROW = "__obs__", "row"
_BOUND = re.compile(r"(lower|upper)_[\d.]+%")
#: Each comparison's label and value, from the reference `a` and the other level `b`.
_COMPARISONS: dict[str, tuple[str, Callable[[xr.DataArray, xr.DataArray], xr.DataArray]]] = {
    "diff": ("{b} - {a}", lambda a, b: b - a),
    "ratio": ("{b} / {a}", lambda a, b: b / a),
    "lift": ("{b} / {a} - 1", lambda a, b: (b - a) / a),
}
_SLOPES = ("dydx", "eyex", "eydx", "dyex")


class _Rows(NamedTuple):
    """Draws along `_OBSERVATION`, with a row of the grid for each."""

    draws: xr.DataArray
    grid: pd.DataFrame
    #: A column that names the rows even if it has one value.
    term: str | None = None


def is_interpreted(data: object) -> bool:
    """Whether this came from `bambi.interpret`, with its draws or as the summary alone."""
    frame = data[0] if getattr(type(data), "_fields", None) == ("summary", "draws") else data  # type: ignore[index]
    return (
        isinstance(frame, pd.DataFrame)
        and "estimate" in frame
        and any(_BOUND.fullmatch(str(name)) for name in frame)
    )


def from_interpreted(result: Any) -> xr.DataTree:
    """A trace whose posterior holds the predictions, comparisons or slopes, over their grid."""
    if isinstance(result, pd.DataFrame):
        raise TypeError(
            "This is a summary from `bambi.interpret`, and holds no draws. Pass the whole result; "
            "or, where Bambi returns only this table, use `marginal_means(trace, model, ...)`."
        )
    summary, trace = result
    kind = summary["estimate_type"].iloc[0] if "estimate_type" in summary else None
    if kind not in (None, *_COMPARISONS, *_SLOPES):
        raise ValueError(
            f"The result does not hold your function {kind!r}. Ask Bambi for `predictions`, and "
            "apply it to those."
        )
    estimates = np.sort(summary["estimate"].to_numpy(float))
    for group, draws in _candidates(trace):
        rows = _predictions(draws, summary) if kind is None else _effects(draws, summary, trace)
        means = np.sort(rows.draws.mean(("chain", "draw")).values.ravel())
        slack = 1e-6 * np.nanmax(np.abs(estimates))
        if means.shape == estimates.shape and np.allclose(means, estimates, 1e-4, slack, True):
            found = over_grid(*rows)
            new = group == "posterior_predictive" and kind is None
            ratio = kind == "ratio"
            subject = "a new observation" if new and len(rows.grid.columns) else ""
            quantity, found.attrs = Quantity(null=float(ratio), ratio=ratio, subject=subject), {}
            describe(found.variable, quantity, found.sizes["chain"] * found.sizes["draw"])
            return as_fit(found, trace["posterior"].attrs, trace.get("sample_stats"), new)
    raise ValueError(
        "This result's draws do not give its estimates: Bambi keeps no record of `transforms`, nor "
        "of the grid that `predictions` averaged over. Give `transform=` here instead, or average "
        "with `marginal_means(trace, model, ...)`."
    )


def as_fit(draws: xr.DataArray, attrs: dict, sample_stats: Any, new: bool = False) -> xr.DataTree:
    """Derived draws as a trace that still knows its sampler and its divergences."""
    posterior = draws.to_dataset().assign_attrs(attrs)
    groups = {"posterior": posterior, "predictions": posterior if new else None}
    groups["sample_stats"] = sample_stats
    return xr.DataTree.from_dict({name: own for name, own in groups.items() if own is not None})


def _candidates(trace: xr.DataTree) -> Iterator[tuple[str, xr.DataArray]]:
    for group in ("posterior", "posterior_predictive"):
        for draws in trace[group].data_vars.values() if group in trace.children else ():
            if _OBSERVATION in draws.dims:
                yield group, draws.drop_vars(_OBSERVATION, errors="ignore")


def _predictions(draws: xr.DataArray, summary: pd.DataFrame) -> _Rows:
    # An outcome with categories has a line of the summary for each.
    lines = math.prod(draws.isel(chain=0, draw=0).isel({_OBSERVATION: 0}).shape)
    figures = [name for name in summary if name == "estimate" or _BOUND.fullmatch(str(name))]
    grid = summary.drop(columns=[*figures, *draws.dims], errors="ignore").iloc[::lines]
    if grid.columns.empty and len(grid) == 1:
        draws = draws.mean(_OBSERVATION, keepdims=True)
    return _Rows(draws, grid)


def _effects(draws: xr.DataArray, summary: pd.DataFrame, trace: xr.DataTree) -> _Rows:
    term, kind = summary["term"].iloc[0], summary["estimate_type"].iloc[0]
    grid = trace["data"].to_dataset().to_dataframe().reset_index(drop=True)
    if draws.sizes[_OBSERVATION] != len(grid):  # Left by an earlier prediction.
        return _Rows(draws.isel({_OBSERVATION: []}), grid)
    levels = list(grid[term].unique())
    at = {own: draws.isel({_OBSERVATION: np.flatnonzero(grid[term] == own)}) for own in levels}
    context = grid[grid[term] == levels[0]]
    if kind in _COMPARISONS:
        label, compare = _COMPARISONS[kind]
        pairs = list(itertools.combinations(levels, 2))
        effects = xr.concat([compare(at[a], at[b]) for a, b in pairs], _OBSERVATION)
        grid = pd.concat([context.assign(**{term: label.format(a=a, b=b)}) for a, b in pairs])
        rows = _Rows(effects, grid[[term, *grid.columns.drop(term)]], term)
    else:
        rows = _Rows(_slope(at, kind, term), context)
    if rows.draws.isel(chain=0, draw=0).size == len(summary):
        return rows
    return _averaged(rows, [name for name in rows.grid if name == term or name in summary])


def _slope(at: dict[Any, xr.DataArray], kind: str, term: str) -> xr.DataArray:
    (x, y), (next_x, next_y) = at.items()
    slope, of, on = (next_y - y) / (float(next_x) - float(x)), y.name, term
    if kind.startswith("ey"):
        slope, of = slope / y, f"log({of})"
    if kind.endswith("ex"):
        slope, on = slope * x, f"log({on})"
    return slope.rename(f"slope of {of} on {on}")


def _averaged(rows: _Rows, by: list[str]) -> _Rows:
    groups = list(rows.grid.groupby(by, sort=False, observed=True).indices.values())
    means = [rows.draws.isel({_OBSERVATION: own}).mean(_OBSERVATION) for own in groups]
    grid = rows.grid[by].iloc[[own[0] for own in groups]]
    return _Rows(xr.concat(means, _OBSERVATION), grid, rows.term)


def over_grid(draws: xr.DataArray, grid: pd.DataFrame, term: str | None = None) -> xr.DataArray:
    """Give each column that varies a dim; or, if the rows are no full grid, a coord along `row`."""
    columns = {name: _as_labels(values) for name, values in grid.items()}
    if clash := columns.keys() & {*draws.dims, draws.name, _ROW}:
        raise ValueError(
            f"The predictor {clash.pop()!r} has a name that the draws need. Rename it."
        )
    coded = {name: pd.factorize(values, use_na_sentinel=False) for name, values in columns.items()}
    levels = {name: own for name, (_, own) in coded.items() if len(own) > 1 or name == term}
    held = {name: values[0] for name, values in columns.items() if name not in levels}
    draws = draws.transpose("chain", "draw", _OBSERVATION, ...).assign_coords(held)
    shape = [len(own) for own in levels.values()]
    if math.prod(shape) != len(grid) or (levels and grid.duplicated().any()):
        coords = {name: (_ROW, columns[name]) for name in levels}
        return draws.rename({_OBSERVATION: _ROW}).assign_coords({**coords, _ROW: range(len(grid))})
    order = np.lexsort([coded[name][0] for name in reversed(levels)]) if levels else [0]
    values = draws.values[:, :, order].reshape(*draws.shape[:2], *shape, *draws.shape[3:])
    dims = ["chain", "draw", *levels, *draws.dims[3:]]
    return xr.DataArray(values, {**draws.coords, **levels}, dims, draws.name)


def _as_labels(column: pd.Series) -> np.ndarray:
    """An age of 30 is labelled 30, and not 30.0."""
    values = np.asarray(column)
    whole = values.dtype.kind == "f" and ((values % 1 == 0) & (abs(values) < 2**53)).all()
    return values.astype(int) if whole else values
