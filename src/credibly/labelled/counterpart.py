"""Map a statistic over the same rows of another input, such as a posterior's prior."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .evaluate import Columns, Statistic
from .inputs import unpack
from .labels import matched
from .mapper import map_rows
from .select import select
from .source import Source


def map_counterpart(
    source: Source, other: Any, statistic: Statistic, arguments: Columns, alone: bool = False
) -> Columns | None:
    """One answer for each row of `source`, or None if `other` lacks that variable or its labels.

    A variable with fewer dims serves every row. If `source` came `alone`, names need not agree.
    """
    single = unpack(other, None)[1]
    try:
        selection = select(
            other, var_names=None if single and alone else [source.name], skipna=True
        )
        twin = selection.sources[0]
        if not set(twin.dims) <= set(source.dims):
            return None
        numbered = xr.DataArray(np.arange(twin.size).reshape(twin.shape), dims=twin.dims)
        labels = {dim: twin.dataset[dim] for dim in twin.dims if dim in twin.dataset.coords}
        numbers = matched(numbered.assign_coords(labels), source.dataset, source.whole, "", True)
    except ValueError:
        return None
    rows = source.per_row(numbers)
    if np.isnan(rows).any():
        return None
    own = source.treatment
    twin.treatment = replace(twin.treatment, circular=own.circular, transform=own.transform)
    # One row may be asked several questions, such as a null for each site: one a round.
    asked = pd.DataFrame({"row": rows.astype(int), **arguments})
    question = asked.groupby(list(asked), dropna=False, sort=False).ngroup().to_numpy()
    distinct = asked.drop_duplicates()
    row, turn = distinct["row"].to_numpy(), distinct.groupby("row").cumcount().to_numpy()
    rounds = []
    for now in range(turn.max() + 1):
        given = {name: np.zeros(twin.size) for name in arguments}
        for name, values in given.items():
            values[row[turn == now]] = distinct[name].to_numpy()[turn == now]
        rounds.append(map_rows(selection, statistic, given, quiet=True))
    place = (turn * twin.size + row)[question]
    return {name: np.concatenate([found[name] for found in rounds])[place] for name in rounds[0]}
