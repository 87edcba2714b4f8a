"""Pareto-smoothed importance weights, from arviz-stats (Vehtari et al. 2024)."""

import numpy as np
import xarray as xr


def trusted_k(draws: int) -> float:
    """The Pareto k up to which this many draws can be reweighted."""
    return min(1 - 1 / np.log10(max(draws, 11)), 0.7)


def relative_efficiency(posterior: xr.Dataset) -> float:
    """The mean over all parameters of the ESS of the mean, per draw; 1 for a single chain."""
    from arviz_stats.base import array_stats

    if posterior.sizes.get("chain", 1) == 1:
        return 1.0
    sizes = [
        np.ravel(array_stats.ess(draws.transpose(..., "chain", "draw").values, method="mean"))
        for draws in posterior.data_vars.values()
        if {"chain", "draw"} <= set(draws.dims) and draws.dtype.kind in "biuf"
    ]
    known = np.concatenate([[], *sizes])
    known = known[np.isfinite(known)]
    return known.mean() / posterior.sizes["chain"] / posterior.sizes["draw"] if len(known) else 1.0


def smoothed(
    log_ratios: xr.DataArray, dims: tuple, r_eff: float = 1.0
) -> tuple[xr.DataArray, xr.DataArray]:
    """Weights along the sample `dims`, and the Pareto k of each set of them.

    `r_eff`, the draws' `relative_efficiency`, sets how long a tail is fitted.
    """
    from arviz_stats.base import array_stats

    def smooth(ratios: np.ndarray) -> tuple[np.ndarray, float]:
        if np.isnan(ratios).any() or not np.isfinite(ratios.max()):
            return np.ones(ratios.shape), np.inf
        shifted = np.maximum(ratios - ratios.max(), -700.0).ravel()
        shifted[shifted > -1e-12] = 0.0  # Rounding error is no tail.
        try:
            with np.errstate(all="ignore"):
                log_weights, k = array_stats.psislw(-shifted, r_eff=r_eff)
        except ValueError:
            log_weights, k = shifted, np.inf
        if not np.isfinite(k) or np.isnan(log_weights).any():
            # No tail could be fitted. That is harmless only if many draws share the top weight.
            flat_top = (shifted == 0).sum() >= max(5, len(shifted) / 100) or not shifted.any()
            log_weights, k = shifted, 0.0 if flat_top else np.inf
        return np.exp(log_weights).reshape(ratios.shape), float(k)

    return xr.apply_ufunc(
        smooth,
        log_ratios.astype(float).compute(),
        input_core_dims=[dims],
        output_core_dims=[dims, []],
        vectorize=True,
    )
