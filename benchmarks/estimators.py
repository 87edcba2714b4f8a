"""The accuracy and speed of `spi` beside `hdi`, and of `band` beside the usual recipes.

python benchmarks/estimators.py [spi | errors | band | speed] [runs]
"""

import sys
import tracemalloc

import numpy as np
from inputs import autocorrelated, seconds, trace
from scipy import special, stats

import credibly as cr
from credibly.marginals.draws import Draws
from credibly.marginals.envelope import envelope
from credibly.marginals.steady import steady_shortest

CHAINS = (1000,) * 4
N = stats.norm
rng = np.random.default_rng(1)


class Mixture:
    """(weight, distribution) parts, with a quantile function read from a fine table."""

    def __init__(self, *parts):
        self.parts = parts
        shares = special.expit(np.linspace(-16, 16, 20001))
        self.grid = np.unique([part.ppf(shares) for _, part in parts])
        self.shares = self.cdf(self.grid)

    def cdf(self, x):
        return sum(weight * part.cdf(x) for weight, part in self.parts)

    def ppf(self, shares):
        return np.interp(shares, self.shares, self.grid)

    def rvs(self, size, random_state):
        which = random_state.choice(len(self.parts), size, p=[weight for weight, _ in self.parts])
        return np.choose(which, [part.rvs(size, random_state=rng) for _, part in self.parts])


def independent(law, runs):
    return law.rvs(size=(runs, 4000), random_state=rng).astype(float)


def sticky(rho):
    def draw(law, runs):
        return law.ppf(special.ndtr(autocorrelated((4 * runs, 1000), rho))).reshape(runs, -1)

    return draw


def metropolis(law, runs):
    state, draws = rng.normal(size=4 * runs), np.empty((4 * runs, 1000))
    for i in range(1000):
        proposal = state + 6 * rng.normal(size=state.shape)
        accept = np.log(rng.random(state.shape)) < law.logpdf(proposal) - law.logpdf(state)
        draws[:, i] = state = np.where(accept, proposal, state)
    return draws.reshape(runs, -1)


LAWS = {
    "normal": N(),
    "Beta(16, 6)": stats.beta(16, 6),
    "t(4)": stats.t(4),
    "logistic": stats.logistic(),
    "Cauchy": stats.cauchy(),
    "Gumbel": stats.gumbel_r(),
    "gamma(3)": stats.gamma(3),
    "gamma(1.5)": stats.gamma(1.5),
    "exponential": stats.expon(),
    "half-normal": stats.halfnorm(),
    "normal cut at -2": stats.truncnorm(-2, np.inf),
    "lognormal, sd 1": stats.lognorm(1),
    "lognormal, sd 3": stats.lognorm(3),
    "uniform": stats.uniform(),
    "Beta(½, ½)": stats.beta(0.5, 0.5),
    "3% in a far mode": Mixture((0.97, N()), (0.03, N(10))),
    "6% in a near mode": Mixture((0.94, N()), (0.06, N(4))),
    "two modes, shallow valley": Mixture((0.5, N(-1.5)), (0.5, N(1.5))),
    "two modes, 5 sd apart": Mixture((0.5, N(-2.5)), (0.5, N(2.5))),
    "two modes, 90% and 10%": Mixture((0.9, N()), (0.1, N(7))),
    "two modes, 10⁶ sd apart": Mixture((0.5, N()), (0.5, N(1e6))),
    "two modes, widths 1:200": Mixture((0.4, N(0, 0.01)), (0.6, N(8, 2))),
    "spike on a slab": Mixture((0.5, N(0, 0.02)), (0.5, N(0, 2))),
    "three modes": Mixture((0.3, N(-7)), (0.4, N()), (0.3, N(7))),
    "two boxes": Mixture((0.5, stats.uniform()), (0.5, stats.uniform(2, 2))),
}
SHAPES = {name: (law, independent) for name, law in LAWS.items()} | {
    "normal, autocorrelation 0.9": (N(), sticky(0.9)),
    "uniform, autocorrelation 0.9": (stats.uniform(), sticky(0.9)),
    "normal, Metropolis at 20%": (N(), metropolis),
}


def error(limits, law, prob):
    """The root mean square distance to the true shortest interval, or the nearest of several."""
    below = np.linspace(1e-6, 1 - prob - 1e-6, 2001)
    windows = np.stack([law.ppf(below), law.ppf(below + prob)], axis=1)
    widths = np.diff(windows)[:, 0]
    shortest = windows[widths <= widths.min() + 1e-9]
    return np.sqrt(((limits[:, None] - shortest) ** 2).mean(axis=2).min(axis=1).mean())


