"""Join Stan's chains into a trace with ArviZ's groups and names."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import stanio
import xarray as xr

from ..inputs.frames.samplers import stan_stat
from ..inputs.runs import Groups
from ..messages import listed
from .stan_csv import StanChain

_ALGORITHMS = {"nuts": "NUTS", "static": "HMC", "hmc": "HMC"}
_INDEX = re.compile(r"\.(\d+)")


def from_stan(chains: Sequence[StanChain]) -> Groups:
    first = chains[0]
    for chain in chains[1:]:
        _check_same_run(first, chain)
    variables = _columns_by_variable(first)
    groups = _groups([chain.draws for chain in chains], variables)
    if not groups["posterior"]:
        raise ValueError(f"{first.path} has only the sampler's columns, and no model variable.")
    # Runs of one model may differ in how much warm-up they saved.
    if first.warmup.size and all(chain.warmup.shape == first.warmup.shape for chain in chains):
        warmup = _groups([chain.warmup for chain in chains], variables)
        groups |= {f"warmup_{name}": group for name, group in warmup.items()}
    # A setting in which the chains differ describes no run.
    each = [_attrs(chain) for chain in chains]
    attrs = {name: own for name, own in each[0].items() if all(a.get(name) == own for a in each)}
    return {name: group.assign_attrs(attrs) for name, group in groups.items() if group}


def _check_same_run(first: StanChain, other: StanChain) -> None:
    both = f"{first.path} and {other.path}"
    remedy = "Give the chains of one run together, and load other runs apart."
    if first.columns != other.columns:
        unshared = sorted(set(first.columns) ^ set(other.columns))
        detail = f"only one has {listed(unshared, 5)}" if unshared else "their order differs"
        raise ValueError(f"{both} have different columns: {detail}. {remedy}")
    for what, a, b in (
        ("models", *(own.settings.get("model", "unnamed") for own in (first, other))),
        ("methods", first.method, other.method),
        ("numbers of draws", first.draws.shape[1], other.draws.shape[1]),
    ):
        if a != b:
            raise ValueError(f"{both} have different {what}: {a} and {b}. {remedy}")


def _columns_by_variable(chain: StanChain) -> dict[str, np.ndarray]:
    """For each real-valued variable, the column of each of its cells."""
    numbers = np.arange(len(chain.columns), dtype=float)[None]
    problem = (
        f"{chain.path} does not have Stan's columns: some are missing, renamed or out of order. "
        "Use the file as Stan wrote it."
    )
    try:
        parsed = stanio.parse_header(",".join(chain.columns))
        shaped = stanio.stan_variables(parsed, numbers, object=False)
    except (ValueError, IndexError) as error:
        raise ValueError(problem) from error
    found = {n: cells for name, value in shaped.items() for n, cells in _real_parts(name, value)}
    # stanio reads only the last name of each variable, and takes the others on trust.
    indices = [tuple(int(i) - 1 for i in _INDEX.findall(name)) for name in chain.columns]
    cells = [cell for columns in found.values() for cell in np.ndenumerate(columns)]
    if len(cells) != len(indices) or any(indices[column] != index for index, column in cells):
        raise ValueError(problem)
    return found


def _real_parts(name: str, value: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """A tuple's slots become "pair:1" and "pair:2"; a complex number "z.real" and "z.imag"."""
    if value.dtype.names:
        for slot in value.dtype.names:
            yield from _real_parts(f"{name}:{slot}", value[slot])
    elif value.dtype.kind == "c":
        yield from _real_parts(f"{name}.real", value.real)
        yield from _real_parts(f"{name}.imag", value.imag)
    else:
        yield name, value.astype(int)[0, ...]


def _groups(chains: list[np.ndarray], variables: dict[str, np.ndarray]) -> dict[str, xr.Dataset]:
    posterior: dict[str, Any] = {}
    stats: dict[str, Any] = {}
    coords = {"chain": np.arange(len(chains)), "draw": np.arange(chains[0].shape[1])}
    indices: dict[str, np.ndarray] = {}
    for name, columns in variables.items():
        # Each parameter's draws lie together, as in the file's columns and as statistics need.
        values = np.empty((*columns.shape, len(chains), chains[0].shape[1]))
        for place, chain in enumerate(chains):
            values[..., place, :] = chain[columns]
        values = np.moveaxis(values, (-2, -1), (0, 1))
        dims = [f"{name}_dim_{axis}" for axis in range(columns.ndim)]
        if name.endswith("__"):
            renamed, values = stan_stat(name, values)
            stats[renamed] = (*coords, *dims), values
        else:
            posterior[name] = (*coords, *dims), values
            # From 1, so that beta[1] in a table is beta[1] in the Stan program.
            indices |= {d: np.arange(1, n + 1) for d, n in zip(dims, columns.shape, strict=True)}
    return {
        "posterior": xr.Dataset(posterior, coords | indices),
        "sample_stats": xr.Dataset(stats, coords),
    }


def _attrs(chain: StanChain) -> dict[str, Any]:
    settings = chain.settings
    attrs: dict[str, Any] = {"inference_library": chain.library}
    version = [settings.get(f"stan_version_{part}", "") for part in ("major", "minor", "patch")]
    if all(version):
        attrs["inference_library_version"] = ".".join(version)
    if "model" in settings:
        attrs["model"] = settings["model"]
    if chain.method != "sample":
        return attrs | {"inference_method": chain.method}
    if algorithm := _ALGORITHMS.get(settings.get("engine", "")):
        attrs["inference_algorithm"] = algorithm
    counts = {"tuning_steps": "num_warmup", "thin": "thin", "max_tree_depth": "max_depth"}
    for name, setting in counts.items():
        if settings.get(setting, "").isdecimal():
            attrs[name] = int(settings[setting])
    return attrs
