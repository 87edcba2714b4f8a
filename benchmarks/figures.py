"""Each figure beside its ArviZ counterpart: python benchmarks/figures.py [backend ...]"""

import io
import sys
import warnings
from functools import partial

import arviz_plots as azp
import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from inputs import autocorrelated, seconds

import credibly as cr


def regression(rows=200):
    """A trace with `rows` effects and observations."""
    x, obs = np.linspace(-3, 3, rows), {"obs": np.arange(rows)}
    draws = xr.DataArray(autocorrelated((4, 1000, rows)) + x, obs, ("chain", "draw", "obs"))
    groups = {
        "posterior": xr.Dataset({"theta": draws}),
        "prior": xr.Dataset({"theta": 3 * draws[:1]}),
        "posterior_predictive": xr.Dataset({"y": draws}),
        "observed_data": xr.Dataset({"y": ("obs", x + np.sin(9 * x))}, obs),
        "constant_data": xr.Dataset({"x": ("obs", x)}, obs),
    }
    return xr.DataTree.from_dict(groups)


def pairs():
    """What is drawn; then our plot and ArviZ's, each with its keywords."""
    one, twelve, twenty = ({"coords": {"obs": list(range(count))}} for count in (1, 12, 20))
    return [
        ("posterior, 1 panel", cr.plot_posterior, one, azp.plot_dist, one),
        ("posterior, 12 panels", cr.plot_posterior, twelve, azp.plot_dist, twelve),
        (
            "with priors",
            cr.plot_posterior,
            twelve | {"prior": True},
            azp.plot_prior_posterior,
            twelve,
        ),
        ("ROPE curve, 12 panels", cr.plot_rope_curve, twelve, azp.plot_dist, twelve),
        ("forest, 200 rows", cr.plot_forest, {}, azp.plot_forest, {"combined": True}),
        ("half-eyes, 20 rows", cr.plot_forest, twenty | {"density": True}, azp.plot_ridge, twenty),
        ("curve, 200 points", cr.plot_curve, {"x": "x", "observed": "y"}, azp.plot_lm, {}),
        ("predictive, 200 points", cr.plot_predictive, {"x": "x"}, azp.plot_ppc_interval, {}),
        ("coverage", cr.plot_coverage, {}, azp.plot_ppc_pit, {"coverage": True}),
    ]


def drawn(plot, data, keywords, backend, saved=False):
    figure = plot(data, **keywords, backend=backend).viz["figure"].item()
    if saved:
        figure.savefig(io.BytesIO(), format="png", dpi=100)
    plt.close("all")


def main():
    plt.switch_backend("Agg")
    warnings.simplefilter("ignore")
    data = regression()
    for backend in sys.argv[1:] or ["matplotlib"]:
        for saved in (False, True) if backend == "matplotlib" else (False,):
            work = "built and saved as PNG" if saved else "built"
            print(f"\narviz-plots {azp.__version__}, {backend}, {work}\n")
            print("| figure | credibly, s | ArviZ, s | ArviZ's call |\n|---|---|---|---|")
            for name, ours, our_keywords, theirs, their_keywords in pairs():
                times = [
                    seconds(partial(drawn, plot, data, keywords, backend, saved))
                    for plot, keywords in ((ours, our_keywords), (theirs, their_keywords))
                ]
                print(f"| {name} | {times[0]:.3f} | {times[1]:.3f} | `{theirs.__name__}` |")


if __name__ == "__main__":
    main()
