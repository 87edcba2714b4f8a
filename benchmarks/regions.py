"""How often `hdr` finds the right segments, and what its region really holds, beside ArviZ.

python benchmarks/regions.py [runs]
"""

import sys
import warnings

import arviz as az
import numpy as np
import xarray as xr
from inputs import autocorrelated, reshaped, seconds
from scipy import stats

import credibly as cr

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 400
rng = np.random.default_rng(1)


def mixture(*parts):
    """Independent draws and the distribution function of (weight, distribution) parts."""
    which = rng.choice(len(parts), (4, 1000, RUNS), p=[weight for weight, _ in parts])
    draws = np.choose(which, [part.rvs(which.shape, random_state=rng) for _, part in parts])
    return draws.astype(float), lambda x: sum(weight * part.cdf(x) for weight, part in parts)


def metropolis(log_density, step):
    state, draws = rng.normal(size=(4, RUNS)), np.empty((4, 1200, RUNS))
    for i in range(1200):
        proposal = state + step * rng.normal(size=state.shape)
        accept = np.log(rng.random(state.shape)) < log_density(proposal) - log_density(state)
        draws[:, i] = state = np.where(accept, proposal, state)
    return draws[:, 200:]


def single(distribution):
    return lambda: mixture((1, distribution))


def sticky(rho, distribution):
    return lambda: (reshaped(autocorrelated((4, 1000, RUNS), rho), distribution), distribution.cdf)


N, POINT = stats.norm, stats.randint(0, 1)
SHAPES = {
    "normal": (1, single(N())),
    "uniform": (1, single(stats.uniform())),
    "exponential": (1, single(stats.expon())),
    "Cauchy": (1, single(stats.cauchy())),
    "lognormal, sd 3": (1, single(stats.lognorm(3))),
    "Beta(½, ½)": (2, single(stats.beta(0.5, 0.5))),
    "two modes, shallow valley": (1, lambda: mixture((0.5, N(-1.5)), (0.5, N(1.5)))),
    "two modes, 5 sd apart": (2, lambda: mixture((0.5, N(-2.5)), (0.5, N(2.5)))),
    "two modes, 90% and 10%": (2, lambda: mixture((0.9, N()), (0.1, N(7)))),
    "two modes, 10⁶ sd apart": (2, lambda: mixture((0.5, N()), (0.5, N(1e6)))),
    "two modes, widths 1:200": (2, lambda: mixture((0.4, N(0, 0.01)), (0.6, N(8, 2)))),
    "spike on a slab": (1, lambda: mixture((0.5, N(0, 0.02)), (0.5, N(0, 2)))),
    "three modes": (3, lambda: mixture((0.3, N(-7)), (0.4, N()), (0.3, N(7)))),
    "two boxes": (2, lambda: mixture((0.5, stats.uniform()), (0.5, stats.uniform(2, 2)))),
    "70% zeros, the rest apart": (2, lambda: mixture((0.7, POINT), (0.3, N(5)))),
    "Poisson(400) as floats": (1, single(stats.poisson(400))),
    "two Poissons": (2, lambda: mixture((0.5, stats.poisson(100)), (0.5, stats.poisson(300)))),
    "normal, autocorrelation 0.9": (1, sticky(0.9, N())),
    "uniform, autocorrelation 0.9": (1, sticky(0.9, stats.uniform())),
    "normal, Metropolis at 20%": (1, lambda: (metropolis(N.logpdf, 6.0), N.cdf)),
}


def score(lower, upper, segments, cdf):
    """The share of runs with the right number of segments, and the mean true mass."""
    mass = np.nansum(cdf(upper) - cdf(np.nextafter(lower, -np.inf)), axis=1)
    return (np.isfinite(lower).sum(axis=1) == segments).mean(), mass.mean()


def by_arviz(draws):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return az.hdi(draws, prob=0.95, method="multimodal")


print("| shape | segments | right | true mass | ArviZ: right | ArviZ: true mass | speed |")
print("|---|--:|--:|--:|--:|--:|--:|")
for name, (segments, make) in SHAPES.items():
    values, cdf = make()
    draws = xr.DataArray(values, dims=("chain", "draw", "run"), name="x")
    ours, theirs = cr.hdr(draws), by_arviz(draws).transpose("run", ..., "ci_bound")
    right, mass = score(ours[..., 0].values, ours[..., 1].values, segments, cdf)
    peer = score(theirs[..., 0].values, theirs[..., 1].values, segments, cdf)
    ratio = seconds(lambda d=draws: by_arviz(d), 0) / seconds(lambda d=draws: cr.hdr(d), 0.1)
    print(
        f"| {name} | {segments} | {right:.1%} | {mass:.4f} | {peer[0]:.1%} | {peer[1]:.4f} "
        f"| {ratio:.0f}× |"
    )


def resampled(pool, log_weights=0.0):
    """4,000 picks from each column of `pool`."""
    weights = np.exp(np.broadcast_to(log_weights, pool.shape))
    picks = [rng.choice(own, 4000, p=w / w.sum()) for own, w in zip(pool.T, weights.T, strict=True)]
    return xr.DataArray(np.transpose(picks), dims=("draw", "run"), name="x")


def on_grids(transform):
    rate = np.linspace(0, 1, 101)
    grids = (cr.from_grid(stats.beta.pdf(rate, *own), rate) for own in zip(a, b, strict=True))
    return xr.concat([cr.summary(grid, transform=transform)["notes"] for grid in grids], "run")


def notes(data, **keywords):
    return cr.summary(data, diagnostics=False, **keywords)["notes"]


a, b = rng.uniform(2, 60, (2, RUNS))
wide = xr.DataArray(rng.normal(0, 3, (4000, RUNS)), dims=("draw", "run"), name="x")
log_ratios = -(wide**2) / 2 + wide**2 / 18
counts = rng.poisson(400, (2000, RUNS))
FORMS = {
    "draws": lambda: notes(wide),
    "bootstrapped": lambda: notes(resampled(wide.values)),
    "bootstrapped counts": lambda: notes(resampled(counts)),
    "weighted": lambda: notes(wide, weights=np.exp(log_ratios)),
    "importance-resampled": lambda: notes(resampled(wide.values, log_ratios.values)),
    "the same, from 500": lambda: notes(resampled(wide.values[:500], log_ratios.values[:500])),
    "exact beta, exp": lambda: notes(stats.beta(a, b), transform=np.exp),
    "exact beta, log": lambda: notes(stats.beta(a, b), transform=np.log),
    "grid, exp": lambda: on_grids(np.exp),
    "grid, log": lambda: on_grids(np.log),
}
print("\n| one mode, as | noted `multimodal` | noted `point mass` |\n|---|--:|--:|")
for name, noted in FORMS.items():
    found = noted().str
    shares = (float(found.contains(note).mean()) for note in ("multimodal", "point mass"))
    print("| {} | {:.1%} | {:.1%} |".format(name, *shares))
