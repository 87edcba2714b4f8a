"""How the draws of a selection were made, which of them were used, and how healthy they are."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from .carried import RUN, restored
from .containers import group_of, groups_of
from .labels import index_of
from .reserved import AT_MAX_DEPTH, DIVERGING, NOT_MCMC
from .source import Selection, Source

#: A sampler statistic that only this algorithm records.
_ALGORITHMS = {
    "NUTS": ("tree_depth", "depth", "treedepth"),
    "Metropolis": ("accepted",),
    "slice sampling": ("nstep_in",),
    "sequential Monte Carlo": ("log_marginal_likelihood",),
}
_WITHOUT_GRADIENTS = ("Metropolis", "slice sampling", "sequential Monte Carlo", "ensemble sampling")
APPROXIMATIONS = {
    "variational": "variational inference",
    "pathfinder": "Pathfinder",
    "laplace": "a Laplace approximation",
    "fixed_param": "fixed parameters",
    "nested": "nested sampling",
    "importance": "importance sampling",
}
#: The algorithm of draws that we took from distributions.
EXACT = "exact"
_DEPTH_FLAGS = (AT_MAX_DEPTH, "reached_max_tree_depth", "maxdepth_reached")
#: The default of Stan, PyMC, NumPyro and nutpie alike.
_USUAL_MAX_DEPTH = 10
BEFORE_DATA = ("prior", "prior_predictive")
_MOST_NAMED = 8
_NOTHING = xr.Dataset()


@dataclass(frozen=True)
class Run:
    """Counts are of the draws that were used. None is what the trace does not record."""

    group: str = ""
    library: str = ""
    version: str = ""
    interface: str = ""
    interface_version: str = ""
    algorithms: tuple[str, ...] = ()
    #: False where the draws are shown to be no Markov chains, so that convergence has no meaning.
    chained: bool = True
    tuning: int | None = None
    #: The steps dropped from each chain when it was loaded.
    burn_in: tuple[int, ...] = ()
    draws: int = 0
    chains: int | None = None
    #: Those of the shortest chain and the longest, if they differ.
    lengths: tuple[int, ...] = ()
    #: The draws and chains that there were before `coords` cut them.
    stored_draws: int | None = None
    stored_chains: int | None = None
    #: The labels of the first and the last draw, and the thinning, where those show a cut.
    span: tuple[int, ...] = ()
    thinning: int = 1
    #: Whether the labels show that even those stored draws are only a part of the run.
    cut_before: bool = False
    weighted: bool = False
    divergences: int | None = None
    at_max_depth: int | None = None
    #: Each observed variable, then its number of values. Many are counted together.
    observed: tuple[Any, ...] = ()

    @property
    def can_diverge(self) -> bool:
        gradients = not self.algorithms or set(self.algorithms) - set(_WITHOUT_GRADIENTS)
        return self.chained and bool(gradients)

    @property
    def troubles(self) -> list[str]:
        """What went wrong in sampling, as phrases."""
        found = []
        if self.divergences:
            counted = (
                "1 divergence" if self.divergences == 1 else f"{self.divergences:,} divergences"
            )
            found.append(f"{counted} in {self.draws:,} draws")
        if self.at_max_depth:
            found.append(f"{self.at_max_depth:,} of {self.draws:,} draws at the maximum tree depth")
        return found


def run_of(selection: Selection) -> Run | None:
    """None if nothing was sampled."""
    sampled = [s for s in selection if s.law is None and not s.treatment.on_grid]
    if not sampled:
        return None
    source = sampled[0]
    assert source.variable is not None
    if RUN in source.variable.attrs:
        made = restored(Run, json.loads(source.variable.attrs[RUN]))
    else:
        made = _sampler(selection, source)
    flags = health_flags(selection, source)

    def count(name: str, before: int | None) -> int | None:
        # Derived draws carry a flag only if it is raised for some.
        return int(flags[name].sum()) if name in flags else (0 if before == 0 else None)

    return replace(
        made,
        **_draws_used(source, made),
        chained=made.chained and source.treatment.chained,
        weighted=any(s.treatment.weights is not None for s in sampled),
        divergences=count(DIVERGING, made.divergences),
        at_max_depth=count(AT_MAX_DEPTH, made.at_max_depth),
    )


def _group(selection: Selection, name: str) -> xr.Dataset:
    found = group_of(selection.trace, name) if name in groups_of(selection.trace) else None
    return found if isinstance(found, xr.Dataset) else _NOTHING


def _statistics(selection: Selection) -> xr.Dataset:
    group = selection.group or ""
    if group.startswith("warmup_"):
        return _group(selection, "warmup_sample_stats")
    return _group(selection, "sample_stats_prior" if group in BEFORE_DATA else "sample_stats")


def _sampler(selection: Selection, source: Source) -> Run:
    statistics, before_data = _statistics(selection), selection.group in BEFORE_DATA
    predicted = selection.group in ("posterior_predictive", "predictions")
    fitted = _group(selection, "posterior").attrs if predicted else {}
    attrs = {**statistics.attrs, **source.whole.attrs, **fitted}
    library = str(attrs.get("inference_library", ""))
    if not library and "maxdepth_reached" in statistics:
        library = "nutpie"
    algorithms = _algorithms(attrs, statistics, library, groups_of(selection.trace))
    chained = not set(algorithms) & set(APPROXIMATIONS.values())
    if before_data and not statistics:
        algorithms, chained = (), False
    elif selection.trace is not None and library in ("pymc", "numpyro") and not statistics:
        # Their samplers always leave statistics behind, and their approximations none.
        timed = "sampling_time" in attrs or "tuning_steps" in attrs
        chained &= timed or source.whole.sizes.get("chain", 1) > 1
    observed = {} if before_data else _group(selection, "observed_data").data_vars.variables
    sizes = {str(name): own.size for name, own in observed.items()}
    if len(sizes) > _MOST_NAMED:
        sizes = {f"{len(sizes):,} variables": sum(sizes.values())}
    return Run(
        group=selection.group or "",
        library=library,
        version=str(attrs.get("inference_library_version", "")),
        interface=str(attrs.get("modeling_interface", "")),
        interface_version=str(attrs.get("modeling_interface_version", "")),
        algorithms=algorithms,
        chained=chained,
        tuning=int(attrs["tuning_steps"]) if "tuning_steps" in attrs and chained else None,
        burn_in=tuple(np.ravel(attrs.get("burn_in", ())).astype(int).tolist()),
        thinning=int(attrs.get("thin", 1)),
        observed=tuple(part for pair in sizes.items() for part in pair),
    )


def _algorithms(
    attrs: Mapping[Hashable, Any], statistics: xr.Dataset, library: str, groups: list[str]
) -> tuple[str, ...]:
    method = str(attrs.get("inference_method", "")).lower()
    if method in NOT_MCMC:
        return (APPROXIMATIONS[method],)
    if {"fit", "optimizer_result"} <= set(groups):
        return (APPROXIMATIONS["laplace"],)
    if "pathfinder" in groups:
        return (APPROXIMATIONS["pathfinder"],)
    if library == "emcee":
        return ("ensemble sampling",)
    if "inference_algorithm" in attrs:
        return (str(attrs["inference_algorithm"]),)
    return tuple(name for name, marks in _ALGORITHMS.items() if any(m in statistics for m in marks))


def draw_dims(source: Source) -> list[Hashable]:
    """Also the chains, where each gets a result of its own."""
    return [dim for dim in source.dims if dim == "chain"] + list(source.sample_dims)


def _draws_used(source: Source, made: Run) -> dict[str, Any]:
    def counts(dataset: xr.Dataset) -> tuple[int, int | None]:
        draws = int(np.prod([dataset.sizes[dim] for dim in draw_dims(source)]))
        if "chain" in dataset.dims:
            return draws, dataset.sizes["chain"] if "chain" in draw_dims(source) else None
        return draws, len(np.unique(dataset["chain"])) if "chain" in dataset.coords else None

    draws, chains = counts(source.dataset)
    stored = (made.draws, made.chains) if made.draws else counts(source.whole)
    used: dict[str, Any] = {"draws": draws, "chains": chains}
    lengths = min(source.treatment.chains), max(source.treatment.chains)
    used["lengths"] = lengths if lengths[0] < lengths[1] else ()
    if stored[0] > draws and not made.stored_draws:
        used |= {"stored_draws": stored[0], "stored_chains": stored[1]}
    if (
        "draw" in source.sample_dims
        and (index := index_of(source.dataset, "draw")).dtype.kind == "i"
    ):
        labels = index.to_numpy()
        # The index remembers these two, which spares a long run a pass over its labels.
        unbroken = index.is_monotonic_increasing and index.is_unique
        unbroken = unbroken and labels[-1] - labels[0] == len(labels) - 1
        steps, whole = np.diff(labels[:2] if unbroken else labels), index_of(source.whole, "draw")
        if not made.draws and len(whole) > 1:
            used["cut_before"] = bool(whole[0] > 1 or whole[1] - whole[0] > 1)
        if len(steps) and (steps == steps[0]).all() and steps[0] > 0:
            shorter = len(labels) < source.whole.sizes["draw"]
            if shorter or labels[0] > steps[0]:
                used["span"] = int(labels[0]), int(labels[-1])
            if steps[0] > 1:
                used["thinning"] = int(steps[0]) * (1 if made.draws else made.thinning)
    return used


def health_flags(selection: Selection, source: Source) -> dict[str, xr.Variable]:
    """Which of the draws in use diverged or hit the maximum tree depth, where that is recorded."""
    coords = source.dataset.coords
    if carried := {n: coords[n].variable for n in (DIVERGING, AT_MAX_DEPTH) if n in coords}:
        return carried
    statistics = _statistics(selection)
    recorded = statistics.variables
    flags = {DIVERGING: recorded[DIVERGING]} if DIVERGING in recorded else {}
    if name := next((name for name in _DEPTH_FLAGS if name in recorded), None):
        flags[AT_MAX_DEPTH] = recorded[name]
    elif "tree_depth" in recorded:
        depth = recorded["tree_depth"].compute()
        limit = source.whole.attrs.get("max_tree_depth", _USUAL_MAX_DEPTH)
        if depth.max() <= limit:
            flags[AT_MAX_DEPTH] = depth == limit
    dims, picks = draw_dims(source), {}
    if not flags or not set(dims) <= set(statistics.dims):
        return {}
    for dim in statistics.dims:
        if dim in source.dataset.coords or dim in dims:
            own = index_of(statistics, dim)
            if dim not in dims:
                picks[dim] = own.get_loc(source.dataset[dim].item())
            elif not own.equals(wanted := index_of(source.dataset, dim)):
                if own.has_duplicates or ((places := own.get_indexer(wanted)) < 0).any():
                    return {}
                picks[dim] = places
    return {
        name: _any_step(flag.compute().isel(picks, "ignore"), dims) for name, flag in flags.items()
    }


def _any_step(flag: xr.Variable, dims: list[Hashable]) -> xr.Variable:
    """A compound sampler records a flag for each of its steps."""
    raised = xr.Variable(flag.dims, flag.values > 0)
    steps = [dim for dim in flag.dims if dim not in dims]
    return raised.any(steps) if steps else raised
