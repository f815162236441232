import numpy as np
import pytest
from scipy.special import ndtr

from askwise.fm.likelihoods import Scored
from askwise.fm.ordinal import Ordinal
from askwise.numerics.logistic import gauss_hermite

EDGES = np.array([-np.inf, -1, 0.2, 0.5, np.inf])


@pytest.mark.parametrize(("y", "mean", "variance"), [(0, 0.3, 0.5), (1, 2, 0.3), (2, -1, 0.1), (3, -2, 0.4)])
def test_sites_match_finite_differences(y, mean, variance):
    nodes, weights = gauss_hermite(12)

    def expected(shift):
        f = mean + shift + variance**0.5 * nodes
        return weights @ np.log(ndtr(EDGES[y + 1] - f) - ndtr(EDGES[y] - f))

    before, here, after = map(expected, (-0.01, 0, 0.01))
    moments = np.float32([mean]), np.float32([variance])
    (curvature,), (target,) = Ordinal(EDGES[1:-1]).sites(np.float32([y]), lambda: moments)
    assert curvature == pytest.approx((2 * here - before - after) / 1e-4, abs=2e-3)
    assert target - curvature * mean == pytest.approx((after - before) / 0.02, abs=2e-3)


def test_the_cuts_are_recovered():
    rng = np.random.default_rng(0)
    score = rng.normal(0, 1.5, 50_000).astype(np.float32)
    y = np.searchsorted(EDGES[1:-1], score + rng.normal(size=len(score)))
    likelihood, rows = Ordinal.of(np.ones(4)), Scored(y, np.ones_like(score), score, np.zeros_like(score))
    for _ in range(8):
        likelihood = likelihood.learn(lambda: rows)
    np.testing.assert_allclose(likelihood.cuts, EDGES[1:-1], atol=0.025)
