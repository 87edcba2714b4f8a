"""The columns that a sampler writes about itself, under ArviZ's names."""

import re
from collections.abc import Collection

import numpy as np

from ..reserved import AT_MAX_DEPTH, DIVERGING

#: Stan's columns, without their "__", and the name and type that each gets.
STAN_STATS: dict[str, tuple[str, type]] = {
    "accept_stat": ("acceptance_rate", float),
    "divergent": (DIVERGING, bool),
    "n_divergent": (DIVERGING, bool),
    "n_leapfrog": ("n_steps", int),
    "stepsize": ("step_size", float),
    "treedepth": ("tree_depth", int),
} | {
    name: (name, float)
    for name in ("lp", "energy", "int_time", "log_p", "log_g", "log_q", "lp_approx", "path")
}
#: Cobaya's, which count as such beside minuslogpost.
_COBAYA = re.compile(r"(minuslogpost|minuslogprior|chi2)(__.+)?")


def is_stan_stat(name: str) -> bool:
    return name.endswith("__") and name[:-2].casefold() in STAN_STATS


def stan_stat(name: str, values: np.ndarray) -> tuple[str, np.ndarray]:
    renamed, dtype = STAN_STATS.get(name[:-2].casefold(), (name[:-2], float))
    return renamed, values.astype(dtype if np.isfinite(values).all() else float)


def sampler_stat(name: str, values: np.ndarray, cobaya: bool) -> tuple[str, np.ndarray] | None:
    """The name and values in `sample_stats`, or None for a parameter."""
    if values.dtype.kind not in "biuf":
        return None
    if is_stan_stat(name):
        return stan_stat(name, values)
    folded = name.casefold()
    if folded in (DIVERGING, AT_MAX_DEPTH) and np.isin(values, (0, 1)).all():
        return folded, values.astype(bool)
    return (folded, values) if cobaya and _COBAYA.fullmatch(folded) else None


def refuse_diagnostic_file(names: Collection[str], what: str) -> None:
    """That file has three columns for each parameter: its position, momentum and gradient."""
    own = [name for name in names if not name.endswith("__")]
    positions = own[: len(own) // 3]
    expected = [prefix + name for prefix in ("", "p_", "g_") for name in positions]
    if positions and own == expected and "stepsize__" in names:
        raise ValueError(
            f"{what} is Stan's diagnostic_file, which holds unconstrained values, momenta and "
            "gradients, and no posterior draws. Give the run's output file instead."
        )


def warmup_rows(step_size: np.ndarray) -> int:
    """How many of a chain's first draws were made while its step size was still adapting."""
    adapting = np.flatnonzero(step_size != step_size[-1])
    rows = int(adapting[-1]) + 1 if len(adapting) else 0
    # A jittered step size never settles, and that of joined chains changes only at the joins.
    settled = len(step_size) - rows >= 10 and len(np.unique(step_size[:rows])) > max(2, rows / 2)
    return rows if settled else 0
