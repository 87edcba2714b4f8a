"""One way in for every kind of file."""

import glob
import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack

import xarray as xr

from ..engine.workers import Progress, run_all
from ..inputs.runs import Groups, Meanings, Reading, as_tree, check_keywords, prepared
from ..messages import spelt
from .stored import from_netcdf, from_zarr

PathLike = str | os.PathLike[str]

_TEXT = (".csv", ".tsv", ".txt", ".log", ".p", ".dat", ".gz")
_PARQUET = (".parquet", ".pq")


def load(
    paths: PathLike | Iterable[PathLike],
    burn_in: float = 0,
    *,
    chunks: Any = None,
    **keywords: Unpack[Meanings],
) -> xr.DataTree:
    """Open a trace: a netCDF file, a Zarr store, Stan's CSV files, or tables of draws.

    netCDF and Zarr are opened lazily, and statistics then stream them in blocks, so a trace may be
    larger than memory. Other files are read whole. From CmdStan and RStan, saved warm-up goes to
    `warmup_posterior`, the sampler's columns to `sample_stats`, and indices count from 1, as in
    the Stan program. A table is read as by `from_table`.

    Parameters
    ----------
    paths : path or list of paths
        One netCDF file or Zarr store (a folder or a .zip); or files that end in .csv, .tsv, .txt,
        .log, .parquet or .gz, each with one chain or a column of chains. A pattern such as
        "output_*.csv" stands for the files that match it.
    burn_in : int or float, default 0
        The steps to drop from the start of each chain: a count, or a share under 1.
        A row with a repeat count stands for that many steps.
    chunks : dict or "auto", optional
        Gives dask arrays, as in `xarray.open_datatree`; `{}` keeps the file's own chunks.
    weights, log_weights : str, optional
        The column or variable with each draw's weight, or with its logarithm.
    log_likelihood, log_prior, posterior_predictive, predictions, prior : str, list or dict
        Variables to move to that group, such as `log_likelihood="log_lik"`.
    observed_data : dict of arrays, optional
        The fitted outcomes of each variable in `posterior_predictive`, in the model's order.
    chain, draw, dims
        What a table's columns mean, as in `from_table`.

    Returns
    -------
    DataTree
        With ArviZ's groups. If Stan's draws are not from MCMC, the posterior's attribute
        `inference_method` says so: "variational", "fixed_param", "pathfinder", ...

    Examples
    --------
    >>> import credibly as cr
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "run.log")
    ...     _ = path.write_text("state mu\\n0 9.5\\n100 0.5\\n200 0.7\\n")
    ...     cr.load(path, burn_in=1).posterior["mu"].values.tolist()
    [[0.5, 0.7]]
    """
    reading: Reading = {"burn_in": burn_in, **keywords}
    check_keywords("load", reading)
    files = existing_files(paths)
    others = [p for p in files if p.suffix.lower() not in _TEXT + _PARQUET or p.is_dir()]
    if not others:
        tree = as_tree(_from_columns(files, reading))
        return tree if chunks is None else tree.map_over_datasets(lambda ds: ds.chunk(chunks))
    path = others[0]
    if len(files) > 1:
        raise ValueError(
            f"{path} cannot be joined with other files: only Stan's files and tables come one a "
            "chain. Give one trace at a time."
        )
    _check_no_column_is_named(path, reading)
    zarr = path.is_dir() or path.suffix.lower() == ".zip"
    tree = (from_zarr if zarr else from_netcdf)(path, chunks)
    return _prepared_tree(path, tree, reading) if any(reading.values()) else tree


def _from_columns(paths: list[Path], reading: Reading) -> Groups:
    # These import pyarrow, which a netCDF file does not need.
    from .delimited import Delimited
    from .plain import from_tables
    from .stan import from_stan
    from .stan_csv import StanChain, is_from_stan, read_chain

    def opened(path: Path) -> Path | Delimited | StanChain:
        """Stan's text is parsed at once, so that the next file can have its memory."""
        file = path if path.suffix.lower() in _PARQUET else Delimited.open(path)
        found = read_chain(file) if isinstance(file, Delimited) and is_from_stan(file) else file
        progress.computed += 1
        return found

    with closing(Progress(len(paths))) as progress:
        files = run_all(opened, paths, progress.show)
    stans = [file for file in files if isinstance(file, StanChain)]
    tables = [file for file in files if not isinstance(file, StanChain)]
    if not stans:
        return from_tables(tables, reading)
    if tables:
        other = paths[files.index(tables[0])]
        raise ValueError(
            f"{stans[0].path} is Stan's output, and {other} is a plain table. Give the chains of "
            "one run together, and load other runs apart."
        )
    _check_no_column_is_named(paths[0], reading)
    return prepared(from_stan(stans), reading)


def _check_no_column_is_named(path: Path, reading: Reading) -> None:
    for keyword in ("chain", "draw", "dims"):
        if reading.get(keyword) is not None:
            raise ValueError(f"{path} is no plain table. Leave {spelt(keyword)} out.")


def _prepared_tree(path: Path, tree: xr.DataTree, reading: Reading) -> xr.DataTree:
    groups = {name: node.to_dataset() for name, node in tree.children.items()}
    if not groups:
        groups = {"posterior": tree.to_dataset()}
    if "posterior" not in groups:
        raise ValueError(f"{path} has no posterior to take a burn-in, weights or groups from.")
    result = as_tree(prepared(groups, reading))
    result.attrs = tree.attrs
    result.set_close(tree.close)
    return result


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
