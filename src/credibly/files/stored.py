"""Open a netCDF file or a Zarr store, lazily."""

from pathlib import Path
from typing import Any

import xarray as xr

_ZARR_MARKS = ("zarr.json", ".zgroup")
_KINDS = "Give netCDF, Zarr, Stan's .csv files, or a table (.csv, .tsv, .txt, .log, .parquet)."


def from_netcdf(path: Path, chunks: Any) -> xr.DataTree:
    if not any(engine.guess_can_open(path) for engine in xr.backends.list_engines().values()):
        raise ValueError(f"{path} is not a trace. {_KINDS}")
    return _opened(path, path, "netCDF", chunks=chunks)


def from_zarr(path: Path, chunks: Any) -> xr.DataTree:
    if path.is_dir() and not any((path / mark).exists() for mark in _ZARR_MARKS):
        raise ValueError(f"{path} is a folder, but not a Zarr store. {_KINDS}")
    try:
        from zarr.storage import ZipStore
    except ImportError:
        raise ImportError(f"Reading {path} needs Zarr: pip install 'credibly[zarr]'") from None
    store = path if path.is_dir() else ZipStore(path, mode="r")
    # Samplers do not consolidate the metadata, and on a local disk it gains nothing.
    tree = _opened(path, store, "Zarr", chunks=chunks, engine="zarr", consolidated=False)
    # A store lists its arrays in no fixed order, and a table's rows must not move between runs.
    for node in tree.subtree:
        own = node.to_dataset(inherit=False)
        node.dataset = own[[*sorted(own.data_vars, key=str), *own.coords]]
    if {"_sampling_state", "posterior"} <= set(tree.children):
        _complete_pymc(path, tree)
    elif "sampler_settings" in tree.attrs and "posterior" in tree.children:
        _complete_nutpie(tree)
    return tree


def _opened(path: Path, store: Any, kind: str, **options: Any) -> xr.DataTree:
    try:
        tree = xr.open_datatree(store, **options)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Each engine has errors of its own.
        cause = str(error).strip().split("\n")[0] or type(error).__name__
        raise ValueError(
            f"{path} cannot be read as {kind}: {cause}. If it is still being written, wait; "
            "if it is truncated, copy or save it again."
        ) from error
    if not any(node.data_vars for node in tree.subtree):
        tree.close()
        raise ValueError(f"{path} holds no variables. Save the trace again.")
    return tree


def _complete_pymc(path: Path, tree: xr.DataTree) -> None:
    """PyMC keeps its bookkeeping in a group, and adds ArviZ's attributes only in memory."""
    state, posterior = tree["_sampling_state"].to_dataset(), tree["posterior"]
    groups = [name for name in ("warmup_posterior", "posterior") if name in tree.children]
    planned = sum(tree[name].sizes.get("draw", 0) for name in groups)
    # Draws that were never written would read as zeros.
    if "draw_idx" in state and (written := state["draw_idx"].values.min()) < planned:
        raise ValueError(
            f"{path} is truncated: a chain holds {written} of {planned} steps. "
            "Wait for the run to finish, or sample again."
        )
    posterior.attrs.setdefault("inference_library", "pymc")
    if "tuning_steps" in state:
        posterior.attrs.setdefault("tuning_steps", int(state["tuning_steps"].values))
    stats = tree.children.get("sample_stats")
    if stats is not None and "diverging" not in stats:
        by_step = [v for n, v in stats.data_vars.items() if str(n).endswith("__diverging")]
        if by_step:
            stats["diverging"] = xr.concat(by_step, "step").any("step")


def _complete_nutpie(tree: xr.DataTree) -> None:
    """nutpie records its sampler at the root of the store."""
    settings = tree.attrs["sampler_settings"]
    recorded = {
        "inference_library": tree.attrs.get("sampler"),
        "inference_library_version": tree.attrs.get("sampler_version"),
        "tuning_steps": settings.get("num_tune") if isinstance(settings, dict) else None,
    }
    for name, value in recorded.items():
        if value is not None:
            tree["posterior"].attrs.setdefault(name, value)
