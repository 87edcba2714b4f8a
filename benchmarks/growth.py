"""Does every call grow linearly with the number of variables? Its table and its report too."""

import sys
import time
import warnings

import numpy as np
import xarray as xr

import credibly as cr

ROPE = (-0.1, 0.1)
CALLS = {
    "summary": lambda t: cr.summary(t, rope=ROPE),
    "summary with a dict": lambda t: cr.summary(t, rope=dict.fromkeys(t["posterior"], ROPE)),
    "summary with a transform": lambda t: cr.summary(t, transform=np.exp),
    "summary with coords": lambda t: cr.summary(t, coords={"chain": [0]}),
    "hdi": cr.hdi,
    "eti": cr.eti,
    "spi": cr.spi,
    "hdr": cr.hdr,
    "mode": cr.mode,
    "compare_intervals": cr.compare_intervals,
    "probability": lambda t: cr.probability(t, 0),
    "direction": cr.direction,
    "rope": lambda t: cr.rope(t, ROPE),
    "rope_decision": lambda t: cr.rope_decision(t, ROPE),
    "rope_curve": lambda t: cr.rope_curve(t),
    "mc_error": lambda t: cr.mc_error(t, ROPE),
    "density": cr.density,
    "bayes_factor": cr.bayes_factor,
    "support_interval": cr.support_interval,
    "overlap": lambda t: cr.overlap(t, t["prior"]),
    "sensitivity": lambda t: cr.sensitivity(t, [0.9, 1]),
    "predictive_interval": cr.predictive_interval,
    "predictive_spread": lambda t: cr.predictive_spread(
        t, likelihood=lambda draws, rng: {name: rng.normal(own) for name, own in draws.items()}
    ),
    "predictive_coverage": cr.predictive_coverage,
    "contrast": lambda t: cr.contrast(t, "arm"),
    "derive": lambda t: cr.derive(t, {f"d{name}": f"{name}[a] + 1" for name in t["posterior"]}),
    "hypothesis": lambda t: cr.hypothesis(t, [f"{name}[a] > {name}[b]" for name in t["posterior"]]),
    "best": lambda t: cr.best(t, "arm"),
    "rank": lambda t: cr.rank(t, "arm"),
    "band": lambda t: cr.band(t, "arm"),
    "the trace itself": lambda t: t,
}


def trace_of(count):
    rng = np.random.default_rng(0)

    def group(scale):
        values = scale * rng.normal(size=(count, 2, 250, 2))
        variables = {f"v{i}": (("chain", "draw", "arm"), own) for i, own in enumerate(values)}
        return xr.Dataset(variables, {"arm": ["a", "b"]})

    posterior = group(1)
    groups = {"posterior": posterior, "prior": group(2), "posterior_predictive": posterior}
    groups |= {"log_prior": posterior * 0.01, "observed_data": posterior.isel(chain=0, draw=0)}
    return xr.DataTree.from_dict(groups)


def seconds(call, trace):
    """Of the call, and of the table, the report and the long table of its result."""
    marks = [time.process_time()]
    result = call(trace)
    marks.append(time.process_time())
    for present in (lambda own: cr.table(own).render(), cr.report, cr.tidy):
        present(result)
        marks.append(time.process_time())
    return np.diff(marks)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    traces = {count: trace_of(count) for count in (3, 300, 3000)}
    print("| Call | 3,000 variables | Call | Table | Report | Tidy |\n|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[1:] or CALLS:
        seconds(CALLS[name], traces[3])
        few = np.min([seconds(CALLS[name], traces[300]) for _ in range(2)], axis=0)
        many = seconds(CALLS[name], traces[3000])
        ratios = " | ".join(f"{ratio:.1f}×" for ratio in many / few)
        print(f"| {name} | {many[0]:.2f} s | {ratios} |", flush=True)
