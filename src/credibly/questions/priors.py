"""The prior of the variables in a question, lined up with their posterior label by label."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.together import label_dims
from ..inputs.containers import groups_of, prior_of
from ..inputs.labels import index_of, texts
from ..inputs.select import select
from ..inputs.source import Selection, Source


def joint_prior(selection: Selection, prior: Any) -> Selection | None:
    """Those of the selection's variables that the prior has, each with the posterior's labels."""
    if prior is None:
        if selection.group != "posterior" or "prior" not in groups_of(selection.trace):
            return None
        prior = selection.trace
    skipna = any(source.treatment.skipna for source in selection)
    available = select(prior_of(prior), quiet=True, skipna=skipna)
    twins = {twin.name: twin for twin in available}
    if available.single and len(selection.sources) == len(twins) == 1:
        twins = {selection.sources[0].name: available.sources[0]}
    found = (_lined_up(twins[s.name], s) for s in selection if s.name in twins)
    return available.only(twin for twin in found if twin is not None)


def _lined_up(twin: Source, source: Source) -> Source | None:
    """One distribution serves every label, independently. One variable's draws cannot."""
    assert twin.variable is not None
    dims = label_dims(source)
    if set(twin.dims) - set(dims) or (twin.sample_dims and set(dims) - set(twin.dims)):
        return None
    places = {}
    for dim in twin.dims:
        own, wanted = (pd.Index(texts(index_of(s.dataset, dim))) for s in (twin, source))
        if own.equals(wanted):
            continue
        if dim not in twin.dataset.coords and len(own) == source.whole.sizes[dim]:
            own = pd.Index(texts(index_of(source.whole, dim)))
        if own.has_duplicates or not wanted.isin(own).all():
            return None
        places[dim] = own.get_indexer(wanted)
    sizes = {dim: source.dataset.sizes[dim] for dim in dims}
    variable = twin.variable.isel(places)
    labels = {dim: np.array(texts(index_of(source.dataset, dim))) for dim in dims}
    if twin.sample_dims:
        along = {dim: index_of(twin.dataset, dim).to_numpy() for dim in twin.sample_dims}
        dataset = xr.Dataset(coords=along | labels)
    else:
        dataset, variable = xr.Dataset(coords=labels), variable.set_dims(sizes)
    treatment = replace(
        twin.treatment, transform=source.treatment.transform, circular=source.treatment.circular
    )
    return replace(
        twin,
        name=source.name,
        dims=dims,
        shape=tuple(sizes.values()),
        dataset=dataset,
        variable=variable,
        treatment=treatment,
        quantity=source.quantity,
    )