def spi_accuracy(runs=2000):
    print("| shape | gain at 50% | 80% | 95% | 99% | true mass at 95% | `hdi`'s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (law, draw) in SHAPES.items():
        draws = Draws(draw(law, runs), CHAINS)
        cells = [
            f"{error(draws.shortest(p), law, p) / error(steady_shortest(draws, p), law, p):.2f}"
            for p in (0.5, 0.8, 0.95, 0.99)
        ]
        for limits in (steady_shortest(draws, 0.95), draws.shortest(0.95)):
            cells.append(f"{np.diff(law.cdf(limits)).mean():.4f}")
        print(f"| {name} | {' | '.join(cells)} |")


def spi_errors(runs=1000):
    print("| shape | `mc_error` over the real spread: lower | upper |")
    print("|---|--:|--:|")
    for name in ("normal", "t(4)", "gamma(3)", "uniform", "normal, autocorrelation 0.9"):
        law, draw = SHAPES[name]
        draws = draw(law, runs).reshape(runs, 4, -1).transpose(1, 2, 0)
        errors = cr.mc_error(trace(draws[..., :100]), ci_kind="spi").theta.mean("dim0")
        ratios = errors[:2].values / cr.spi(trace(draws)).theta.std("dim0").values
        print(f"| {name} | {ratios[0]:.2f} | {ratios[1]:.2f} |")


GRID = np.linspace(0, 1, 200)
BUMPS = N.pdf(GRID, np.linspace(-0.2, 1.2, 40)[:, None], 0.05)
BUMPS /= np.linalg.norm(BUMPS, axis=0)
#: The number of standard normals behind a curve, and the curve that they make.
CURVES = {
    "a line": (2, lambda z: z[:, :1] + z[:, 1:] * (4 * GRID - 2)),
    "a smooth process, 200 points": (40, lambda z: z @ BUMPS),
    "its exponential": (40, lambda z: np.exp(z @ BUMPS)),
    "probabilities, near 0 and 1": (40, lambda z: special.expit(2 * z @ BUMPS + 16 * GRID - 8)),
    "85 independent effects": (85, lambda z: z),
    "1,000 independent effects": (1000, lambda z: z + np.linspace(-5, 5, 1000)),
    "1,000 lognormal effects": (1000, np.exp),
    "200 Cauchy effects": (400, lambda z: z[:, :200] / z[:, 200:]),
    "200 counts": (200, lambda z: np.floor(np.exp(1 + z / 2))),
}


def band_accuracy(runs=20):
    print("| curve | 4,000 draws | 1,000 draws | autocorrelation 0.8 | width |")
    print("|---|--:|--:|--:|--:|")
    for name, (size, curve) in CURVES.items():
        fresh = curve(rng.normal(size=(20_000, size)))
        cells, widths = [], []
        for length, rho in ((1000, 0.0), (250, 0.0), (1000, 0.8)):
            held = []
            for run in range(runs):
                draws = curve(autocorrelated((4, length, size), rho, run + 2).reshape(-1, size))
                lower, upper = envelope(draws, 0.95, (length,) * 4).limits[:, 0].T
                held.append(((fresh >= lower) & (fresh <= upper)).all(axis=1).mean())
                widths.append(np.mean(upper - lower) / np.mean(np.diff(by_sd(draws), axis=0)))
            cells.append(f"{np.mean(held):.3f} ({min(held):.3f} to {max(held):.3f})")
        print(f"| {name} | {' | '.join(cells)} | {np.median(widths[:runs]):.2f} |")


def by_ranks(draws):
    ranks = stats.rankdata(draws, axis=0)
    extremity = np.minimum(ranks, len(draws) + 1 - ranks).min(axis=1)
    kept = draws[extremity >= np.quantile(extremity, 0.05)]
    return kept.min(axis=0), kept.max(axis=0)


def by_sd(draws):
    mean, sd = draws.mean(axis=0), draws.std(axis=0)
    factor = np.quantile((np.abs(draws - mean) / sd).max(axis=1), 0.95)
    return mean - factor * sd, mean + factor * sd


def speed():
    draws = rng.normal(size=(4000, 2000))
    fit = trace(draws.reshape(4, 1000, -1))
    hdi, spi = seconds(lambda: cr.hdi(fit)), seconds(lambda: cr.spi(fit))
    print(f"spi: {spi * 1e3:.0f} ms, {spi / hdi:.2f} times hdi")
    band = seconds(lambda: envelope(draws, 0.95, CHAINS))
    ranks, sd = seconds(lambda: by_ranks(draws)), seconds(lambda: by_sd(draws))
    tracemalloc.start()
    envelope(draws, 0.95, CHAINS)
    peak = tracemalloc.get_traced_memory()[1]
    print(f"band: {band * 1e3:.0f} ms and {peak / 1e6:.0f} MB")
    print(f"{ranks / band:.1f} times the speed of ranks, {sd / band:.2f} times that of mean ± c·sd")


if __name__ == "__main__":
    PARTS = {"spi": spi_accuracy, "errors": spi_errors, "band": band_accuracy, "speed": speed}
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](*map(int, sys.argv[2:]))
