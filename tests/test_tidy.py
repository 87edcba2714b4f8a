"""Results and draws as long tables."""

import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import stats
from support import labelled

import credibly as cr
from credibly.cli import main


def test_a_tidy_result(posterior):
    found = cr.summary(posterior, [0.5, 0.9], dim="draw")
    frame = cr.tidy(found)
    assert list(frame)[:5] == ["variable", "site", "date", "chain", "ci_prob"]
    row = frame.query("variable == 'b' and site == 'Ōsaka' and chain == 2 and ci_prob == 0.9")
    assert row["date"].tolist() == list(posterior.get_index("date"))
    own = posterior["b"].sel(site="Ōsaka", chain=2)
    assert_allclose(row[["ci_lower", "ci_upper"]], cr.hdi(own, 0.9))
    assert frame["site"].isna().sum() == 2 * 4 * 2
    plain = cr.tidy(cr.eti(labelled(np.zeros((4, 100, 2)), k=[10, 20]), transform=np.exp))
    assert plain[["variable", "k", "ci_lower", "scale"]].values.tolist() == [
        ["x", k, 1, "exp(x)"] for k in (10, 20)
    ]


def test_tidy_draws(posterior, rng):
    weights = xr.DataArray(rng.random((4, 1000)), dims=("chain", "draw"))
    frame = cr.tidy(posterior, var_names=["mu", "effect"], weights=weights)
    assert list(frame) == ["variable", "chain", "draw", "site", "value", "draw_weight"]
    own = frame[frame["site"] == "Ōsaka"].set_index(["chain", "draw"])
    assert_allclose(own["value"].unstack(), posterior["effect"].sel(site="Ōsaka"))
    assert_allclose(own["draw_weight"].unstack(), weights)
    with pytest.raises(TypeError, match="has no draws"):
        cr.tidy(stats.norm())


def test_tidy_from_the_command_line(rng, tmp_path, capsys):
    draws = labelled(rng.normal(size=(4, 1000, 2)), k=["=1+1", "b"])
    draws.to_netcdf(tmp_path / "x.nc")
    assert main(["summary", str(tmp_path / "x.nc"), "--format", "tidy", "--extra", "mad"]) == 0
    frame = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert frame["k"].tolist() == ["'=1+1", "b"]
    assert_allclose(frame["mad"], cr.summary(draws, extra="mad")["mad"], rtol=1e-14)
