"""What can be asked of any run as it is read: weights, a burn-in, and groups."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Literal, TypeAlias, TypedDict

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ..messages import spelt, unknown
from .regrouping import Groups, regrouped, with_outcomes
from .reserved import DRAW_WEIGHT, FRAME_ROW

#: Variables, or a dict from their new names to their present ones.
Names: TypeAlias = str | Sequence[str] | Mapping[str, str] | None


class Meanings(TypedDict, total=False):
    """The keywords that say what a column or a variable is."""

    weights: str | None
    log_weights: str | None
    chain: str | Literal[False] | None
    draw: str | Literal[False] | None
    dims: str | Sequence[str] | None
    log_likelihood: Names
    log_prior: Names
    posterior_predictive: Names
    predictions: Names
    prior: Names
    observed_data: Mapping[str, ArrayLike] | None


class Reading(Meanings, total=False):
    """The keywords of `from_table` and `load`."""

    burn_in: float


NAMED_GROUPS = ("posterior_predictive", "predictions", "log_likelihood", "log_prior", "prior")
#: Groups whose draws are not the posterior's, even if there are as many.
_OTHER_RUNS = ("prior", "sample_stats_prior", "unconstrained_prior", "warmup", "_")


def check_keywords(function: str, reading: Reading) -> None:
    for name in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(str(unknown(f"keyword of {function}:", name, Reading.__annotations__)))
    burn_in = reading.get("burn_in", 0)
    real = isinstance(burn_in, Real) and not isinstance(burn_in, bool)
    if not real or not 0 <= burn_in < math.inf or (burn_in > 1 and burn_in % 1):
        raise ValueError(
            f"{spelt('burn_in')} must be a count of steps, or a share under 1 such as 0.1; "
            f"got {burn_in!r}."
        )
    if reading.get("weights") is not None and reading.get("log_weights") is not None:
        raise ValueError(f"Give {spelt('weights')} or {spelt('log_weights')}, not both.")
    if not isinstance(reading.get("observed_data"), Mapping | None):
        raise TypeError('`observed_data` is a dict of outcomes by name, such as {"y_rep": y}.')
    for keyword in ("weights", "log_weights"):
        if not isinstance(reading.get(keyword), str | None):
            raise TypeError(f"`{keyword}` of {function} is the name of a column or a variable.")


def as_tree(groups: Groups) -> xr.DataTree:
    """A DataTree keeps "/" for its paths, so a name gets the division slash in its place."""
    renamed = {}
    for group, dataset in groups.items():
        slashed = {name for name in (*dataset.variables, *dataset.dims) if "/" in str(name)}
        new = {name: str(name).replace("/", "∕") for name in slashed}
        renamed[group] = dataset.rename(new) if new else dataset
    return xr.DataTree.from_dict(renamed)


def prepared(groups: Groups, reading: Reading) -> Groups:
    """The groups with their weights, without their burn-in, and with named variables moved."""
    if (name := reading.get("weights") or reading.get("log_weights")) is not None:
        groups = _weighted(groups, name, is_log=not reading.get("weights"))
    if burn_in := reading.get("burn_in"):
        groups = _without_burn_in(groups, burn_in)
    named = {group: names for group in NAMED_GROUPS if (names := reading.get(group))}
    if named:
        groups = regrouped(groups, named)  # type: ignore[arg-type]
    if outcomes := reading.get("observed_data"):
        groups = with_outcomes(groups, outcomes)
    return groups


def _sample_dims(posterior: xr.Dataset) -> list[Hashable]:
    """The chain dim, if there is one, and the dim along which a chain runs."""
    along = [dim for dim in ("draw", "sample", "draw_") if dim in posterior.dims]
    if not along:
        raise ValueError("The posterior has no dim named draw or sample. Rename yours first.")
    return ["chain", along[0]] if "chain" in posterior.dims else [along[0]]


def _same_run(groups: Groups) -> list[str]:
    dims = _sample_dims(groups["posterior"])
    return [
        name
        for name, group in groups.items()
        if dims[-1] in group.dims and not name.startswith(_OTHER_RUNS)
    ]


def _weighted(groups: Groups, name: str, is_log: bool) -> Groups:
    posterior, stats = groups["posterior"], groups.get("sample_stats", xr.Dataset())
    if name not in posterior.data_vars and name not in stats.data_vars:
        known = [*posterior.data_vars, *stats.data_vars]
        raise unknown(f"variable for {spelt('weights')}:", name, known)
    given, dims = (stats if name in stats.data_vars else posterior)[name], _sample_dims(posterior)
    if set(given.dims) != set(dims) or given.dtype.kind not in "biuf":
        raise ValueError(f"{name!r} does not hold one number for each draw, as weights must.")
    values = np.asarray(given.transpose(*dims).values, float)
    if is_log and np.isfinite(values.max()):
        values = np.exp(values - values.max())
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise ValueError(
            f"The weights in {name!r} must be finite, not negative and not all zero. Name "
            f"logarithms of weights with {spelt('log_weights')}."
        )
    groups = groups | {"posterior": posterior.drop_vars(name, errors="ignore")}
    if name == DRAW_WEIGHT and name in stats.data_vars:
        groups["sample_stats"] = stats.drop_vars(name)
        if len(stats.data_vars) == 1:
            del groups["sample_stats"]
    for group in _same_run(groups):
        matching = all(groups[group].sizes.get(dim) == posterior.sizes[dim] for dim in dims)
        if group != "sample_stats" and matching:
            groups[group] = groups[group].assign_coords({DRAW_WEIGHT: (dims, values)})
    return groups


def _without_burn_in(groups: Groups, burn_in: float) -> Groups:
    posterior = groups["posterior"]
    dims = _sample_dims(posterior)
    shape = tuple(posterior.sizes[dim] for dim in dims)
    steps, counted = np.ones(math.prod(shape)), False
    if DRAW_WEIGHT in posterior.coords:
        weights = posterior[DRAW_WEIGHT].transpose(*dims).values.ravel()
        if counted := not (weights % 1).any():
            steps = weights
    chain = np.zeros(len(steps), int)
    if "chain" in posterior.coords or "chain" in dims:
        labels = posterior["chain"].variable.set_dims(dict(zip(dims, shape, strict=True)))
        chain = pd.factorize(labels.values.ravel())[0]
    lengths = np.bincount(chain, steps)
    # 0.29 * 100 is just under 29.
    dropped = np.floor(burn_in * lengths + 1e-9) if burn_in < 1 else np.full(len(lengths), burn_in)
    if (dropped >= lengths).any():
        raise ValueError(
            f"{spelt('burn_in')} of {burn_in:.15g} leaves no draws in a chain of "
            f"{lengths.min():.0f} steps. Give a smaller count, or a share under 1."
        )
    beyond = pd.Series(steps).groupby(chain).cumsum().to_numpy() - dropped[chain]
    kept = (beyond > 0).reshape(shape)
    # The row in which the burn-in ends keeps the rest of its repeats.
    left = xr.Variable(dims, np.clip(beyond, 0, steps).reshape(shape)) if counted else None
    cut = {name: _cut(groups[name], posterior, kept, left) for name in _same_run(groups)}
    total = (dropped + np.asarray(posterior.attrs.get("burn_in", 0))).astype(int).tolist()
    cut["posterior"] = cut["posterior"].assign_attrs(
        burn_in=total[0] if len(set(total)) == 1 else total
    )
    return groups | cut


def _cut(
    group: xr.Dataset, posterior: xr.Dataset, kept: np.ndarray, counts: xr.Variable | None
) -> xr.Dataset:
    dims = _sample_dims(posterior)
    along, rows = dims[-1], kept.reshape(-1, kept.shape[-1])
    if group.sizes[along] != posterior.sizes[along]:
        # Predictions for every tenth draw, say: their labels show which are early.
        if (
            along not in group.indexes
            or not group.indexes[along].isin(posterior[along].values).all()
        ):
            raise ValueError(
                f"A group has {group.sizes[along]} draws and the posterior "
                f"{posterior.sizes[along]}, so a burn-in cannot be dropped from both. Select "
                "the draws yourself."
            )
        late = posterior[along].values[rows.all(axis=0)]
        return group.isel({along: np.flatnonzero(group.indexes[along].isin(late))})
    if counts is not None and DRAW_WEIGHT in group.coords:
        group = group.assign_coords({DRAW_WEIGHT: counts})
    if (rows == rows[0]).all():
        places = np.flatnonzero(rows[0])
        unbroken = len(places) == rows.shape[1] - places[0]
        group = group.isel({along: slice(places[0], None) if unbroken else places})
    else:
        chains, draws = (xr.Variable("sample", places) for places in np.nonzero(kept))
        group = group.isel({"chain": chains, along: draws})
    if FRAME_ROW in group.coords:
        row = group[FRAME_ROW].variable
        ranks = np.argsort(np.argsort(row.values, axis=None)).reshape(row.shape)
        group = group.assign_coords({FRAME_ROW: row.copy(data=ranks)})
    return group
