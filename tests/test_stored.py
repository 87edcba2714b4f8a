"""Every result survives netCDF, and can be presented afterwards."""

import numpy as np
import pytest
import xarray as xr
from support import as_trace, labelled

import credibly as cr

ROPE = {"effect": (-0.1, 0.1), "mu": (0, np.inf)}
MODEL = cr.beta_binomial([3, 26], [5, 40])
CALLS = {
    "eti": lambda t: cr.eti(t, [0.5, 0.9], dim="draw"),
    "hdr": cr.hdr,
    "mode": cr.mode,
    "compare_intervals": cr.compare_intervals,
    "probability": lambda t: cr.probability(t, 0),
    "direction": cr.direction,
    "rope": lambda t: cr.rope(t, ROPE, [0.5, 0.9]),
    "rope_decision": lambda t: cr.rope_decision(t, ROPE),
    "mc_error": lambda t: cr.mc_error(t, ROPE, var_names="mu"),
    "summary": lambda t: cr.summary(t, [0.5, 0.9], "hdr", threshold=0, rope=ROPE, dim="draw"),
    "one row": lambda t: cr.summary(t, rope=ROPE, mc_error=True, var_names="mu").isel(parameter=0),
    "bayes_factor": lambda t: cr.bayes_factor(t, var_names=["mu", "tau"]),
    "sensitivity": lambda t: cr.sensitivity(t, [0.9, 1], rope=ROPE),
    "sensitivity of fits": lambda t: cr.sensitivity(
        {"a": t, "b": t}, ci_prob=[0.5, 0.9], ci_kind="hdr"
    ),
    "predictive_interval": cr.predictive_interval,
    "predictive_spread": lambda t: cr.predictive_spread(MODEL),
    "predictive_coverage": lambda t: cr.predictive_coverage(t, [0.5, 0.9], by="d0"),
    "classical": lambda t: MODEL.classical(),
    "compare": lambda t: cr.compare(t, cr.classical_estimate(0.3, 0.1, 9), var_names="mu"),
    "long_run_coverage": lambda t: cr.long_run_coverage(20, [0.3, 0.5], "credible"),
    "screening": lambda t: cr.screening([0.01, 0.1], 0.9, 0.9, "+-"),
    "contrast": lambda t: cr.contrast(t, "site", op="ratio", var_names="effect", transform=np.exp),
    "from_grid": lambda t: cr.from_grid(np.hanning(101), np.linspace(0, 1, 101)),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_round_trip(call, trace, posterior, rng, tmp_path):
    whole = as_trace(
        posterior=posterior,
        prior=xr.Dataset(trace["prior"].data_vars),
        log_prior=-(posterior[["mu"]] ** 2) / 2,
        posterior_predictive=labelled(rng.normal(size=(4, 1000, 3)), "y").to_dataset(),
        observed_data=xr.Dataset({"y": ("d0", [0.0, 1.0, 5.0])}),
    )
    result = call(whole)
    result.to_netcdf(tmp_path / "result.nc")
    reopen = xr.load_dataarray if isinstance(result, xr.DataArray) else xr.load_dataset
    again = reopen(tmp_path / "result.nc")
    xr.testing.assert_equal(again, result)
    assert cr.table(again).render() == cr.table(result).render()


def test_a_saved_result_is_not_taken_for_a_trace(trace, tmp_path):
    cr.summary(trace).to_netcdf(tmp_path / "summary.nc")
    with pytest.raises(ValueError, match="a result of credibly.* xr.load_dataset"):
        cr.table(cr.load(tmp_path / "summary.nc"))
