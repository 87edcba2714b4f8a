"""The short cuts of the bootstrap and of the ranks, against the long way round."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from support import chains

from credibly.kernels.ordering import sort_rows
from credibly.kernels.ranks import normal_scores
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


@pytest.mark.parametrize("n", [2, 4, 6, 10, 258, 1030])
def test_scores_are_those_of_scipys_ranks(rng, n):
    normal = rng.normal(size=n)
    for row in (
        normal,
        np.exp(3 * normal),
        rng.poisson(0.7, n) * 1.0,
        np.ones(n),
        np.where(normal > 0.5, np.inf, normal),
    ):
        median = np.median(row)
        distances = np.abs(np.where(row == median, 0, row) - np.where(row == median, 0, median))
        true = special.ndtri((stats.rankdata([row, distances], axis=1) - 0.375) / (n + 0.25))
        r_hats, scores, _ = normal_scores(*sort_rows(row[None]), 2)
        assert_allclose(scores[0], true[0], atol=1e-12)
        if n == 2:  # Chains of one draw have no R-hat.
            continue
        halves = true.reshape(2, 2, -1)
        within = halves.var(axis=2, ddof=1).mean(axis=1)
        if (within > 1e-20).all():
            between = halves.mean(axis=2).var(axis=1, ddof=1)
            assert_allclose(r_hats[0], np.sqrt(between / within + 1 - 2 / n))
