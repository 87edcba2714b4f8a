"""Peak memory and time of `summary` on traces that stay on disk.

    python benchmarks/large.py [--parameters 10000 100000] [--layouts ...] [--folder DIR]

Each trace has 4 chains of 1,000 draws, and is summarised in a process of its own. The full size
needs 7 GB of free disk, and everything written is removed. Fails if a run peaks above 1 GB, or if
the time per parameter grows by more than half.
"""

import argparse
import functools
import multiprocessing
import resource
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from inputs import autocorrelated, trace

import credibly as cr

CHAINS, DRAWS = 4, 1000
DIMS = ("chain", "draw", "parameter_dim")
MOST_BYTES, MOST_GROWTH = 1e9, 1.5
PATTERN = 38 * 25


@functools.cache
def pattern():
    """Every trace repeats these parameters, so that its right answer is known."""
    return autocorrelated((CHAINS, DRAWS, PATTERN))


def chain_of(chain, size):
    """Each repeat is scaled, so that it compresses as little as real draws do."""
    draws = np.tile(pattern()[chain], size // PATTERN + 1)[:, :size]
    draws *= np.linspace(1, 2, size)
    return draws


def write_zarr(path, size, draws_per_chunk, **options):
    import zarr

    posterior = zarr.open_group(path, mode="w").create_group("posterior")
    theta = posterior.create_array(
        "theta",
        shape=(CHAINS, DRAWS, size),
        chunks=(1, draws_per_chunk, size),
        dtype=float,
        dimension_names=DIMS,
        **options,
    )
    for chain in range(CHAINS):
        theta[chain] = chain_of(chain, size)


def write_pymc(path, size):
    write_zarr(path, size, 100)


def write_nutpie(path, size):
    from zarr.codecs import BloscCodec

    write_zarr(path, size, 16, compressors=BloscCodec(cname="zstd", clevel=3, shuffle="shuffle"))


def write_netcdf(path, size, **options):
    import h5netcdf

    with h5netcdf.File(path, "w") as file:
        posterior = file.create_group("posterior")
        posterior.dimensions = dict(zip(DIMS, (CHAINS, DRAWS, size), strict=True))
        theta = posterior.create_variable("theta", DIMS, float, **options)
        for chain in range(0 if options else CHAINS):
            theta[chain] = chain_of(chain, size)


def write_arviz(path, size):
    """Chunks are compressed once and stored many times, since zlib would take minutes."""
    import h5py

    write_netcdf(path, size, chunks=(1, 125, 38), compression="gzip")
    with h5py.File(path, "r+") as file:
        theta = file["posterior/theta"]
        for chain, draw, first in np.ndindex(CHAINS, DRAWS // 125, PATTERN // 38):
            chunk = pattern()[chain, 125 * draw :, 38 * first :][:125, :38]
            packed = zlib.compress(chunk.tobytes(), 4)
            for column in range(38 * first, size, PATTERN):
                theta.id.write_direct_chunk((chain, 125 * draw, column), packed)


LAYOUTS = {
    "pymc": ("Zarr (1, 100, all), zstd", write_pymc),
    "nutpie": ("Zarr (1, 16, all), blosc", write_nutpie),
    "arviz": ("netCDF (1, 125, 38), zlib", write_arviz),
    "plain": ("netCDF, contiguous", write_netcdf),
}


def measure(path):
    """Seconds and peak bytes. What scaling leaves alone must equal the result in memory."""
    known = cr.summary(trace(pattern()), rope=(-0.1, 0.1))  # Also loads the kernels.
    start = time.perf_counter()
    with cr.load(path) as opened:
        found = cr.summary(opened, rope=(-0.1, 0.1))
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for name in ("pd", "ess_bulk"):
        np.testing.assert_allclose(found[name], np.resize(known[name], found[name].size))
    return seconds, peak * (1 if sys.platform == "darwin" else 1024)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parameters", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--folder", help="where to write the traces; not a disk held in memory")
    options = parser.parse_args()
    print("| layout | parameters | draws, GB | on disk, GB | seconds | µs a parameter | peak, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    misses = []
    for layout in options.layouts:
        title, write = LAYOUTS[layout]
        rates = []
        for size in sorted(options.parameters):
            with tempfile.TemporaryDirectory(dir=options.folder, prefix="credibly-") as folder:
                path = Path(folder) / "trace"
                apart(write, path, size)
                stored = sum(f.stat().st_size for f in Path(folder).rglob("*") if f.is_file())
                seconds, peak = apart(measure, path)
            rates.append(seconds / size)
            print(
                f"| {title} | {size:,} | {8e-9 * CHAINS * DRAWS * size:.2f} | {stored / 1e9:.2f} "
                f"| {seconds:.1f} | {1e6 * rates[-1]:.0f} | {peak / 1e6:.0f} |",
                flush=True,
            )
            if peak > MOST_BYTES:
                misses.append(f"{layout} peaked at {peak / 1e6:.0f} MB")
        if rates[-1] > MOST_GROWTH * rates[0]:
            misses.append(f"{layout} took {rates[-1] / rates[0]:.1f} times as long a parameter")
    sys.exit("Missed: " + "; ".join(misses) if misses else 0)


if __name__ == "__main__":
    main()
