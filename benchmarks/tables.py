"""How fast tables of draws are read: python benchmarks/tables.py [wide] [stan] [long] [command]"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from inputs import autocorrelated, seconds, trace
from pyarrow import csv

import credibly as cr

CHAINS, DRAWS, PARAMETERS = 4, 1000, 2000
SAMPLER = {
    "lp__": -1.5,
    "accept_stat__": 0.9,
    "stepsize__": 0.5,
    "treedepth__": 3,
    "n_leapfrog__": 7,
    "divergent__": 0,
    "energy__": 2.5,
}
SETTINGS = f"""# stan_version_major = 2
# stan_version_minor = 36
# stan_version_patch = 0
# model = benchmark_model
# method = sample (Default)
#   sample
#     num_samples = {DRAWS}
#     num_warmup = 1000
#     save_warmup = 0
#     thin = 1 (Default)
"""


def show(work, ours, peer, theirs):
    print(f"{work:<46}{ours:7.3f} s   {peer:<28}{theirs:7.3f} s   ratio {ours / theirs:.2f}")


def wide(folder):
    draws = autocorrelated((CHAINS, DRAWS, PARAMETERS))
    dataset = trace(draws).posterior.to_dataset()
    index = dataset[["chain", "draw"]].to_dataframe().index
    apart = dataset["theta"].assign_coords(dim0=[f"p{i}" for i in range(PARAMETERS)])
    for pattern, peers in (
        ("theta[{}]", {"a Dataset of one variable": dataset}),
        ("p{}", {"a Dataset of one variable": dataset, "one of 2,000": apart.to_dataset("dim0")}),
    ):
        columns = [pattern.format(i) for i in range(PARAMETERS)]
        frame = pd.DataFrame(draws.reshape(-1, PARAMETERS), index, columns).reset_index()
        ours = seconds(lambda frame=frame: cr.summary(frame))
        for peer, data in peers.items():
            theirs = seconds(lambda data=data: cr.summary(data))
            show(f"summary of 2,000 columns such as {columns[1]}", ours, peer, theirs)


def stan_files(folder):
    paths = [folder / f"output_{chain}.csv" for chain in range(CHAINS)]
    for path, draws in zip(paths, autocorrelated((CHAINS, DRAWS, PARAMETERS)), strict=True):
        if not path.exists():
            names = [*SAMPLER, *(f"theta.{i + 1}" for i in range(PARAMETERS))]
            rows = np.hstack([np.tile(list(SAMPLER.values()), (DRAWS, 1)), draws])
            header = f"{SETTINGS}{','.join(names)}\n# Adaptation terminated\n# Step size = 0.5"
            footer = "#  Elapsed Time: 1 seconds (Warm-up)"
            np.savetxt(path, rows, "%.8g", ",", header=header, footer=footer, comments="")
    return paths


def stan(folder):
    paths = stan_files(folder)
    theirs = seconds(lambda: [pd.read_csv(path, comment="#") for path in paths])
    show("load of four CmdStan files", seconds(lambda: cr.load(paths)), "pandas.read_csv", theirs)


def command(folder):
    def timed(*words):
        return seconds(lambda: subprocess.run([*words, *paths], check=True, capture_output=True))

    paths = stan_files(folder)
    ours = timed(sys.executable, "-m", "credibly", "summary")
    if shutil.which("stansummary"):
        show("credibly summary of those", ours, "stansummary", timed("stansummary"))
    else:
        print(f"{'credibly summary of those':<46}{ours:7.3f} s   (stansummary is not installed)")


def long(folder):
    small, large = (cr.tidy(trace(autocorrelated((CHAINS, DRAWS, n)))) for n in (250, 2500))
    million = seconds(lambda: cr.summary(small))
    ours = seconds(lambda: cr.summary(large))
    show("summary of ten million long rows", ours, "of one million", million)
    csv.write_csv(pa.table(small), path := folder / "long.csv")
    ours, theirs = seconds(lambda: cr.load(path)), seconds(lambda: pd.read_csv(path))
    show("load of a million long rows", ours, "pandas.read_csv", theirs)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (wide, stan, command, long)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
