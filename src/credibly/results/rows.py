"""Results with one row a parameter."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..inputs.labels import index_of, row_labels
from ..inputs.source import Selection
from .account import Account, Entry


def as_rows(
    selection: Selection,
    columns: Mapping[str, tuple[tuple[str, ...], Any]],
    facts: Mapping[str, Any],
    added: Mapping[str, np.ndarray | None],
    account: Account,
) -> xr.Dataset:
    """A Dataset along `parameter`, and along `chain` if the chains were kept apart.

    Each column names the `added` dims that follow its rows. An added dim whose labels are None or
    0-d has length one, and is dropped. `facts` become coords.
    """
    layouts = [source.dim_labels(pooled=True) for source in selection]
    labels = [row_labels(s.name, list(d.values())) for s, d in zip(selection, layouts, strict=True)]
    counts = [len(own) for own in labels]
    coords: dict[str, Any] = {
        "parameter": pd.Index(list(itertools.chain(*labels)), object),
        "variable": ("parameter", np.repeat([str(source.name) for source in selection], counts)),
    }
    dims, order = ["parameter"], None
    if chained := [source for source in selection if "chain" in source.dims]:
        chains = index_of(chained[0].dataset, "chain")
        if any(source.shape[0] != len(chains) for source in chained):
            raise ValueError(
                "The variables have different numbers of chains: summarise them apart."
            )
        coords["chain"] = chains.to_numpy()
        dims.append("chain")
        # A variable without chains has the same result in each.
        order = np.concatenate(
            [
                source.start
                + np.arange(count)[:, None]
                + count * np.arange(len(chains)) * (source in chained)
                for source, count in zip(selection, counts, strict=True)
            ]
        )

    def variable(extra: tuple[str, ...], values: Any) -> xr.Variable:
        if order is not None:
            values = values[order.ravel()].reshape(*order.shape, *values.shape[1:])
        kept = [dim for dim in extra if np.ndim(added[dim])]  # type: ignore[arg-type]
        index = tuple(slice(None) if dim in kept else 0 for dim in extra)
        return xr.Variable([*dims, *kept], values[(..., *index)], fastpath=True)

    coords |= {dim: values for dim, values in added.items() if values is not None}
    coords |= {name: variable((), values) for name, values in facts.items()}
    entries = {
        str(source.name): replace(
            account.variables[str(source.name)],
            dims=tuple(map(str, own)),
            labels=tuple(own.values()),
            types=tuple(index_of(source.dataset, dim).dtype.kind for dim in own),
        )
        if own
        else Entry(source.quantity)
        for source, own in zip(selection, layouts, strict=True)
    }
    result = xr.Dataset({name: variable(*column) for name, column in columns.items()}, coords)
    return replace(account, variables=entries).on_columns(result)
