"""The numbers behind bands: for each row, its lower limits, its upper limits and its median."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import xarray as xr

from ..display.records import Records
from ..engine.joint import Joint
from ..inputs.options import Options
from ..inputs.source import Selection, Source
from ..inputs.types import Data
from ..questions.band import band
from ..stats.summary import summary
from ..wording import read
from .estimates import trouble_captions
from .scene import ALERT, Caption

_POINT = "point on the curve"
_DOUBTS = ("missing draws", "not converged", "few draws")


class Limits:
    """`table` has a row for each row of the variable. The widest level comes first."""

    def __init__(
        self, data: Data, selection: Selection, probs: np.ndarray, kind: str, options: Options
    ) -> None:
        self._selection, self.probs, self.kind = selection, probs, kind
        self.source: Source = selection.sources[0]
        own = options | Options(var_names=[self.source.name], filter_vars=None)
        self.records = read(summary(data, probs, kind, diagnostics=False, **own))
        # A summary has each parameter's chains together, and a variable each chain's rows.
        chains = self.source.shape[0] if "chain" in self.source.dims else 1
        self._order = np.arange(self.source.size).reshape(-1, chains).T.ravel()
        self.table = self._table(self.records)[self._order]
        if (self.table[:, 0] > self.table[:, len(probs)]).any():
            raise ValueError(
                "A band cannot wrap round the circle. Use `plot_forest` with `circular`."
            )

    def _table(self, records: Records) -> np.ndarray:
        limits = np.stack([records.limits(records.levels.index(p)) for p in self.probs], axis=-1)
        return np.column_stack([limits[:, 0], limits[:, 1], records.values("median")])

    def doubts(self, rows: np.ndarray) -> list[Caption]:
        counts = Counter(note for row in self._order[rows] for note in self.records.notes[row])
        return [
            Caption(f"{note} for {counts[note]:,} of {len(rows):,}", ALERT, True)
            for note in _DOUBTS
            if counts[note]
        ] + trouble_captions(self.records.troubles)

    @cached_property
    def _draws(self) -> np.ndarray:
        """Shape (rows, draws)."""
        values = Joint(self._selection, rng=0).values(self.source)
        ordered = values.transpose(*self.source.dims, *self.source.sample_dims, ...)
        return np.asarray(ordered.values, float).reshape(self.source.size, -1)

    def _weights(self, rows: np.ndarray) -> np.ndarray | None:
        weights = self.source.treatment.weights
        if weights is None:
            return None
        own = np.broadcast_to(weights, self._draws.shape)[rows]
        return own / own.sum(axis=-1, keepdims=True)

    def alike(self, rows: np.ndarray) -> bool:
        """Whether these rows are one point of a curve, given several times."""
        own = self.table[rows]
        return len(rows) == 1 or np.allclose(own, own[0], rtol=1e-9, atol=0, equal_nan=True)

    def pooled(self, sets: Sequence[np.ndarray]) -> np.ndarray:
        """For each set of rows, the figures of all their draws together."""
        table = self.table[[rows[0] for rows in sets]]
        sizes = np.array([0 if self.alike(rows) else len(rows) for rows in sets])
        for size in np.unique(sizes[sizes > 0]):
            which = np.flatnonzero(sizes == size)
            rows = np.array([sets[i] for i in which.tolist()])

            def labelled(values: np.ndarray, count: int = len(which)) -> xr.DataArray:
                return xr.DataArray(values.reshape(count, -1), dims=("set", "draw"))

            weights = self._weights(rows)
            found = summary(
                labelled(self._draws[rows]),
                self.probs,
                self.kind,
                diagnostics=False,
                weights=None if weights is None else labelled(weights),
                skipna=self.source.treatment.skipna,
                chained=False,
            )
            table[which] = self._table(read(found))
        return table

    def simultaneous(self, sets: Sequence[np.ndarray]) -> tuple[np.ndarray, bool]:
        """Limits that hold all the sets' rows at once; and whether the draws are too few."""
        table, count = self.pooled(sets), len(self.probs)
        sets = [rows[:1] if self.alike(rows) else rows for rows in sets]
        rows, source = np.concatenate(sets), self.source
        dims = source.sample_dims or ("draw",)
        shape = [len(rows), *(source.dataset.sizes[dim] for dim in source.sample_dims[:-1]), -1]
        coords = {
            name: (own.dims, own.values)
            for name, own in source.dataset.coords.variables.items()
            if name in ("chain", "draw") and own.ndim and set(own.dims) <= set(source.sample_dims)
        }

        def labelled(values: np.ndarray) -> xr.DataArray:
            return xr.DataArray(values.reshape(shape), coords, (_POINT, *dims), source.name)

        weights = self._weights(rows)
        found = band(
            labelled(self._draws[rows]),
            _POINT,
            self.probs,
            dim=dims,
            weights=None if weights is None else labelled(weights),
            skipna=source.treatment.skipna,
            chained=source.from_mcmc,
        )
        records = read(found)
        own, starts = self._table(records), np.cumsum([0, *map(len, sets[:-1])])
        table[:, :count] = np.minimum.reduceat(own[:, :count], starts)
        table[:, count:-1] = np.maximum.reduceat(own[:, count:-1], starts)
        return table, any("few draws" in notes for notes in records.notes)
