"""The Gibbs sampler against a posterior found by brute force."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import expit, ndtr

from askwise.fm.design import Step
from askwise.fm.likelihoods import Logit, Normal
from askwise.fm.mcmc import diagnose
from askwise.fm.ordinal import Ordinal, Probit
from askwise.fm.prior import IMAGINED, covariance_of
from askwise.fm.solve import Keep
from askwise.fm.sweep import sweep

EDGES = np.array([-np.inf, -0.5, 0.8, np.inf])
LIKELIHOODS = {
    "normal": (Normal(1.0), None, lambda y, f: np.exp(-((y - f) ** 2) / 2)),
    "logit": (Logit(), 2, lambda y, f: expit((2 * y - 1) * f)),
    "probit": (Probit(), 2, lambda y, f: ndtr((2 * y - 1) * f)),
    "ordinal": (Ordinal(EDGES[1:-1]), 3, lambda y, f: ndtr(EDGES[y + 1] - f) - ndtr(EDGES[y] - f)),
}


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_draws_have_the_moments_of_the_posterior(toy, name):
    rng, (likelihood, levels, chance) = np.random.default_rng(3), LIKELIHOODS[name]
    rows = toy(rng, 6, 3, levels)
    scores = rows.scores(rng.normal(0, 0.5, (400_000, 3, 2)))
    mass = (chance(rows.y, scores) ** rows.weight).prod(axis=1)
    mean = np.average(scores, axis=0, weights=mass)
    spread = np.average((scores - mean) ** 2, axis=0, weights=mass) ** 0.5

    design, state, chain = rows.design(), rows.start(rng, 1, likelihood), []
    for index in range(2500):
        state, _ = sweep(design, state, Step(Keep.POINT, 1.5, False, (0, index)), rows.serial)
        chain.append(state.blocks.mean())
    drawn = rows.scores(np.array(chain[20:]))
    np.testing.assert_allclose(drawn.mean(axis=0), mean, atol=0.04)
    np.testing.assert_allclose(drawn.std(axis=0), spread, rtol=0.1)


def test_drawn_covariances_average_to_the_estimate():
    rng, scatter = np.random.default_rng(0), np.array([[8.0, 3], [3, 20]])
    drawn = np.mean([covariance_of(scatter, 10, 0.1, rng) for _ in range(4000)], axis=0)
    np.testing.assert_allclose(drawn, (scatter + 0.1 * IMAGINED * np.eye(2)) / (10 + IMAGINED), atol=0.02)


def test_the_diagnostic_knows_a_slow_chain_and_a_drifting_one():
    noise = np.random.default_rng(0).normal(size=(1000, 200))
    assert diagnose(noise) == pytest.approx((1, 1000), rel=0.03)
    assert diagnose(lfilter([1], [1, -0.5], noise, axis=0))[1] == pytest.approx(1000 / 3, rel=0.1)
    assert diagnose(noise + np.linspace(0, 3, 1000)[:, None])[0] > 1.3
