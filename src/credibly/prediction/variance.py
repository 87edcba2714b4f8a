"""Split the variance of simulated outcomes: Var(y) = Var(E[y | θ]) + E[Var(y | θ)]."""

import copy
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import xarray as xr

from ..kernels.replicates import add_replicate, weighted_totals
from .likelihood import Simulator

MOST_REPLICATES = 20
#: As many replicates as make about so many values are cheap, and are always taken.
_CHEAP_VALUES = 4_000_000


class Split(NamedTuple):
    outcomes: dict[Hashable, xr.Variable]
    plug_in: dict[Hashable, xr.Variable]
    #: For each outcome, one value a row.
    parameters: dict[Hashable, xr.Variable]
    noise: dict[Hashable, xr.Variable]


class _Replicates:
    """The replicates of one outcome, less something that does not depend on the parameters."""

    def __init__(self, weights: np.ndarray, shape: tuple[int, ...]) -> None:
        self.weights, self.count = weights, 0
        self.sums, self.squares = np.zeros(shape), np.zeros(shape[1])

    def add(self, values: np.ndarray, less: np.ndarray) -> None:
        add_replicate(values, less, self.weights, self.sums, self.squares)
        self.count += 1

    def variances(self) -> tuple[np.ndarray, np.ndarray]:
        """Between the draws, and within each."""
        totals, r = np.zeros((3, len(self.squares))), self.count
        weighted_totals(self.sums, self.weights, totals)
        with np.errstate(all="ignore"):
            mean, square, every = (
                totals[1] / totals[0],
                totals[2] / totals[0],
                self.squares / totals[0],
            )
        within = ((every - square / r) / (r - 1)).clip(min=0)
        return ((square - mean**2) / r**2 - within / r).clip(min=0), within


def split_variance(simulator: Simulator) -> Split:
    """Each replicate is simulated at the plug-in estimate too, from the same random numbers.

    Their difference has the outcome's variance between draws, and mostly far less noise. Where it
    has not, as with counts, there are more replicates.
    """
    if simulator.options.get("transform") or simulator.options.get("circular"):
        raise ValueError("To split the variance, transform inside `likelihood`; no angles.")

    def pair() -> tuple[dict[Hashable, xr.Variable], dict[Hashable, xr.Variable]]:
        twin = copy.deepcopy(simulator.rng)
        return simulator.simulate(), simulator.simulate(plug_in=True, rng=twin)

    def flat(variable: xr.Variable) -> np.ndarray:
        ordered = variable.transpose(*simulator.sample_dims, ...).values
        count = int(np.prod(ordered.shape[: len(simulator.sample_dims)]))
        return np.ascontiguousarray(ordered).reshape(count, -1)

    first, plug_in = outcomes, plugged = pair()
    plain, paired, origins = {}, {}, {}
    for name, variable in first.items():
        values, given = flat(variable), simulator.joint.weights
        weights = (
            np.ones((1, values.shape[1])) if given is None else flat(given.set_dims(variable.sizes))
        )
        plain[name], paired[name] = (_Replicates(weights, values.shape) for _ in range(2))
        origins[name] = np.nan_to_num(values[:1], posinf=0.0, neginf=0.0)
    size = sum(variable.size for variable in first.values())
    pairs = int(np.clip(_CHEAP_VALUES // size, 2, MOST_REPLICATES))
    for done in range(pairs):
        outcomes, plugged = pair() if done else (outcomes, plugged)
        for name in first:
            values = flat(outcomes[name])
            plain[name].add(values, origins[name])
            paired[name].add(values, flat(plugged[name]))

    by_pairs = {name: own.variances() for name, own in paired.items()}
    alone = {name: own.variances() for name, own in plain.items()}
    steady = {name: by_pairs[name][1] / pairs <= alone[name][1] / MOST_REPLICATES for name in first}
    if pairs < MOST_REPLICATES and not all(own.all() for own in steady.values()):
        for _ in range(MOST_REPLICATES - pairs):
            for name, variable in simulator.simulate().items():
                plain[name].add(flat(variable), origins[name])
        alone = {name: own.variances() for name, own in plain.items()}

    def by_row(name: Hashable, values: np.ndarray) -> xr.Variable:
        sizes = {d: n for d, n in first[name].sizes.items() if d not in simulator.sample_dims}
        if not simulator.options["skipna"]:
            values = np.where(np.isnan(plain[name].sums.sum(axis=0)), np.nan, values)
        return xr.Variable(sizes, values.reshape(tuple(sizes.values())))

    parameters = {n: by_row(n, np.where(steady[n], by_pairs[n][0], alone[n][0])) for n in first}
    return Split(first, plug_in, parameters, {n: by_row(n, alone[n][1]) for n in first})
