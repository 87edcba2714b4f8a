"""Apply the shared keywords to an input, and get the variables to map over."""

import re
from collections.abc import Hashable
from typing import Any, TypeGuard, Unpack

import numpy as np
import xarray as xr

from ..marginals.laws import Law
from ..messages import UnknownNameError, choice, listed, spelt, unknown, warn
from .carried import SKIPNA, carried_by
from .containers import Labelled, as_trace, is_trace, names_in, unpack
from .frames import chain_order
from .labels import as_names, subset
from .options import Options
from .quantity import Quantity
from .reserved import GRID_WEIGHT, KIND, NOT_MCMC
from .scales import rescale
from .source import Selection, Source, Treatment
from .types import Data
from .weights import axis_law, labelled_weights, weight_rows

_USUAL_SAMPLE_DIMS = ("chain", "draw", "sample")


def select(data: Data, *, quiet: bool = False, **options: Unpack[Options]) -> Selection:
    """With `quiet`, unusable variables are left out without a word, even if none remain."""
    data = as_trace(data)
    parts, single = unpack(data, options.get("group"), options.get("dim"))
    known = names_in(parts)
    chosen, named = choose_names(known, options.get("var_names"), options.get("filter_vars"))
    if isinstance(options.get("weights"), str):
        chosen = [name for name in chosen if name != options["weights"] or name in named]
    picked = any(map(_is_one_contrast, parts))
    parts = [part.expand_dims("contrast") if _is_one_contrast(part) else part for part in parts]
    sources: dict[Hashable, Source] = {}
    skipped: dict[Hashable, str] = {}
    for part in parts:
        if isinstance(part, xr.Dataset):
            names = [name for name in chosen if name in part.variables]
            sources |= _from_dataset(data, part, names, options, skipped) if names else {}
        elif part[0] in chosen:
            sources[part[0]] = _from_distribution(*part, options)
    coords = options.get("coords") or {}
    wholes = {id(source.whole): source.whole for source in sources.values()} if coords else {}
    labelled = {name for whole in wholes.values() for name in (*whole.dims, *whole.coords)}
    for name in coords:
        if sources and name not in labelled:
            raise unknown(f"dim in {spelt('coords')}:", name, sorted(map(str, labelled)))
    if not sources and any(isinstance(p, xr.Dataset) and KIND in p.attrs for p in parts):
        raise ValueError(
            "This is a result of credibly, and holds no draws. Open a saved one with "
            "xr.load_dataset, and pass that to `table` or `report`."
        )
    if not quiet:
        _report_skipped(skipped, named, bool(sources))
    rescale(sources.values(), known, options)
    squeezed = [d for d, v in coords.items() if np.ndim(v) == 0 and not isinstance(v, slice)]
    squeezed += ["contrast"] if picked else []
    kept = [sources[name] for name in chosen if name in sources]
    return Selection(kept, single, known, squeezed, *_origin(data, options.get("group")))


def _is_one_contrast(part: object) -> TypeGuard[xr.Dataset]:
    """Its label is part of its name: "p[b / a]" is not p."""
    if not isinstance(part, xr.Dataset) or "contrast" not in part.coords:
        return False
    return part.variables["contrast"].ndim == 0


def _origin(data: Any, group: str | None) -> tuple[Any, str | None]:
    """The trace and the name of the group. A node of a DataTree knows both."""
    if is_trace(data):
        return data, group or "posterior"
    if isinstance(data, xr.DataTree):
        return data.parent, data.name
    # A conjugate model's distributions know which they are.
    laws = data.values() if isinstance(data, dict) else [data]
    groups = {own.like.attrs.get("group") if isinstance(own, Labelled) else None for own in laws}
    return None, groups.pop() if len(groups) == 1 else None


def choose_names(
    known: list[Hashable], var_names: Any, filter_vars: str | None
) -> tuple[list[Hashable], set[Hashable]]:
    """The variables that `var_names` selects, in its order, and those that it names outright."""
    if var_names is None:
        return known, set()
    style = filter_vars and choice("`filter_vars`", filter_vars, ("like", "regex"))
    exact = set(known)

    def matches(pattern: Any) -> list[Hashable]:
        if style:
            search = re.compile(pattern if style == "regex" else re.escape(pattern)).search
            return [name for name in known if search(str(name))]
        if pattern not in exact:
            variable, bracket, _ = str(pattern).partition("[")
            if bracket and variable in exact:
                raise UnknownNameError(
                    f"{pattern!r} is a row of the variable {variable!r}. Name the variable, and "
                    f"choose its rows with {spelt('coords')}."
                )
            raise unknown("variable", pattern, known)
        return [pattern]

    patterns = as_names(var_names)
    negated = [p for p in patterns if isinstance(p, str) and p.startswith("~") and p not in exact]
    # As in ArviZ, one negated name makes the selection "all but".
    if negated:
        wanted = [name for p in patterns if p not in negated for name in matches(p)]
        left_out = {name for pattern in negated for name in matches(pattern[1:])}
        chosen = [name for name in known if name not in left_out]
    else:
        wanted = chosen = list(dict.fromkeys(name for p in patterns for name in matches(p)))
    if not chosen:
        raise ValueError(f"var_names={var_names!r} selects nothing from {listed(known)}.")
    return chosen, set() if style else set(wanted)


def sample_dims_of(dataset: xr.Dataset, dim: Any = None) -> tuple[Hashable, ...]:
    """The dims that hold the draws, with the chains first."""
    if dim is not None:
        dims = as_names(dim)
        for name in dims:
            if name not in dataset.dims:
                raise unknown("dim", name, dataset.dims)
    else:
        dims = as_names(dataset.attrs.get("sample_dims", ()))
        if not dims or not set(dims) <= set(dataset.dims):
            dims = [name for name in _USUAL_SAMPLE_DIMS if name in dataset.dims]
            # Beside draws, a dim called "sample" is the model's own: specimens, say.
            dims = [name for name in dims if name != "sample" or "draw" not in dims]
    return tuple(sorted(dims, key=lambda name: name != "chain"))


