"""Time `assurance` and `sample_size`, and check a two-arm assurance against a simulation."""

import timeit
from functools import partial

import numpy as np
from scipy import stats

import credibly as cr

ROPE = (-0.05, 0.05)
rng = np.random.default_rng(0)
draws = rng.beta(30, 70, 4000), rng.beta(40, 60, 4000)
two_arms = partial(cr.assurance, "two-arm binomial", 1000, rope=ROPE)
size = partial(cr.sample_size, "binomial", goal="excludes_null")
CALLS = {
    "two arms of 1,000, two rates": partial(two_arms, (0.3, 0.4)),
    "two arms of 1,000, any rates": partial(two_arms, (stats.uniform(), stats.uniform())),
    "two arms of 1,000, 4,000 joint draws": partial(two_arms, draws),
    "one arm, n from 1 to 500": partial(cr.assurance, "binomial", range(1, 501), 0.75, (0.4, 0.6)),
    "sample size, 0.75 against a null of 0.5": partial(size, 0.75, null=0.5),
    "sample size, 0.3 against 0.5": partial(size, (0.3, 0.5)),
    "sample size, 0.10 against 0.11": partial(size, (0.1, 0.11)),
    "sample size, 0.50 against 0.51": partial(size, (0.5, 0.51)),
}


def trial(truth, n, rng):
    control, treatment = (rng.beta(1 + k, 1 + n - k, 20_000) for k in rng.binomial(n, truth))
    return treatment - control


if __name__ == "__main__":
    for name, call in CALLS.items():
        print(f"{name:42} {min(timeit.repeat(call, number=1, repeat=2)):6.2f} s")
    exact, simulated = two_arms((0.3, 0.4)), cr.assurance(trial, 1000, (0.3, 0.4), ROPE)
    print(
        f"P(reject): exact {exact['p_reject'].item():.3f}, simulated "
        f"{simulated['p_reject'].item():.3f} ± {simulated['mcse_p_reject'].item():.3f}"
    )
