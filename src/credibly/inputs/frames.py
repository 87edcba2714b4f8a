"""Turn a table of draws into a trace."""

import numpy as np
import pandas as pd
import xarray as xr

from .reserved import FRAME_ROW

_BOOKKEEPING = ("chain", "draw", "iteration")


def from_frame(frame: pd.DataFrame) -> xr.Dataset:
    def role(name: object) -> str:
        return str(name).lower().strip("._ ")

    levels = [name for name in frame.index.names if role(name) in _BOOKKEEPING]
    frame = (
        frame.reset_index(level=[n for n in levels if n not in frame.columns]) if levels else frame
    )
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"The column {twice!r} appears twice. Give each parameter its own name.")
    variables, index = {}, {}
    for name, column in frame.items():
        numeric = pd.api.types.is_numeric_dtype(column) and not isinstance(column.dtype, np.dtype)
        values = column.to_numpy(float, na_value=np.nan) if numeric else column.to_numpy()
        if role(name) in _BOOKKEEPING:
            index[role(name)] = values
        else:
            variables[str(name)] = values
    order, lengths = chain_order(index.get("chain"), index.get("draw"), len(frame))
    if order is not None:
        variables = {name: values[order] for name, values in variables.items()}
    if "chain" not in index:
        return xr.Dataset({name: ("draw", values) for name, values in variables.items()})
    chain = index["chain"] if order is None else index["chain"][order]
    # Weights given by position follow the frame's rows, which are now in chain order.
    row = np.arange(len(frame)) if order is None else order
    if len(set(lengths)) != 1:
        coords = {"chain": ("sample", chain), FRAME_ROW: ("sample", row)}
        return xr.Dataset({name: ("sample", v) for name, v in variables.items()}, coords)
    dims, shape = ("chain", "draw"), (len(lengths), lengths[0])
    return xr.Dataset(
        {name: (dims, values.reshape(shape)) for name, values in variables.items()},
        {"chain": chain[:: lengths[0]], FRAME_ROW: (dims, row.reshape(shape))},
    )


def chain_order(
    chain: np.ndarray | None, draw: np.ndarray | None, n: int
) -> tuple[np.ndarray | None, tuple[int, ...]]:
    """The order that puts stacked draws chain after chain (None if they are), and the lengths."""
    if chain is None or n == 0:
        return None, (n,)
    codes = pd.factorize(chain, sort=True, use_na_sentinel=False)[0]
    order = np.lexsort((codes,) if draw is None else (draw, codes))
    return None if (np.diff(order) == 1).all() else order, tuple(np.bincount(codes).tolist())
