"""The engine against dense algebra, sampling and finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_expit

from askwise.fm.blocks import Blocks
from askwise.fm.design import Step
from askwise.fm.likelihoods import Logit, Normal
from askwise.fm.pairs import Pairs
from askwise.fm.prior import Members, Population, Prior, trend
from askwise.fm.settings import Settings
from askwise.fm.solve import Stride, solve
from askwise.fm.spectral import spectral_start
from askwise.fm.state import State, finish
from askwise.fm.sweep import sweep
from askwise.fm.variational import variational
from askwise.numerics.logistic import gauss_hermite

SIZES = 19, 6


def serial(function, pieces):
    return list(map(function, pieces))


def gaussians(rng, count, size):
    roots = rng.normal(0, 0.3 / size**0.5, (count, size, size + 3))
    return rng.normal(0, 0.5, (count, size)), roots @ roots.mT


def problem(seed, rank, likelihood):
    rng = np.random.default_rng(seed)
    features = [rng.permutation(np.arange(120, dtype=np.int32) % size) for size in SIZES]
    response = (rng.random(120) < 0.6 if likelihood == Logit() else rng.normal(size=120)).astype(np.float32)
    moments = [gaussians(rng, size, rank + 1) for size in SIZES]
    priors = [Prior(np.zeros((2, rank + 1)), np.eye(rank + 1))] * 2
    state = State(Blocks.joined([Blocks.of(*pair) for pair in moments]), priors, likelihood)
    pairs = Pairs(
        features, SIZES, response, None, lambda g, sides: Population(trend(sides[g].counts)), serial
    )
    return features, response, moments, pairs, state


@given(st.integers(0, 1000), st.sampled_from([0, 1, 3, 15, 20]))
def test_a_block_gets_the_posterior_of_the_textbook(seed, rank):
    (own, other), response, moments, pairs, state = problem(seed, rank, Normal(0.4))
    rng = np.random.default_rng(seed)
    precision, shift = (
        np.linalg.inv(gaussians(rng, 1, rank + 1)[1][0] + np.eye(rank + 1)),
        rng.normal(size=(19, rank + 1)),
    )
    solve(pairs.sums(0, slice(0, 19), state, None), precision, shift, Stride(1.0, np.inf), state.blocks[:19])

    A, b = np.tile(precision, (19, 1, 1)), shift.copy()
    for k, partner, y in zip(own, other, response, strict=True):
        mean, covariance = moments[1][0][partner], moments[1][1][partner]
        z = np.r_[1, mean[1:]]
        zz, gz = np.outer(z, z), mean[0] * z
        zz[1:, 1:] += covariance[1:, 1:]
        gz[1:] += covariance[0, 1:]
        A[k] += zz / 0.4
        b[k] += (y * z - gz) / 0.4
    np.testing.assert_allclose(state.blocks[:19].covariance(), np.linalg.inv(A), atol=1e-4)
    np.testing.assert_allclose(
        state.blocks[:19].mean(), np.linalg.solve(A, b[:, :, None])[:, :, 0], atol=2e-4
    )


def test_scores_have_the_moments_of_samples():
    rng = np.random.default_rng(0)
    left, right = gaussians(rng, 1, 4), gaussians(rng, 1, 4)
    a, b = (rng.multivariate_normal(mean[0], covariance[0], 400_000) for mean, covariance in (left, right))
    scores = a[:, 0] + b[:, 0] + (a[:, 1:] * b[:, 1:]).sum(1)
    mean, variance = Blocks.of(*left).scores(np.array([0, 1]), np.zeros(1, np.int32), Blocks.of(*right))
    assert mean[0] == pytest.approx(scores.mean(), abs=0.005)
    assert variance[0] == pytest.approx(scores.var(), rel=0.01)


@pytest.mark.parametrize(("y", "mean", "variance"), [(1, 0.3, 0.5), (0, 2, 1), (1, -3, 0.1)])
def test_logit_sites_match_finite_differences(y, mean, variance):
    nodes, weights = gauss_hermite(60)
    before, here, after = (
        weights @ log_expit((2 * y - 1) * (mean + step + variance**0.5 * nodes)) for step in (-1e-3, 0, 1e-3)
    )
    curvature, target = Logit().sites(np.float32([y]), lambda: (np.float32([mean]), np.float32([variance])))
    assert curvature[0] == pytest.approx((2 * here - before - after) / 1e-6, abs=2e-4)
    assert target[0] - curvature[0] * mean == pytest.approx((after - before) / 2e-3, abs=2e-4)


def test_the_noise_is_the_expected_squared_residual():
    *_, pairs, state = problem(0, 3, Normal())
    state, people = sweep(pairs, state, Step(), serial)[0], pairs.sides[0]
    mean, variance = state.blocks[:19].scores(people.starts, people.index, state.blocks[19:])
    assert state.likelihood.noise == pytest.approx(
        np.mean((people.response - mean) ** 2 + variance), rel=1e-4
    )


def test_the_prior_recovers_the_population():
    rng = np.random.default_rng(0)
    x, truth = np.c_[np.ones(50_000), rng.normal(size=50_000)], np.array([[1, -2], [0.5, 0]])
    theta = x @ truth + rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 2]], len(x))
    prior = Population(x).learn(None, Members(theta, theta.T @ theta, None, 0.1), None)
    np.testing.assert_allclose(prior.coefficients, truth, atol=0.03)
    np.testing.assert_allclose(prior.covariance, [[1, 0.6], [0.6, 2]], atol=0.04)


def test_the_start_is_finite_when_the_rank_exceeds_the_data():
    *_, pairs, _ = problem(0, 15, Normal())
    starts = [spectral_start(pairs, Normal(), 15, seed, serial) for seed in range(1000)]
    assert all(np.isfinite(start.priors[0].covariance).all() for start in starts)


@pytest.mark.parametrize("likelihood", [Normal(), Logit()])
def test_a_fit_stops_once_it_has_settled(likelihood):
    *_, pairs, _ = problem(0, 2, likelihood)
    reports = []
    start = spectral_start(pairs, likelihood, 2, 0, serial)
    fit = finish(variational(pairs, start, Settings(), serial), reports.append)
    assert len(reports) == fit.report["sweeps"] < 100
    assert reports[-1] == 1
    assert sweep(pairs, fit.state, Step(), serial)[1] < 3e-4
