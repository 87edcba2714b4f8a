"""A forest of 200 rows beside ArviZ's, and one posterior panel: python benchmarks/figures.py"""

import io

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
from inputs import autocorrelated, seconds, trace
from scipy import stats

import credibly as cr


def drawn(plot, saved):
    plot()
    if saved:
        plt.gcf().savefig(io.BytesIO(), format="png", dpi=100)
    plt.close("all")


def main():
    plt.switch_backend("Agg")
    tree = trace(autocorrelated((4, 1000, 200)) + np.linspace(-3, 3, 200))
    data = az.from_datatree(tree) if az.__version__.startswith("0.") else tree
    one = tree["posterior"]["theta"][..., 0]
    plots = {
        "az.plot_forest, 200 rows": lambda: az.plot_forest(data, combined=True),
        "cr.plot_forest, 200 rows": lambda: cr.plot_forest(data),
        "cr.plot_forest, 200 rows with a ROPE": lambda: cr.plot_forest(data, rope=(-0.1, 0.1)),
        "cr.plot_posterior, 4,000 draws": lambda: cr.plot_posterior(one, rope=(-0.1, 0.1)),
        "cr.plot_posterior, Beta(16, 6)": lambda: cr.plot_posterior(stats.beta(16, 6)),
    }
    print(f"ArviZ {az.__version__}, matplotlib\n")
    print("| call | built, s | built and saved as PNG, s |\n|---|---|---|")
    for name, plot in plots.items():
        times = [seconds(lambda p=plot, s=saved: drawn(p, s)) for saved in (False, True)]
        print(f"| {name} | {times[0]:.3f} | {times[1]:.3f} |")


if __name__ == "__main__":
    main()
