"""Monte Carlo error: the bootstrap's short cuts, and the spread over real reruns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from support import chains, labelled, row, two_modes

import credibly as cr
from credibly.marginals.draws import Draws
from credibly.marginals.reruns import reruns_of


@pytest.mark.parametrize(("rho", "lengths"), [(0.0, ()), (0.0, (333,) * 3), (0.8, (333,) * 3)])
def test_tails_and_counts_are_those_of_the_written_out_resamples(rng, rho, lengths):
    # Whole numbers are not moved within their gaps, so the two ways must agree exactly.
    draws = Draws((200 * chains(rng, rho, (5, 999))).round(), lengths)
    seen = 0
    for rows, _, rerun, _ in reruns_of(draws, 70):
        low, high = rerun.tails(120)
        ends = np.full(rerun.size, -50.0), np.full(rerun.size, 170.0)
        masses, ordered = rerun.masses(*ends), np.sort(rerun.rows)
        assert_array_equal(low, ordered[:, :120])
        assert_array_equal(high, ordered[:, -120:])
        assert_allclose(
            masses[:, ::2].T, [(ordered < -50).mean(axis=1), (ordered > 170).mean(axis=1)]
        )
        seen += len(rows)
    assert seen == 5


@pytest.mark.parametrize(("rho", "law"), [(0, stats.norm()), (0.8, stats.gamma(3))])
def test_reported_errors_are_the_real_spread(rng, rho, law):
    runs = labelled(law.ppf(special.ndtr(chains(rng, rho, (4, 500, 200)))))
    rope = tuple(law.ppf([0.2, 0.5]))
    real = cr.summary(runs, null=rope[0], rope=rope)[["ci_lower", "ci_upper", "pd", "p_rope"]]
    reported = cr.mc_error(runs[..., :40], rope, null=rope[0]).median("d0")[:4]
    ratios = reported.values / real.std().to_dataarray().values
    assert (ratios > 1 / 1.3).all()
    assert (ratios < 1.3).all()


def test_a_decision_on_the_edge_is_unstable(rng):
    x = rng.normal(size=4000)
    edge = float(cr.hdi(x)[1])
    near, far = (row(cr.summary(x, rope=(edge + gap, 9), mc_error=True)) for gap in (0.001, 1))
    assert (near["notes"], far["notes"]) == ("unstable decision", "")
    assert (near["decision_stability"], far["decision_stability"]) == (
        pytest.approx(0.5, abs=0.25),
        1,
    )
    assert cr.mc_error(stats.norm(), (0, 1)).values.tolist() == [0, 0, 0, 0, 1]
    errors = cr.mc_error(two_modes(rng), (-0.1, 0.1), ci_kind="hdr", weights=rng.random(4000))
    assert 0.02 < errors[0] < 0.2
    assert errors[4] == 1
