"""`--derive` and `--hypothesis`."""

import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from credibly.cli import main


@pytest.fixture
def run(posterior, tmp_path, capsys):
    groups = {"posterior": posterior[["mu", "effect"]], "prior": 5 * posterior[["mu"]] - 1.5}
    xr.DataTree.from_dict(groups).to_netcdf(tmp_path / "trace.nc")

    def run(*arguments, command="summary"):
        status = main([command, str(tmp_path / "trace.nc"), *arguments])
        return status, *capsys.readouterr()

    return run


def frame(done):
    assert done[0] == 0, done[2]
    return pd.read_csv(io.StringIO(done[1]))


@pytest.mark.parametrize("given", [["gap=effect[Ōsaka] - mu"], ["gap", "effect[Ōsaka] - mu"]])
def test_a_derived_variable(run, posterior, given):
    gap = (posterior["effect"].sel(site="Ōsaka") - posterior["mu"]).values
    found = frame(run("--derive", *given, "--rope-for", "gap", "0", "0.3", "--format", "tidy"))
    assert found["variable"].tolist() == ["gap"]
    assert found["median"].item() == pytest.approx(np.median(gap))
    assert found["p_rope"].item() == pytest.approx(((gap >= 0) & (gap <= 0.3)).mean())
    beside = frame(run("--var", "mu", "--derive", *given, "--derive", "2 * gap", "--format", "csv"))
    assert beside["Parameter"].tolist() == ["mu", "gap", "2 * gap"]


def test_hypotheses(run, posterior):
    mu = posterior["mu"].values
    claims = "--derive", "twice=2 * mu", "--hypothesis", "twice > 1", "--hypothesis", "0 < mu < 0.3"
    found = frame(run(*claims, "--format", "tidy"))
    assert found["probability"].tolist() == pytest.approx(
        [(mu > 0.5).mean(), ((mu > 0) & (mu < 0.3)).mean()]
    )
    assert found["prior_probability"][0] == pytest.approx((5 * mu - 1.5 > 0.5).mean())
    assert f"{(mu > 0.5).mean():.3f}" in run(*claims, command="report")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--derive", "mu=2 * mu"], "There is a variable 'mu' already"),
        (["--derive", "a=nu + 1"], "Did you mean 'mu'"),
        (["--hypothesis", "mu > 0", "--rope", "0", "1"], "--hypothesis has no use for --rope"),
    ],
)
def test_mistakes(run, arguments, message):
    status, _, errors = run(*arguments)
    assert status == 1
    assert message in errors
