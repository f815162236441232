"""The prior of a group of features, and the ways to learn it from their posteriors."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from askwise.fm.likelihoods import Random
from askwise.numerics.arrays import Floats
from askwise.numerics.matrix import Matrix

IMAGINED = 10  # features with no signal that join a population, so that a small one's prior stays sane
ABSENT = 1e-10  # the variance of a parameter that the model lacks
_FAINT = 2e-3  # the variance that context tends to when it shows no effect, as a share of the usual spread


class Prior(NamedTuple):
    """θ ~ N(x @ coefficients, covariance), where x holds a feature's covariates, the constant 1 first."""

    coefficients: Floats  # (covariates, D)
    covariance: Floats  # (D, D)

    @classmethod
    def centred(cls, family: Family, covariance: Floats) -> Prior:
        return cls(np.zeros((family.covariates.shape[1], len(covariance))), covariance)

    @classmethod
    def flat(cls, family: Family, size: int) -> Prior:
        """One that adds nothing."""
        return cls.centred(family, np.eye(size) / ABSENT)

    def divergence(self, earlier: Prior) -> float:
        """Twice the Kullback–Leibler divergence from an earlier covariance to this one."""
        ratio = np.linalg.solve(earlier.covariance, self.covariance)
        return np.trace(ratio) - len(ratio) - np.linalg.slogdet(ratio)[1]


class Members(NamedTuple):
    """The posteriors of a group's features."""

    mean: Floats  # (features, D)
    second: Floats  # (D, D): Σ E[θ θᵀ]
    variances: Callable[[], Floats]  # (features, D)
    spread: float  # the variance of a factor that is expected before any data
    # Given if they are the best posteriors under the present prior: shifts the means, scales the variances.
    revise: Callable[[Floats, Floats], None] | None = None


class Family(Protocol):
    @property
    def covariates(self) -> Floats | Matrix:
        """One row per feature."""

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        """A better prior, or with `rng` a draw from its posterior."""


def trend(counts: Floats) -> Floats:
    """How often a feature occurs says much about it when it occurs rarely: obscure films are worse."""
    popularity = np.log1p(counts)
    return np.column_stack([np.ones(len(counts)), popularity - popularity.mean()])


class Population(NamedTuple):
    """Many features, such as people or items: a full covariance, and a mean that follows the covariates."""

    covariates: Floats

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        x = self.covariates
        gram, cross = x.T @ x + IMAGINED * np.diag(np.arange(x.shape[1]) > 0), x.T @ members.mean
        coefficients = np.linalg.solve(gram, cross)
        covariance = covariance_of(members.second - cross.T @ coefficients, len(x), members.spread, rng)
        if rng:
            noise = rng.standard_normal(cross.shape) @ np.linalg.cholesky(covariance).T
            coefficients += np.linalg.cholesky(np.linalg.inv(gram)) @ noise
        return Prior(coefficients, covariance)


def covariance_of(scatter: Floats, members: int, spread: float, rng: Random | None) -> Floats:
    """From the scatter of the members about their prior means. A draw is inverse Wishart."""
    size, count = len(scatter), members + IMAGINED
    scatter = scatter + IMAGINED * spread * np.eye(size)
    if not rng:
        return scatter / count
    bartlett = np.tril(rng.standard_normal((size, size)), -1)
    bartlett += np.diag(np.sqrt(rng.chisquare(count + size + 1 - np.arange(size))))
    root = np.linalg.solve(bartlett, np.linalg.cholesky(scatter).T)
    return root.T @ root


class Context(NamedTuple):
    """Features that may well have no effect: a mean of 0, and a variance for each factor that can vanish."""

    covariates: Floats
    biases: bool

    @classmethod
    def of(cls, size: int, biases: bool = True) -> Context:
        return cls(np.zeros((size, 1)), biases)

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        squares, count = np.diag(members.second), np.full(len(prior.covariance), float(len(members.mean)))
        if members.revise and not rng:
            # MacKay's form has the same fixed point, and reaches a variance near 0 in a few steps.
            doubt = squares - np.einsum("kd,kd->d", members.mean, members.mean, dtype=float)
            squares, count = squares - doubt, np.maximum(count - doubt / np.diag(prior.covariance), 0)
        count = rng.chisquare(count + 1) if rng else count + 1
        variances = (squares + _FAINT * members.spread) / count
        return prior._replace(covariance=np.diag([variances[0] if self.biases else ABSENT, *variances[1:]]))


class Fixed(NamedTuple):
    """A prior that stays as it was given."""

    covariates: Floats

    @classmethod
    def of(cls, size: int) -> Fixed:
        return cls(np.zeros((size, 1)))

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        return prior
