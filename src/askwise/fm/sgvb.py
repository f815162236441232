"""Stochastic gradient variational Bayes, as in Vie, Rigaux and Kashima's variational factorization machines.

Each parameter has a posterior N(μ, σ²) of its own. A batch B draws its features S times, and Adam climbs

    (N / |B|) · (Σ_{i∈B} E log p(y_i | x_i) − Σ_k (n_k^B / N_k) KL_k),

where n_k^B and N_k count the feature k in the batch and in all N rows. That estimates the ELBO without bias.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Examples
from askwise.fm.likelihoods import Likelihood, Scored, slopes
from askwise.fm.prior import Members, Prior
from askwise.fm.scores import point_gradient, point_scores
from askwise.fm.settings import Settings
from askwise.fm.state import Fit, Pass, State
from askwise.fm.sweep import check_finite
from askwise.numerics.arrays import Floats, Ints, as_table, new_table
from askwise.numerics.jit import jit
from askwise.numerics.normal import standard_normal
from askwise.numerics.threads import Map

_EPOCHS = 12, 100, 1e7  # see `Settings.passes`
_RATE = 0.05
_FIRST_SPREAD = 0.5  # of the prior's standard deviation
_MOMENTUM, _MEMORY = np.float32(0.8), np.float32(0.95)
_RECENCY = 4  # the average weighs step t as t to this power, so that it forgets the start


class Batch(NamedTuple):
    rows: Ints
    examples: Examples  # with the batch's own features only
    features: Ints
    shares: Floats  # (features, 1): n_k^B / N_k
    scale: float  # N / |B|

    @classmethod
    def of(cls, whole: Examples, counts: Ints, rows: Ints) -> Batch:
        examples = whole.take(rows)
        matrix, features = examples.matrix.compact()
        shares = (np.bincount(matrix.index) / counts[features]).astype(np.float32)
        return cls(
            rows, examples._replace(matrix=matrix), features, shares[:, None], len(whole.matrix) / len(rows)
        )


def gradient(
    batch: Batch, likelihood: Likelihood, posterior: Floats, prior: Floats, noise: Floats
) -> tuple[Floats, Scored]:
    """The gradient of the batch's objective, and the scores of the last sample.

    For the batch's features, `posterior` and the gradient hold μ and log σ, and `prior` holds ν and λ, each
    with the shape (2, features, D). `noise` is standard normal, with the shape (S, features, D).
    """
    matrix, response, weight, offset = batch.examples
    mean, spread, size = posterior[0], np.exp(posterior[1]), posterior.shape[2]
    out = np.array([prior[1] * (prior[0] - mean), 1 - prior[1] * spread * spread]) * batch.shares  # of −KL
    sums = new_table(len(matrix), size)
    for deviation in noise * spread:
        theta = as_table(mean + deviation)
        scores = point_scores(matrix, theta, sums) + offset
        pull = point_gradient(
            matrix, theta, sums, weight / len(noise) * slopes(likelihood, response, scores)
        )[:, :size]
        out[0] += pull
        out[1] += pull * deviation
    return batch.scale * out, Scored(response, weight, scores, np.zeros_like(scores))


def sgvb(design: Design, state: State, settings: Settings, apply: Map) -> Iterator[Pass]:
    examples, rng = design.examples, np.random.default_rng(settings.seed)
    epochs = settings.passes(len(examples.matrix), *_EPOCHS)
    counts = np.bincount(examples.matrix.index, minlength=len(state.blocks))
    batches = [Batch.of(examples, counts, rows) for rows in settings.batches(len(examples.matrix), rng)]
    # Steps add up over the batches of an epoch, and over the features of a row.
    crowding = max(len(batches) / 10, 1) * max(len(examples.matrix.index) / len(design) / 3, 1)
    rate = float(settings.learning_rate or _RATE / crowding**0.5)
    priors, likelihood = state.priors, state.likelihood
    prior = by_feature(design, priors)
    posterior = np.array([state.blocks.mean(), np.log(_FIRST_SPREAD * prior[1] ** -0.5)], np.float32)
    average, moments, steps = (
        posterior.copy(),
        np.zeros((2, *posterior.shape), np.float32),
        np.zeros_like(counts),
    )
    result = posterior if settings.iterate == "last" else average

    def fit(priors: list[Prior], likelihood: Likelihood, epoch: int) -> Fit:
        prior, seen = by_feature(design, priors), counts[:, None] > 0
        mean, variances = (
            np.where(seen, result[0], prior[0]),
            np.where(seen, np.exp(2 * result[1]), 1 / prior[1]),
        )
        return Fit(State(Blocks.independent(mean, variances), priors, likelihood), {"sweeps": epoch + 1})

    for epoch in range(epochs):
        scored = []
        with np.errstate(over="ignore", invalid="ignore"):  # reported just below
            for batch in (batches[k] for k in rng.permutation(len(batches))):
                own = posterior.take(batch.features, axis=1), prior.take(batch.features, axis=1)
                noise = standard_normal(rng, settings.samples or 1, *own[0].shape[1:])
                batch.examples.follow(examples, batch.rows)
                slope, rows = gradient(batch, likelihood, *own, noise)
                _adam(batch.features, slope, rate, steps, moments, posterior, average)
                scored.append(rows)
            variances = np.exp(2 * posterior[1])
            check_finite(
                sum(np.square(rows.mean).sum() for rows in scored) + (posterior[0] ** 2 + variances).sum()
            )
        likelihood = likelihood.learn(partial(Scored, *map(np.concatenate, zip(*scored, strict=True))))
        priors = learn_priors(design, priors, posterior[0], variances, likelihood.spread)
        prior = by_feature(design, priors)
        yield Pass((epoch + 1) / epochs, result[0].copy, partial(fit, priors, likelihood, epoch))


def learn_priors(
    design: Design, priors: list[Prior], mean: Floats, variances: Floats, spread: float
) -> list[Prior]:
    """Each group's best prior with one variance for each factor, in closed form."""
    learned = []
    for (features, family, _), prior in zip(design.groups, priors, strict=True):
        own = mean[features].astype(float)
        second = own.T @ own + np.diag(variances[features].sum(axis=0, dtype=float))
        prior = family.learn(prior, Members(own, second, variances[features].copy, spread), None)
        learned.append(prior._replace(covariance=np.diag(np.diag(prior.covariance))))
    return learned


