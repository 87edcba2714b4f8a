"""`tidy`: a result, or the draws, as a long DataFrame."""

from collections.abc import Hashable
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.joint import Joint
from ..inputs.labels import index_of, row_labels
from ..inputs.options import Options, takes_options
from ..inputs.reserved import AT_MAX_DEPTH, DIVERGING, DRAW_WEIGHT, GRID_WEIGHT
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..inputs.types import Data, Result
from ..results.account import Account, is_result, read_account
from ..results.flatten import flattened

MOST_ROWS = 200_000_000
_VALUES = ("value", DRAW_WEIGHT, DIVERGING, AT_MAX_DEPTH)


@takes_options
def tidy(data: Data, **options: Unpack[Options]) -> pd.DataFrame:
    """Any result, or the draws, as a long DataFrame for seaborn, plotnine or a join.

    Parameters
    ----------
    data
        A finished result; or draws, to which the shared keywords apply.

    Returns
    -------
    DataFrame
        The column `variable`; one for each dim, missing where a variable lacks it; and one for each
        statistic, unrounded. Draws have theirs in `value`, with any weights in `draw_weight`.

    Examples
    --------
    >>> import numpy as np
    >>> import credibly as cr
    >>> cr.tidy(cr.eti({"a": np.arange(101) / 4 + 0.125}))[["variable", "ci_lower", "ci_upper"]]
      variable  ci_lower  ci_upper
    0        a      0.75      24.5
    """
    if not is_result(data):
        return _of_draws(select(data, **options))
    if options:
        raise TypeError(
            f"This is a finished result, so `{next(iter(options))}` cannot change it. Select from "
            "the DataFrame, or pass the draws."
        )
    assert isinstance(data, xr.Dataset | xr.DataArray)
    return _of_result(data.compute())


def _of_result(result: Result) -> pd.DataFrame:
    data, account = flattened(result, read_account(result))
    if account.kind == "density" and {"point", "bar"} <= set(data.dims):
        # The curve and the bars do not cross: each gets rows of its own.
        parts = [_long(data.drop_dims(dim), account, result) for dim in ("bar", "point")]
        return pd.concat(
            [parts[0].dropna(subset="x"), parts[1].dropna(subset="value")], ignore_index=True
        )
    frame = _long(data, account, result)
    if "segment" in frame and "ci_lower" in frame:
        frame = frame[frame["ci_lower"].notna() | (frame["segment"] == 0)].reset_index(drop=True)
    return frame


def _long(data: xr.Dataset, account: Account, result: Result) -> pd.DataFrame:
    if "parameter" in data.coords and "parameter" not in data.dims:
        data = data.expand_dims("parameter")
    dims = sorted(data.dims, key=lambda dim: dim != "parameter")
    frame = (
        data.to_dataframe(dims).reset_index() if dims else data.expand_dims("row").to_dataframe()
    )
    statistics = [name for name in data.data_vars if name in frame]
    if "variable" not in frame:
        frame["variable"] = account.details.get("parameter", account.kind)
    cells = (
        _cells(account, frame, result) if "parameter" in frame else pd.DataFrame(index=frame.index)
    )
    # A dim of the user's may have the name of a statistic.
    cells = cells.rename(columns={name: f"{name}_" for name in cells if name in frame})
    keys = [dim for dim in dims if dim != "parameter"]
    rest = [name for name in frame if name not in ("variable", *keys, *statistics)]
    frame = pd.concat([frame[["variable"]], cells, frame[keys + statistics + rest]], axis=1)
    scales = {name: entry.quantity.named(name) for name, entry in account.variables.items()}
    if any(name != shown for name, shown in scales.items()):
        frame["scale"] = frame["variable"].map(scales)
    return frame


def _cells(account: Account, frame: pd.DataFrame, result: Result) -> pd.DataFrame:
    """Each row's labels, in a column for each dim, with the types that they had in the input."""
    parts, coords = [], result.coords.variables
    for name, entry in account.variables.items():
        if entry.dims:
            types = entry.types or [""] * len(entry.dims)
            indexes = [
                _typed(own, kind or (coords[dim].dtype.kind if dim in coords else "i"))
                for dim, own, kind in zip(entry.dims, entry.labels, types, strict=True)
            ]
            part = pd.MultiIndex.from_product(indexes, names=entry.dims).to_frame(index=False)
            parts.append(_nullable(part).set_axis(row_labels(name, entry.labels)))
    if not parts:
        return pd.DataFrame(index=frame.index)
    cells = pd.concat(parts)
    cells = cells[~cells.index.duplicated()].reindex(frame["parameter"]).set_axis(frame.index)
    return _plain(cells.dropna(axis=1, how="all"))


