"""One way in for every kind of file."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import xarray as xr

from .cmdstan import from_cmdstan
from .stored import from_netcdf, from_zarr

PathLike = str | os.PathLike[str]


def load(paths: PathLike | Iterable[PathLike], *, chunks: Any = None) -> xr.DataTree:
    """Open a trace: a netCDF file, a Zarr store, or CmdStan's CSV files.

    netCDF and Zarr are opened lazily, and statistics then stream them in blocks, so a trace may be
    larger than memory. CSV files are read whole: saved warm-up goes to `warmup_posterior`, the
    sampler's columns to `sample_stats`, and indices count from 1, as in the Stan program.

    Parameters
    ----------
    paths : path or list of paths
        One netCDF file or Zarr store (a folder or a .zip), or one .csv file for each chain.
        A pattern such as "output_*.csv" stands for the files that match it.
    chunks : dict or "auto", optional
        Gives dask arrays, as in `xarray.open_datatree`; `{}` keeps the file's own chunks.

    Returns
    -------
    DataTree
        With ArviZ's groups. If Stan's draws are not from MCMC, the posterior's attribute
        `inference_method` says so: "variational", "fixed_param", "pathfinder", ...

    Examples
    --------
    >>> cr.load("trace.nc").credibly.summary()  # doctest: +SKIP
    >>> cr.load(["output_1.csv", "output_2.csv"])  # doctest: +SKIP
    """
    files = existing_files(paths)
    others = [path for path in files if path.suffix.lower() != ".csv" or path.is_dir()]
    if not others:
        tree = from_cmdstan(files)
        return tree if chunks is None else tree.map_over_datasets(lambda ds: ds.chunk(chunks))
    path = others[0]
    if len(files) > 1:
        raise ValueError(
            f"{path} cannot be joined with other files: only CmdStan's .csv files come one a "
            "chain. Give one trace at a time."
        )
    zarr = path.is_dir() or path.suffix.lower() == ".zip"
    return (from_zarr if zarr else from_netcdf)(path, chunks)


def existing_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str)
    files: dict[Path, Path] = {}
    for given in paths if several else [paths]:  # type: ignore[union-attr]
        if not isinstance(given, str | os.PathLike):
            raise TypeError(f"`load` takes a path or a list of paths, got {type(given)}.")
        for path in _matching(Path(given).expanduser()):
            if path.resolve() in files:
                raise ValueError(f"{path} is given twice, which would count its draws twice.")
            files[path.resolve()] = path
    if not files:
        raise ValueError("The list of files is empty. Give at least one path.")
    return list(files.values())


def _matching(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    # Shorter names first, so that chain 2 comes before chain 10.
    if found := sorted(glob.glob(str(path)), key=lambda name: (len(name), name)):
        return [Path(name) for name in found]
    raise FileNotFoundError(f"There is no file {path}. Check its name and the working folder.")
