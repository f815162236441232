"""The gradient of a batch against finite differences, and against that of the whole ELBO."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import log_expit, log_ndtr

from askwise.fm.likelihoods import Logit, Normal
from askwise.fm.ordinal import Probit
from askwise.fm.sgvb import Batch, gradient

LIKELIHOODS = {
    "normal": (Normal(0.5), None, lambda y, f: -((y - f) ** 2)),
    "logit": (Logit(), 2, lambda y, f: log_expit((2 * y - 1) * f)),
    "probit": (Probit(), 2, lambda y, f: log_ndtr((2 * y - 1) * f)),
}
ROWS, FEATURES = 6, 5


class Case:
    def __init__(self, toy, name):
        rng, (self.likelihood, levels, self.log_chance) = np.random.default_rng(0), LIKELIHOODS[name]
        self.rows, self.noise = toy(rng, ROWS, FEATURES, levels), rng.normal(size=(3, FEATURES, 3))
        self.posterior = np.array([rng.normal(0, 0.5, (FEATURES, 3)), rng.normal(-1, 0.3, (FEATURES, 3))])
        self.prior = np.array([rng.normal(0, 0.3, (FEATURES, 3)), rng.uniform(1, 4, (FEATURES, 3))])
        self.counts = np.count_nonzero(self.rows.x, axis=0)

    def terms(self, posterior):
        """Each row's expected log-likelihood over the samples, and each feature's KL."""
        mean, spread, (centre, precision) = posterior[0], np.exp(posterior[1]), self.prior
        scores, ratio = self.rows.scores(mean + spread * self.noise), precision * spread**2
        divergence = (ratio + precision * (mean - centre) ** 2 - 1 - np.log(ratio)) / 2
        return self.rows.weight * self.log_chance(self.rows.y, scores).mean(axis=0), divergence.sum(axis=1)

    def elbo(self, posterior):
        fits, divergences = self.terms(posterior)
        return fits.sum() - divergences.sum()

    def batch(self, rows):
        return Batch.of(self.rows.examples(), self.counts, np.array(rows))

    def objective(self, batch, posterior):
        fits, divergences = self.terms(posterior)
        return batch.scale * (fits[batch.rows].sum() - divergences[batch.features] @ batch.shares[:, 0])

    def gradient(self, batch):
        own = (
            values[:, batch.features].astype(np.float32)
            for values in (self.posterior, self.prior, self.noise)
        )
        out = np.zeros_like(self.posterior)
        out[:, batch.features] = gradient(batch, self.likelihood, *own)[0]
        return out

    def differences(self, function):
        steps = 1e-5 * np.eye(self.posterior.size).reshape(-1, *self.posterior.shape)
        rises = [function(self.posterior + step) - function(self.posterior - step) for step in steps]
        return np.reshape(rises, self.posterior.shape) / 2e-5


@pytest.fixture(params=LIKELIHOODS)
def case(request, toy):
    return Case(toy, request.param)


def test_the_gradient_matches_finite_differences(case):
    batch = case.batch([1, 4])
    expected = case.differences(lambda posterior: case.objective(batch, posterior))
    np.testing.assert_allclose(case.gradient(batch), expected, atol=2e-3)


@pytest.mark.parametrize("size", [1, 2, 5, ROWS])
def test_the_average_over_all_batches_is_the_elbo(case, size):
    batches = [case.batch(rows) for rows in combinations(range(ROWS), size)]
    objectives = [case.objective(batch, case.posterior) for batch in batches]
    assert np.mean(objectives) == pytest.approx(case.elbo(case.posterior), rel=1e-6)
    gradients = [case.gradient(batch) for batch in batches]
    np.testing.assert_allclose(np.mean(gradients, axis=0), case.differences(case.elbo), atol=2e-3)
