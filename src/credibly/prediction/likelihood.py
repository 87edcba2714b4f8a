"""Run a user's likelihood on posterior draws."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from ..engine.joint import Joint
from ..engine.mapper import map_rows
from ..inputs.options import Options
from ..inputs.run import BEFORE_DATA
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Result
from ..results.account import Account
from ..results.labelling import relabel

Likelihood = Callable[[Any, np.random.Generator], Any]

MOST_NEW = 100_000
_OUTCOME = "y"


def moments_of(selection: Selection) -> tuple[Result, Result]:
    found = map_rows(selection, lambda m: {"both": np.stack(m.moments(), axis=1)}, quiet=True)[
        "both"
    ]
    return relabel(selection, found[:, 0]), relabel(selection, found[:, 1])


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
        self.options: Any = of_outcome | {
            "dim": self.sample_dims,
            "skipna": options.get("skipna", False),
        }

    def select(self, outcomes: Result) -> Selection:
        return select(outcomes, **self.options)

    def amended(self, account: Account) -> Account:
        """The outcomes' account, which speaks of the draws that they were simulated from."""
        group = self.posterior.group
        before = "prior_predictive" if group in BEFORE_DATA else None
        n_new = None if self.n_new == 1 else self.n_new
        return replace(account, run=self.joint.run).but(account.kind, group=before, n_new=n_new)

    def outcomes(self, plug_in: bool = False) -> Result:
        draws = self._at_the_estimate() if plug_in else self.draws
        # The likelihood must not be able to change the caller's draws.
        views = {name: values.values.view() for name, values in draws.items()}
        for view in views.values():
            view.flags.writeable = False
        draws = draws.copy(data=views)
        given = draws[self.posterior.sources[0].name] if self.posterior.single else draws
        first = self.likelihood(given, self.rng)
        named = isinstance(first, Mapping)
        outcomes = dict(first) if named else {_OUTCOME: first}
        totals = {name: np.array(values, float) for name, values in outcomes.items()}
        for _ in range(self.n_new - 1):
            again = self.likelihood(given, self.rng)
            for name, total in totals.items():
                total += np.asarray(again[name] if named else again)
        means = xr.Dataset(
            {
                name: self._labelled(name, outcomes[name], totals[name] / self.n_new)
                for name in totals
            }
        )
        return means if named else means[_OUTCOME]

    def _labelled(self, name: Hashable, returned: Any, values: np.ndarray) -> xr.DataArray:
        sizes = tuple(self.draws.sizes[dim] for dim in self.sample_dims)
        coords = {
            n: c for n, c in self.draws.coords.items() if set(c.dims) <= set(self.sample_dims)
        }
        if isinstance(returned, xr.DataArray) and set(self.sample_dims) <= set(returned.dims):
            return returned.copy(data=values).drop_attrs(deep=False).assign_coords(coords)
        for variable in self.draws.values():
            if variable.shape == values.shape:
                return variable.copy(data=values).drop_attrs(deep=False)
        if values.shape[: len(sizes)] != sizes:
            raise ValueError(
                f"`likelihood` must return one new observation for each draw, in an array whose "
                f"shape starts with {sizes}; it returned the shape {values.shape}."
            )
        extra = [f"{name}_dim_{i}" for i in range(values.ndim - len(sizes))]
        return xr.DataArray(values, coords, (*self.sample_dims, *extra))

    def _unchanged(self, values: Result) -> Selection:
        """The selection of values that are already on their final scale."""
        return select(values, **self.options | {"transform": None, "circular": ()})

    def _at_the_estimate(self) -> xr.Dataset:
        selection = self._unchanged(self.draws)

        def centre(marginal: Any) -> dict[str, np.ndarray]:
            median = marginal.quantile([0.5])[:, 0].round()
            return {"at": np.where(marginal.discrete, median, marginal.moments()[0])}

        at = relabel(selection, map_rows(selection, centre, quiet=True)["at"])
        return self.draws.map(
            lambda values: (xr.zeros_like(values) + at[values.name]).astype(values.dtype)
        )

    def variances(self, replicates: int) -> tuple[Result, Result, Result]:
        """One set of outcomes; their variance; and its part that is noise, given the parameters."""
        if self.options.get("transform") or self.options.get("circular"):
            raise ValueError("To split the variance, transform inside `likelihood`; no angles.")
        first = self.outcomes()
        total, squares = first * 0, first * 0
        for _ in range(replicates - 1):
            step = self.outcomes() - first
            total, squares = total + step, squares + step**2
        within = (squares - total**2 / replicates) / (replicates - 1)
        noise: Any = moments_of(self._unchanged(within))[0]
        between: Any = moments_of(self._unchanged(first + total / replicates))[1] ** 2
        return first, (between - noise / replicates).clip(min=0) + noise, noise
