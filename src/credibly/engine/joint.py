"""The joint path: a selection's variables as draws that belong together, draw by draw.

The mapper sees one parameter at a time. Anything that combines parameters starts here, and hands
its draws back with their weights and their provenance. NaN draws stay NaN, so that the call which
takes them applies the one rule for missing draws.
"""

import json
import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.carried import RUN, SKIPNA, describe, stored
from ..inputs.labels import index_of, labels_along
from ..inputs.quantity import Quantity
from ..inputs.reserved import DRAW_WEIGHT, GRID_WEIGHT
from ..inputs.run import EXACT, Run, draw_dims, health_flags, run_of
from ..inputs.source import Selection, Source, Treatment
from ..inputs.types import Seed
from ..marginals.taking import quantiles_of_rows
from ..messages import listed
from .blocks import spans

#: Distributions get as many draws as make this many values, within the limits below.
_VALUES_FROM_LAWS = 400_000
_LEAST_DRAWS, _MOST_DRAWS = 4000, 100_000
#: So many values are read at a time.
STRETCH_VALUES = 1 << 22

#: Positions along some dims.
Place = Mapping[Hashable, int | slice]


class Joint:
    """Distributions among the variables are taken to be independent, and sampled with `rng`."""

    def __init__(self, selection: Selection, rng: Seed = None) -> None:
        self.selection, self._rng = selection, np.random.default_rng(rng)
        self._sampled = [source for source in selection if source.sample_dims]
        self._from_laws: dict[Hashable, xr.Variable] = {}
        count = int(np.clip(_VALUES_FROM_LAWS // max(selection.size, 1), _LEAST_DRAWS, _MOST_DRAWS))
        #: The dims that tell draws apart, with their sizes.
        self.sizes: dict[Hashable, int] = {"draw": count}
        if self._sampled:
            first = self._sampled[0]
            self.sizes = {dim: first.dataset.sizes[dim] for dim in draw_dims(first)}
            self._check_aligned(first)

    def _check_aligned(self, first: Source) -> None:
        for source in self._sampled:
            dims = draw_dims(source)
            if set(dims) != set(self.sizes) or (
                source.dataset is not first.dataset
                and not all(
                    index_of(source.dataset, d).equals(index_of(first.dataset, d)) for d in dims
                )
            ):
                raise ValueError(
                    f"The draws of {listed([first.name, source.name])} differ in number or in "
                    "their labels, so they are not joint draws. Give variables from one fit."
                )

    @property
    def count(self) -> int:
        return math.prod(self.sizes.values())

    @property
    def chains_apart(self) -> bool:
        """Whether each chain gets a result of its own."""
        return bool(self._sampled) and "chain" in self._sampled[0].dims

    @cached_property
    def treatment(self) -> Treatment:
        """How the joint draws form chains, and whether missing ones are skipped."""
        if not self._sampled:
            return Treatment((self.count,), chained=False)
        own = self._sampled[0].treatment
        skipna = all(source.treatment.skipna for source in self._sampled)
        return replace(own, single=False, circular=0.0, transform=None, skipna=skipna)

    def stretches(self, width: int) -> Iterator[tuple[Place, slice]]:
        """Runs of draws that fit in memory at `width` values each: where, and which in C order.

        Where the chains are kept apart, no run holds draws of two.
        """
        most = max(STRETCH_VALUES // width, 1)
        if self.chains_apart:
            most = min(most, self.count // self.sizes["chain"])
        for index, start, stop in spans(tuple(self.sizes.values()), most):
            yield dict(zip(self.sizes, index, strict=False)), slice(start, stop)

    def values(self, source: Source, at: Place | None = None) -> xr.Variable:
        """The draws of one variable, transformed. They may be the caller's own: never write.

        Of a file, only the part `at` these positions is read.
        """
        assert source.variable is not None
        draws = source.variable if source.sample_dims else self._from_law(source)
        draws = draws if at is None else draws.isel(at)
        if (transform := source.treatment.transform) is None:
            return draws

        def moved(values: np.ndarray) -> np.ndarray:
            with np.errstate(all="ignore"):
                return np.asarray(transform(np.array(values, float)), float)

        return xr.apply_ufunc(moved, draws, dask="parallelized", output_dtypes=[float])

    def _from_law(self, source: Source) -> xr.Variable:
        """Evenly spaced quantiles, shuffled, stand for a distribution better than random draws."""
        assert source.law is not None
        assert source.variable is not None
        if source.name not in self._from_laws:
            levels, rows = (np.arange(self.count) + 0.5) / self.count, source.variable.values
            values = quantiles_of_rows(source.law, rows.ravel(), levels, STRETCH_VALUES)
            if not source.law.discrete:
                # Two arms with one distribution would otherwise tie now and then.
                values[:, :-1] += np.diff(values) * 1e-3 * self._rng.random((len(values), 1))
            values = self._rng.permuted(
                values.astype(int) if source.law.discrete else values, axis=1
            )
            values = values.T.reshape(*self.sizes.values(), *source.shape)
            self._from_laws[source.name] = xr.Variable((*self.sizes, *source.dims), values)
        return self._from_laws[source.name]

    @cached_property
    def weights(self) -> xr.Variable | None:
        """One for each joint draw."""
        found: list[xr.Variable] = []
        for source in {id(s.treatment.weights): s for s in self._sampled}.values():
            if (rows := source.treatment.weights) is not None:
                dims = source.sample_dims if len(rows) == 1 else source.dims + source.sample_dims
                own = xr.Variable(dims, rows.reshape([source.dataset.sizes[dim] for dim in dims]))
                found += [own, own.isel({dim: 0 for dim in dims if dim not in self.sizes})]
        if not all(own.broadcast_equals(found[-1]) for own in found):
            raise ValueError(
                "Here `weights` must be one for each joint draw, alike for all labels."
            )
        return found[-1].set_dims(self.sizes) if found else None

    @cached_property
    def run(self) -> Run | None:
        if self._sampled:
            return run_of(self.selection.only(self._sampled))
        group = self.selection.group or ""
        return Run(group, algorithms=(EXACT,), chained=False, draws=self.sizes["draw"])

    def weight_rows(self, shape: tuple[int, ...]) -> np.ndarray | None:
        """The weights as the mapper takes them, for a variable whose rows have this shape."""
        if self.weights is None:
            return None
        rows = self.weights.values.reshape(-1, sum(self.treatment.chains))
        return rows.repeat(math.prod(shape[1:]), axis=0) if self.chains_apart else rows

    def selected(self, variables: Mapping[Hashable, xr.Variable]) -> Selection:
        """New draws, ready for the mapper. Their rows have no labels."""
        apart: tuple[Hashable, ...] = ("chain",) if self.chains_apart else ()
        sample_dims = tuple(self.sizes)[len(apart) :]
        sources, nothing = [], xr.Dataset()
        for name, variable in variables.items():
            dims = apart + tuple(dim for dim in variable.dims if dim not in self.sizes)
            shape = tuple(variable.sizes[dim] for dim in dims)
            own = replace(self.treatment, weights=self.weight_rows(shape))
            sources.append(Source(name, dims, shape, nothing, nothing, own, sample_dims, variable))
        return Selection(sources, False, list(variables))

    def labelled(
        self,
        variables: Mapping[Hashable, xr.Variable],
        quantities: Mapping[Hashable, Quantity] | None = None,
        coords: Mapping[Hashable, Any] | None = None,
        possible: np.ndarray | None = None,
    ) -> xr.Dataset:
        """New draws as a Dataset that any call takes. `coords` label the dims that are new.

        `possible` lists the values that they can take, where those are few.
        """
        used = {dim for variable in variables.values() for dim in variable.dims} - set(coords or ())
        datasets = {id(source.dataset): source.dataset for source in self.selection}.values()
        labels = labels_along(((dataset, used) for dataset in datasets), unnumbered=self.sizes)
        labels = labels.assign_coords({**self._along_draws(), **(coords or {})})
        attrs = self._sampled[0].dataset.attrs if self._sampled else {}
        result = xr.Dataset(variables, labels.coords, attrs)
        for name, quantity in (quantities or {}).items():
            result.variables[name].attrs = dict(self._provenance)
            describe(result.variables[name], quantity, self.count, possible)
        return result

    def _along_draws(self) -> dict[Hashable, xr.Variable]:
        if not self._sampled:
            return {}
        first = self._sampled[0]
        flags = health_flags(self.selection, first)
        coords: dict[Hashable, xr.Variable] = {n: flag for n, flag in flags.items() if flag.any()}
        if self.weights is not None and GRID_WEIGHT not in first.dataset.coords:
            coords[DRAW_WEIGHT] = self.weights
        return coords

    @cached_property
    def _provenance(self) -> dict[str, Any]:
        run = {} if self.run is None else {RUN: json.dumps(stored(self.run))}
        return run | ({SKIPNA: 1} if self.treatment.skipna else {})