def _why_unusable(variable: xr.Variable, sample_dims: tuple[Hashable, ...]) -> str | None:
    if variable.dtype.kind not in "biuf":
        return f"holds {variable.dtype} values, not real numbers"
    if len(set(variable.dims)) < variable.ndim:
        return f"has a dim twice in {variable.dims}: give each axis its own name"
    needed = [dim for dim in sample_dims if dim != "chain"] or sample_dims
    if not needed:
        return f"has no chain, draw or sample dim among {variable.dims}: name yours with `dim`"
    if not set(needed) <= set(variable.dims):
        return "has no draws"
    if 0 in variable.shape:
        return "has no draws" if 0 in [variable.sizes[dim] for dim in needed] else "is empty"
    return None


def _report_skipped(skipped: dict[Hashable, str], named: set[Hashable], any_left: bool) -> None:
    fatal = [name for name in skipped if name in named or not any_left]
    reasons = "; ".join(f"{str(name)!r} {skipped[name]}" for name in (fatal or list(skipped))[:5])
    if fatal or not any_left:
        raise ValueError(f"Nothing can be computed: {reasons or 'the data has no variables'}.")
    if skipped:
        leave_out = spelt("var_names", "['~name']")
        warn(f"Skipped: {reasons}. Leave them out with {leave_out} to silence this.")


def _from_dataset(
    data: Any,
    whole: xr.Dataset,
    names: list[Hashable],
    options: Options,
    skipped: dict[Hashable, str],
) -> dict[Hashable, Source]:
    all_sample_dims = sample_dims_of(whole, options.get("dim"))
    weights = labelled_weights(options.get("weights"), data, whole, all_sample_dims)
    coords = options.get("coords")
    others = set(whole.data_vars) - set(names) if coords else set()
    dataset = subset(whole.drop_vars(others), coords) if coords else whole
    on_grid = GRID_WEIGHT in whole.coords
    chained = options.get("chained")
    if chained is None:
        chained = not on_grid and str(whole.attrs.get("inference_method")) not in NOT_MCMC
    sources, treatments = {}, {}
    for name in names:
        variable = dataset.variables[name]
        if reason := _why_unusable(variable, all_sample_dims):
            skipped[name] = reason
            continue
        sample_dims = tuple(dim for dim in all_sample_dims if dim in variable.dims)
        # A chain dim that is kept goes first, so that each chain's rows lie together.
        dims = tuple(sorted(set(variable.dims) - set(sample_dims), key=variable.dims.index))
        dims = tuple(sorted(dims, key=lambda dim: dim != "chain"))
        own = weights
        if isinstance(weights, xr.Dataset):
            if name not in weights:
                raise unknown("variable in `weights`:", name, weights.data_vars)
            own = weights[name]
        shared = own is None or (own is weights and set(own.dims) <= set(sample_dims))
        skipna = options.get("skipna", SKIPNA in variable.attrs)
        key = (sample_dims, variable.dtype == np.float32, None if shared else name, skipna)
        if key not in treatments:
            order, chains = _chains(dataset, sample_dims)
            rows = None
            if isinstance(own, xr.DataArray):
                rows = weight_rows(own, dataset, whole, sample_dims, dims, skipna)
            treatments[key] = Treatment(
                chains, order, rows, key[1], skipna=skipna, on_grid=on_grid, chained=chained
            )
        shape = tuple(variable.shape[variable.dims.index(dim)] for dim in dims)
        source = Source(name, dims, shape, dataset, whole, treatments[key], sample_dims, variable)
        source.quantity = carried_by(variable)
        if on_grid and not dims:
            source.law = axis_law(weights, variable, treatments[key].weights)
        sources[name] = source
    return sources


def _chains(
    dataset: xr.Dataset, sample_dims: tuple[Hashable, ...]
) -> tuple[np.ndarray | None, tuple[int, ...]]:
    sizes = [dataset.sizes[dim] for dim in sample_dims]
    if len(sizes) > 1 and sample_dims[0] == "chain":
        return None, (int(np.prod(sizes[1:])),) * sizes[0]
    chain, draw = (
        found.values if found is not None and found.dims == sample_dims else None
        for found in map(dataset.coords.variables.get, ("chain", "draw"))
    )
    return chain_order(None if sample_dims == ("chain",) else chain, draw, int(np.prod(sizes)))


def _from_distribution(name: Hashable, distribution: Any, options: Options) -> Source:
    if options.get("weights") is not None:
        raise ValueError(f"{str(name)!r} is a distribution, and only draws can have `weights`.")
    labelled = isinstance(distribution, Labelled)
    law = Law(distribution.distribution if labelled else distribution)
    dims = (
        distribution.like.dims if labelled else [f"{name}_dim_{i}" for i in range(len(law.shape))]
    )
    if labelled and distribution.like.shape != law.shape:
        raise ValueError(
            f"The parameters have the shape {law.shape} and their labels {distribution.like.shape}."
        )
    rows = xr.Variable(dims, np.arange(law.size).reshape(law.shape))
    whole = xr.Dataset({name: rows}, distribution.like.coords if labelled else None)
    dataset = subset(whole, options.get("coords") or {})
    picked = dataset.variables[name]
    quantity = Quantity(subject=distribution.like.attrs.get("subject", "") if labelled else "")
    return Source(
        name, picked.dims, picked.shape, dataset, whole, Treatment(), (), picked, law, quantity
    )
