"""Effective sample sizes, R-hat and the error of the mean (Vehtari et al. 2021)."""

from typing import Any

import numpy as np

from ..display.styles import Style
from ..inputs.run import Run
from ..inputs.source import Selection
from ..marginals.base import Diagnostics
from ..messages import listed, warn
from ..results.notes import R_HAT_LIMIT
from .base import Asked, Measure, shared


@shared
def diagnostics(asked: Asked) -> Diagnostics:
    return asked.marginal.diagnostics()


def not_converged(selection: Selection, run: Run | None, r_hat: Any) -> Any:
    """The one rule, for every call that judges convergence."""
    if run is None or not run.chained:
        return np.zeros(selection.size, bool)
    chained = np.repeat([source.from_mcmc for source in selection], [s.size for s in selection])
    return chained & (r_hat > R_HAT_LIMIT)


def doubted(selection: Selection, run: Run | None, values: Any, stuck: Any) -> Any:
    """For a verdict with no notes beside it: warn of bad sampling, now or when dask computes it."""
    if run and run.troubles:
        warn(f"Sampler warning: {'; '.join(run.troubles)}. The result may be biased.")
    names = np.repeat([str(s.name) for s in selection], [s.size for s in selection])

    def checked(values: np.ndarray, stuck: np.ndarray, names: np.ndarray) -> np.ndarray:
        if stuck.any():
            warn(
                f"The chains of {listed(dict.fromkeys(names[stuck]))} have not converged (R-hat "
                f"above {R_HAT_LIMIT}), so the result cannot be trusted. See `summary`, and sample "
                "again."
            )
        return values

    if isinstance(stuck, np.ndarray):
        return checked(values, stuck, names)
    import dask.array

    axes = tuple(range(values.ndim))
    rows = dask.array.from_array(names, stuck.chunks)
    return dask.array.blockwise(
        checked, axes, values, axes, stuck, (0,), rows, (0,), meta=np.empty((0,) * values.ndim)
    )


def _diagnostic(name: str, header: str, style: Style, meaning: str) -> Measure:
    return Measure(
        name=name,
        compute=lambda asked: getattr(diagnostics(asked), name),
        comes_with="diagnostics",
        header=header,
        style=style,
        meaning=meaning,
        sentence=f"The {meaning} of {{name}} is {{value}}.",
    )


MEASURES = [
    _diagnostic("ess_bulk", "ESS", "count", "bulk effective sample size"),
    _diagnostic(
        "ess_tail", "Tail ESS", "count", "effective sample size of the 5% and 95% quantiles"
    ),
    _diagnostic("r_hat", "R-hat", "r_hat", "rank-normalised split R-hat"),
    _diagnostic("mcse_mean", "MCSE", "error", "Monte Carlo standard error of the mean"),
]
