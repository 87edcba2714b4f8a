"""A selection of variables, each ready to be mapped over."""

import math
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..marginals.laws import Function, Law
from ..messages import unknown
from .labels import index_of, row_labels, texts
from .quantity import Quantity


@dataclass(frozen=True, eq=False)
class Treatment:
    """How values become marginals. Variables that share one can travel in one block."""

    chains: tuple[int, ...] = ()
    order: np.ndarray | None = None  # Puts stacked draws chain after chain.
    weights: np.ndarray | None = None  # (1, draws) or (parameters, draws)
    single: bool = False  # float32
    circular: float = 0.0  # The period of an angle.
    transform: Function | None = None
    skipna: bool = False
    on_grid: bool = False
    chained: bool = True  # Whether the order of the draws is that of a Markov chain.


@dataclass(eq=False)
class Source:
    """One variable: its draws or its law, and the dims that are left of it."""

    name: Hashable
    dims: tuple[Hashable, ...]
    shape: tuple[int, ...]
    dataset: xr.Dataset  # Holds the labels.
    whole: xr.Dataset  # The same before `coords` was applied.
    treatment: Treatment
    sample_dims: tuple[Hashable, ...] = ()
    variable: xr.Variable | None = None
    law: Law | None = None
    quantity: Quantity = field(default_factory=Quantity)  # After any transform.
    start: int = 0  # Of its rows among all rows of the selection.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def null(self) -> float:
        return self.quantity.null

    @property
    def from_mcmc(self) -> bool:
        return self.law is None and self.treatment.chained

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.size)

    def per_row(self, values: xr.Variable) -> np.ndarray:
        """One float for each row, from values along some of the dims."""
        spread = values.set_dims(dict(zip(self.dims, self.shape, strict=True)))
        return np.asarray(spread.transpose(*self.dims).values, float).ravel()

    def dim_labels(self, pooled: bool = False, whole: bool = False) -> dict[Hashable, list[str]]:
        """The text of each label of each dim. `pooled` leaves out a chain dim that was kept."""
        dataset = self.whole if whole else self.dataset
        kept = [dim for dim in self.dims if not (pooled and dim == "chain")]
        return {dim: texts(index_of(dataset, dim)) for dim in kept}

    def labels(self, pooled: bool = False, whole: bool = False) -> list[str]:
        return row_labels(self.name, list(self.dim_labels(pooled, whole).values()))

    @cached_property
    def _row_index(self) -> pd.Index:
        return pd.Index(self.labels(pooled=True))

    def rows_named(self, label: Hashable, where: str) -> np.ndarray:
        """The rows of a label such as "effect[Boston]"; none, if `coords` left it out."""
        index = self._row_index
        if label in index:
            in_each_chain = len(index) * np.arange(self.size // len(index))[:, None]
            return (index.get_indexer_for([label]) + in_each_chain).ravel()
        if label not in (every := self.labels(pooled=True, whole=True)):
            raise unknown(f"name in {where}:", label, every)
        return np.arange(0)


@dataclass(eq=False)
class Selection:
    sources: list[Source]
    single: bool  # One variable came in, so a DataArray goes out.
    known: list[Hashable]  # Every variable of the input, selected or not.
    squeezed: list[Hashable] = field(default_factory=list)  # Dims selected by a single label.
    trace: Any = None  # Where the other groups are, if there are any.
    group: str | None = None

    def __post_init__(self) -> None:
        start = 0
        for source in self.sources:
            source.start, start = start, start + source.size

    def __iter__(self) -> Iterator[Source]:
        return iter(self.sources)

    @cached_property
    def size(self) -> int:
        return sum(source.size for source in self)

    def only(self, sources: Iterable[Source]) -> "Selection":
        return replace(self, sources=[copy(source) for source in sources])

    def having(self, rows: np.ndarray, argument: str) -> tuple["Selection", np.ndarray]:
        """The variables that have any of the flagged rows, and which rows are theirs."""
        kept, theirs = [], np.zeros(self.size, bool)
        for source in self:
            if rows[source.rows].any():
                theirs[source.rows] = True
                kept.append(source)
        if not kept:
            raise ValueError(f"{argument} names none of the selected variables.")
        return self.only(kept), theirs
