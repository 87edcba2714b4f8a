"""A result in the shape of its input, rearranged so that its variables are columns."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..inputs.labels import index_of, row_labels, texts
from ..inputs.types import Result
from .account import Account, Entry, in_columns

#: The column that a label of `statistic` or `ci_bound` stands for, where that differs.
_RENAMED = {"lower": "ci_lower", "upper": "ci_upper", "p_inside": "p_rope"}
_RENAMED_BY_KIND = {
    "rope": {"p_below": "p_below_rope", "p_above": "p_above_rope"},
    "mc_error": {name: f"mcse_{name}" for name in ("lower", "upper", "pd", "p_rope")},
}
_INNER = ("chain", "ci_prob", "segment")


def flattened(result: Result, account: Account) -> tuple[xr.Dataset, Account]:
    """A Dataset along `parameter` with the account's facts as coords, and its account."""
    if in_columns(result) or account.kind == "long_run_coverage":
        return (result if isinstance(result, xr.Dataset) else result.to_dataset()), account
    data = result
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=next(iter(account.variables)))
    by_chain = any("chain" in entry.dims for entry in account.variables.values())
    if by_chain and "chain" in data.coords and "chain" not in data.dims:
        data = data.expand_dims("chain")
    across = next((dim for dim in ("ci_bound", "statistic") if dim in data.coords), None)
    inner = [dim for dim in _INNER if dim in data.dims] + ([across] if across else [])
    shape = [data.sizes.get(dim, 1) for dim in inner]
    entries, labels, blocks, facts = {}, [], [], []
    for name in data.data_vars:
        variable, entry = data.variables[name], account.variables[str(name)]
        # A dim that was selected by one label still names the row.
        dims = [
            d for d in entry.dims if d in variable.dims or (d in data.coords and d not in data.dims)
        ]
        dims += [str(dim) for dim in variable.dims if dim not in dims]
        layout = {dim: _labels(data, dim) for dim in dims if dim not in inner}
        sizes = {dim: len(own) for dim, own in layout.items()} | dict(
            zip(inner, shape, strict=True)
        )
        labels.append(row_labels(name, list(layout.values())))
        blocks.append(variable.set_dims(sizes).values.reshape(len(labels[-1]), *shape))
        entries[str(name)] = replace(entry, dims=tuple(layout), labels=tuple(layout.values()))
        cells = layout | ({"chain": _labels(data, "chain")} if "chain" in inner else {})
        facts.append(_facts(entry, cells) | _bound(data, name, cells, account.kind))
    counts = list(map(len, labels))
    coords: dict[Hashable, Any] = {
        "parameter": np.array([label for own in labels for label in own], object),
        "variable": ("parameter", np.repeat(list(entries), counts)),
    }
    coords |= {dim: data[dim].values for dim in (*inner, "ci_prob") if dim in data.coords}
    rows = ("parameter", "chain") if "chain" in inner else ("parameter",)
    chains = data.sizes["chain"] if "chain" in inner else 1
    for fact, like in {name: own for found in facts for name, own in found.items()}.items():
        absent = "" if like.dtype.kind in "UO" else np.nan
        parts = [
            f.get(fact, np.full(n * chains, absent)) for f, n in zip(facts, counts, strict=True)
        ]
        coords[fact] = rows, np.concatenate(parts).reshape((-1, chains)[: len(rows)])
    values, dims = np.concatenate(blocks), ["parameter", *inner]
    columns: dict[Hashable, Any] = {account.kind: (dims, values)}
    if across:
        renamed = _RENAMED | _RENAMED_BY_KIND.get(account.kind, {})
        names = [renamed.get(name, name) for name in np.ravel(coords.pop(across)).tolist()]
        columns = {name: (dims[:-1], values[..., i]) for i, name in enumerate(names)}
    coords = {name: values for name, values in coords.items() if name not in columns}
    return xr.Dataset(columns, coords), replace(account, variables=entries)


def _labels(data: xr.Dataset, dim: str) -> list[str]:
    if dim in data.dims:
        return texts(index_of(data, dim))
    return texts(pd.Index(data.variables[dim].values.reshape(1)))


def _facts(entry: Entry, cells: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """Each fact for the rows that are left, if their labels still show which they are."""
    sizes = {dim: len(own) for dim, own in cells.items()}
    places: dict[str, Any] = {}
    for dim, stored in zip(entry.dims, entry.labels, strict=False):
        if cells.get(dim) == stored:
            places[dim] = slice(None)
        elif len(stored) == 1:
            places[dim] = 0
        elif dim in cells and len(set(stored)) == len(stored) and set(cells[dim]) <= set(stored):
            places[dim] = pd.Index(stored).get_indexer(cells[dim])
    found = {}
    for name, value in entry.facts.items():
        if not isinstance(value, list):
            found[name] = np.full(list(sizes.values()), value).ravel()
        elif len(places) == len(entry.dims):
            whole = xr.Variable(entry.dims, np.reshape(value, [len(own) for own in entry.labels]))
            found[name] = whole.isel(places).set_dims(sizes).values.ravel()
    return found


def _bound(
    data: xr.Dataset, name: Hashable, cells: dict[str, list[str]], kind: str
) -> dict[str, np.ndarray]:
    """A Bayes factor that is only a bound says so in a coord."""
    marks = [mark for mark in (f"{name}_bound", "bound") if mark in data.variables]
    if kind != "bayes_factor" or not marks:
        return {}
    sizes = {dim: len(own) for dim, own in cells.items()}
    return {"bound": data.variables[marks[0]].set_dims(sizes).values.ravel()}