def _typed(texts: list[str], kind: str) -> pd.Index:
    index = pd.Index(texts)
    convert: dict[str, Any] = {
        "i": int,
        "u": int,
        "f": float,
        "M": "datetime64[ns]",
        "m": "timedelta64[ns]",
    }
    if kind == "b":
        return pd.Index(index == "True")
    try:
        return index.astype(convert.get(kind, index.dtype))
    except (TypeError, ValueError):  # Dates with a time zone; or text, in a result of format 1.
        return pd.to_datetime(index, format="ISO8601", utc=True) if kind == "M" else index


def _nullable(frame: pd.DataFrame) -> pd.DataFrame:
    """Labels keep their type where other variables leave gaps."""
    kinds = {"i": "Int64", "u": "Int64", "b": "boolean", "f": "Float64"}
    return frame.astype(
        {
            name: kinds[own.kind]
            for name, own in frame.dtypes.items()
            if own.kind in kinds and name not in _VALUES
        }
    )


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    full = [
        name
        for name in frame
        if frame[name].dtype in ("Int64", "boolean", "Float64") and frame[name].notna().all()
    ]
    return frame.astype({name: frame[name].dtype.numpy_dtype for name in full})


def _of_draws(selection: Selection) -> pd.DataFrame:
    if exact := [source.name for source in selection if not source.sample_dims]:
        raise TypeError(
            f"{str(exact[0])!r} is a distribution, and has no draws. Tidy its `summary`."
        )
    if (
        rows := sum(source.variable.size for source in selection if source.variable is not None)
    ) > MOST_ROWS:
        raise ValueError(
            f"That would be {rows:,} rows, and the limit is {MOST_ROWS:,}. Select with `var_names` "
            "or `coords`."
        )
    by_dataset: dict[int, list[Source]] = {}
    for source in selection:
        by_dataset.setdefault(id(source.dataset), []).append(source)
    frames: dict[Hashable, pd.DataFrame] = {}
    for sources in by_dataset.values():
        joint = Joint(selection.only(sources))
        along_draws = joint.labelled(
            {"value": xr.Variable(joint.sizes, np.empty(tuple(joint.sizes.values())))}
        ).coords
        frames |= {source.name: _draws_of(joint, source, along_draws) for source in sources}
    ordered = [frames[source.name] for source in selection]
    if len({tuple(own) for own in ordered}) > 1:
        ordered = [_nullable(own) for own in ordered]
    frame = _plain(pd.concat(ordered, ignore_index=True))
    last = [name for name in _VALUES if name in frame]
    return frame[[name for name in frame if name not in last] + last]


def _draws_of(joint: Joint, source: Source, along_draws: xr.Coordinates) -> pd.DataFrame:
    own = [dim for dim in source.dims if dim not in joint.sizes]
    if clash := {"variable", "value"} & {*own, *joint.sizes}:
        raise ValueError(f"The dim {clash.pop()!r} clashes with a column of the result. Rename it.")
    sizes = {dim: source.dataset.sizes[dim] for dim in (*own, *joint.sizes)}

    def spread(variable: xr.Variable) -> np.ndarray:
        return variable.set_dims(sizes).values.ravel()

    columns: dict[Hashable, Any] = {"variable": source.quantity.named(str(source.name))}
    for dim in (*joint.sizes, *own):
        index = index_of(source.dataset, dim)
        places = spread(xr.Variable([dim], np.arange(sizes[dim])))
        if isinstance(index, pd.MultiIndex):
            columns |= {level: index.get_level_values(level)[places] for level in index.names}
        else:
            columns[dim] = index[places]
    values = spread(joint.values(source))
    columns["value"] = values.astype(int) if values.dtype == bool else values
    carried = {GRID_WEIGHT: DRAW_WEIGHT} | {
        n: n for n in ("chain", DRAW_WEIGHT, DIVERGING, AT_MAX_DEPTH)
    }
    for name, column in carried.items():
        if name in along_draws and column not in columns and along_draws[name].ndim:
            columns[column] = spread(along_draws[name].variable)
    return pd.DataFrame(columns)
