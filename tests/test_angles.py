"""Angles, hours and months."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import labelled

import credibly as cr


def test_angles_have_a_period(rng):
    degrees = rng.normal(30, 3, 4000)
    with pytest.raises(ValueError, match="do not look like radians"):
        cr.summary(degrees, circular=True)
    hours = rng.normal(23.5, 1, 4000) % 24
    found = cr.summary(hours, circular={"x": 24}, rope=(20, 3))
    in_radians = cr.summary(hours * np.pi / 12, circular=True)
    for name in ("mean", "sd", "median", "ci_lower", "ci_upper"):
        assert_allclose(found[name], in_radians[name] * 12 / np.pi)
    assert (found["notes"], found["decision"]) == ("wraps", "accept")


def test_a_contrast_of_angles_is_an_angle(rng):
    angles = labelled(rng.normal([1.55, -1.55], 0.2, (4, 1000, 2)), arm=["a", "b"])
    assert cr.summary(cr.contrast(angles, "arm", circular="x"))["mean"] == pytest.approx(
        3.1, abs=0.02
    )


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
