"""Repeat counts, chains of unequal length, angles on a grid, and names that are also dims."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import credibly as cr


@pytest.mark.filterwarnings("ignore:Too few draws")
@pytest.mark.parametrize("values", [[0, 1, 2, 3], [0.1, 0.5, 0.7, 2]])
@pytest.mark.parametrize("counts", [[100, 500, 300, 100], [1, 3, 2, 2]])
def test_repeat_counts_give_the_written_out_estimates(values, counts):
    for kind in ("eti", "hdi"):
        asked = {"ci_prob": [0.5, 0.95], "ci_kind": kind, "extra": "mad"}
        found, true = (
            cr.summary(values, weights=counts, **asked),
            cr.summary(np.repeat(values, counts), **asked),
        )
        for name in ("mean", "median", "ci_lower", "ci_upper", "mad"):
            assert_allclose(found[name], true[name])


@pytest.mark.parametrize("shift", [0, 5])
def test_the_end_of_a_longer_chain_is_judged_too(rng, shift):
    values = rng.normal(size=1800) + shift * (abs(np.arange(1800) - 899.5) < 100)
    text = cr.report(pd.DataFrame({"chain": np.repeat([1, 2], [1000, 800]), "x": values}))
    assert "1,800 draws in 2 chains. The chains have 800 to 1,000 draws" in text
    assert ("have not converged for x" in text) == bool(shift)


def test_a_grid_of_angles_across_the_seam():
    law, angles = stats.vonmises(8, loc=3), np.linspace(-np.pi, np.pi, 2001)
    grid = cr.from_grid(law.pdf(angles), {"a": angles})
    found, true = cr.summary(grid, circular="a"), cr.summary(law, circular=True)
    for name in ("median", "ci_lower", "ci_upper"):
        assert_allclose(found[name], true[name], atol=0.03)
    assert found["notes"] == "wraps"
    assert "evaluated without sampling" in cr.report(grid, circular="a")


def test_the_bayes_factor_of_an_angle(rng):
    found = cr.bayes_factor(
        rng.vonmises(0.3, 8, 20_000), prior=stats.uniform(-np.pi, 2 * np.pi), circular=True
    )
    assert found == pytest.approx(1 / (2 * np.pi * stats.vonmises(8, 0.3).pdf(0)), rel=0.05)


def test_months_run_to_twelve(rng):
    months = rng.choice([11, 12, 1, 2], 4000, p=[0.2, 0.5, 0.25, 0.05])
    assert cr.summary(months, circular={"x": 12})["median"] == 12


def test_a_dict_keeps_a_variable_called_draw(rng):
    shares = {"home": rng.beta(5, 5, 500), "draw": rng.beta(3, 8, 500)}
    for data in (shares, {name: pd.Series(own) for name, own in shares.items()}):
        assert_allclose(cr.summary(data)["mean"], [own.mean() for own in shares.values()])
    with pytest.raises(ValueError, match="'draw' has the name of a dim"):
        cr.summary({"draw": np.zeros((4, 100))}, dim=("chain", "draw"))


def test_a_comma_that_could_mark_thousands_is_refused(tmp_path):
    path = tmp_path / "x.tsv"
    path.write_text("N\tk\n" + "1,130\t2\n987\t3\n1,045\t1\n" * 100)
    with pytest.raises(ValueError, match="1,130 could mark decimals or thousands"):
        cr.load(path)
    for text in ("N\tk\n1,130\t2\n0,987\t3\n", "sep=;\nN;k\n1,130;2\n0,987;3\n"):
        path.write_text(text)
        assert cr.load(path)["posterior"]["N"].values.ravel().tolist() == [1.13, 0.987]
