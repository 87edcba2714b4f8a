"""Warm wall time against ArviZ 1 in the same run. It needs NumPyro, and an idle machine.

python benchmarks/speed.py [main] [shapes] [predictive] [start] [calls] [commands] [growth]
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import arviz as az
import numpy as np
import xarray as xr
from inputs import autocorrelated, seconds, trace
from numpyro import diagnostics

import credibly as cr

ROPE = (-0.1, 0.1)
USUAL = (4, 1000, 2000)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def shown(time):
    return f"{time:.2f} s" if time >= 1 else f"{time * 1e3:.3g} ms"


def race(what, ours, peer):
    own, other = seconds(ours), seconds(peer)
    print(f"| {what} | {shown(own)} | {shown(other)} | {other / own:.1f}× |", flush=True)


def race_summary(what, data):
    race(f"{what}: `summary`", partial(cr.summary, data, rope=ROPE), partial(az.summary, data))


def races():
    heading("Input and call", "credibly", "Peer", "Ratio")


def main():
    races()
    data = trace(autocorrelated(USUAL))
    draws = data["posterior"].to_dataset()
    race_summary("2,000 parameters", data)
    arrays = {"theta": draws["theta"].values}
    ours = partial(cr.summary, data, rope=ROPE)
    race("`summary`, against NumPyro's", ours, partial(diagnostics.summary, arrays, 0.95))
    race("`hdi`", partial(cr.hdi, data), partial(az.hdi, data, prob=0.95))
    race("`eti`", partial(cr.eti, data), partial(az.eti, data, prob=0.95))
    race("`rope`", partial(cr.rope, data, ROPE), partial(az.ci_in_rope, data, ROPE))
    race("`hdr`", partial(cr.hdr, data), partial(az.hdi, data, prob=0.95, method="multimodal"))
    race("`mode`", partial(cr.mode, data), partial(az.mode, data))
    race("`density`", partial(cr.density, data), partial(az.kde, data))
    race(
        "`mc_error`",
        partial(cr.mc_error, data),
        lambda: [az.mcse(data, method="quantile", prob=prob) for prob in (0.025, 0.975)],
    )
    by_hand = "`probability`, against `(ds > 0).mean(...)`"
    race(by_hand, partial(cr.probability, data, 0), lambda: (draws > 0).mean(("chain", "draw")))
    tracemalloc.start()
    cr.summary(data, rope=ROPE)
    print(f"\nPeak memory of `summary`: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def shapes():
    races()
    x = autocorrelated(USUAL, seed=1)
    race_summary("Cauchy", trace(x / autocorrelated(USUAL, seed=2)))
    race_summary("Counts", trace(np.random.default_rng(0).poisson(5 * np.exp(x / 2))))
    race_summary("float32", trace(x.astype(np.float32)))
    race_summary("Two extra dims", trace(x.reshape(4, 1000, 40, 50)))
    race_summary("Autocorrelation 0.99", trace(autocorrelated(USUAL, 0.99)))
    scalars = xr.Dataset({f"v{i}": (("chain", "draw"), x[..., i].copy()) for i in range(300)})
    race_summary("300 scalar variables", xr.DataTree.from_dict({"posterior": scalars}))
    race_summary("Eight schools", az.load_arviz_data("centered_eight").load())
    long = trace(autocorrelated((4, 250_000, 4)))
    race_summary("4 × 1,000,000 draws", long)
    race("4 × 1,000,000 draws: `hdi`", partial(cr.hdi, long), partial(az.hdi, long, prob=0.95))
    long = trace(autocorrelated((4, 180_000, 5)))
    race("5 × 720,000 draws: `hdi`", partial(cr.hdi, long), partial(az.hdi, long, prob=0.95))


def predictive():
    races()
    rng, group = np.random.default_rng(0), "posterior_predictive"
    for name, make in (("continuous", rng.normal), ("counts", partial(rng.poisson, 6))):
        data = trace(make(size=(4, 1000, 50_000)), group)
        peer = partial(az.eti, data, prob=0.95, group=group)
        race(
            f"50,000 outcomes, {name}: `predictive_interval`",
            partial(cr.predictive_interval, data),
            peer,
        )


def whole_trace(parameters):
    """A posterior with every group that a public statistic reads."""
    posterior = trace(autocorrelated((4, 1000, parameters)))["posterior"].to_dataset()
    groups = {"posterior": posterior, "prior": 3 * posterior, "posterior_predictive": 2 * posterior}
    groups["observed_data"] = 2 * posterior.isel(chain=0, draw=0, drop=True)
    groups["log_prior"] = -(posterior.isel(dim0=0, drop=True) ** 2) / 18
    return xr.DataTree.from_dict(groups)


CALLS = {
    "summary": {"rope": ROPE},
    "eti": {},
    "hdi": {},
    "spi": {},
    "hdr": {},
    "mode": {},
    "compare_intervals": {},
    "density": {},
    "probability": {"above": 0},
    "direction": {},
    "rope": {"rope": ROPE},
    "rope_decision": {"rope": ROPE},
    "rope_curve": {},
    "mc_error": {"rope": ROPE},
    "contrast": {"over": "dim0", "reference": 0},
    "derive": {"expressions": "exp(theta) - 1"},
    "hypothesis": {"hypotheses": "theta > 0"},
    "best": {},
    "rank": {},
    "band": {},
    "support_interval": {},
    "predictive_interval": {},
    "predictive_spread": {"likelihood": lambda draws, rng: rng.normal(draws["theta"])},
    "predictive_coverage": {},
    "bayes_factor": {},
    "sensitivity": {"rope": ROPE},
    "table": {"rope": ROPE},
    "report": {"rope": ROPE},
}


def calls():
    heading("Call", "10 parameters", "by accessor", "2,000 parameters", "by accessor")
    small, large = whole_trace(10), whole_trace(2000)
    for name, keywords in CALLS.items():
        ways = [
            f
            for d in (small, large)
            for f in (partial(getattr(cr, name), d), getattr(d.credibly, name))
        ]
        times = [shown(seconds(partial(way, **keywords), 0.2)) for way in ways]
        print(f"| `{name}` | {' | '.join(times)} |", flush=True)
    table = cr.summary(trace(autocorrelated((2, 100, 10_000))), rope=ROPE)
    print(f"\nA LaTeX table of 10,000 rows: {shown(seconds(lambda: cr.table(table).to_latex()))}")


def process(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return partial(
        subprocess.run, command, check=True, capture_output=True, env=os.environ | environment
    )


def start():
    races()
    load = "import arviz_base; data = arviz_base.load_arviz_data('centered_eight')"
    ours = process("-c", f"import credibly; {load}; credibly.summary(data, rope={ROPE})")
    race(
        "A new process: import and `summary`",
        ours,
        process("-c", f"import arviz; {load}; arviz.summary(data)"),
    )
    with tempfile.TemporaryDirectory() as folder:
        for parameters in (10, 2000):
            path = Path(folder, f"{parameters}.nc")
            trace(autocorrelated((4, 1000, parameters))).to_netcdf(path)
            ours = process("-m", "credibly", "summary", path, "--rope", *ROPE)
            peer = process(
                "-c", f"import arviz; print(arviz.summary(arviz.from_netcdf({str(path)!r})))"
            )
            race(f"`credibly summary`, {parameters:,} parameters", ours, peer)
        print(f"\n`credibly --help`: {shown(seconds(process('-m', 'credibly', '--help')))}")
        first = "import credibly as cr, numpy as np; cr.summary(np.sin(np.arange(4000.0)) ** 3)"
        began = time.perf_counter()
        process("-c", first, NUMBA_CACHE_DIR=folder)()
        print(f"The first `summary` after installing: {shown(time.perf_counter() - began)}")


COMMANDS = {
    "summary": [],
    "summary --ci-kind spi": [],
    "summary --mc-error": ["--rope", *ROPE],
    "summary --extra mode": [],
    "summary --derive": ["ratio=exp(theta)"],
    "summary --hypothesis": ["theta > 0"],
    "summary --format latex": [],
    "report --checklist": [],
    "plot --coord dim0 0": [],
}


def commands():
    heading("Command", "10 parameters", "2,000 parameters")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{parameters}.nc") for parameters in (10, 2000)]
        for path in paths:
            trace(autocorrelated((4, 1000, int(path.stem)))).to_netcdf(path)
        for words, values in COMMANDS.items():
            command, *options = words.split()
            runs = (process("-m", "credibly", command, path, *options, *values) for path in paths)
            print(
                f"| `{words}` | {' | '.join(shown(seconds(run, 3)) for run in runs)} |", flush=True
            )


def growth():
    heading("Draws", "`summary`, 4,000", "40,000", "400,000", "`hdi`, 4,000", "40,000", "400,000")
    rng = np.random.default_rng(0)
    makers = {
        "Normal": lambda n: rng.normal(size=n),
        "Sorted": lambda n: np.sort(rng.normal(size=n)),
        "Constant": np.ones,
        "Two-valued": lambda n: rng.integers(2, size=n) + 0.5,
        "From 1e-300 to 1e300": lambda n: rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 300, n),
    }
    for name, make in makers.items():
        data = [trace(np.stack([make(n).reshape(4, -1)] * 16, -1)) for n in (4000, 40_000, 400_000)]
        times = [
            shown(seconds(partial(call, d), 0.1)) for call in (cr.summary, cr.hdi) for d in data
        ]
        print(f"| {name} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {
        part.__name__: part for part in (main, shapes, predictive, start, calls, commands, growth)
    }
    print(f"ArviZ {az.__version__}, NumPy {np.__version__}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or parts:
        parts[name]()
