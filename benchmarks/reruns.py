"""Is the reported Monte Carlo error the real spread over replicate runs?

python benchmarks/reruns.py [runs]
"""

import sys

import numpy as np
import xarray as xr
from inputs import autocorrelated, reshaped
from scipy import stats

import credibly as cr

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 400
SHAPES = {
    "normal": stats.norm(),
    "t(4)": stats.t(4),
    "gamma(3)": stats.gamma(3),
    "lognormal(0.5)": stats.lognorm(0.5),
    "exponential": stats.expon(),
}

print("Median reported error ÷ real sd; then the reported and the real chance of agreeing.\n")
print("| shape | autocorrelation | interval | lower | upper | pd | p_rope | stability | real |")
print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
ratios = []
for seed, (name, shape) in enumerate(SHAPES.items()):
    for rho, kind in ((0.0, "eti"), (0.0, "hdi"), (0.5, "hdi"), (0.9, "hdi")):
        values = reshaped(autocorrelated((4, 1000, RUNS), rho, seed), shape)
        draws = xr.DataArray(values, dims=("chain", "draw", "run"))
        # The ROPE starts just past the true upper limit, so that reruns often disagree.
        upper = float(getattr(cr, kind)(shape)[1])
        asked = {"null": shape.ppf(0.2), "rope": (upper * 1.02, np.inf), "ci_kind": kind}
        found = cr.summary(draws, mc_error=True, **asked)
        pairs = {"lower": "ci_lower", "upper": "ci_upper", "pd": "pd", "p_rope": "p_rope"}
        row = [float(found[f"mcse_{a}"].median() / found[b].std()) for a, b in pairs.items()]
        shares = np.unique(found["decision"], return_counts=True)[1] / RUNS
        stability = float(found["decision_stability"].mean()), (shares**2).sum()
        cells = " | ".join(f"{value:.2f}" for value in (*row, *stability))
        print(f"| {name} | {rho} | {kind.upper()} | {cells} |")
        ratios += row
print(f"\nThe ratios run from {min(ratios):.2f} to {max(ratios):.2f}.")