def by_feature(design: Design, priors: list[Prior]) -> Floats:
    """ν and λ, with the shape (2, features, D)."""
    out = np.empty((2, design.groups[-1].features.stop, len(priors[0].covariance)), np.float32)
    for (features, family, _), prior in zip(design.groups, priors, strict=True):
        out[0, features], out[1, features] = (
            family.covariates @ prior.coefficients,
            1 / np.diag(prior.covariance),
        )
    return out


@jit
def _adam(
    features: Ints,
    slopes: Floats,
    rate: float,
    steps: Ints,
    moments: Floats,
    posterior: Floats,
    average: Floats,
) -> None:
    """One step up for these features, each on a clock of its own."""
    for place, k in enumerate(features):
        steps[k] += 1
        length = np.float32(rate * np.sqrt(1 - _MEMORY ** steps[k]) / (1 - _MOMENTUM ** steps[k]))
        blend = np.float32((_RECENCY + 1) / (_RECENCY + steps[k]))
        for side in range(2):
            slope, first, second = slopes[side, place], moments[0, side, k], moments[1, side, k]
            value, mean = posterior[side, k], average[side, k]
            for d in range(len(slope)):
                first[d] = slope[d] + _MOMENTUM * (first[d] - slope[d])
                second[d] = slope[d] ** 2 + _MEMORY * (second[d] - slope[d] ** 2)
                value[d] += length * first[d] / (np.sqrt(second[d]) + np.float32(1e-8))
                mean[d] += blend * (value[d] - mean[d])
