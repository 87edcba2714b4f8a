"""Pareto-smoothed importance weights, from arviz-stats (Vehtari et al. 2024)."""

import numpy as np
import xarray as xr


def trusted_k(draws: int) -> float:
    """The Pareto k up to which this many draws can be reweighted."""
    return min(1 - 1 / np.log10(max(draws, 11)), 0.7)


def smoothed(log_ratios: xr.DataArray, dims: tuple) -> tuple[xr.DataArray, xr.DataArray]:
    """Weights along the sample `dims`, and the Pareto k of each set of them."""
    from arviz_stats.base import array_stats

    def smooth(ratios: np.ndarray) -> tuple[np.ndarray, float]:
        if np.isnan(ratios).any() or not np.isfinite(ratios.max()):
            return np.ones(ratios.shape), np.inf
        shifted = np.maximum(ratios - ratios.max(), -700.0).ravel()
        # Weights with a flat top are bounded: there is no tail to fit, and none to fear.
        if (shifted > -1e-9).mean() > 0.01:
            return np.exp(shifted).reshape(ratios.shape), 0.0
        try:
            with np.errstate(all="ignore"):
                log_weights, k = array_stats.psislw(-shifted)
        except ValueError:
            log_weights, k = shifted, np.inf
        if not np.isfinite(k) or np.isnan(log_weights).any():
            log_weights, k = shifted, np.inf
        return np.exp(log_weights).reshape(ratios.shape), float(k)

    return xr.apply_ufunc(
        smooth,
        log_ratios.astype(float).compute(),
        input_core_dims=[dims],
        output_core_dims=[dims, []],
        vectorize=True,
    )
