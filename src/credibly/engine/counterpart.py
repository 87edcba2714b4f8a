"""Map a statistic over the same rows of another input, such as a posterior's prior."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.containers import why_no_prior
from ..inputs.labels import index_of, matched
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..messages import listed, warn
from .cautions import caution
from .evaluate import DRAWS, Columns, Statistic
from .mapper import map_rows


def _twins(selection: Selection, other: Any) -> tuple[Selection, dict[Hashable, Source]]:
    """The other input's variables, by the names of ours. Two lone variables need not share one."""
    available = select(other, quiet=True, skipna=True)
    if available.single and len(available.sources) == len(selection.sources) == 1:
        return available, {selection.sources[0].name: available.sources[0]}
    return available, {twin.name: twin for twin in available}


def with_counterparts(selection: Selection, other: Any, what: str, options: Options) -> Selection:
    """The variables that `other` has too. The rest are skipped, unless they were asked for."""
    twins, kept, lacking = _twins(selection, other)[1], [], []
    for source in selection:
        if source.name in twins and _rows_in(twins[source.name], source) is not None:
            kept.append(source)
        else:
            lacking.append(source.name)
    if lacking:
        message = f"{what[0].upper()}{what[1:]} has no {listed(lacking)} with the same labels"
        message += why_no_prior(lacking)
        if not kept or options.get("var_names") is not None:
            raise ValueError(f"{message}. Add that to {what}, or leave it out with `var_names`.")
        warn(f"{message}: skipped.")
    return selection.only(kept)


def map_counterparts(
    selection: Selection,
    other: Any,
    statistic: Statistic,
    arguments: Columns,
    wanted: np.ndarray,
    skipna: bool = False,
) -> tuple[Columns, np.ndarray]:
    """An answer for each row of the selection, and the rows for which it means anything.

    Those are the rows of the variables that have a `wanted` row and are in `other` with all their
    labels. A variable with fewer dims serves every row. NaN draws are skipped if the selection's
    are, or with `skipna`.
    """
    available, by_name = _twins(selection, other)
    rows, twins, size = np.full(selection.size, -1), [], 0
    treatments: dict[Any, Any] = {}
    for source in selection:
        twin = by_name.get(source.name) if wanted[source.rows].any() else None
        if twin is not None and (found := _rows_in(twin, source)) is not None:
            rows[source.rows], size = found + size, size + twin.size
            changes = {name: getattr(source.treatment, name) for name in ("circular", "transform")}
            changes["skipna"] = skipna or source.treatment.skipna
            key = (twin.treatment, *changes.values())
            twin.treatment = treatments.setdefault(key, replace(twin.treatment, **changes))
            twins.append(twin)
    has = rows >= 0
    if not twins:
        return {}, has
    # One row may be asked several questions, such as a null for each site: one a round.
    asked = np.column_stack([rows, *arguments.values()])[has]
    distinct, question = np.unique(
        np.nan_to_num(asked, nan=0.0, posinf=np.inf, neginf=-np.inf), axis=0, return_inverse=True
    )
    row = distinct[:, 0].astype(int)
    turn = np.arange(len(row)) - row.searchsorted(row)
    rounds = []
    for now in range(turn.max() + 1):
        given = np.zeros((len(arguments), size))
        given[:, row[turn == now]] = distinct[turn == now, 1:].T
        own = dict(zip(arguments, given, strict=True))
        rounds.append(map_rows(replace(available, sources=twins), statistic, own, quiet=True))
    place = np.zeros(selection.size, int)
    place[has] = (turn * size + row)[question.ravel()]
    return {name: np.concatenate([r[name] for r in rounds])[place] for name in rounds[0]}, has


def caution_of_prior(selection: Selection, found: Columns, has: np.ndarray) -> None:
    """Warn of the rows whose prior, as `map_counterparts` found it, had NaN among its draws."""
    if isinstance(draws := found[DRAWS], np.ndarray):
        caution([(f"the prior of {s.name}", draws[s.rows][has[s.rows]]) for s in selection], 0)


def _rows_in(twin: Source, source: Source) -> np.ndarray | None:
    """For each row of `source`, the row of `twin` with the same labels."""
    if not twin.dims:
        return np.zeros(source.size, int)
    if not set(twin.dims) <= set(source.dims):
        return None
    if twin.dims == source.dims and all(
        index_of(twin.dataset, dim).equals(index_of(own, dim))
        for dim in twin.dims
        for own in (source.dataset, source.whole)
    ):
        return np.arange(source.size)
    labels = {dim: twin.dataset[dim] for dim in twin.dims if dim in twin.dataset.coords}
    numbers = xr.DataArray(np.arange(twin.size).reshape(twin.shape), dims=twin.dims)
    try:
        found = matched(numbers.assign_coords(labels), source.dataset, source.whole, "", True)
    except ValueError:
        return None
    rows = source.per_row(found)
    return None if np.isnan(rows).any() else rows.astype(int)
