"""Run a user's likelihood on posterior draws."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.joint import Joint
from ..engine.mapper import map_rows
from ..inputs.options import Options
from ..inputs.run import BEFORE_DATA
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Result
from ..marginals.base import Marginal
from ..marginals.draws import Draws
from ..results.account import Account

Likelihood = Callable[[Any, np.random.Generator], Any]

MOST_NEW = 100_000
_OUTCOME = "y"


class Simulator:
    """New observations, one for each draw, each the mean of `n_new` calls of the likelihood."""

    def __init__(
        self, data: Any, likelihood: Likelihood, n_new: int | None, rng: Any, options: Options
    ) -> None:
        self.n_new = 1 if n_new is None else n_new
        if not isinstance(self.n_new, int | np.integer) or not 1 <= self.n_new <= MOST_NEW:
            raise ValueError(
                f"`n_new` must be a whole number from 1 to {MOST_NEW:,}, got {n_new!r}."
            )
        self.likelihood, self.rng = likelihood, np.random.default_rng(rng)
        of_outcome = {k: v for k, v in options.items() if k in ("transform", "circular")}
        self.posterior = select(data, **{k: v for k, v in options.items() if k not in of_outcome})  # type: ignore[arg-type]
        if len(self.posterior.sources) > 1 and not any(s.sample_dims for s in self.posterior):
            raise ValueError(
                "Several distributions do not say how their parameters vary together. Give joint "
                "draws, or use a conjugate model without `likelihood`."
            )
        self.joint = Joint(self.posterior, self.rng)
        self.sample_dims = self.posterior.sources[0].sample_dims or tuple(self.joint.sizes)
        draws = self.joint.labelled({s.name: self.joint.values(s) for s in self.posterior})
        self.draws = draws.transpose(*self.sample_dims, ...).compute()
        self._labels, self._named = self.draws.coords.to_dataset(), False
        #: An outcome in a plain array takes the dims of the first variable of its shape.
        self._dims_by_shape = {
            own.shape: own.dims for own in reversed(list(self.draws.data_vars.variables.values()))
        }
        self.options: Any = of_outcome | {
            "dim": self.sample_dims,
            "skipna": options.get("skipna", False),
        }

    def select(self, outcomes: Mapping[Hashable, xr.Variable]) -> Selection:
        used = {dim for variable in outcomes.values() for dim in variable.dims}
        gone = [name for name, own in self._labels.variables.items() if set(own.dims) - used]
        data = xr.Dataset(outcomes, self._labels.drop_vars(gone).coords)
        return select(data if self._named else data[_OUTCOME], **self.options)

    def amended(self, account: Account) -> Account:
        """The outcomes' account, which speaks of the draws that they were simulated from."""
        group = self.posterior.group
        before = "prior_predictive" if group in BEFORE_DATA else None
        n_new = None if self.n_new == 1 else self.n_new
        return replace(account, run=self.joint.run).but(account.kind, group=before, n_new=n_new)

    def simulate(
        self, plug_in: bool = False, rng: np.random.Generator | None = None
    ) -> dict[Hashable, xr.Variable]:
        """By the outcome's name. With `plug_in`, every draw is the estimate."""
        given, rng = self._at_the_estimate if plug_in else self._read_only, rng or self.rng
        first = self.likelihood(given, rng)
        self._named = isinstance(first, Mapping)
        returned = dict(first) if self._named else {_OUTCOME: first}
        # Copies, since a likelihood may fill one array anew each time.
        means = {name: np.array(own, float) for name, own in returned.items()}
        for _ in range(self.n_new - 1):
            again = self.likelihood(given, rng)
            for name, total in means.items():
                total += np.asarray(again[name] if self._named else again)
        if self.n_new > 1:
            means = {name: total / self.n_new for name, total in means.items()}
        return {name: self._labelled(name, returned[name], means[name]) for name in means}

    def _labelled(self, name: Hashable, returned: Any, values: np.ndarray) -> xr.Variable:
        if isinstance(returned, xr.DataArray) and set(self.sample_dims) <= set(returned.dims):
            self._labels = self._labels.assign_coords(returned.coords)
            return xr.Variable(returned.dims, values)
        if values.shape in self._dims_by_shape:
            return xr.Variable(self._dims_by_shape[values.shape], values)
        sizes = tuple(self.draws.sizes[dim] for dim in self.sample_dims)
        if values.shape[: len(sizes)] != sizes:
            raise ValueError(
                f"`likelihood` must return one new observation for each draw, in an array whose "
                f"shape starts with {sizes}; it returned the shape {values.shape}."
            )
        extra = [f"{name}_dim_{i}" for i in range(values.ndim - len(sizes))]
        return xr.Variable((*self.sample_dims, *extra), values)

    def _given(self, values: Mapping[Hashable, np.ndarray]) -> Result:
        """As read-only views: the likelihood must not be able to change the caller's draws."""
        variables = self.draws.variables
        draws = self.draws.copy(
            data={n: np.broadcast_to(v, variables[n].shape) for n, v in values.items()}
        )
        return draws[self.posterior.sources[0].name] if self.posterior.single else draws

    @cached_property
    def _read_only(self) -> Result:
        return self._given(
            {name: own.values for name, own in self.draws.data_vars.variables.items()}
        )

    @cached_property
    def _at_the_estimate(self) -> Result:
        selection = select(self.draws, **self.options | {"transform": None, "circular": ()})

        def centre(marginal: Marginal) -> Columns:
            # `moments` would sort the draws.
            mean = (
                marginal.rows.mean(axis=1) if isinstance(marginal, Draws) else marginal.moments()[0]
            )
            if not marginal.discrete.any():
                return {"at": mean}
            return {"at": np.where(marginal.discrete, marginal.quantile([0.5])[:, 0].round(), mean)}

        at, values = map_rows(selection, centre, quiet=True)["at"], {}
        for source in selection:
            assert source.variable is not None
            own = xr.Variable(source.dims, at[source.rows].reshape(source.shape))
            values[source.name] = own.set_dims(source.variable.dims).values.astype(
                source.variable.dtype
            )
        return self._given(values)
