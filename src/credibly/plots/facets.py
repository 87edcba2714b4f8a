"""The draws as the data of a PlotCollection, with labels by which ArviZ can select."""

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.joint import Joint
from ..inputs.labels import index_of, texts
from ..inputs.source import Selection, Source
from .render import distinct
from .scene import Facet

#: So many evenly spaced quantiles stand for a distribution.
_DRAWS_FROM_A_LAW = 1000


def node_name(name: Hashable) -> str:
    """A collection keeps its artists in a DataTree, where "/" would part a path."""
    return str(name).replace("/", "\N{DIVISION SLASH}")


class Facets:
    """`data` holds each variable of the selection, transformed.

    A dim that two variables label differently, or that bears a variable's name, is renamed.
    """

    def __init__(self, selection: Selection) -> None:
        self._variables: dict[str, xr.Variable] = {}
        self._labels: dict[Hashable, pd.Index] = {}
        self._coords: dict[Hashable, xr.Variable] = {}
        #: For each variable, the name in `data` of each of its dims.
        self._dims: dict[Hashable, dict[Hashable, str]] = {}
        self._taken = {node_name(source.name) for source in selection}
        for source in selection:
            joint = Joint(selection.only([source]), rng=0)
            if not source.sample_dims:
                joint.sizes = {"draw": _DRAWS_FROM_A_LAW}
            self._add(source, joint.values(source))

    def _add(self, source: Source, draws: xr.Variable) -> None:
        dims = self._dims[source.name] = {}
        for dim, size in draws.sizes.items():
            known = dim in source.dataset.dims and (source.sample_dims or dim in source.dims)
            labels = _selectable(index_of(source.dataset, dim)) if known else pd.RangeIndex(size)
            name = node_name(dim)
            while name in self._taken or not self._labels.setdefault(name, labels).equals(labels):
                name = f"{node_name(source.name)}_{name}"
            dims[dim] = name
        self._variables[node_name(source.name)] = xr.Variable(tuple(dims.values()), draws.data)
        for key, coord in source.dataset.coords.variables.items():
            if key not in dims and coord.ndim and set(coord.dims) <= set(source.dims):
                self.attach(source, key, coord)

    def attach(self, source: Source, name: Hashable, values: xr.Variable) -> None:
        """Add a coord along a variable's dims."""
        dims = [self._dims[source.name][dim] for dim in values.dims]
        self._coords.setdefault(node_name(name), xr.Variable(dims, values.values))

    @property
    def data(self) -> xr.Dataset:
        labels = {dim: (dim, index.values) for dim, index in self._labels.items()}
        coords = {name: own for name, own in self._coords.items() if name not in self._taken}
        return xr.Dataset(self._variables, coords | labels)

    def of(self, source: Source, dims: Sequence[Hashable], heading: str) -> Iterator[Facet]:
        """A facet for each cell of these dims. The last dim changes fastest."""
        names = [self._dims[source.name][dim] for dim in dims]
        for cell in itertools.product(*(range(len(self._labels[name])) for name in names)):
            yield Facet(node_name(source.name), dict(zip(names, cell, strict=True)), heading)


def facets_of_rows(
    selection: Selection, headings: Mapping[Hashable, str]
) -> tuple[xr.Dataset, list[Facet], np.ndarray]:
    """The data; a facet for each row that has draws of its own; and those rows of a summary.

    A summary by chain gives every parameter a row in each chain, even one that has no chains.
    """
    facets = Facets(selection)
    chains = max(source.shape[0] if "chain" in source.dims else 1 for source in selection)
    found: list[Facet] = []
    rows: list[bool] = []
    for source in selection:
        dims = sorted(source.dims, key=lambda dim: dim == "chain")
        found += facets.of(source, dims, headings[source.name])
        own = [True] if "chain" in dims else [True] + [False] * (chains - 1)
        rows += own * source.size
    return facets.data, found, np.flatnonzero(rows)


def _selectable(index: pd.Index) -> pd.Index:
    """The labels as they are if each selects one place, else as texts that do."""
    plain = not isinstance(index, pd.MultiIndex) and index.is_unique and not index.hasnans
    if plain and isinstance(index.dtype, np.dtype) and index.dtype.kind in "biufMm":
        return index
    if plain and isinstance(index, pd.CategoricalIndex):
        return _selectable(pd.Index(index.to_numpy()))
    return pd.Index(distinct(texts(index)), dtype=object)
